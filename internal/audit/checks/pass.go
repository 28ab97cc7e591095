package checks

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// Findings runs every check on a view, and returns the findings, the gravest first.
func Findings(v *audit.View) []Finding {
	findings := findAll(v)
	rank(v, findings)
	return findings
}

// FindingsToCount is [Findings] for a summary. It spares the link scores, which
// only order the findings of one kind.
func FindingsToCount(v *audit.View) []Finding {
	findings := findAll(v)
	sortFindings(v, findings)
	return findings
}

func findAll(v *audit.View) []Finding {
	s := newSite(v)
	var passes, visitors []*pass
	for _, check := range list {
		if !check.canRun(v) {
			continue
		}
		c := s.begin(check)
		if passes = append(passes, c); check.run != nil {
			check.run(c)
		}
		if check.visit != nil {
			visitors = append(visitors, c)
		}
	}
	for p := range s.pages {
		for _, c := range visitors {
			if p.Collected(c.facts) {
				c.visited = p
				c.check.visit(c, p)
			}
		}
	}
	findings := lintFindings(v)
	for _, c := range passes {
		findings = append(findings, c.findings()...)
	}
	return withoutSymptoms(findings)
}

// site is what all the checks of one view share.
type site struct {
	*audit.View
	results []any  // by analysis.index
	inTrap  []bool // by Ref
}

func newSite(v *audit.View) *site {
	s := &site{View: v, results: make([]any, analyses)}
	s.inTrap = traps.of(s).madeUp
	return s
}

func (s *site) begin(check *Check) *pass {
	return &pass{site: s, check: check, facts: check.neededFacts(), groups: map[fault]*group{}}
}

// pages visits the URLs that are worth a finding of their own. The faults of a
// page that a trap made up are the trap's.
func (s *site) pages(yield func(*audit.Page) bool) {
	for p := range s.All {
		if !s.inTrap[p.Ref] && !yield(p) {
			return
		}
	}
}

// analysis is work on the whole site that is done once, for any check that asks.
type analysis[T any] struct {
	index int
	run   func(*site) T
}

var analyses int

func newAnalysis[T any](run func(*site) T) analysis[T] {
	analyses++
	return analysis[T]{analyses - 1, run}
}

func (a analysis[T]) of(s *site) T {
	if s.results[a.index] == nil {
		s.results[a.index] = a.run(s)
	}
	return s.results[a.index].(T)
}

// fault is what is wrong with a page, apart from the evidence. Pages whose faults
// are equal share a finding. So do those whose faults differ only in their cause,
// once there are manyCauses of them.
type fault struct {
	severity robots.Severity
	fix      string
	// summary stands in for that of the check, where that would not be true.
	summary string
	// variant tells apart the findings of one code about one URL, in every crawl alike.
	variant string
	// cause is the same for pages that are known to suffer from one mistake, such as
	// the URL that they all name. If it is empty, the mistake is the page's own.
	cause string
	// class keeps apart faults that cannot come from one mistake, such as those of two hosts.
	class string
	line  int    // of robots.txt
	at    string // the finding's URL, if that is not the first page's
	// countOnly is set where naming the other URLs would add nothing.
	countOnly bool
}

// oneCause is the cause of a fault that is one mistake, however few pages have it.
const oneCause = "one cause"

// manyCauses is how many causes of one fault are taken for a single mistake, as
// in a template. Fewer are each a slip of their own.
const manyCauses = 10

// byRule returns the fault as one that the line which blocks a URL causes.
func (f fault) byRule(blocked *audit.Page) fault {
	f.cause, f.class, f.line = oneCause, blocked.Origin.Name, blocked.Line
	return f
}

// pass is one check at work on one view.
type pass struct {
	*site
	check   *Check
	facts   page.FactSet // that it needs
	visited *audit.Page
	groups  map[fault]*group // by a fault without its cause
	order   []*group
	outside []Finding
	// intercept takes the reports while a page is visited again for its evidence.
	intercept func(f fault, p *audit.Page, evidence func() string)
}

// group is the pages whose faults differ at most in their cause.
type group struct {
	fault
	causes []string // no more than manyCauses
	cases  []instance
}

// instance is one page's share in a finding.
type instance struct {
	page     audit.Ref
	cause    int32         // in group.causes
	evidence func() string // nil if a visit to the page gives it
}

// usual returns a fault with the check's own severity and fix, to report or to change first.
func (c *pass) usual() fault { return fault{severity: c.check.Severity, fix: c.check.Fix} }

// report records a page's fault. evidence is called only if it is shown.
func (c *pass) report(f fault, p *audit.Page, evidence func() string) {
	if !p.Collected(c.facts) {
		return
	}
	f.cause = cmp.Or(f.cause, p.Address)
	if c.intercept != nil {
		c.intercept(f, p, evidence)
		return
	}
	cause := f.cause
	f.cause = ""
	g := c.groups[f]
	if g == nil {
		g = &group{fault: f}
		c.groups[f], c.order = g, append(c.order, g)
	}
	i := slices.Index(g.causes, cause)
	if i < 0 && len(g.causes) < manyCauses {
		i, g.causes = len(g.causes), append(g.causes, cause)
	}
	if p == c.visited {
		evidence = nil
	}
	g.cases = append(g.cases, instance{p.Ref, int32(i), evidence})
}

// findings makes one of each cause, or one of a whole group that has many.
func (c *pass) findings() (findings []Finding) {
	for _, g := range c.order {
		slices.SortStableFunc(g.cases, func(a, b instance) int { return cmp.Compare(a.page, b.page) })
		if len(g.causes) == manyCauses {
			findings = append(findings, c.finding(g.fault, g.cases))
			continue
		}
		for i, cause := range g.causes {
			f := g.fault
			f.cause = cause
			others := func(in instance) bool { return int(in.cause) != i }
			findings = append(findings, c.finding(f, slices.DeleteFunc(slices.Clone(g.cases), others)))
		}
	}
	c.groups, c.order = nil, nil
	return append(findings, c.outside...)
}

func (c *pass) finding(f fault, cases []instance) Finding {
	cases = slices.CompactFunc(cases, func(a, b instance) bool { return a.page == b.page })
	affected := make([]*audit.Page, len(cases))
	for i, in := range cases {
		affected[i] = &c.Pages[in.page]
	}
	kept := slices.Clone(slices.DeleteFunc(cases, func(in instance) bool { return in.evidence == nil }))
	if len(kept) == 0 {
		kept = nil
	}
	return newFinding(c.check, f, affected, func(p *audit.Page) string {
		if i, found := slices.BinarySearchFunc(kept, p.Ref, func(in instance, ref audit.Ref) int { return cmp.Compare(in.page, ref) }); found {
			return kept[i].evidence()
		}
		return c.revisit(f, p)
	})
}

// revisit returns the evidence that the check gives for a page's fault, of any cause if it names none.
func (c *pass) revisit(wanted fault, p *audit.Page) (text string) {
	again := *c
	again.intercept = func(f fault, reported *audit.Page, evidence func() string) {
		if wanted.cause == "" {
			f.cause = ""
		}
		if text == "" && reported == p && f == wanted {
			text = evidence()
		}
	}
	c.check.visit(&again, p)
	return text
}
