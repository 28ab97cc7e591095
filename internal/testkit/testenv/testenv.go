// Package testenv finds what some tests need beyond Go. A test whose need is
// missing is skipped, except under CI, where it fails.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// T is the part of testing.TB that can end a test for a missing need.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Missing skips the test for want of something, or fails it under CI.
func Missing(t T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// SeedRapid makes the property tests of pgregory.net/rapid repeat, unless
// -rapid.seed asks for other cases. Call it before rapid.Check.
func SeedRapid(t testing.TB) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatalf("no go.mod above the test's folder: %v", err)
	return ""
}

// Shared returns the path of a file in the folder "shared" beside the checkout.
func Shared(t testing.TB, name string) string {
	t.Helper()
	return Path(t, filepath.Join(Root(t), "..", "shared", name))
}

// Path returns path, which must exist.
func Path(t T, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
	return path
}

// Program returns the path of the first of the named programs that is installed.
func Program(t T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "the program "+names[0])
	return ""
}
