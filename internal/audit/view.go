package audit

import (
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// View is a crawl as one agent would see it. It never changes, so it may be shared.
type View struct {
	*Crawl
	Agent robots.Agent
	Draft *Draft // nil for the files that the crawl met
	Pages []Page // one for each of Crawl.URLs

	files    []*robots.File // by Origin.index
	coverage coverage
}

// Draft is a robots.txt that stands in for the site's own.
type Draft struct {
	Name string
	File *robots.File
	// Body is the whole file, for lint. If nil, File's source stands for it.
	Body []byte
}

// The verdicts that a stored URL can have.
const (
	Allowed = verdict.Allowed
	Blocked = verdict.Blocked
	Unknown = verdict.Unknown // the file was unreachable, or never fetched
)

// Answer is yes, no or not known.
type Answer uint8

// The answers.
const (
	NotKnown Answer = iota
	Yes
	No
)

func (a Answer) String() string { return [...]string{"not known", "yes", "no"}[a] }

// Unreached is the Depth of a URL that no followable link leads to.
const Unreached = -1

// Page is one URL as the agent sees it.
type Page struct {
	*URL
	Verdict verdict.Verdict
	// Line and Rule are those of robots.txt that decided; 0 and "" if none did.
	Line int
	Rule string

	// Depth is the fewest clicks from a given URL, or Unreached. A redirect adds none.
	Depth int
	// Via is the page before this one on a shortest path.
	Via *Page
	// FoundOn is the shallowest page that links here. A link that the agent may
	// follow goes before one that it may not. It is nil for a seed.
	FoundOn *Page
	// Inlinks counts the other URLs that link to this one, load it or redirect to it.
	Inlinks int
	// Sitemap is the first sitemap that lists the URL, or nil.
	Sitemap *Page

	// Directives are the meta tags and headers that bind the agent. It is never nil.
	Directives *page.Rules
	// Canonical is the one that counts: nil if there is none, or several that differ.
	Canonical *Page
	// RedirectTo is the target of a redirect or a refresh.
	RedirectTo *Page

	Indexable Answer
	// Cause is why the page is not indexable, or not known to be; View.Reason words it.
	Cause Cause

	delayedRefresh bool
	followable     kinds // of its links, for the agent
}

// View judges the crawl for an agent. The draft may be nil.
func (c *Crawl) View(agent robots.Agent, draft *Draft) *View {
	v := &View{Crawl: c, Agent: agent, Draft: draft, Pages: makeLarge[Page](len(c.URLs))}
	v.chooseFiles()
	rules := make([]*robots.Rules, len(c.Origins))
	for i, file := range v.files {
		if file != nil {
			rules[i] = file.For(agent)
		}
	}
	noDirectives := new(page.Rules)
	for i := range v.Pages {
		p := &v.Pages[i]
		p.URL, p.Verdict, p.Depth, p.Directives = &c.URLs[i], Unknown, Unreached, noDirectives
		if r := rules[p.Origin.index]; r != nil {
			decision := r.Decide(p.Target())
			p.Verdict, p.Line, p.Rule = verdict.Of(decision), decision.Line, decision.Rule
		}
		if p.Response != nil {
			if directives := page.Directives.Of(p.Response.Facts); len(directives) > 0 {
				p.Directives = new(page.RulesFor(directives, agent, c.Updated))
			}
		}
		p.followable = p.followableKinds()
	}
	v.measureDepth()
	v.readLinks()
	for i := range v.Pages {
		p := &v.Pages[i]
		p.Cause = causeOf(p)
		p.Indexable = p.Cause.answer()
	}
	v.coverage = v.measureCoverage()
	return v
}

// chooseFiles puts the draft in place of the file of each origin that the crawl
// started at, and of their http, https and www twins that serve the same file.
func (v *View) chooseFiles() {
	v.files = make([]*robots.File, len(v.Origins))
	twins, _ := scope.New(scope.Rules{}) // fails only for a bad pattern
	sources := map[string]bool{}
	for i, origin := range v.Origins {
		v.files[i] = origin.Robots.File
		if v.Draft != nil && origin.Role != store.NoRole {
			twins.AddRoot(origin.Name)
			if v.files[i] != nil {
				sources[v.files[i].Source()] = true
			}
			v.files[i] = v.Draft.File
		}
	}
	for i, origin := range v.Origins {
		if file := v.files[i]; file != nil && twins.Contains(origin.Name) && sources[file.Source()] {
			v.files[i] = v.Draft.File
		}
	}
}

// File returns the robots.txt that binds an origin in this view, or nil if it is not known.
func (v *View) File(origin *Origin) *robots.File { return v.files[origin.index] }

// Drafted reports whether the draft stands in for the origin's own file.
func (v *View) Drafted(origin *Origin) bool { return v.Draft != nil && v.File(origin) == v.Draft.File }

// Find is Crawl.Find for this view.
func (v *View) Find(address string) *Page {
	if u := v.Crawl.Find(address); u != nil {
		return &v.Pages[u.Ref]
	}
	return nil
}

// All visits the pages that have a row in the audit, in order of URL.
func (v *View) All(yield func(*Page) bool) {
	for i := range v.Pages {
		if p := &v.Pages[i]; p.InAudit() && !yield(p) {
			return
		}
	}
}

// Short returns p's address as seen from an origin: only the path, if it is there.
func (p *Page) Short(from *Origin) string {
	if p.Origin == from {
		return p.Target()
	}
	return p.Address
}
