package report

import (
	_ "embed"
	"html/template"
	"io"
	"time"

	"github.com/crawlvet/crawlvet/internal/output/theme"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/survey"
	"github.com/crawlvet/crawlvet/robots"
)

//go:embed survey.html
var surveyTemplate string

const surveyCSS = `.sites tbody th span { display: inline-block; max-width: 22rem; overflow-wrap: break-word }
.sites td[colspan] { overflow-wrap: anywhere }
.shares th { white-space: nowrap } .shares td { vertical-align: middle }
@media screen and (max-width: 640px) {
  .sites thead { display: none }
  .sites, .sites :is(tbody, tr, th, td) { display: block }
  .sites tr { padding: 8px 12px } .sites tr:first-child { border: 0 }
  .sites :is(th, td) { padding: 0 }
  .sites tbody th span { max-width: 100%; font-weight: 600 }
  .sites [data-column]::before { content: attr(data-column) ": "; color: var(--soft) }
}`

// WriteSurvey draws a survey's summary as one page that works offline.
func WriteSurvey(out io.Writer, s *survey.Summary, now time.Time) error {
	page, err := template.New("survey").Funcs(template.FuncMap{
		"number":  plain.Number[int],
		"percent": plain.Percent[int],
		"text":    plain.Text,
		"bar": func(a survey.Shares) template.HTML {
			return theme.Bar(a.Known(), theme.Segment{Tone: "blocked", Label: "blocked", Count: a.Blocked},
				theme.Segment{Tone: "partial", Label: "partial", Count: a.Partial}, theme.Segment{Tone: "open", Label: "open", Count: a.Open})
		},
		"blocked": func(site *survey.Site) string { return site.Who(robots.Blocked, s.Asked) },
		"partial": func(site *survey.Site) string { return site.Who(robots.Partial, s.Asked) },
	}).Parse(surveyTemplate)
	if err != nil {
		return err
	}
	return page.Execute(out, struct {
		*survey.Summary
		Head   template.HTML
		Date   string
		IsPart bool
	}{s, theme.Head("Which bots these sites admit", surveyCSS, ""), now.Format("2 January 2006"), len(s.First) < s.Sites+s.Files[survey.Invalid]})
}
