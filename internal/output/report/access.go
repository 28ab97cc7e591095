package report

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

const (
	shownAgents = 24
	// agentsInTable fit the width of a sheet of A4.
	agentsInTable = 8
)

// access is the agents against the top sections.
type access struct {
	Tables []accessTable
	// LeftOut are the agents that the file names, for which there is no room.
	LeftOut []string
}

type accessTable struct {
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
	agents := []robots.Agent{r.view.Agent}
	add := func(a robots.Agent) {
		if !slices.ContainsFunc(agents, func(other robots.Agent) bool { return other.Token == a.Token }) {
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

func (r *Report) access(sections []section) (all access) {
	if len(sections) == 0 {
		return all
	}
	agents := r.agents()
	for _, a := range agents[min(len(agents), shownAgents):] {
		all.LeftOut = append(all.LeftOut, a.Token)
	}
	agents = agents[:len(agents)-len(all.LeftOut)]
	tables := (len(agents) + agentsInTable - 1) / agentsInTable
	for some := range slices.Chunk(agents, (len(agents)+tables-1)/tables) {
		all.Tables = append(all.Tables, r.accessTable(some, sections))
	}
	return all
}

func (r *Report) accessTable(agents []robots.Agent, sections []section) (table accessTable) {
	for _, a := range agents {
		use := strings.NewReplacer("ai-", "AI ", "seo-", "SEO ", "-", " ").Replace(string(a.Purpose))
		table.Agents = append(table.Agents, accessAgent{a.Token, use, a.Caveat()})
	}
	for _, s := range sections {
		if s.Level <= 1 {
			table.Rows = append(table.Rows, accessRow{section: s})
		}
	}
	verdicts := make([]audit.Answer, len(r.view.Pages)) // whether a page is allowed, by Ref
	for _, a := range agents {
		r.decide(a, verdicts)
		for i := range table.Rows {
			row := &table.Rows[i]
			row.Cells = append(row.Cells, accessOf(row.pages, verdicts))
		}
	}
	return table
}

// decide fills in whether an agent may fetch each page.
func (r *Report) decide(agent robots.Agent, allowed []audit.Answer) {
	rules := make([]*robots.Rules, len(r.view.Origins))
	for i, origin := range r.view.Origins {
		if file := r.view.File(origin); file != nil && origin.InScope {
			rules[i] = file.For(agent)
		}
	}
	for _, p := range r.pages {
		switch own := rules[p.Origin.Index]; {
		case own == nil:
			allowed[p.Ref] = audit.NotKnown
		case own.Decide(p.Target()).Allowed:
			allowed[p.Ref] = audit.Yes
		default:
			allowed[p.Ref] = audit.No
		}
	}
}

func accessOf(pages []*audit.Page, verdicts []audit.Answer) accessCell {
	var allowed, unknown int
	for _, p := range pages {
		switch verdicts[p.Ref] {
		case audit.Yes:
			allowed++
		case audit.NotKnown:
			unknown++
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
