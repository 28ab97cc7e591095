package testapps

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

//go:embed src
var embedded embed.FS

// errNoFrameworks means that npm is missing, or could not install them.
var errNoFrameworks = errors.New("npm, to install React, Vue, Lit and esbuild")

// Builds holds the apps, ready to serve.
type Builds struct {
	bundles map[App]string
	served  map[string]string // the hydrated app's body, by path
}

// Load returns the apps, or skips the test if the frameworks cannot be had.
func Load(t testing.TB) *Builds {
	t.Helper()
	builds, err := Build()
	if errors.Is(err, errNoFrameworks) {
		testenv.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	return builds
}

// Build installs the frameworks with npm and bundles the apps. The bundles are
// kept in the user's cache folder until the sources change.
var Build = sync.OnceValues(func() (*Builds, error) {
	sources, _ := fs.Sub(embedded, "src")
	views, _ := json.Marshal(servedViews())
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	out := filepath.Join(cache, "crawlvet-test-apps", fingerprint(sources, views))
	if _, err := os.Stat(out); err != nil {
		if err := bundle(sources, views, out); err != nil {
			return nil, err
		}
	}
	return read(out)
})

func fingerprint(sources fs.FS, views []byte) string {
	hash := sha256.New()
	hash.Write(views)
	files, _ := fs.ReadDir(sources, ".")
	for _, file := range files {
		content, _ := fs.ReadFile(sources, file.Name())
		hash.Write(content)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

func bundle(sources fs.FS, views []byte, out string) error {
	if err := os.MkdirAll(filepath.Dir(out), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(out), "work-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := errors.Join(os.CopyFS(work, sources), os.WriteFile(filepath.Join(work, "views.json"), views, 0o644)); err != nil {
		return err
	}
	run := func(name string, args ...string) error {
		cmd := exec.Command(name, args...)
		cmd.Dir = work
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, output)
		}
		return nil
	}
	if err := run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"); err != nil {
		return fmt.Errorf("%w: %w", errNoFrameworks, err)
	}
	if err := run("node", "build.js"); err != nil {
		return err
	}
	// The tests of another package may have got there first.
	if err := os.Rename(filepath.Join(work, "out"), out); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func read(out string) (*Builds, error) {
	b := &Builds{bundles: map[App]string{}}
	for _, app := range All {
		script, err := os.ReadFile(filepath.Join(out, string(app)+".js"))
		if err != nil {
			return nil, err
		}
		b.bundles[app] = string(script)
	}
	pages, err := os.ReadFile(filepath.Join(out, "pages.json"))
	if err != nil {
		return nil, err
	}
	return b, json.Unmarshal(pages, &b.served)
}
