package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

const shownRuns = 60

// history is the site over time.
type history struct {
	Trends []trend
	// First and Last are the dates of the runs that the trends show.
	First, Last string
	HasPartial  bool
	Robots      []happening
	Alerts      []happening
}

// trend is one figure over the runs, as a chart of columns.
type trend struct {
	Name, Tone string
	// Latest is the figure of the last run, and Before that of the one before.
	Latest, Before string
	Columns        []trendColumn
}

// trendColumn has its place and size in hundredths of the chart.
type trendColumn struct {
	X, Y, Width, Height string
	Label               string
	Partial             bool
}

type happening struct {
	When, Badge, Tone, Summary string
	Lines                      []string
}

func moment(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04") }

// history returns nil for a site with one run that is not watched.
func (r *Report) history() *history {
	past, h := r.view.Past, &history{}
	runs := slices.DeleteFunc(slices.Clone(past.Runs), func(run store.Run) bool { return run.Summary == nil || !run.Status.Finished() })
	if runs = runs[max(0, len(runs)-shownRuns):]; len(runs) > 1 {
		h.Trends = trendsOf(runs)
		h.First, h.Last = moment(runs[0].Started), moment(runs[len(runs)-1].Started)
		h.HasPartial = slices.ContainsFunc(runs, func(run store.Run) bool { return run.Status != store.Complete })
	}
	if len(past.Robots) > 1 {
		for _, event := range audit.RobotsTimeline(past.Robots) {
			badge := [...]string{"", "blocks", "outage"}[event.Severity]
			h.Robots = append(h.Robots, happening{moment(event.Seen), badge, event.Severity.String(), event.Summary, event.Changes})
		}
	}
	for _, alert := range past.Alerts {
		shown := happening{When: moment(alert.At), Badge: string(alert.Kind), Tone: alert.Severity, Summary: alert.Summary}
		if alert.Kind == store.Recovered {
			shown.Tone = "good"
		}
		if alert.Unsent > 0 {
			shown.Lines = []string{"Not yet accepted by " + plain.Count(alert.Unsent, "receiver") + "."}
		}
		h.Alerts = append(h.Alerts, shown)
	}
	if h.Trends == nil && h.Robots == nil && h.Alerts == nil {
		return nil
	}
	return h
}

func trendsOf(runs []store.Run) []trend {
	counted := func(n int) (float64, string) { return float64(n), plain.Number(n) }
	trends := []trend{
		trendOf("Indexable pages", "good", runs, func(s *store.Summary) (float64, string) { return counted(s.Indexable) }),
		trendOf("Errors", "bad", runs, func(s *store.Summary) (float64, string) { return counted(s.Errors) }),
	}
	if runs[len(runs)-1].Summary.TrafficAtRisk == nil {
		return trends
	}
	return append(trends, trendOf("Traffic at risk", "warn", runs, func(s *store.Summary) (float64, string) {
		if s.TrafficAtRisk == nil {
			return 0, "not known"
		}
		return *s.TrafficAtRisk, plain.Percent(*s.TrafficAtRisk, 1)
	}))
}

func trendOf(name, tone string, runs []store.Run, figure func(*store.Summary) (value float64, text string)) trend {
	t, highest := trend{Name: name, Tone: tone}, 0.0
	for _, run := range runs {
		value, _ := figure(run.Summary)
		highest = max(highest, value)
	}
	percent := func(n float64) string { return fmt.Sprintf("%.2f%%", n) }
	step := 100 / float64(len(runs))
	for i, run := range runs {
		value, text := figure(run.Summary)
		height := 0.0
		if value > 0 {
			height = max(100*value/highest, 2) // a few must still be seen beside many
		}
		t.Before, t.Latest = t.Latest, text
		t.Columns = append(t.Columns, trendColumn{
			X: percent((float64(i) + 0.1) * step), Y: percent(100 - height), Width: percent(0.8 * step), Height: percent(height),
			Label: fmt.Sprintf("Run %d, %s: %s", run.Number, moment(run.Started), text), Partial: run.Status != store.Complete,
		})
	}
	return t
}
