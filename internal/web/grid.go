package web

import (
	"github.com/crawlvet/crawlvet/internal/output/table"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/robots"
)

// agentJudge gives one agent's verdicts in the grid of URLs against agents.
type agentJudge struct {
	verdict.Judge
	rules *robots.Rules
}

func (j *agentJudge) token() string { return j.rules.Agent().Token }

// key names the agent's column.
func (j *agentJudge) key() string { return "for-" + j.token() }

// verdictOf is quicker than answerFor, for the passes over a whole list.
func (j *agentJudge) verdictOf(e *entry) verdict.Verdict {
	if e.Problem != "" {
		return verdict.Invalid
	}
	return verdict.Of(j.rules.Decide(e.Target))
}

func (j *agentJudge) answerFor(e *entry) verdict.Answer {
	if e.Problem != "" {
		return verdict.Answer{Verdict: verdict.Invalid, Reason: e.Problem}
	}
	return j.Decide(e.Target)
}

// shownURL is a URL as a table shows it: readable, with nothing that could hide or reorder text.
func shownURL(text string) string { return plain.Text(plain.URL(text)) }

func trafficColumn(list *urlList) table.Column {
	return table.Column{Key: "traffic", Name: list.traffic, Kind: table.Number, Summed: true}
}

func gridFields(list *urlList, judges []*agentJudge) (fields []table.Field[entry]) {
	add := func(column table.Column, value func(*entry) string) {
		fields = append(fields, table.Field[entry]{Column: column, Value: value})
	}
	add(table.Column{Key: "url", Name: "URL", Kind: table.URL}, func(e *entry) string { return shownURL(e.Text) })
	if list.traffic != "" {
		add(trafficColumn(list), func(e *entry) string {
			if !e.Weighted {
				return ""
			}
			return table.Figure(e.Weight)
		})
	}
	verdicts := []table.Option{{Value: "blocked", Tone: "blocked"}, {Value: "allowed", Tone: "allowed"}, {Value: "invalid", Tone: "invalid"}}
	for _, j := range judges {
		key, name := j.key(), plain.Text(j.token())
		add(table.Column{Key: key, Name: name, Kind: table.Choice, Choices: verdicts}, func(e *entry) string { return string(j.verdictOf(e)) })
		add(table.Column{Key: key + " line", Name: name + " line", Kind: table.Number, PartOf: key}, func(e *entry) string {
			if line := j.answerFor(e).Line; line > 0 {
				return table.Figure(line)
			}
			return ""
		})
		add(table.Column{Key: key + " note", Name: name + " note", Kind: table.Text, PartOf: key}, func(e *entry) string { return j.answerFor(e).Note })
		add(table.Column{Key: key + " rule", Name: name + " rule", Kind: table.Text, Hidden: true}, func(e *entry) string { return plain.Text(j.answerFor(e).Rule) })
	}
	agreement := []table.Option{{Value: "differ", Tone: "warn"}, {Value: "agree", Tone: "none"}}
	add(table.Column{Key: "agents", Name: "Agents", Kind: table.Choice, Choices: agreement, Hidden: true}, func(e *entry) string {
		for _, j := range judges {
			if j.verdictOf(e) != judges[0].verdictOf(e) {
				return "differ"
			}
		}
		return "agree"
	})
	return fields
}

// total counts the entries of a whole list that got one verdict. A press on it filters the grid to them.
type total struct {
	Name, Column string
	Verdict      verdict.Verdict
	URLs, Rows   int // Rows counts a URL as often as the list has it, as check does
	Traffic      float64
	Share        string // of all traffic; empty if there is none
}

// totalsOf counts what each agent is blocked from, and then what is not a URL.
func totalsOf(list *urlList, judges []*agentJudge) (totals []total) {
	count := func(name string, j *agentJudge, v verdict.Verdict) total {
		t, allTraffic := total{Name: name, Column: j.key(), Verdict: v}, 0.0
		for i := range list.entries {
			e := &list.entries[i]
			allTraffic += e.Weight
			if j.verdictOf(e) == v {
				t.URLs, t.Rows, t.Traffic = t.URLs+1, t.Rows+1+e.Repeats, t.Traffic+e.Weight
			}
		}
		if allTraffic > 0 {
			t.Share = plain.Percent(t.Traffic, allTraffic)
		}
		return t
	}
	for _, j := range judges {
		totals = append(totals, count(j.token(), j, verdict.Blocked))
	}
	if len(judges) > 0 {
		if invalid := count("Not a URL", judges[0], verdict.Invalid); invalid.URLs > 0 {
			totals = append(totals, invalid)
		}
	}
	return totals
}
