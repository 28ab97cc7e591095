package audit

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// sitemapRole is how a sitemap file came into the crawl.
type sitemapRole struct {
	// namedBy is empty for a mere guess at /sitemap.xml, and for where that redirects.
	namedBy string
	// hosts are the origins whose robots.txt leads to it, and which it may therefore list.
	hosts []*Origin
}

func (v *View) sitemapRoles() map[*Page]*sitemapRole {
	roles := map[*Page]*sitemapRole{}
	var name func(s *Page, by string, host *Origin)
	name = func(s *Page, by string, host *Origin) {
		role := roles[s]
		if role == nil {
			role = &sitemapRole{}
			roles[s] = role
		} else if slices.Contains(role.hosts, host) && (role.namedBy != "" || by == "") {
			return
		}
		if role.hosts = append(role.hosts, host); role.namedBy == "" {
			role.namedBy = by
		}
		for _, link := range s.Links {
			if to := &v.Pages[link.To]; link.Kind == page.Sitemap {
				name(to, s.Address, host)
			} else if link.Kind == page.Redirect {
				name(to, by, host)
			}
		}
	}
	for _, origin := range v.Origins {
		for _, address := range origin.sitemapsIn(origin.Robots.File) {
			if u := v.find(address, true); u != nil {
				name(&v.Pages[u.Ref], origin.RobotsURL(), origin)
			}
		}
	}
	for s := range v.Sitemaps {
		if s.Given {
			name(s, "--sitemap", v.Home())
		} else if roles[s] == nil {
			name(s, "", s.Origin)
		}
	}
	return roles
}

// sitemapsIn returns the addresses of the sitemaps that a file names, if it binds an origin of the site.
func (o *Origin) sitemapsIn(file *robots.File) (addresses []string) {
	base, err := weburl.Parse(o.RobotsURL())
	if err != nil || !o.InScope || file == nil {
		return nil
	}
	for _, ref := range file.Sitemaps() {
		if u, err := base.Resolve(ref); err == nil {
			addresses = append(addresses, u.String())
		}
	}
	return addresses
}

// Sitemaps visits every file that was sought as a sitemap, in order of URL.
func (v *View) Sitemaps(yield func(*Page) bool) {
	for i := range v.Pages {
		if s := &v.Pages[i]; s.IsSitemap && !yield(s) {
			return
		}
	}
}

func (a *auditor) checkSitemapFiles() {
	roles := a.sitemapRoles()
	for s := range a.Sitemaps {
		role, lists := roles[s], s.Entries() > 0
		if role.namedBy == "" && !lists {
			continue // the site never said that there is a sitemap here
		}
		a.checkSitemapAnswer(s, role.namedBy)
		if s.Status()/100 == 2 && (lists || !page.IsHTML(s.Response.ContentType)) {
			a.checkSitemapText(s)
			a.checkSitemapScope(s, role)
		}
	}
}

func (a *auditor) noteBadSitemap(s *Page, severity robots.Severity, variant, evidence, fix string) {
	a.note(symptom{code: CodeBadSitemap, severity: severity, variant: variant, fix: fix}, s, func() string { return evidence })
}

func (a *auditor) checkSitemapAnswer(s *Page, namedBy string) {
	named := ""
	if namedBy != "" {
		named = "; named by " + namedBy
	}
	const restore = "Serve the sitemap at this URL, or name the right one."
	switch status := s.Status(); {
	case s.Verdict == Blocked:
		a.noteBadSitemap(s, robots.Error, "blocked", fmt.Sprintf("the sitemap is blocked for %s by %s%s", a.Agent.Token, a.citeRule(s), named),
			"Allow the sitemap's URL: crawlers obey robots.txt for sitemaps too.")
	case s.State == store.Skipped:
		a.noteBadSitemap(s, robots.Warning, "skipped", "the sitemap was not read: "+s.Note+named, restore)
	case s.Origin.Robots.File == nil || s.State == store.Queued || s.State == store.Blocked:
	case s.State == store.Failed || status >= 400 || status >= 300 && s.RedirectTo == nil:
		a.noteBadSitemap(s, robots.Error, "answer", "the sitemap "+answerOf(s)+named, restore)
	case status >= 300:
		a.noteBadSitemap(s, robots.Warning, "redirect", fmt.Sprintf("the sitemap redirects (%d) to %s%s", status, s.RedirectTo.Address, named),
			"Name the sitemap by its final URL, or drop the entry if that is named already.")
	case page.IsHTML(s.Response.ContentType) && len(s.Links) == 0:
		a.noteBadSitemap(s, robots.Error, "html", "the sitemap is a web page"+named, restore)
	}
}

func (a *auditor) checkSitemapText(s *Page) {
	for _, lost := range [...]bool{true, false} {
		first, count := "", 0
		for _, problem := range s.Response.Problems {
			if problem.Lost != lost {
				continue
			}
			if count++; count == 1 {
				first = fmt.Sprintf("line %d: %s", problem.Line, problem.Message)
			}
		}
		if count > 1 {
			first += " (and " + plain.Count(count-1, "more such problem") + ", which 'crawlvet why' lists)"
		}
		if count > 0 && lost {
			a.noteBadSitemap(s, robots.Error, "lost", first, "Mend that line. Search engines may drop the entry, or the whole file.")
		} else if count > 0 {
			a.noteBadSitemap(s, robots.Warning, "form", first, "Mend that line. We read past it, but a search engine may not.")
		}
	}
	if s.Sitemap != nil && s.holds.has(page.Sitemap) {
		a.noteBadSitemap(s, robots.Warning, "nested", "an index inside the index "+s.Sitemap.Address+", which Google rejects",
			"List its sitemaps in the outer index, or name both indexes in robots.txt.")
	}
}

// checkSitemapScope leaves out the protocol's rule on directories, which
// Google waives for a sitemap that robots.txt names or that is submitted.
func (a *auditor) checkSitemapScope(s *Page, role *sitemapRole) {
	var foreign []*Page
	for _, link := range s.Links {
		if p := &a.Pages[link.To]; link.Kind == page.Listed && p.Origin != s.Origin && !slices.Contains(role.hosts, p.Origin) {
			foreign = append(foreign, p)
		}
	}
	// A twin that serves the site's own file is no mistake, nor is a URL whose redirect is reported.
	foreign = slices.DeleteFunc(foreign, func(p *Page) bool { return p.Origin.InScope && (p.Origin == a.Home() || p.RedirectTo != nil) })
	if len(foreign) > 0 {
		a.noteBadSitemap(s, robots.Warning, "scope", fmt.Sprintf("lists %s of another scheme or host: %s", plain.Count(len(foreign), "URL"), examples(foreign, s.Origin)),
			"List only this site's URLs, or name this sitemap in the robots.txt of the other host.")
	}
}

func (a *auditor) checkSitemapEntries() {
	for p := range a.each {
		if p.Sitemap == nil {
			continue
		}
		evidence := func() string { return "listed in " + p.Sitemap.Address + ", but " + a.fault(p) }
		switch p.Cause {
		case BlockedByRobots:
			a.noteRule(symptom{code: CodeBlockedInSitemap, severity: robots.Error,
				fix: "Allow the URL if it belongs in search; otherwise take it out of the sitemap."}, p, p, evidence)
		case Noindex:
			a.note(symptom{code: CodeNoindexInSitemap, severity: robots.Error,
				fix: "Remove the noindex if the page belongs in search; otherwise take it out of the sitemap."}, p, evidence)
		case Canonicalized:
			a.note(symptom{code: CodeNonCanonicalInSitemap, severity: robots.Warning, fix: "List the canonical URL in its place."}, p, evidence)
		case Redirected:
			a.note(symptom{code: CodeNon200InSitemap, severity: robots.Warning, fix: "List the URL that it redirects to in its place."}, p, evidence)
		case ClientError, ServerError, NoContent:
			a.note(symptom{code: CodeNon200InSitemap, severity: robots.Error, kin: strconv.Itoa(p.Status()),
				fix: "Restore the page, or take it out of the sitemap."}, p, evidence)
		}
	}
}

// fault is Reason as a clause that starts with "it".
func (v *View) fault(p *Page) string {
	switch p.Cause {
	case BlockedByRobots:
		return fmt.Sprintf("it is blocked for %s by %s", v.Agent.Token, v.citeRule(p))
	case Noindex:
		if p.Directives.Expired {
			return "it has expired: " + p.Directives.Source.String()
		}
		return "it has " + p.Directives.Source.String()
	case SoftError:
		return fmt.Sprintf("it says %q", errorWording(p.URL))
	case Canonicalized:
		return v.Reason(p)
	}
	return "it " + v.Reason(p)
}

// sitemapsWhole reports whether every sitemap that the site may have was read.
func (v *View) sitemapsWhole() bool {
	for s := range v.Sitemaps {
		if s.State != store.Fetched || s.Status() == 0 || s.Response.Truncated || s.Status() >= 400 && s.Status() != http.StatusNotFound && s.Status() != http.StatusGone {
			return false
		}
	}
	return true
}

// SitemapsKnown reports whether a URL that no sitemap of the crawl lists is in none of the site's.
func (v *View) SitemapsKnown() bool {
	return v.sitemapsWhole() && !v.Settings.Scope.NoSitemaps && !v.Settings.Scope.NoFollow
}

// deepClicks is the depth from which a page is called deep.
const deepClicks = 5

// checkReach compares the pages that links lead to with those that sitemaps list.
func (a *auditor) checkReach() {
	listed := make([]bool, len(a.Origins))
	unreached := false
	for p := range a.each {
		listed[p.Origin.index] = listed[p.Origin.index] || p.Sitemap != nil
		unreached = unreached || p.Sitemap != nil && p.Depth == Unreached
	}
	whole := a.SitemapsKnown()
	var reached []bool
	if unreached && a.linkGap == "" {
		reached = a.discoverable(nil)
	}
	for p := range a.each {
		if !p.IsPage() || p.Indexable != Yes {
			continue
		}
		if p.Sitemap != nil && reached != nil && !reached[p.Ref] {
			a.note(symptom{code: CodeOrphan, severity: robots.Warning,
				fix: "Link to it from a page that can be crawled, or take it out of the sitemap if it is obsolete."}, p, func() string { return a.orphanEvidence(p) })
		}
		if p.Sitemap == nil && whole && listed[p.Origin.index] && p.isContent() {
			a.note(symptom{code: CodeMissingFromSitemap, severity: robots.Info,
				fix: "Add it to a sitemap if it belongs in search; otherwise give it noindex or a canonical."}, p, func() string {
				return "indexable and " + source(p) + ", but in no sitemap"
			})
		}
		if p.Depth >= deepClicks && a.linkGap == "" && p.isContent() {
			a.noteShared(symptom{code: CodeDeepPage, severity: robots.Info,
				fix: "Link to the pages that matter from nearer the home page: deep pages are crawled less often."}, "", p, func() string {
				return fmt.Sprintf("%d clicks from the start, last by way of %s", p.Depth, p.Via.Address)
			})
		}
	}
}

func (a *auditor) orphanEvidence(p *Page) string {
	evidence := "listed in " + p.Sitemap.Address + ", but "
	switch from := p.FoundOn; {
	case p.Inlinks == 0:
		evidence += "no crawled page links to it"
	case from.Verdict != Allowed:
		evidence += "linked only from pages that " + a.Agent.Token + " cannot read, such as " + from.Address
	case from.Depth == Unreached:
		evidence += "linked only from pages that no link leads to, such as " + from.Address
	default:
		evidence += "linked only with nofollow, as from " + from.Address
	}
	if doubtful := a.coverage.doubtful; doubtful > 0 {
		evidence += " (the links of " + plain.Count(doubtful, "page") + " could not be read)"
	}
	return evidence
}
