package checks

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

const noPage audit.Ref = -1

// linkers are the first indexable pages that refer to a URL in each way, or noPage.
type linkers struct {
	followedBy, nofollowBy, shownBy audit.Ref
	// anyFollowed is set if any other page, indexable or not, leads here without nofollow.
	anyFollowed bool
}

// linksFromContent is by Ref.
var linksFromContent = newAnalysis(func(s *site) []linkers {
	all := slices.Repeat([]linkers{{noPage, noPage, noPage, false}}, len(s.Pages))
	for p := range s.All {
		isOwn := isContent(p) && !s.inTrap[p.Ref]
		for link := range p.Links {
			to, nofollow := &all[link.To], link.Flags&page.Nofollow != 0 || p.Directives.Nofollow
			var first *audit.Ref
			switch {
			case link.To == p.Ref:
			case link.Kind == page.Image:
				first = &to.shownBy
			case link.Kind == page.Anchor && nofollow:
				first = &to.nofollowBy
			case link.Kind == page.Anchor:
				first, to.anyFollowed = &to.followedBy, true
			case !audit.HintKinds.Has(link.Kind):
				to.anyFollowed = true
			}
			if first != nil && isOwn && *first == noPage {
				*first = p.Ref
			}
		}
	}
	return all
})

var _ = define(Check{
	Code: "link-to-redirect", Topic: Links, Rank: 340, Severity: robots.Info,
	Summary:   "Links lead to a redirect",
	FoundWhen: "A link leads to a URL of the site that redirects to an indexable page. Permanent and temporary redirects are a finding each",
	Why:       "Every click and every crawl takes an extra request, and the link breaks if the redirect is ever removed.",
	Fix:       "Change the links so that they name the final URL, and keep the redirect for links from other sites.",
	needs:     needsNothing,
	visit: func(c *pass, p *audit.Page) {
		if p.NextHop() == nil || !p.IsPage() {
			return
		}
		hops, loops := p.Redirects()
		from := linksFromContent.of(c.site)[p.Ref].followedBy
		if loops || from == noPage || hops[len(hops)-1].Indexable != audit.Yes {
			return
		}
		f := c.advice("")
		if status := p.Status(); status == 302 || status == 303 || status == 307 {
			f.variant, f.fix = "temporary", "If the page has moved for good, link to the final URL and make the redirect a 301. Otherwise leave it."
		}
		c.report(f, p, func() string {
			return "linked from " + c.Pages[from].Address + ", but redirects: " + audit.DescribeHops(hops)
		})
	},
})

var _ = define(Check{
	Code: "nofollow-only", Topic: Links, Rank: 350, Severity: robots.Info,
	Summary:   "Pages are linked only with nofollow",
	FoundWhen: "Every link to a page is nofollow, and the page is indexable, or has no query and was not fetched for that reason. A page in a sitemap is an `orphan` instead",
	Why:       "Search engines may not find the page, and take it as unimportant.",
	Fix:       "If the page belongs in search, take nofollow off a link to it. If it does not, give it noindex.",
	needs:     []need{allLinks},
	visit: func(c *pass, p *audit.Page) {
		unfetched := p.Want == store.WantNofollow && p.Verdict == audit.Allowed && p.IsPage() && p.Path() == p.Target()
		if p.Given || !unfetched && !isContent(p) || p.Sitemap != nil && !reachedByLinks.of(c.site)[p.Ref] {
			return
		}
		if links := linksFromContent.of(c.site)[p.Ref]; !links.anyFollowed && links.nofollowBy != noPage {
			c.report(c.advice(""), p, func() string {
				evidence := "linked only with nofollow, as from " + c.Pages[links.nofollowBy].Address
				if unfetched {
					evidence += ", so it was not fetched"
				}
				return evidence
			})
		}
	},
})

var _ = define(Check{
	Code: "link-to-staging", Topic: Links, Rank: 205,
	Severity: robots.Warning, Exceptions: "info if the site itself is on a private host",
	Summary:   "Pages refer to localhost or a staging host",
	FoundWhen: "A page links to, loads from or names as its canonical `localhost`, a private address, or a host of its domain with a name such as `staging` or `uat`",
	Why:       "Visitors cannot reach the host, or land on a copy that is not meant for them, which search engines then find too.",
	Fix:       "Replace the host with the live site's, in the page, the template or the setting that holds the site's address.",
	needs:     needsNothing,
	visit: func(c *pass, p *audit.Page) {
		unpublished := unpublishedOrigins.of(c.site)
		if len(unpublished) == 0 || !isContent(p) && (p.Cause != audit.Canonicalized || !unpublished[p.Canonical.Origin]) {
			return
		}
		var reported []*audit.Origin
		for link := range p.Links {
			to := &c.Pages[link.To]
			if to.Origin.InScope || !unpublished[to.Origin] || slices.Contains(reported, to.Origin) || len(reported) == manyCauses {
				continue
			}
			reported = append(reported, to.Origin)
			f := c.advice("")
			if f.cause = to.Origin.Name; isPrivateHost(originURL(p.Origin).Hostname()) {
				f.severity = robots.Info
			}
			c.report(f, p, func() string { return fmt.Sprintf("has %s to %s", linkNoun(link.Kind), audit.Clip(to.Address)) })
		}
	},
})

func linkNoun(kind page.Kind) string {
	if kind == page.Anchor {
		return "a link"
	}
	return "a reference (" + kind.String() + ")"
}

func originURL(origin *audit.Origin) weburl.URL {
	u, _ := weburl.Parse(origin.Name) // the zero URL has no host
	return u
}

// unpublishedOrigins are those outside the site that the public is not meant to reach.
var unpublishedOrigins = newAnalysis(func(s *site) map[*audit.Origin]bool {
	found, home := map[*audit.Origin]bool{}, originURL(s.Home())
	if home.IsZero() {
		return found
	}
	for _, origin := range s.Origins {
		u := originURL(origin)
		if origin.InScope || u.IsZero() || u.Hostname() == home.Hostname() {
			continue
		}
		// A site that is itself private or staged belongs with others of its sort.
		switch host, own := u.Hostname(), home.Hostname(); {
		case isPrivateHost(host) && (!isPrivateHost(own) || host == "localhost"),
			isStagingHost(host) && !isStagingHost(own) && (scope.SameOwner(home, u) || isPrivateHost(own)):
			found[origin] = true
		}
	}
	return found
})

func isPrivateHost(host string) bool {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsLoopback() || address.IsPrivate() || address.IsUnspecified()
	}
	return slices.Contains([]string{"localhost", "local", "internal"}, host[strings.LastIndexByte(host, '.')+1:])
}

// isStagingHost leaves out "dev" and "test", which also name public sites for developers.
func isStagingHost(host string) bool {
	labels := strings.Split(host, ".")
	for _, label := range labels[:max(0, len(labels)-2)] {
		for word := range strings.SplitSeq(label, "-") {
			if slices.Contains([]string{"staging", "stage", "stg", "uat", "preprod"}, strings.TrimRight(word, "0123456789")) {
				return true
			}
		}
	}
	return false
}

// resolver turns the references in one page's facts into the crawl's URLs.
type resolver struct {
	*site
	base weburl.URL
}

// resolverOf needs the fact page.Base.
func (s *site) resolverOf(p *audit.Page) resolver {
	base, _ := weburl.Parse(p.Address) // a stored URL always parses
	if ref := page.Base.Of(p.Facts()); ref != "" {
		if declared, err := base.Resolve(ref); err == nil {
			base = declared
		}
	}
	return resolver{s, base}
}

// resolve returns the zero URL for a reference that is none, and no page for a URL that the crawl did not meet.
func (r resolver) resolve(ref string) (weburl.URL, *audit.Page) {
	u, err := r.base.Resolve(ref)
	if err != nil {
		return weburl.URL{}, nil
	}
	if dropped := r.Settings.Scope.DropParams; len(dropped) > 0 {
		u = u.WithoutParams(dropped)
	}
	if found := r.FindPage(u.String()); found != nil {
		return u, &r.Pages[found.Ref]
	}
	return u, nil
}

// mayBeRespelled reports whether links to a URL that the crawl did not meet may be
// stored under another: without a trap's parameters, or in the page's encoding.
func (s *site) mayBeRespelled(u weburl.URL) bool {
	return u.Query() != "" && (len(s.Learnt.Traps) > 0 || strings.Contains(u.Query(), "%"))
}
