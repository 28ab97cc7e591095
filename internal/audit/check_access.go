package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// provedFiles bounds the search for dead rules, which a crawl of many sites would repeat for each.
const provedFiles = 10

func (a *auditor) checkRobotsFiles() {
	linted := map[string]bool{} // twins serve one file
	for _, origin := range append([]*Origin{a.Home()}, a.Origins...) {
		if !origin.InScope || a.File(origin) == nil || linted[a.File(origin).Source()] {
			continue
		}
		file := a.File(origin)
		linted[file.Source()] = true
		a.lint(origin, file, robots.LintOptions{SkipProofs: len(linted) > provedFiles})
	}
	for i := range a.Pages {
		if p := &a.Pages[i]; p.Origin.Robots.Failure != nil && !a.Drafted(p.Origin) && (p.InAudit() || p.IsSitemap) {
			a.noteUnreachable(p)
		}
	}
}

func (a *auditor) lint(origin *Origin, file *robots.File, options robots.LintOptions) {
	body := []byte(file.Source())
	if !a.Drafted(origin) {
		body = origin.Robots.Copy.Body // with what lies past the cap
	} else if a.Draft.Body != nil {
		body = a.Draft.Body
	}
	if len(body) == 0 {
		return
	}
	for _, found := range robots.Lint(body, options) {
		evidence := found.Message
		if found.Line > 0 {
			evidence = fmt.Sprintf("%s line %d: %s", a.FileName(origin), found.Line, found.Message)
		}
		if len(found.MoreLines) > 0 {
			evidence += " (and " + plain.Count(len(found.MoreLines), "more line") + ")"
		}
		a.findings = append(a.findings, Finding{
			Code: Code(found.Code), Severity: found.Severity, URL: origin.RobotsURL(), Evidence: evidence, Fix: found.Fix, Line: found.Line,
			symptom: symptom{summary: found.Summary, variant: found.Source}, // its number may change
		})
	}
}

func (a *auditor) noteUnreachable(p *Page) {
	origin := p.Origin
	s := symptom{code: CodeRobotsUnreachable, at: origin.RobotsURL(),
		fix: "Make /robots.txt answer 200, or 404 if there are no rules. " + robotscache.GoogleStages + "."}
	switch {
	case origin.Role != store.NoRole:
		s.severity = robots.Error
	case strings.Contains(origin.Robots.Failure.Reason, "--allow-private"):
		s.fix = "Nothing, unless the link is a mistake. If the host is yours, crawl with --allow-private."
	case origin.InScope || a.isOurs(origin):
		s.severity = robots.Warning
	default:
		s.fix = "Check that the other site still exists; if not, change or remove the links to it."
		if a.Settings.Scope.External {
			s.severity = robots.Warning
		}
	}
	a.noteShared(s, "", p, func() string {
		switch {
		case origin.Robots.File != nil:
			return origin.Robots.Describe() + " to " + p.Address
		case p.IsSitemap:
			return fmt.Sprintf("%s, so there is no verdict on the sitemap %s", origin.Robots.Describe(), p.Address)
		}
		return fmt.Sprintf("%s, so there is no verdict on %s, %s", origin.Robots.Describe(), p.Address, source(p))
	})
}

// isOurs reports whether an origin is within the site's registrable domain, as its own CDN is.
func (a *auditor) isOurs(origin *Origin) bool {
	other, err := weburl.Parse(origin.Name)
	home, homeErr := weburl.Parse(a.Home().Name)
	return origin.InScope || cmp.Or(err, homeErr) == nil && scope.SameOwner(home, other)
}

func (a *auditor) checkAccess() {
	anyAsset := false
	for p := range a.each {
		if p.Verdict != Blocked {
			continue
		}
		anyAsset = anyAsset || p.uses&neededKinds != 0
		if p.IsPage() {
			a.checkBlockedPage(p)
		}
	}
	if anyAsset {
		a.checkBlockedAssets()
	}
}

func (a *auditor) checkBlockedPage(p *Page) {
	evidence := func() string { return fmt.Sprintf("blocked for %s by %s; %s", a.Agent.Token, a.citeRule(p), source(p)) }
	switch from := p.FoundOn; {
	case p.IsSeed || p.Depth == 0 && p.ClickPath()[0].IsSeed:
		a.noteRule(symptom{code: CodeBlockedPage, severity: robots.Error, summary: "A seed is blocked by robots.txt",
			fix: "Remove or narrow the rule: while the start page is blocked, no link on it is followed."}, p, p, evidence)
	case p.Want == store.WantNofollow:
	case p.Given, p.uses&clickKinds != 0 && from != nil && from.Verdict == Allowed && (from.RedirectTo != p || p.Inlinks > 1):
		// Most sites link to a cart or a search that they block on purpose.
		a.noteRule(symptom{code: CodeBlockedPage, severity: robots.Info,
			fix: "If these pages belong in search, narrow the rule. If they must stay out, allow them and add noindex: a blocked URL can still be indexed from its links."}, p, p, evidence)
	}
	if p.hidesNoindex() {
		a.noteRule(symptom{code: CodeHiddenNoindex, severity: robots.Warning,
			fix: "Allow the page so that its noindex is read. Behind the block, the URL can stay in the index."}, p, p, func() string {
			return fmt.Sprintf("has %s, which %s never sees: it is blocked by %s", p.Directives.Source, a.Agent.Token, a.citeRule(p))
		})
	}
}

func (p *Page) hidesNoindex() bool {
	return p.Verdict == Blocked && p.Status()/100 == 2 && p.Directives.Noindex && page.Challenge.Of(p.Response.Facts) == ""
}

// neededKinds are the assets without which a page renders differently.
const neededKinds kinds = 1<<page.Style | 1<<page.Script

// eachNeed visits every style and script of every page that the agent may fetch.
func (v *View) eachNeed(visit func(p, asset *Page)) {
	for p := range v.All {
		if p.Verdict != Allowed || p.Cause == Challenged {
			continue
		}
		for _, link := range p.Links {
			if neededKinds.has(link.Kind) {
				visit(p, &v.Pages[link.To])
			}
		}
	}
}

func (a *auditor) checkBlockedAssets() {
	type need struct {
		first, last *Page
		pages       int
	}
	needs := make([]need, len(a.Pages))
	a.eachNeed(func(p, asset *Page) {
		if n := &needs[asset.Ref]; asset.Verdict == Blocked && n.last != p {
			if n.first == nil || p.Depth != Unreached && (n.first.Depth == Unreached || p.Depth < n.first.Depth) {
				n.first = p
			}
			n.last, n.pages = p, n.pages+1
		}
	})
	for i, n := range needs {
		if n.pages == 0 {
			continue
		}
		asset := &a.Pages[i]
		s := symptom{code: CodeBlockedAsset, severity: robots.Warning,
			fix: "Allow the file, with an Allow line that is longer than the rule. Without it, pages are rendered and judged as no visitor sees them."}
		if ours := a.isOurs(asset.Origin) && !isCloudflarePath(asset); !ours {
			s.fix = "Nothing, if pages show the same content without it. Otherwise serve the file from where it is allowed."
			if !asset.uses.has(page.Style) { // most are trackers, which block themselves on purpose
				s.severity = robots.Info
			}
		}
		a.noteRule(s, asset, asset, func() string {
			return fmt.Sprintf("a %s needed by %s, but blocked for %s by %s", asset.neededAs(), andOthers(n.first, n.pages), a.Agent.Token, a.citeRule(asset))
		})
	}
}

func (u *URL) neededAs() page.Kind {
	if u.uses.has(page.Style) {
		return page.Style
	}
	return page.Script
}

// isCloudflarePath reports whether Cloudflare, and not the site, put the URL into the pages.
func isCloudflarePath(p *Page) bool { return strings.HasPrefix(p.Target(), "/cdn-cgi/") }
