package app

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/crawlvet/crawlvet/internal/demosite"
)

// Demo is the built-in shop, served on loopback until Close.
type Demo struct {
	// Spec crawls the shop.
	Spec Spec
	// Report is the path for its report.
	Report string
	server *demosite.Server
}

// StartDemo serves the shop, with its faults or sound, and clears an earlier demo's crawl from a folder.
func StartDemo(folder string, sound bool) (*Demo, error) {
	d := &Demo{Spec: NewSpec(), Report: filepath.Join(folder, "report.html")}
	d.Spec.DB, d.Spec.Rate = filepath.Join(folder, "shop.db"), 0
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	// The port is new each time, and a store refuses other seeds.
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(d.Spec.DB + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	site := demosite.Faulty()
	if sound {
		site = demosite.Sound()
	}
	var err error
	if d.server, err = site.Serve(); err != nil {
		return nil, err
	}
	d.Spec.Seeds, d.Spec.CA = []string{d.server.URL}, filepath.Join(folder, "shop.pem")
	if err := os.WriteFile(d.Spec.CA, d.server.Authority, 0o666); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close stops the shop.
func (d *Demo) Close() { d.server.Close() }
