package theme

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
)

// Scripts are the modules that all pages share, under "assets": the table, the
// state in the address, and helpers for elements. A server serves them as they are.
//
//go:embed assets/*.js
var Scripts embed.FS

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// Inline joins the shared modules and a page's own into the one script that
// [Head] takes. They then share one scope, so each import must stand on one
// line, and no two modules may have a top-level name in common.
func Inline(modules ...string) string {
	var shared []string
	names, _ := fs.Glob(Scripts, "assets/*.js") // the pattern is valid
	for _, name := range names {
		content, _ := Scripts.ReadFile(name)
		shared = append(shared, string(content))
	}
	return importLine.ReplaceAllString(strings.Join(append(shared, modules...), "\n"), "")
}
