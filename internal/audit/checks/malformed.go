package checks

import (
	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "malformed-response", Topic: Responses, Rank: 190, Severity: robots.Warning,
	Summary:   "A response is malformed",
	FoundWhen: "A page, sitemap or robots.txt of the site has a [defect that browsers forgive](responses.md), in its HTTP, TLS or encoding",
	Why:       "Browsers show the page, so nobody notices. Stricter bots and tools get an error, or garbled text.",
	Fix:       "Correct the defect that the evidence names.",
	needs:     []need{facts(page.Defects)},
	run:       reportDefects,
})

// reportDefects makes one finding for each defect of an origin.
func reportDefects(c *pass) {
	faultOf := func(defect wire.Defects, origin *audit.Origin) fault {
		f := c.usual()
		f.cause, f.class, f.variant, f.fix = oneCause, origin.Name, defect.Cause(), defect.Fix()
		return f
	}
	inPages, firstPage := map[*audit.Origin]wire.Defects{}, map[*audit.Origin]*audit.Page{}
	for i := range c.Pages {
		p := &c.Pages[i]
		if !p.Origin.InScope || !p.Collected(c.facts) {
			continue
		}
		if firstPage[p.Origin] == nil {
			firstPage[p.Origin] = p
		}
		if p.Response == nil || c.inTrap[p.Ref] {
			continue
		}
		for defect := range p.Response.Defects.All() {
			inPages[p.Origin] |= defect
			c.report(faultOf(defect, p.Origin), p, defect.Cause)
		}
	}
	for _, origin := range c.Origins {
		if origin.Robots.Copy == nil || firstPage[origin] == nil {
			continue
		}
		for defect := range (origin.Robots.Copy.Defects &^ inPages[origin]).All() {
			f := faultOf(defect, origin)
			f.at = origin.RobotsURL()
			c.report(f, firstPage[origin], func() string { return "in robots.txt, " + defect.Cause() })
		}
	}
}
