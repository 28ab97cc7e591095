package report

import (
	"cmp"
	"fmt"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/table"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Details are what a panel needs beyond the view, which holds no link's words.
type Details struct {
	// Snapshot is of the run that the view was loaded from.
	Snapshot *store.Snapshot
	// Tell gives the story that `why` prints.
	Tell func(urlOrPath string) (*audit.Story, error)
}

// Panel is what is shown of one URL, but for its tables of links.
type Panel struct {
	URL      string        `json:"url"`
	Lines    [][2]string   `json:"lines"` // each a label and a text
	Findings []findingName `json:"findings,omitempty"`
	// Fields has the URL's row of the table of URLs, if it has one. A file has that row already.
	Fields *table.Page `json:"fields,omitempty"`
}

type findingName struct {
	Key      string `json:"key"`
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
}

// Panel describes a URL, or a path on the site.
func (r *Report) Panel(details Details, urlOrPath string) (Panel, error) {
	panel, err := r.panel(details, urlOrPath)
	if row := r.rowAt(panel.URL); row >= 0 {
		fields, _ := table.Answer(r.urls[row:row+1], r.urlFields, table.Query{})
		panel.Fields = &fields
	}
	return panel, err
}

// rowAt returns an address's row in the table of URLs, or -1.
func (r *Report) rowAt(address string) int32 {
	if p := r.view.Find(address); p != nil {
		return r.rowOf[p.Ref]
	}
	return -1
}

func (r *Report) panel(details Details, urlOrPath string) (Panel, error) {
	story, err := details.Tell(urlOrPath)
	if err != nil {
		return Panel{}, err
	}
	panel := Panel{URL: story.URL.String()}
	for _, line := range story.Lines {
		panel.Lines = append(panel.Lines, [2]string{line.Label, plain.Text(line.Text)})
	}
	if row := r.rowAt(panel.URL); row >= 0 {
		for _, i := range r.findingsByRow().of(row) {
			f := &r.findingRows[i]
			panel.Findings = append(panel.Findings, findingName{f.urls.Key, f.Severity.String(), f.summary()})
		}
	}
	return panel, nil
}

// rowFindings holds the numbers of each row's findings, end to end.
type rowFindings struct{ ends, findings []int32 }

func (x rowFindings) of(row int32) []int32 {
	if row == 0 {
		return x.findings[:x.ends[0]]
	}
	return x.findings[x.ends[row-1]:x.ends[row]]
}

func (r *Report) indexFindings() rowFindings {
	next := make([]int32, len(r.urls)+1) // where each row's next finding goes
	for i := range r.findingRows {
		for _, row := range r.urlSets.rows[r.findingRows[i].urls.Key] {
			next[row+1]++
		}
	}
	for row := range r.urls {
		next[row+1] += next[row]
	}
	findings := make([]int32, next[len(r.urls)])
	for i := range r.findingRows {
		for _, row := range r.urlSets.rows[r.findingRows[i].urls.Key] {
			findings[next[row]] = int32(i)
			next[row]++
		}
	}
	return rowFindings{next, findings}
}

// linkColumns are those of a panel's outlinks. Its inlinks have all but the last, and url is their other end.
var linkColumns = []table.Column{
	{Key: "url", Name: "URL", Kind: table.URL},
	{Key: "text", Name: "Anchor text", Kind: table.Text},
	{Key: "kind", Name: "Kind", Kind: table.Text},
	{Key: "rel", Name: "rel", Kind: table.Text, Hidden: true},
	{Key: "followed", Name: "Followed", Kind: table.Choice, Choices: yesOrNo},
	{Key: "status", Name: "Status", Kind: table.Number},
}

func fieldsOf[T any](columns []table.Column, values ...func(*T) string) (fields []table.Field[T]) {
	for i, value := range values {
		fields = append(fields, table.Field[T]{Column: columns[i], Value: value})
	}
	return fields
}

var outlinkFields = fieldsOf(linkColumns,
	func(l *audit.Outlink) string { return l.To.Address },
	func(l *audit.Outlink) string { return plain.Text(l.Text) },
	func(l *audit.Outlink) string { return l.Kind.String() },
	func(l *audit.Outlink) string { return plain.Text(l.Rel) },
	func(l *audit.Outlink) string { return wordFor(l.Followed) },
	func(l *audit.Outlink) string { return figureIfAny(l.To.Status()) })

func figureIfAny(n int) string {
	if n == 0 {
		return ""
	}
	return table.Figure(n)
}

// Links answers for the table of a URL's inlinks or outlinks.
func (r *Report) Links(snapshot *store.Snapshot, name, address string, q table.Query) (page table.Page, err error) {
	p := r.view.Find(address)
	switch {
	case p == nil:
		page, _ = table.Answer(nil, outlinkFields, q)
	case name == inlinksTable:
		return r.inlinks(snapshot, p, q)
	case name == outlinksTable:
		var links []audit.Outlink
		links, err = r.view.LinksFrom(p, snapshot, func(audit.Ref) bool { return true })
		page, _ = table.Answer(links, outlinkFields, q)
	default:
		err = fmt.Errorf("a panel has no table %q", name)
	}
	return page, err
}

// linksTo are kept for the URL last asked about, since to find them takes a walk over all links.
type linksTo struct {
	target *audit.Page
	links  []audit.Inlink
}

// inlinks reads the words of only those links that the query looks at: a million pages may link to one.
func (r *Report) inlinks(snapshot *store.Snapshot, p *audit.Page, q table.Query) (table.Page, error) {
	found := r.lastInlinks.Load()
	if found == nil || found.target != p {
		found = &linksTo{p, r.view.LinksTo(p)}
		r.lastInlinks.Store(found)
	}
	var failure error
	words := func(l *audit.Inlink) (text, rel string) {
		text, rel, err := l.Words(snapshot)
		failure = cmp.Or(failure, err)
		return plain.Text(text), plain.Text(rel)
	}
	page, _ := table.Answer(found.links, fieldsOf(linkColumns,
		func(l *audit.Inlink) string { return l.From.Address },
		func(l *audit.Inlink) string { text, _ := words(l); return text },
		func(l *audit.Inlink) string { return l.Kind.String() },
		func(l *audit.Inlink) string { _, rel := words(l); return rel },
		func(l *audit.Inlink) string { return wordFor(l.Followed) }), q)
	return page, failure
}
