package checks

import (
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "missing-alt", Topic: Content, Rank: 425, Severity: robots.Info,
	Summary:   "Images have no alt text",
	FoundWhen: "An image that is shown has no `alt` attribute. An empty one marks a decoration, and is no fault",
	Why:       "Image search and screen readers know a picture by its alt text. In a link, it is the link's text.",
	Fix:       "Say in each image's alt text what it shows. Give a mere decoration an empty one: alt=\"\".",
	needs:     []need{facts(page.ImagesWithoutAlt)},
	visit: onContent(func(c *pass, p *audit.Page) {
		if images := page.ImagesWithoutAlt.Of(p.Facts()); len(images) > 0 {
			c.report(c.advice(""), p, func() string { return "no alt attribute on " + someOf(images) })
		}
	}),
})

// someOf lists the first few texts.
func someOf(texts []string) string {
	const shown = 3
	if len(texts) > shown {
		return strings.Join(texts[:shown], ", ") + " and more"
	}
	return strings.Join(texts, ", ")
}

var _ = define(Check{
	Code: "blocked-image", Topic: Content, Rank: 390, Severity: robots.Info,
	Summary:   "robots.txt keeps images out of image search",
	FoundWhen: "A page shows an image from the site's domain that is blocked for the agent. For Googlebot, the rules for Googlebot-Image count",
	Why:       "A blocked image appears neither in image search nor beside the page's own result.",
	Fix:       "If the images belong in search, narrow the rule, or add an Allow line for their folder.",
	needs:     needsNothing,
	run:       checkBlockedImages,
})

func checkBlockedImages(c *pass) {
	agent := c.Agent
	if agent.Token == "Googlebot" {
		agent = robots.LookupAgent("Googlebot-Image")
	}
	rules := make([]*robots.Rules, len(c.Origins))
	for _, origin := range c.Origins {
		if file := c.File(origin); file != nil && c.isOurs(origin) {
			rules[origin.Index] = file.For(agent)
		}
	}
	for image := range c.pages {
		if !image.Uses.Has(page.Image) || rules[image.Origin.Index] == nil || isCloudflarePath(image) {
			continue
		}
		decision, user := rules[image.Origin.Index].Decide(image.Target()), linksFromContent.of(c.site)[image.Ref].shownBy
		if decision.Allowed || user == noPage {
			continue
		}
		f := c.advice("")
		f.class, f.line = image.Origin.Name, decision.Line
		c.report(f, image, func() string {
			return fmt.Sprintf("an image on %s, but blocked for %s by %s line %d (%s)",
				c.Pages[user].Address, agent.Token, c.FileName(image.Origin), decision.Line, decision.Rule)
		})
	}
}
