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
	// Affected is in order of URL. It is empty for a finding about the text of a robots.txt.
	Affected []*Page

	symptom symptom
	cases   []instance // one for each of Affected
}

// Summarize says in a line what is wrong in some findings of one code.
func Summarize(findings []Finding) string {
	first := &findings[0]
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.symptom.summary != first.symptom.summary }) {
		return first.Code.Summary()
	}
	return cmp.Or(first.symptom.summary, first.Code.Summary())
}

// symptom is what alike cases have in common.
type symptom struct {
	code     Code
	severity robots.Severity
	fix      string
	// summary stands in for that of the code, where that would not be true.
	summary string
	// variant tells apart the findings of one code about one URL, in every crawl alike.
	variant string
	// kin keeps apart cases that cannot have one cause.
	kin  string
	line int
	at   string // the finding's URL, if that is not the first page's
	// brief is set where naming the other URLs would add nothing.
	brief bool
}

// instance is one page's share in a finding.
type instance struct {
	page *Page
	// cause is the same for pages that are known to suffer from one mistake.
	cause    string
	evidence func() string
}

// crowd is how many causes with one symptom are taken for a single mistake, as
// in a template. Fewer are each a slip of their own.
const crowd = 10

// Findings derives every finding, the gravest first.
func (v *View) Findings() []Finding {
	a := &auditor{View: v, inTrap: make([]bool, len(v.Pages)), linkGap: v.LinkGap(), hreflang: v.gatherHreflang(), failedSeeds: map[*Page]bool{}}
	a.checkTraps() // first, since it marks the pages that the others pass over
	a.checkSeeds()
	a.checkRobotsFiles()
	a.checkAccess()
	a.checkResponses()
	a.checkRedirects()
	a.checkSitemapFiles()
	a.checkSitemapEntries()
	a.checkReach()
	a.checkIndexing()
	a.checkDuplicates()
	a.checkHreflang()
	for s, cases := range a.noted.all {
		a.findings = append(a.findings, fold(s, cases)...)
	}
	slices.SortStableFunc(a.findings, compareFindings)
	return a.findings
}

func compareFindings(a, b Finding) int {
	if a.Severity != b.Severity || a.Code != b.Code {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Code.rank(), b.Code.rank()), cmp.Compare(a.Code, b.Code))
	}
	return cmp.Or(cmp.Compare(len(b.Affected), len(a.Affected)), cmp.Compare(a.URL, b.URL), cmp.Compare(a.Line, b.Line))
}

// auditor gathers the findings of one view.
type auditor struct {
	*View
	findings []Finding
	noted    groups[symptom, instance]
	linkGap  string
	hreflang [][]Link // by Ref
	// inTrap marks the pages that a trap made up, whose other faults are the trap's.
	inTrap []bool
	// failedSeeds are the URLs whose answer is reported as the failure of a seed.
	failedSeeds map[*Page]bool
}

// each visits the URLs that are worth a finding of their own.
func (a *auditor) each(yield func(*Page) bool) {
	for p := range a.All {
		if !a.inTrap[p.Ref] && !yield(p) {
			return
		}
	}
}

// note records a fault that is the page's own, as far as can be told.
func (a *auditor) note(s symptom, p *Page, evidence func() string) {
	a.noteShared(s, p.Address, p, evidence)
}

// noteShared records a fault whose cause other pages may share.
func (a *auditor) noteShared(s symptom, cause string, p *Page, evidence func() string) {
	a.noted.put(s, instance{p, cause, evidence})
}

// noteRule records a fault that the line which blocks a URL causes.
func (a *auditor) noteRule(s symptom, blocked, p *Page, evidence func() string) {
	s.kin, s.line = blocked.Origin.Name, blocked.Line
	a.noteShared(s, "", p, evidence)
}

func fold(s symptom, cases []instance) []Finding {
	slices.SortStableFunc(cases, func(a, b instance) int { return cmp.Compare(a.page.Ref, b.page.Ref) })
	var byCause groups[string, instance]
	for _, c := range cases {
		if byCause.put(c.cause, c); len(byCause.keys) == crowd {
			return []Finding{newFinding(s, cases)}
		}
	}
	var findings []Finding
	for _, shared := range byCause.all {
		findings = append(findings, newFinding(s, shared))
	}
	return findings
}

func newFinding(s symptom, cases []instance) Finding {
	cases = slices.CompactFunc(cases, func(a, b instance) bool { return a.page == b.page })
	f := Finding{Code: s.code, Severity: s.severity, Fix: s.fix, Line: s.line, symptom: s, cases: cases}
	f.Affected = make([]*Page, len(cases))
	for i, c := range cases {
		f.Affected[i] = c.page
	}
	first := f.Affected[0]
	f.URL, f.Evidence = cmp.Or(s.at, first.Address), cases[0].evidence()
	if len(cases) > 1 && s.brief {
		f.Evidence += " (" + plain.Count(len(cases), "URL") + " in all)"
	} else if len(cases) > 1 {
		f.Evidence += "; likewise " + examples(f.Affected[1:], first.Origin)
	}
	return f
}

// Split returns a finding for each affected URL, with that URL's own evidence.
func (f *Finding) Split() []Finding {
	if len(f.cases) == 0 {
		return []Finding{*f}
	}
	s := f.symptom
	s.at = ""
	all := make([]Finding, len(f.cases))
	for i := range f.cases {
		all[i] = newFinding(s, f.cases[i:i+1])
	}
	return all
}

// narrow returns the finding for only the URLs that keep accepts, and whether there are any.
func (f *Finding) narrow(keep func(address string) bool) (Finding, bool) {
	if len(f.cases) == 0 {
		return *f, keep(f.URL)
	}
	cases := slices.DeleteFunc(slices.Clone(f.cases), func(c instance) bool { return !keep(c.page.Address) })
	if len(cases) == 0 {
		return Finding{}, false
	}
	return newFinding(f.symptom, cases), true
}

// groups sorts values by key, and keeps the order in which the keys first appear.
type groups[K comparable, V any] struct {
	keys   []K
	index  map[K]int
	values [][]V
}

func (g *groups[K, V]) put(key K, value V) {
	i, known := g.index[key]
	if !known {
		if g.index == nil {
			g.index = map[K]int{}
		}
		i = len(g.keys)
		g.index[key], g.keys, g.values = i, append(g.keys, key), append(g.values, nil)
	}
	g.values[i] = append(g.values[i], value)
}

func (g *groups[K, V]) all(yield func(K, []V) bool) {
	for i, key := range g.keys {
		if !yield(key, g.values[i]) {
			return
		}
	}
}

// examples names the first few pages, as seen from an origin.
func examples(pages []*Page, from *Origin) string {
	const shown = 3
	var names []string
	for _, p := range pages[:min(shown, len(pages))] {
		names = append(names, clip(p.Short(from)))
	}
	text := strings.Join(names, ", ")
	if len(pages) > shown {
		text += " and " + plain.Number(len(pages)-shown) + " more"
	}
	return text
}

// clip keeps a trap's URL from filling the screen. A prepared URL is ASCII.
func clip(address string) string {
	const longest = 200
	if len(address) > longest {
		return address[:longest] + "…"
	}
	return address
}

// source says how the crawl came to p, back through any redirects to a link.
func source(p *Page) string {
	const mostHops = 5
	text := ""
	for hops := 0; hops < mostHops && p.FoundOn != nil && p.FoundOn.RedirectTo == p && p.Inlinks == 1 && !p.Given; hops++ {
		if p = p.FoundOn; hops == 0 {
			text = "reached by a redirect from " + p.Address + ", which is "
		} else {
			text += "reached from " + p.Address + ", which is "
		}
	}
	switch {
	case p.IsSeed:
		return text + "a seed of the crawl"
	case p.Inlinks > 0:
		verb := "linked from "
		if p.IsAsset() {
			verb = "loaded by "
		}
		return text + verb + andOthers(p.FoundOn, p.Inlinks)
	case p.Given:
		return text + "in the list given"
	case p.Sitemap != nil:
		return text + "listed in " + p.Sitemap.Address
	case p.FoundOn != nil:
		return text + "named by " + p.FoundOn.Address
	}
	return text + "named in a sitemap's hreflang"
}

func andOthers(first *Page, total int) string {
	if total <= 1 {
		return first.Address
	}
	return first.Address + " and " + plain.Count(total-1, "other page")
}
