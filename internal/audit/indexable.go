package audit

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// Cause is why a URL is not indexable, or not known to be, in a few words.
type Cause string

// The causes. An indexable URL has none.
const (
	BlockedByRobots    Cause = "blocked by robots.txt"
	RulesNotKnown      Cause = "robots.txt not known"
	NotFetched         Cause = "not fetched"
	NoAnswer           Cause = "no answer"
	Challenged         Cause = "bot check"
	OffSite            Cause = "another site"
	PartlyRead         Cause = "read only in part"
	NeedsScripts       Cause = "needs JavaScript"
	NotRendered        Cause = "render not known"
	MaybeSoftError     Cause = "may be a soft 404"
	UnknownType        Cause = "type not known"
	CanonicalLeadsBack Cause = "canonical redirects back"
	Redirected         Cause = "redirect"
	ClientError        Cause = "client error"
	ServerError        Cause = "server error"
	NoContent          Cause = "no content"
	Noindex            Cause = "noindex"
	Canonicalized      Cause = "canonical elsewhere"
	SoftError          Cause = "soft 404"
)

func (c Cause) answer() Answer {
	switch c {
	case "":
		return Yes
	case BlockedByRobots, RulesNotKnown, NotFetched, NoAnswer, Challenged, OffSite, PartlyRead, NeedsScripts, NotRendered,
		MaybeSoftError, UnknownType, CanonicalLeadsBack:
		return NotKnown // even a blocked URL can be indexed, from the links to it
	}
	return No
}

func causeOf(p *Page) Cause {
	switch status := p.Status(); {
	case p.Verdict == Blocked:
		return BlockedByRobots
	case p.Verdict == Unknown && p.Origin.Robots.Failure != nil:
		return RulesNotKnown
	case p.IsChallenge():
		return Challenged
	case p.State == store.Failed:
		return NoAnswer
	case p.State != store.Fetched || status == 0:
		return NotFetched
	case p.Verdict == Unknown:
		return RulesNotKnown
	case status >= 500:
		return ServerError
	case status >= 400:
		return ClientError
	case p.renderDoubt == renderedOtherwise:
		return NotRendered
	case status >= 300 || p.RedirectTo != nil && !p.delayedRefresh:
		return Redirected
	case status == http.StatusNoContent || status < 200:
		return NoContent
	case p.Directives.Noindex:
		return Noindex
	case !p.Origin.InScope:
		return OffSite
	case p.Canonical != nil && p.Canonical != p && !p.canonicalLeadsBack() && (!p.IsCut() || p.Response.TextBytes > 0): // a head that is cut may hold a second one
		return Canonicalized
	case p.IsCut():
		return PartlyRead
	case p.renderDoubt != renderStands:
		return NotRendered
	case p.Response.saysError, p.IsBlank() && !p.IsOnlyFramed() && !p.IsAsset():
		return SoftError
	case p.IsShell():
		return NeedsScripts
	case p.Response.hintsAtError:
		return MaybeSoftError
	case p.mayBeMislabelled():
		return UnknownType
	case p.canonicalLeadsBack():
		return CanonicalLeadsBack
	}
	return ""
}

// canonicalLeadsBack reports whether p names as its canonical a URL that redirects to p.
func (p *Page) canonicalLeadsBack() bool {
	if p.Canonical == nil || p.Canonical.NextHop() == nil {
		return false
	}
	hops, _ := p.Canonical.Redirects()
	return hops[len(hops)-1] == p
}

// HasGooglebotLimit reports whether an agent reads only the first [page.GooglebotLimit] bytes of a page.
func HasGooglebotLimit(agent robots.Agent) bool {
	return agent.Token == "Googlebot" || agent.Token == "Google-InspectionTool"
}

// Reason says in a clause why p is not indexable, or not known to be. It is
// empty for an indexable page.
func (v *View) Reason(p *Page) string {
	switch p.Cause {
	case BlockedByRobots:
		return "blocked by " + v.CiteRule(p)
	case RulesNotKnown:
		return p.Origin.Robots.Describe()
	case NotFetched:
		return "not fetched: " + v.WhyNotFetched(p)
	case NoAnswer:
		return "no usable answer: " + p.Note
	case Challenged:
		return "a bot check (" + p.Response.Challenge + ") answered in its place"
	case OffSite:
		return "on another site, so only its status and headers were read"
	case PartlyRead:
		return "cut at " + cutLimits + ", and a noindex may lie in the rest"
	case NotRendered:
		return v.whyNotRendered(p)
	case NeedsScripts:
		if v.IsRendered(p) && p.IsShell() {
			return "it stays empty after its scripts have run" + v.WhyEmpty(p)
		} else if v.IsRendered(p) {
			return "it shows next to nothing after its scripts have run" + v.WhyEmpty(p)
		}
		return "an empty shell: only its scripts can tell whether there is a page here"
	case Redirected:
		return p.DescribeRedirect()
	case ClientError, ServerError, NoContent:
		return "answers " + StatusText(p.Status())
	case Noindex:
		if p.Directives.Expired {
			return "unavailable_after has passed: " + p.Directives.Source.String()
		}
		return "noindex: " + p.Directives.Source.String()
	case Canonicalized:
		return "its canonical is " + p.Canonical.Address
	case SoftError:
		return "soft 404: it " + p.DescribeSoftError()
	case MaybeSoftError:
		return fmt.Sprintf("it says %q, which may be its subject, or make it a soft 404", p.ErrorWording()) + v.WhyEmpty(p)
	case UnknownType:
		return "served as " + p.Response.MediaType() + ", which does not say whether it is a page"
	case CanonicalLeadsBack:
		return "its canonical, " + p.Canonical.Address + ", redirects back to it, so the search engine picks one of the two"
	}
	return ""
}

// WhyNotFetched says in a clause why the crawler did not ask for p.
func (v *View) WhyNotFetched(p *Page) string {
	switch p.State {
	case store.Queued:
		return "it is still in the queue"
	case store.Blocked:
		return fmt.Sprintf("robots.txt forbade it to %s, whose rules the crawl obeyed (%s)", v.Settings.Obey, p.Note)
	}
	return p.Note
}

// DescribeRedirect says in a clause where a 3xx or an instant refresh leads.
func (p *Page) DescribeRedirect() string {
	switch status := p.Status(); {
	case p.RedirectTo == nil && p.Response.BadLocation != "":
		return fmt.Sprintf("answers %s with a Location that is no usable URL: %q", StatusText(status), p.Response.BadLocation)
	case p.RedirectTo == nil:
		return "answers " + StatusText(status) + " with no Location"
	case status < 300 && p.redirectsByScript():
		return "redirects (by script) to " + p.RedirectTo.Address
	case status < 300:
		return "redirects (instant refresh) to " + p.RedirectTo.Address
	case status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect:
		return fmt.Sprintf("redirects (%d) to %s", status, p.RedirectTo.Address)
	}
	return fmt.Sprintf("redirects (%d, temporary, so this URL may stay in results) to %s", p.Status(), p.RedirectTo.Address)
}

// CiteRule names the line that decided p's verdict.
func (v *View) CiteRule(p *Page) string {
	return fmt.Sprintf("%s line %d (%s)", v.FileName(p.Origin), p.Line, p.Rule)
}

// FileName names the file that binds an origin: a draft, an override, or its own.
func (v *View) FileName(origin *Origin) string {
	switch override := v.Settings.Override; {
	case v.Drafted(origin):
		return v.Draft.Name
	case override != nil && origin.Role.Given():
		return override.Name
	case !origin.InScope:
		return origin.RobotsURL()
	}
	return "robots.txt"
}

// StatusText returns a status with its name: "404 Not Found".
func StatusText(status int) string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
}
