package web

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/urllist"
)

// How the user settles what a comma in the box of URLs means. Unless told, the text decides.
const (
	firstColumn = "1"
	wholeLines  = "line"
)

const separators = "\t,;|"

// tableRow fits a line that goes on with cells: after a tab, or with numbers.
// In a query one number is not enough, since "?ids=1,2" is common.
var tableRow = regexp.MustCompile(`\t|^[^?]*[,;] *"?[\d.]+%?"?([,;]|$)|([,;] *"?[\d.]+%?"?){2}$`)

var errRowOrURL = errors.New("this may be a row of a table, or a URL with a comma or the like in it: say which under “Read each line as”")

// typedList reads the box of URLs. A pasted table is read as a file would be.
// Otherwise each line counts, so that a slip shows as invalid and is not skipped as a heading.
func typedList(text, column string) (*urlList, error) {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	if column != wholeLines && strings.ContainsAny(text, separators+`<"`) {
		table, err := readList("the pasted text", strings.NewReader(text), urllist.Options{Column: column})
		if err == nil && tookApart(table, lines) {
			return table, nil
		}
	}
	list := new(urlList)
	for _, line := range lines {
		if at := strings.IndexAny(line, separators); at > 0 && column == firstColumn {
			line = strings.Trim(line[:at], `" `)
		}
		row := urllist.Argument(line, urllist.Options{Paths: true})
		if row.Err == nil && column == "" && strings.ContainsAny(line, separators) && tableRow.MatchString(line) {
			row.Err = errRowOrURL
		}
		if err := list.add(&row); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// tookApart reports whether reading lines as a table found cells in them.
func tookApart(table *urlList, lines []string) bool {
	whole := make(map[string]bool, len(lines))
	for _, line := range lines {
		whole[line] = true
	}
	return slices.ContainsFunc(table.entries, func(e entry) bool { return e.Problem == "" && !whole[e.Text] })
}
