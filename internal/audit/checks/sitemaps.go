package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "bad-sitemap", Topic: Sitemaps, Rank: 130, Verbatim: true,
	Severity: robots.Error, Exceptions: "warning if no entry is lost; info for URLs outside its folder",
	Summary:   "A sitemap is missing or malformed",
	FoundWhen: "A named sitemap is missing, blocked, redirected or malformed, is an index inside an index, or lists another host or what lies outside its folder. Having no `/sitemap.xml` is no fault",
	Why:       "Search engines may drop an entry or the whole file, and then find those pages only by links.",
	Fix:       "Serve the sitemap at this URL, or name the right one.",
	needs:     []need{someSitemap},
	run:       checkSitemapFiles,
})

// sitemapRole is how a sitemap file came into the crawl.
type sitemapRole struct {
	// namedBy is empty for a mere guess at /sitemap.xml, and for where that redirects.
	namedBy string
	// hosts are the origins whose robots.txt leads to it, and which it may therefore list.
	hosts []*audit.Origin
	// isRedirectTarget marks one that stands in for a sitemap elsewhere.
	isRedirectTarget bool
}

func sitemapRoles(v *audit.View) map[*audit.Page]*sitemapRole {
	roles := map[*audit.Page]*sitemapRole{}
	var name func(s *audit.Page, by string, host *audit.Origin)
	name = func(s *audit.Page, by string, host *audit.Origin) {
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
		for link := range s.Links {
			if to := &v.Pages[link.To]; link.Kind == page.Sitemap {
				name(to, s.Address, host)
			} else if link.Kind == page.Redirect {
				name(to, by, host)
				roles[to].isRedirectTarget = true
			}
		}
	}
	for _, origin := range v.Origins {
		for _, address := range origin.SitemapsIn(origin.Robots.File) {
			if u := v.FindSitemap(address); u != nil {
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

func checkSitemapFiles(c *pass) {
	roles := sitemapRoles(c.View)
	for s := range c.Sitemaps {
		role, lists := roles[s], s.Entries() > 0
		if role.namedBy == "" && !lists {
			continue // the site never said that there is a sitemap here
		}
		checkSitemapAnswer(c, s, role.namedBy)
		if s.Status()/100 == 2 && (lists || !page.IsHTML(s.Response.ContentType)) {
			checkSitemapText(c, s)
			checkSitemapScope(c, s, role)
		}
	}
}

func reportSitemap(c *pass, s *audit.Page, severity robots.Severity, variant, evidence, fix string) {
	c.report(fault{severity: severity, variant: variant, fix: fix}, s, func() string { return evidence })
}

func checkSitemapAnswer(c *pass, s *audit.Page, namedBy string) {
	named := ""
	if namedBy != "" {
		named = "; named by " + namedBy
	}
	restore := c.check.Fix
	switch status := s.Status(); {
	case s.Verdict == audit.Blocked:
		f := fault{severity: robots.Error, variant: "blocked", fix: "Allow the sitemap's URL: crawlers obey robots.txt for sitemaps too."}
		c.report(f.byRule(s), s, func() string { return "the sitemap is " + c.blockedBy(s) + named })
	case s.State == store.Skipped:
		reportSitemap(c, s, robots.Warning, "skipped", "the sitemap was not read: "+s.Note+named, restore)
	case s.Origin.Robots.File == nil || s.State == store.Queued || s.State == store.Blocked:
	case s.State == store.Failed || status >= 400 || status >= 300 && s.RedirectTo == nil:
		reportSitemap(c, s, robots.Error, "answer", "the sitemap "+answerOf(s)+named, restore)
	case status >= 300:
		reportSitemap(c, s, robots.Warning, "redirect", fmt.Sprintf("the sitemap redirects (%d) to %s%s", status, s.RedirectTo.Address, named),
			"Name the sitemap by its final URL, or drop the entry if that is named already.")
	case page.IsHTML(s.Response.ContentType) && s.Holds == 0:
		reportSitemap(c, s, robots.Error, "html", "the sitemap is a web page"+named, restore)
	}
}

func checkSitemapText(c *pass, s *audit.Page) {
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
			reportSitemap(c, s, robots.Error, "lost", first, "Mend that line. Search engines may drop the entry, or the whole file.")
		} else if count > 0 {
			reportSitemap(c, s, robots.Warning, "form", first, "Mend that line. We read past it, but a search engine may not.")
		}
	}
	if s.Sitemap != nil && s.Holds.Has(page.Sitemap) {
		reportSitemap(c, s, robots.Warning, "nested", "an index inside the index "+s.Sitemap.Address+", which Google rejects",
			"List its sitemaps in the outer index, or name both indexes in robots.txt.")
	}
}

// checkSitemapScope holds a sitemap, or an index, to its own origin and folder.
func checkSitemapScope(c *pass, s *audit.Page, role *sitemapRole) {
	var foreign, outside []*audit.Page
	folder, noun := directoryOf(s), "URL"
	for link := range s.Links {
		switch p := &c.Pages[link.To]; {
		case link.Kind != page.Listed && link.Kind != page.Sitemap:
		case p.Origin == s.Origin:
			if !strings.HasPrefix(p.Address, folder) && p.Address+"/" != folder {
				outside = append(outside, p)
			}
		case slices.Contains(role.hosts, p.Origin):
		case p.Origin.InScope && (p.Origin == c.Home() || p.RedirectTo != nil): // another spelling of the site, or a redirect that is reported
		default:
			foreign = append(foreign, p)
		}
	}
	if s.Holds.Has(page.Sitemap) {
		noun = "sitemap"
	}
	if len(foreign) > 0 {
		reportSitemap(c, s, robots.Warning, "scope", fmt.Sprintf("lists %s of another scheme or host: %s", plain.Count(len(foreign), noun), audit.Examples(foreign, s.Origin)),
			"List only this site's URLs, or name this sitemap in the robots.txt of the other host.")
	}
	if len(outside) > 0 && !role.isRedirectTarget {
		f := fault{severity: robots.Info, variant: "folder", cause: folder, summary: "A sitemap lists URLs outside its folder",
			fix: "Nothing, if it is submitted in Search Console. Otherwise serve it from the root too, and name that: a sitemap speaks only for its own folder."}
		evidence := fmt.Sprintf("lists %s outside its folder %s: %s", plain.Count(len(outside), noun), folder, audit.Examples(outside, s.Origin))
		c.report(f, s, func() string { return evidence })
	}
}
