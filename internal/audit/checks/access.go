package checks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

var _ = define(Check{
	Code: "robots-unreachable", Topic: Access, Rank: 10,
	Severity: robots.Error, Exceptions: "for other origins than a seed's, warning within its domain or with `--external`, and else info",
	Summary:   "robots.txt cannot be fetched",
	FoundWhen: "robots.txt answers 429 or 5xx, with a bot check, or not at all",
	Why:       "A crawler that cannot read the rules takes the whole host as blocked.",
	Fix:       "Make /robots.txt answer 200, or 404 if there are no rules. " + robotscache.GoogleStages + ".",
	needs:     needsNothing,
	run: func(c *pass) {
		for i := range c.Pages {
			if p := &c.Pages[i]; p.Origin.Robots.Failure != nil && !c.Drafted(p.Origin) && (p.InAudit() || p.IsSitemap) {
				reportUnreachable(c, p)
			}
		}
	},
})

func reportUnreachable(c *pass, p *audit.Page) {
	origin, f := p.Origin, c.usual()
	f.cause, f.at = oneCause, origin.RobotsURL()
	f.fix = cmp.Or(fixForCause(origin.Robots.Failure), f.fix)
	switch {
	case origin.Role != store.NoRole:
	case strings.Contains(origin.Robots.Failure.Reason, "--allow-private"):
		f.severity, f.fix = robots.Info, "Nothing, unless the link is a mistake. If the host is yours, crawl with --allow-private."
	case c.isOurs(origin):
		f.severity = robots.Warning
	default:
		f.severity, f.fix = robots.Info, "Check that the other site still exists; if not, change or remove the links to it."
		if c.Settings.Scope.External {
			f.severity = robots.Warning
		}
	}
	c.report(f, p, func() string {
		switch {
		case origin.Robots.File != nil:
			return origin.Robots.Describe() + " to " + p.Address
		case p.IsSitemap:
			return fmt.Sprintf("%s, so there is no verdict on the sitemap %s", origin.Robots.Describe(), p.Address)
		}
		return fmt.Sprintf("%s, so there is no verdict on %s, %s", origin.Robots.Describe(), p.Address, source(p))
	})
}

// fixForCause is the advice for a failure that is no fault of robots.txt itself, or "".
// A store keeps only the words of a failure, so those tell its kind.
func fixForCause(failure *robotscache.Failure) string {
	says := func(words string) bool { return strings.Contains(failure.Reason, words) }
	switch {
	case failure.BotCheck != "":
		return "Exempt /robots.txt from the bot check: a bot that cannot read the rules cannot obey them."
	case says("intermediate certificate"):
		return "Have the server send the full chain of certificates: browsers fetch a missing one, and most bots do not. If the authority is your own, crawl with --ca FILE."
	case says("TLS 1.0"), says("TLS handshake:"):
		return "Turn on TLS 1.2 or 1.3 for this host name."
	case says("x509:"):
		return "Install a valid certificate for this host name. If the authority is your own, crawl with --ca FILE."
	case says("does not look like a TLS handshake"):
		return "Turn on TLS on this port, or use the http URL."
	}
	return ""
}

// isOurs reports whether an origin is within the site's registrable domain, as its own CDN is.
func (s *site) isOurs(origin *audit.Origin) bool {
	other, err := weburl.Parse(origin.Name)
	home, homeErr := weburl.Parse(s.Home().Name)
	return origin.InScope || cmp.Or(err, homeErr) == nil && scope.SameOwner(home, other)
}

var _ = define(Check{
	Code: "blocked-page", Topic: Access, Rank: 40,
	// Most sites link to a cart or a search that they block on purpose.
	Severity: robots.Info, Exceptions: "error for a seed",
	Summary:   "Linked pages are blocked by robots.txt",
	FoundWhen: "A page is linked, yet blocked",
	Why:       "The agent cannot read the page or follow its links. The bare URL can still be indexed.",
	Fix:       "Nothing, if the block is meant, as for a cart, a search or an admin area. If these pages belong in search, narrow the rule.",
	needs:     needsNothing,
	covers:    []Code{Code(robots.CodeBlocksEverything), Code(robots.CodeBlocksAssets), "adsbot-not-covered", "blocked-page", "blocked-in-sitemap", "bad-sitemap", "newly-not-indexable"},
	visit: func(c *pass, p *audit.Page) {
		if p.Verdict != audit.Blocked || !p.IsPage() {
			return
		}
		f, from := c.usual().byRule(p), p.FoundOn
		linked := p.Uses&audit.ClickKinds != 0 && from != nil && from.Verdict == audit.Allowed && (from.RedirectTo != p || p.Inlinks > 1)
		if p.IsSeed || p.Depth == 0 && p.ClickPath()[0].IsSeed {
			f.severity, f.summary = robots.Error, "A seed is blocked by robots.txt"
			f.fix = "Remove or narrow the rule, unless this is a staging or private site: while the start page is blocked, no link on it is followed."
		} else if p.Want == store.WantNofollow || !p.Given && !linked {
			return
		}
		c.report(f, p, func() string { return c.blockedBy(p) + "; " + source(p) })
	},
})

var _ = define(Check{
	Code: "hidden-noindex", Topic: Access, Rank: 140, Severity: robots.Warning,
	Summary:   "A noindex is hidden behind a block",
	FoundWhen: "A blocked page has a noindex, which the agent never sees. Only known if our crawler was allowed to fetch the page",
	Why:       "The noindex has no effect, so the URL can stay in search results.",
	Fix:       "If the URL shows in search results, allow it so that its noindex is read. If it does not, or the rule closes countless URLs, keep the block.",
	needs:     []need{facts(page.Directives)},
	visit: func(c *pass, p *audit.Page) {
		if p.HidesNoindex() && p.IsPage() {
			c.report(c.usual().byRule(p), p, func() string {
				return fmt.Sprintf("has %s, which %s never sees: it is blocked by %s", p.Directives.Source, c.Agent.Token, c.CiteRule(p))
			})
		}
	},
})

var _ = define(Check{
	Code: "blocked-asset", Topic: Access, Rank: 50,
	Severity: robots.Warning, Exceptions: "info for another site's script",
	Summary:   "Pages need a style or script that is blocked",
	FoundWhen: "A page that may be indexed needs a style or script that is blocked",
	Why:       "Google renders the page without that file, and may miss its content or its layout.",
	Fix:       "Allow the file, with an Allow line that is longer than the rule. Without it, pages are rendered and judged as no visitor sees them.",
	needs:     needsNothing,
	run:       checkBlockedAssets,
})

// assetUsers are the pages that load one style or script.
type assetUsers struct {
	shallowest, last *audit.Page
	count            int
}

func (u *assetUsers) add(p *audit.Page) {
	if u.last == p {
		return
	}
	if u.shallowest == nil || compareDepths(p, u.shallowest) < 0 {
		u.shallowest = p
	}
	u.last, u.count = p, u.count+1
}

// compareDepths puts the pages that no link leads to last.
func compareDepths(a, b *audit.Page) int { return cmp.Compare(uint(a.Depth), uint(b.Depth)) }

func checkBlockedAssets(c *pass) {
	users := map[*audit.Page]*assetUsers{}
	var assets []*audit.Page
	for p := range c.pages {
		if p.Verdict == audit.Blocked && p.Uses&audit.NeededKinds != 0 {
			users[p], assets = &assetUsers{}, append(assets, p)
		}
	}
	if len(assets) == 0 {
		return
	}
	c.EachNeed(func(p, asset *audit.Page) {
		if asset.Verdict == audit.Blocked && users[asset] != nil && p.Indexable != audit.No {
			users[asset].add(p)
		}
	})
	for _, asset := range assets {
		if users[asset].count > 0 {
			reportBlockedAsset(c, asset, users[asset])
		}
	}
}

func reportBlockedAsset(c *pass, asset *audit.Page, users *assetUsers) {
	f, kind := c.usual().byRule(asset), page.Script
	if asset.Uses.Has(page.Style) {
		kind = page.Style
	}
	if !c.isOurs(asset.Origin) || isCloudflarePath(asset) {
		f.fix = "Nothing, if pages show the same content without it. Otherwise serve the file from where it is allowed."
		if kind == page.Script { // most are trackers, which block themselves on purpose
			f.severity = robots.Info
		}
	}
	c.report(f, asset, func() string {
		return fmt.Sprintf("a %s needed by %s, but %s", kind, andOthers(users.shallowest, users.count), c.blockedBy(asset))
	})
}

// isCloudflarePath reports whether Cloudflare, and not the site, put the URL into the pages.
func isCloudflarePath(p *audit.Page) bool { return strings.HasPrefix(p.Target(), "/cdn-cgi/") }
