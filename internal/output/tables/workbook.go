package tables

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// WriteWorkbook writes an audit for a client: a summary, what the crawl covered,
// a sheet for each code with a row for each URL, and all pages. It leaves out the
// findings that are ignored, each as CODE or CODE=PATTERN, and says that it does.
func WriteWorkbook(out io.Writer, v *audit.View, ignored ...string) error {
	book, kinds := rows.NewWorkbook(out), byCode(checks.FindingsExcept(v, ignored))
	err := writeSheet(book, "Summary", summaryColumns(), pointers(kinds))
	err = cmp.Or(err, writeSheet(book, "About", aboutColumns(), pointers(about(v, kinds, ignored))))
	for i := 0; i < len(kinds) && err == nil; i++ {
		err = writeSheet(book, string(kinds[i][0].Code), findingColumns(v), checks.Each(kinds[i], true))
	}
	if err == nil {
		err = writeSheet(book, "Pages", Pages(v, false), v.All)
	}
	return cmp.Or(err, book.Close())
}

func writeSheet[T any](book *rows.Workbook, name string, columns []rows.Column[T], all iter.Seq[*T]) error {
	w := rows.NewSheet(book, name, columns)
	for row := range all {
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Close()
}

func pointers[T any](all []T) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := 0; i < len(all) && yield(&all[i]); i++ {
		}
	}
}

// kind is the findings of one code, the gravest first.
type kind []checks.Finding

func byCode(findings []checks.Finding) (kinds []kind) {
	for _, f := range findings {
		i := slices.IndexFunc(kinds, func(k kind) bool { return k[0].Code == f.Code })
		if i < 0 {
			i, kinds = len(kinds), append(kinds, nil)
		}
		kinds[i] = append(kinds[i], f)
	}
	return kinds
}

// urls is null for findings about the text of a robots.txt.
func (k *kind) urls() rows.Cell {
	seen, outside := map[audit.Ref]bool{}, 0
	for _, f := range *k {
		outside += f.Outside
		for _, p := range f.Affected {
			seen[p.Ref] = true
		}
	}
	if len(seen)+outside == 0 {
		return rows.Null()
	}
	return rows.Number(len(seen) + outside)
}

func summaryColumns() []rows.Column[kind] {
	return []rows.Column[kind]{
		{Name: "Severity", Value: func(k *kind) rows.Cell { return rows.String((*k)[0].Severity.String()) }},
		{Name: "Problem", Wrap: 40, Value: func(k *kind) rows.Cell { return rows.String(checks.Summarize(*k)) }},
		{Name: "URLs", Value: (*kind).urls},
		{Name: "Why it matters", Wrap: 55, Value: func(k *kind) rows.Cell { return rows.String((*k)[0].Check.Why) }},
		{Name: "Fix", Wrap: 55, Value: func(k *kind) rows.Cell { return rows.String(k.fix()) }},
		{Name: "Sheet", Wrap: 28, Value: func(k *kind) rows.Cell { return rows.String((*k)[0].Code) }},
	}
}

func (k kind) fix() string {
	if slices.ContainsFunc(k, func(f checks.Finding) bool { return f.Fix != k[0].Fix }) {
		return "It differs from one URL to the next: see the sheet."
	}
	return k[0].Fix
}

func findingColumns(v *audit.View) []rows.Column[checks.Finding] {
	type finding = checks.Finding
	columns := []rows.Column[finding]{
		{Name: "Severity", Value: func(f *finding) rows.Cell { return rows.String(f.Severity.String()) }},
		{Name: "URL", Wrap: 55, Value: func(f *finding) rows.Cell { return rows.String(f.URL) }},
		{Name: "Link score", Value: func(f *finding) rows.Cell {
			if len(f.Affected) == 0 || !f.Affected[0].IsPage() {
				return rows.Null()
			}
			return rows.Number(v.LinkScore(f.Affected[0]))
		}},
		{Name: "Evidence", Wrap: 70, Value: func(f *finding) rows.Cell { return rows.String(f.Evidence) }},
		{Name: "Fix", Wrap: 55, Value: func(f *finding) rows.Cell { return rows.String(f.Fix) }},
	}
	if v.Traffic == nil {
		return columns
	}
	return slices.Insert(columns, 2, rows.Column[finding]{Name: "Traffic", Value: findingTraffic})
}

func findingTraffic(f *checks.Finding) rows.Cell {
	if !f.HasTraffic {
		return rows.Null()
	}
	return rows.Number(f.Traffic)
}

type aboutRow struct{ label, text string }

func aboutColumns() []rows.Column[aboutRow] {
	return []rows.Column[aboutRow]{
		{Name: "Item", Wrap: 20, Value: func(r *aboutRow) rows.Cell { return rows.String(r.label) }},
		{Name: "Value", Wrap: 110, Value: func(r *aboutRow) rows.Cell { return rows.String(r.text) }},
	}
}

// about says what the findings, and the lack of others, rest on.
func about(v *audit.View, kinds []kind, ignored []string) []aboutRow {
	urls, indexable := 0, 0
	for p := range v.All {
		if p.IsPage() {
			urls++
		}
		if p.IsPage() && p.Indexable == audit.Yes {
			indexable++
		}
	}
	all := []aboutRow{
		{"Site", v.Settings.Describe()},
		{"Crawled", v.Updated.UTC().Format(time.DateOnly) + ", " + v.Status.String()},
		{"As seen by", v.Agent.Token},
		{"Pages", plain.Count(urls, "URL") + ", " + plain.Number(indexable) + " indexable"},
		{"Link score", "How strongly the site's own links lead to a page. Its strongest page has 100."},
	}
	if v.Draft != nil {
		all = append(all, aboutRow{"Draft robots.txt", v.Draft.Name})
	}
	if len(ignored) > 0 {
		all = append(all, aboutRow{"Note", checks.DescribeIgnored(ignored)})
	}
	for _, notice := range v.Notices() {
		all = append(all, aboutRow{"Note", notice + "."})
	}
	codes := map[string]int{} // by reason, its row
	for _, check := range checks.All() {
		why := checks.NotSought(v, check.Code)
		if why == "" || slices.ContainsFunc(kinds, func(k kind) bool { return k[0].Code == check.Code }) {
			continue
		}
		if i, listed := codes[why]; listed {
			all[i].text += ", " + string(check.Code)
		} else {
			codes[why], all = len(all), append(all, aboutRow{"Not ruled out", "Since " + why + ": " + string(check.Code)})
		}
	}
	return all
}
