package testenv

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// DocsTable holds a table in a page of docs/ to the one that the code generates, which
// it finds by its first line. With UPDATE_DOCS=1 it rewrites the page instead.
func DocsTable(t *testing.T, page, table string) {
	t.Helper()
	path := filepath.Join(Root(t), "docs", page)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	header, _, _ := strings.Cut(table, "\n")
	shown := regexp.MustCompile(regexp.QuoteMeta(header) + `\n(\|.*\n)+`).FindString(string(text))
	switch {
	case shown == table:
	case shown == "" || os.Getenv("UPDATE_DOCS") == "":
		t.Errorf("the table %q in docs/%s is out of date: run this test with UPDATE_DOCS=1", header, page)
	default:
		if err := os.WriteFile(path, []byte(strings.Replace(string(text), shown, table, 1)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
