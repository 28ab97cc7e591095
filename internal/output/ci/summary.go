package ci

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// These keep a summary readable, and a comment short enough to post.
const (
	maxRows      = 40
	maxTotalRows = 200
)

// Summary is a result for people, in a terminal or a pull-request comment.
type Summary struct {
	Headlines []string
	Tables    []Table
	Notes     []string
}

// Table is a part of a Summary.
type Table struct {
	Heading string
	Columns []Column
	Rows    [][]string
	// Omitted counts further rows that were never added.
	Omitted int
}

// Column describes a table's column.
type Column struct {
	Name    string
	Literal bool // holds URLs or rules
	Right   bool
}

// Add appends a row, or counts it once the table is full.
func (t *Table) Add(cells ...string) {
	if len(t.Rows) == maxRows {
		t.Omitted++
	} else {
		t.Rows = append(t.Rows, cells)
	}
}

func (t *Table) footer() string {
	return fmt.Sprintf("And %s more; --format csv lists all.", plain.Number(t.Omitted))
}

// shortened leaves out the tables that come after maxTotalRows rows.
func (s *Summary) shortened() *Summary {
	total := 0
	for i, t := range s.Tables {
		if total += len(t.Rows); total > maxTotalRows {
			note := fmt.Sprintf("And %s; --format csv lists all.", plain.Count(len(s.Tables)-i, "more table"))
			return &Summary{s.Headlines, s.Tables[:i], append([]string{note}, s.Notes...)}
		}
	}
	return s
}

// WriteText writes s for a terminal.
func (s *Summary) WriteText(out io.Writer) (err error) {
	w := bufio.NewWriter(out)
	for _, line := range s.Headlines {
		fmt.Fprintln(w, plain.Text(line))
	}
	s = s.shortened()
	for _, t := range s.Tables {
		fmt.Fprintf(w, "\n%s\n", plain.Text(t.Heading))
		var columns []rows.Column[[]string]
		for i, c := range t.Columns {
			columns = append(columns, rows.Column[[]string]{Name: c.Name, Right: c.Right, Value: func(row *[]string) rows.Cell { return rows.String((*row)[i]) }})
		}
		var text strings.Builder
		table := rows.NewWriter(&text, rows.Text, columns)
		for _, row := range t.Rows {
			err = cmp.Or(err, table.Write(&row))
		}
		err = cmp.Or(err, table.Close())
		for line := range strings.Lines(text.String()) {
			fmt.Fprint(w, "  ", line)
		}
		if t.Omitted > 0 {
			fmt.Fprintln(w, " ", t.footer())
		}
	}
	if s.Tables != nil && s.Notes != nil {
		fmt.Fprintln(w)
	}
	for _, line := range s.Notes {
		fmt.Fprintln(w, plain.Text(line))
	}
	return cmp.Or(err, w.Flush())
}

// WriteMarkdown writes s as a pull-request comment.
func (s *Summary) WriteMarkdown(out io.Writer, title string) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "### %s\n", prose(title))
	for _, line := range s.Headlines {
		fmt.Fprintf(w, "\n%s\n", prose(line))
	}
	s = s.shortened()
	for _, t := range s.Tables {
		fmt.Fprintf(w, "\n#### %s\n\n", prose(t.Heading))
		rule := "|"
		for _, c := range t.Columns {
			fmt.Fprintf(w, "| %s ", prose(c.Name))
			if rule += "---"; c.Right {
				rule += ":"
			}
			rule += "|"
		}
		fmt.Fprintf(w, "|\n%s\n", rule)
		for _, row := range t.Rows {
			for i, cell := range row {
				if t.Columns[i].Literal && cell != "" {
					fmt.Fprintf(w, "| %s ", codeSpan(cell))
				} else {
					fmt.Fprintf(w, "| %s ", prose(cell))
				}
			}
			fmt.Fprintln(w, "|")
		}
		if t.Omitted > 0 {
			fmt.Fprintf(w, "\n%s\n", t.footer())
		}
	}
	for _, line := range s.Notes {
		fmt.Fprintf(w, "\n%s\n", prose(line))
	}
	return w.Flush()
}

// prose escapes markup. A zero-width space after @ keeps it from mentioning anyone.
func prose(text string) string {
	var b strings.Builder
	for _, r := range plain.Text(text) {
		if strings.ContainsRune("\\`*_[]<>|&~#$", r) {
			b.WriteByte('\\')
		}
		if b.WriteRune(r); r == '@' {
			b.WriteString("&#8203;")
		}
	}
	return b.String()
}

// codeSpan fences text with more backticks than it holds.
func codeSpan(text string) string {
	// A pipe ends a cell even inside a code span, unless a lone backslash precedes it.
	text = strings.ReplaceAll(strings.ReplaceAll(plain.Text(text), `\|`, "%5C|"), "|", `\|`)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := strings.Repeat("`", strings.Count(text, "`")+1)
	return fence + " " + text + " " + fence
}
