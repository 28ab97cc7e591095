package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/robots"
)

// googleHops is how many redirects in a row Googlebot follows.
const googleHops = 10

func (a *auditor) checkRedirects() {
	// A chain is reported once, where it starts.
	inner := make([]bool, len(a.Pages))
	for p := range a.each {
		if next := p.next(); next != nil {
			inner[next.Ref] = true
		}
	}
	for p := range a.each {
		if p.next() == nil {
			continue
		}
		if to := p.next(); to.Verdict == Blocked && p.Origin.InScope {
			a.noteRedirectToBlocked(p, to)
		}
		switch hops, loops := p.Redirects(); {
		case loops && hops[len(hops)-1] == p:
			a.noteLoop(hops)
		case !loops && len(hops) > 2 && !inner[p.Ref] && p.Origin.InScope:
			a.noteChain(hops)
		}
	}
}

func (a *auditor) noteRedirectToBlocked(p, to *Page) {
	s := symptom{code: CodeRedirectToBlocked, severity: robots.Warning,
		fix: "Allow the target, or redirect elsewhere. If the block is meant, block this URL too."}
	a.noteRule(s, to, p, func() string {
		return fmt.Sprintf("redirects to %s, which is blocked for %s by %s; %s", to.Address, a.Agent.Token, a.citeRule(to), source(p))
	})
}

// noteLoop is called for each member of the loop, with that member at both ends.
func (a *auditor) noteLoop(hops []*Page) {
	p, members := hops[0], hops[1:]
	s := symptom{code: CodeRedirectLoop, severity: robots.Error, kin: p.Origin.Name, brief: true, fix: "Make one of these URLs answer with the page itself."}
	cookie := ""
	if i := slices.IndexFunc(members, func(hop *Page) bool { return hop.Response.Cookie != "" }); i >= 0 {
		cookie = fmt.Sprintf("; it sets the cookie %s, and a bot that keeps none loops for ever", members[i].Response.Cookie)
		s.fix = "Serve the page without asking for the cookie first: search engines keep none."
	}
	if !p.Origin.InScope {
		s.severity, s.fix = robots.Info, "Open the link in a browser: the other site may only need cookies."
	}
	first := slices.MinFunc(members, func(a, b *Page) int { return cmp.Compare(a.Ref, b.Ref) })
	a.noteShared(s, first.Address, p, func() string {
		entry := slices.MaxFunc(members, func(a, b *Page) int { return cmp.Compare(a.ways(), b.ways()) })
		evidence := "loops: " + DescribeHops(hops) + cookie
		if entry.Given || entry.Sitemap != nil || !slices.Contains(members, entry.FoundOn) && entry.FoundOn != nil {
			evidence += "; " + entry.Short(p.Origin) + " is " + loopSource(entry, members)
		}
		return evidence
	})
}

// ways counts what leads to p.
func (p *Page) ways() int {
	if p.Given || p.Sitemap != nil {
		return p.Inlinks + 1
	}
	return p.Inlinks
}

// loopSource is source without the loop's own redirect.
func loopSource(entry *Page, members []*Page) string {
	outside := *entry
	if len(members) > 1 {
		outside.Inlinks--
	}
	if slices.Contains(members, outside.FoundOn) {
		outside.Inlinks, outside.FoundOn = 0, nil
	}
	return source(&outside)
}

func (a *auditor) noteChain(hops []*Page) {
	p, count := hops[0], len(hops)-1
	s := symptom{code: CodeRedirectChain, severity: robots.Warning, kin: p.Origin.Name + " " + strconv.Itoa(count),
		fix: "Redirect straight to the last URL, and link to that."}
	tooLong := ""
	if count > googleHops {
		s.severity, tooLong = robots.Error, fmt.Sprintf(", more than the %d that Googlebot follows", googleHops)
	} else if p.IsSeed && p.Inlinks == 0 { // http to https to www, which HSTS asks for
		s.severity = robots.Info
	}
	a.note(s, p, func() string { return fmt.Sprintf("%d hops%s: %s; %s", count, tooLong, DescribeHops(hops), source(p)) })
}

// DescribeHops writes a chain of redirects on one line, each URL with its answer.
func DescribeHops(hops []*Page) string {
	const ends = 4
	var parts []string
	for i, hop := range hops {
		switch text := clip(hop.Short(hops[0].Origin)); {
		case i == ends && len(hops) > 2*ends+1:
			parts = append(parts, "…")
		case i > ends && i < len(hops)-ends && len(hops) > 2*ends+1:
		case hop.Status() == 0:
			parts = append(parts, text+" ("+hop.State.String()+")")
		case hop.Status() < 300 && hop.next() != nil:
			parts = append(parts, text+" (refresh)")
		default:
			parts = append(parts, text+" ("+strconv.Itoa(hop.Status())+")")
		}
	}
	return strings.Join(parts, " → ")
}
