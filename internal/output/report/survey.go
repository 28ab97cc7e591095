package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"time"

	tables "github.com/crawlvet/crawlvet/internal/output/table"
	"github.com/crawlvet/crawlvet/internal/output/theme"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/survey"
	"github.com/crawlvet/crawlvet/robots"
)

var (
	//go:embed survey.html
	surveyTemplate string
	//go:embed assets/survey.js
	surveyScript string
)

const surveyCSS = `.shares th { white-space: nowrap } .shares td { vertical-align: middle } .shares td:has(> .bar) { width: 28% }
#sites td.is-url { min-width: 180px }`

// WriteSurvey draws a survey's summary as one page that works offline.
func WriteSurvey(out io.Writer, s *survey.Summary, now time.Time) error {
	page, err := template.New("survey").Funcs(theme.Funcs()).Funcs(template.FuncMap{
		"bar": func(a survey.Shares) template.HTML {
			return theme.Bar(a.Known(), theme.Segment{Tone: "blocked", Label: "blocked", Count: a.Blocked},
				theme.Segment{Tone: "partial", Label: "partial", Count: a.Partial}, theme.Segment{Tone: "open", Label: "open", Count: a.Open})
		},
	}).Parse(surveyTemplate)
	if err != nil {
		return err
	}
	sites, _ := tables.Answer(s.First, siteFields(s.Asked), tables.Query{})
	return page.Execute(out, struct {
		*survey.Summary
		Head   template.HTML
		Date   string
		IsPart bool
		Rows   tables.Page
	}{
		s, theme.Head("Which bots these sites admit", surveyCSS, theme.Inline(surveyScript)), now.Format("2 January 2006"),
		len(s.First) < s.Sites+s.Files[survey.Invalid], sites,
	})
}

// siteFields sum each site up, and hold a column for each agent to choose or to filter by.
func siteFields(agents []robots.Agent) (fields []tables.Field[*survey.Site]) {
	add := func(column tables.Column, value func(*survey.Site) string) {
		fields = append(fields, tables.Field[*survey.Site]{Column: column, Value: func(site **survey.Site) string { return plain.Text(value(*site)) }})
	}
	who := func(access robots.Access) func(*survey.Site) string {
		return func(site *survey.Site) string {
			if !site.Answered() {
				return "unknown"
			}
			return cmp.Or(site.Who(access, agents), "no agent")
		}
	}
	add(tables.Column{Key: "site", Name: "Site", Kind: tables.URL}, func(site *survey.Site) string { return site.Text })
	add(tables.Column{Key: "file", Name: "robots.txt", Kind: tables.Text}, func(site *survey.Site) string { return site.File.String() })
	add(tables.Column{Key: "reason", Name: "Why unknown", Kind: tables.Text, PartOf: "file"}, func(site *survey.Site) string {
		if site.Answered() {
			return ""
		}
		return site.Reason
	})
	add(tables.Column{Key: "blocked", Name: "Blocked from every URL", Kind: tables.Text}, who(robots.Blocked))
	add(tables.Column{Key: "partial", Name: "Blocked from some", Kind: tables.Text}, who(robots.Partial))
	var accesses []tables.Option
	for _, access := range []robots.Access{robots.Blocked, robots.Partial, robots.Open, robots.Unproved} {
		accesses = append(accesses, tables.Option{Value: access.String(), Tone: access.String()})
	}
	for i, agent := range agents {
		column := tables.Column{Key: "for-" + agent.Token, Name: plain.Text(agent.Token), Kind: tables.Choice, Choices: accesses, Hidden: true}
		add(column, func(site *survey.Site) string { return site.Access(i).String() })
	}
	return fields
}
