package report

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// access is the table of agents against the top sections.
type access struct {
	Agents []accessAgent
	Rows   []accessRow
}

type accessAgent struct{ Token, Use, Caveat string }

type accessRow struct {
	section
	Cells []accessCell
}

type accessCell struct{ Tone, Text, Detail string }

// agents returns the reported agent, the best known, and others that the site's file names.
func (r *Report) agents() []robots.Agent {
	const most = 10
	agents := []robots.Agent{r.view.Agent}
	add := func(a robots.Agent) {
		if len(agents) < most && !slices.ContainsFunc(agents, func(other robots.Agent) bool { return other.Token == a.Token }) {
			agents = append(agents, a)
		}
	}
	for _, token := range []string{"Googlebot", "bingbot", "OAI-SearchBot", "PerplexityBot", "GPTBot", "ClaudeBot", "Google-Extended"} {
		add(robots.LookupAgent(token))
	}
	if file := r.view.File(r.home); file != nil {
		for _, a := range robots.Agents() {
			if file.For(a).Named() {
				add(a)
			}
		}
	}
	return agents
}

func (r *Report) access(sections []section) (table access) {
	if len(sections) == 0 {
		return table
	}
	agents := r.agents()
	for _, a := range agents {
		use := strings.NewReplacer("ai-", "AI ", "seo-", "SEO ", "-", " ").Replace(string(a.Purpose))
		table.Agents = append(table.Agents, accessAgent{a.Token, use, a.Caveat()})
	}
	for _, s := range sections {
		if s.Level > 1 {
			continue
		}
		row := accessRow{section: s}
		for _, a := range agents {
			row.Cells = append(row.Cells, r.accessOf(a, s.pages))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (r *Report) accessOf(agent robots.Agent, pages []*audit.Page) accessCell {
	var allowed, unknown int
	var origin *audit.Origin
	var rules *robots.Rules
	for _, p := range pages {
		if p.Origin != origin {
			origin, rules = p.Origin, nil
			if file := r.view.File(origin); file != nil {
				rules = file.For(agent)
			}
		}
		if rules == nil {
			unknown++
		} else if rules.Decide(p.Target()).Allowed {
			allowed++
		}
	}
	detail := plain.Number(allowed) + " of " + plain.Count(len(pages), "page") + " allowed"
	if unknown > 0 {
		detail += ", " + plain.Number(unknown) + " not known"
	}
	switch {
	case allowed == len(pages):
		return accessCell{"good", "all", detail}
	case allowed == 0 && unknown == 0:
		return accessCell{"bad", "none", detail}
	case allowed == 0:
		return accessCell{"none", "not known", detail}
	case unknown > 0:
		return accessCell{"none", plain.Percent(allowed, len(pages)) + " or more", detail}
	}
	return accessCell{"warn", plain.Percent(allowed, len(pages)), detail}
}
