package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// Finding is one cause of trouble, with every URL that it affects.
type Finding struct {
	Code     Code
	Severity robots.Severity
	// URL is where to look: the first of Affected, a robots.txt, or the page where a trap starts.
	URL           string
	Evidence, Fix string
	// Line is the line of robots.txt behind it, or 0.
	Line int
	// Affected is in order of URL. It is empty for a finding about a robots.txt itself.
	Affected []*Page

	// variant tells apart findings of one code about one URL, the same way in every crawl.
	variant  string
	describe describer
}

// describer words a finding about some pages, of which there is at least one.
// It may leave out Code, URL and Affected.
type describer func(pages []*Page) Finding

// URLs returns the address of every affected page, or else the finding's own.
func (f *Finding) URLs() []string {
	if len(f.Affected) == 0 {
		return []string{f.URL}
	}
	urls := make([]string, len(f.Affected))
	for i, p := range f.Affected {
		urls[i] = p.Address
	}
	return urls
}

// Findings derives every finding, the gravest first.
func (v *View) Findings() []Finding {
	a := &auditor{View: v, inTrap: make([]bool, len(v.Pages))}
	for _, check := range a.checks() {
		check()
	}
	sortFindings(a.findings)
	return a.findings
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Severity != b.Severity || a.Code != b.Code {
			return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Code.rank(), b.Code.rank()), cmp.Compare(a.Code, b.Code))
		}
		return cmp.Or(cmp.Compare(len(b.Affected), len(a.Affected)), cmp.Compare(a.URL, b.URL), cmp.Compare(a.Line, b.Line))
	})
}

// auditor gathers the findings of one view.
type auditor struct {
	*View
	findings []Finding
	// inTrap marks the pages that a trap made up, whose other faults are the trap's.
	inTrap []bool
}

func (a *auditor) add(code Code, pages []*Page, describe describer) {
	a.findings = append(a.findings, newFinding(code, pages, describe))
}

func newFinding(code Code, pages []*Page, describe describer) Finding {
	f := describe(pages)
	f.Code, f.URL, f.Affected, f.describe = code, cmp.Or(f.URL, pages[0].Address), pages, describe
	return f
}

// groups sorts pages by cause, and keeps the order in which causes first appear.
type groups[K comparable] struct {
	keys  []K
	pages map[K][]*Page
}

func (g *groups[K]) put(key K, p *Page) {
	if g.pages == nil {
		g.pages = map[K][]*Page{}
	}
	pages, known := g.pages[key]
	if !known {
		g.keys = append(g.keys, key)
	} else if pages[len(pages)-1] == p {
		return
	}
	g.pages[key] = append(pages, p)
}

func (g *groups[K]) all(yield func(K, []*Page) bool) {
	for _, key := range g.keys {
		if !yield(key, g.pages[key]) {
			return
		}
	}
}

// crowd is how many pages with the same symptom are taken to share a cause,
// such as a template. Fewer are each a slip of their own.
const crowd = 10

// addAlike adds one finding for a crowd of pages, or else one for each.
func (a *auditor) addAlike(code Code, pages []*Page, describe describer) {
	if len(pages) >= crowd {
		a.add(code, pages, describe)
		return
	}
	for i := range pages {
		a.add(code, pages[i:i+1], describe)
	}
}

// examples names the first few pages, as seen from an origin.
func examples(pages []*Page, from *Origin) string {
	const shown = 3
	var names []string
	for _, p := range pages[:min(shown, len(pages))] {
		names = append(names, p.Short(from))
	}
	text := strings.Join(names, ", ")
	if len(pages) > shown {
		text += " and " + plain.Number(len(pages)-shown) + " more"
	}
	return text
}

// likewise follows evidence about the first page with word of the rest.
func likewise(evidence string, pages []*Page) string {
	if len(pages) == 1 {
		return evidence
	}
	return evidence + "; likewise " + examples(pages[1:], pages[0].Origin)
}
