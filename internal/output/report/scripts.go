package report

import (
	"html/template"

	"github.com/crawlvet/crawlvet/internal/output/theme"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// scripts is how much of the site a bot that runs none misses.
type scripts struct {
	Agent           string // that the pages were rendered for
	Pages, NotKnown set
	Empty           set
	Shares          []scriptShare
}

type scriptShare struct {
	Name, Share, Meaning string
	Bar                  template.HTML
}

func (r *Report) scripts() *scripts {
	if r.view.Settings.Render == nil {
		return nil
	}
	s := r.view.ScriptShare()
	share := func(name string, hidden, all int, noun string) scriptShare {
		percent := "–"
		if all > 0 {
			percent = plain.Percent(hidden, all)
		}
		return scriptShare{name, percent, plain.Number(hidden) + " of " + plain.Count(all, noun),
			theme.Bar(all, theme.Segment{Tone: "warn", Label: "Only by script", Count: hidden})}
	}
	return &scripts{
		Agent: r.view.Settings.Render.Agent, Pages: r.urlSet("Rendered", s.Pages), NotKnown: r.urlSet("Not rendered to the end", s.NotKnown),
		Empty: r.urlSet("Empty without scripts", s.Empty),
		Shares: []scriptShare{
			share("of the text", s.ScriptText, s.Text, "byte"),
			share("of the links", s.ScriptLinks, s.Links, "link"),
			share("of the pages", len(s.Empty), len(s.Pages), "page"),
		},
	}
}
