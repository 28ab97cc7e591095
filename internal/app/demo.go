package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/crawlvet/crawlvet/internal/demosite"
)

// Demo is the built-in shop, served on loopback until Close.
type Demo struct {
	// Spec crawls the shop.
	Spec Spec
	// Report is the path for its report.
	Report string
	// Clicks is a made-up export of its traffic, Log an access log, and Ranges the addresses of Googlebot in that.
	Clicks, Log, Ranges string
	server              *demosite.Server
	site                *demosite.Site
}

// StartDemo serves the shop, or one of its variants, and clears an earlier demo's crawl from a folder.
func StartDemo(folder string, site *demosite.Site) (*Demo, error) {
	d := &Demo{Spec: NewSpec(), Report: filepath.Join(folder, "report.html"), site: site}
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
	var err error
	if d.server, err = site.Serve(); err != nil {
		return nil, err
	}
	d.Spec.Seeds, d.Spec.CA = []string{d.server.URL}, filepath.Join(folder, "shop.pem")
	d.Clicks, d.Log, d.Ranges = filepath.Join(folder, "clicks.csv"), filepath.Join(folder, "access.log"), filepath.Join(folder, "googlebot.txt")
	if err := os.WriteFile(d.Spec.CA, d.server.Authority, 0o666); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// ImportVisits writes the shop's traffic and log, and stores them beside its crawl.
func (d *Demo) ImportVisits(ctx context.Context, a App) error {
	for path, content := range map[string]string{d.Clicks: d.site.Clicks(d.server.URL), d.Log: d.site.AccessLog(time.Now()), d.Ranges: demosite.GooglebotRanges} {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	if _, err := a.ImportTraffic(ctx, Console{}, d.Spec.Location, Lists{Input: []string{d.Clicks}}); err != nil {
		return err
	}
	run := LogRun{Logs: Logs{Ranges: []string{"Googlebot=" + d.Ranges}}, Files: []string{d.Log}}
	_, err := a.ImportLogs(ctx, Console{}, LogImport{LogRun: run, Location: d.Spec.Location})
	return err
}

// Close stops the shop.
func (d *Demo) Close() { d.server.Close() }
