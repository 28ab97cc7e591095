package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestReviewCommandsOnURLs(t *testing.T) {
	const served = "User-agent: *\nDisallow: /cart/\n"
	serve := func(status int) string {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte(served))
		}))
		t.Cleanup(site.Close)
		return site.URL
	}
	up, missing, down := serve(200), serve(404), serve(503)
	dir := t.TempDir()
	for name, text := range map[string]string{"robots.txt": served, "expect": "blocked * /cart/\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run(t, dir, "lint", up).expect(t, 0, "/robots.txt: no findings")
	run(t, dir, "lint", up+"/shop/robots.txt").expect(t, 1, "wrong-location")
	run(t, dir, "lint", missing).expect(t, 0, "404")
	run(t, dir, "lint", down).expect(t, 3, "503")
	run(t, dir, "lint", "--fix", up).expect(t, 2, "save")
	run(t, dir, "test", up, "expect").expect(t, 0, "1 passed")
	run(t, dir, "test", missing, "expect").expect(t, 1, "404")
	run(t, dir, "test", down, "expect").expect(t, 3, "503")
	run(t, dir, "diff", up, "robots.txt").expect(t, 0, "equivalent")
	run(t, dir, "diff", "robots.txt", missing).expect(t, 1, "404", "/cart/")
	run(t, dir, "diff", down, "typo.txt").expect(t, 2, "typo.txt")
	if r := run(t, dir, "diff", down, down).expect(t, 3, "503"); r.stdout != "" {
		t.Errorf("an unreachable side gives a result: %s", r.stdout)
	}
}
