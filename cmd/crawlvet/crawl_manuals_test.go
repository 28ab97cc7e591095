package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/nginx"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

const manualsRobots = `User-agent: *
Disallow: /python/c-api/
Allow: /python/c-api/intro.html$
Disallow: /*/sql-drop*
Allow: /pg/sql-drop*table
Disallow: /*.py$
`

// forbiddenInManuals says the same as manualsRobots, without the matcher under test.
func forbiddenInManuals(path string) bool {
	return strings.HasPrefix(path, "/python/c-api/") && path != "/python/c-api/intro.html" ||
		strings.Contains(path, "/sql-drop") && !strings.Contains(path, "table") || strings.HasSuffix(path, ".py")
}

// unlinkedInManuals are the files that no page links to.
var unlinkedInManuals = regexp.MustCompile(`/python/(distutils/(_setuptools_disclaimer|packageindex|uploading)|includes/wasm-notavail)\.html`)

func TestManualsBehindNginxAreCrawledWhole(t *testing.T) {
	testenv.Program(t, "nginx", "/usr/sbin/nginx")
	manuals := map[string]string{
		"python": testenv.Path(t, "/usr/share/doc/python3.11/html"),
		"pg":     testenv.Path(t, "/usr/share/doc/postgresql-doc-15/html"),
	}
	root, want := t.TempDir(), map[string]bool{}
	for name, content := range map[string]string{"robots.txt": manualsRobots, "index.html": `<a href="python/index.html">a</a><a href="pg/index.html">b</a>`} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name, dir := range manuals {
		if err := os.Symlink(dir, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			if path = "/" + name + "/" + path; strings.HasSuffix(path, ".html") && !forbiddenInManuals(path) && !unlinkedInManuals.MatchString(path) {
				want[path] = true
			}
			return nil
		})
	}
	server, err := nginx.Start(t.Context(), t.TempDir(), root)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()

	run(t, t.TempDir(), "crawl", server.URL, "--rate", "0", "--conns", "16").expect(t, 0, "line 2: Disallow: /python/c-api/", "line 4: Disallow: /*/sql-drop*")
	hits, err := server.TakeLog()
	if err != nil || len(want) < 1500 || hits[0].Path != "/robots.txt" {
		t.Fatalf("%d pages on disk, error %v, first request %v", len(want), err, hits[0])
	}
	seen := map[string]bool{}
	for _, hit := range hits {
		if forbiddenInManuals(hit.Path) || seen[hit.Path] {
			t.Errorf("%s was requested, and is forbidden or was requested before", hit.Path)
		}
		seen[hit.Path] = true
		delete(want, hit.Path)
	}
	if len(want) > 0 {
		t.Errorf("never requested: %v", want)
	}
}
