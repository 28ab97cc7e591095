package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/survey"
	"github.com/crawlvet/crawlvet/robots"
)

// agentsAsColumns is the most agents that a text table gives a column each.
const agentsAsColumns = 6

// surveyRow is one site and one agent.
type surveyRow struct {
	*survey.Site
	agent     int
	checkedAt rows.Cell
}

func (c *surveyCommand) dataColumns() []rows.Column[surveyRow] {
	type row = surveyRow
	return []rows.Column[row]{
		{Name: "site", Value: func(r *row) rows.Cell { return rows.String(r.Text) }},
		{Name: "agent", Value: func(r *row) rows.Cell { return rows.String(c.agents.names[r.agent]) }},
		{Name: "access", Value: func(r *row) rows.Cell { return rows.String(r.Access(r.agent).String()) }},
		{Name: "named", Value: func(r *row) rows.Cell { return rows.Bool(r.Named(r.agent)) }},
		{Name: "file", Value: func(r *row) rows.Cell { return rows.String(r.File.String()) }},
		{Name: "status", Value: func(r *row) rows.Cell {
			if r.Status == 0 {
				return rows.Null()
			}
			return rows.Number(r.Status)
		}},
		{Name: "reason", Value: func(r *row) rows.Cell { return rows.String(r.Reason) }},
		{Name: "content_signal", Value: func(r *row) rows.Cell { return rows.String(r.Terms(r.agent).ContentSignal) }},
		{Name: "content_usage", Value: func(r *row) rows.Cell { return rows.String(r.Terms(r.agent).ContentUsage) }},
		{Name: "license", Value: func(r *row) rows.Cell { return rows.String(r.Terms(r.agent).License) }},
		{Name: "fetched_at", Value: func(r *row) rows.Cell { return r.checkedAt }},
	}
}

// siteColumns give each site one line, which a person can scan.
func (c *surveyCommand) siteColumns() []rows.Column[survey.Site] {
	type column = rows.Column[survey.Site]
	agents := c.config.Agents
	columns := []column{
		{Name: "site", Value: func(s *survey.Site) rows.Cell { return rows.String(s.Text) }},
		{Name: "robots.txt", Value: func(s *survey.Site) rows.Cell { return rows.String(s.File.String()) }},
	}
	if len(agents) <= agentsAsColumns {
		for i, agent := range agents {
			columns = append(columns, column{Name: plain.Text(agent.Token), Value: func(s *survey.Site) rows.Cell {
				if s.Named(i) {
					return rows.String(s.Access(i).String() + " (named)")
				}
				return rows.String(s.Access(i).String())
			}})
		}
	} else {
		for _, access := range []robots.Access{robots.Open, robots.Partial, robots.Blocked} {
			columns = append(columns, column{Name: access.String(), Right: true, Value: func(s *survey.Site) rows.Cell {
				if !s.Answered() {
					return rows.Null()
				}
				return rows.Number(len(s.AgentsWith(access, agents)))
			}})
		}
	}
	return append(columns, column{Name: "note", Value: func(s *survey.Site) rows.Cell {
		if !s.Answered() {
			return rows.String(s.Reason)
		}
		if blocks := s.Who(robots.Blocked, agents); blocks != "" && len(agents) > agentsAsColumns {
			return rows.String("blocks " + blocks)
		}
		return rows.Null()
	}})
}

func (c *surveyCommand) printSummary(out io.Writer) error {
	type row = survey.Shares
	share := func(name string, count func(*row) int) rows.Column[row] {
		return rows.Column[row]{Name: name, Right: true, Value: func(r *row) rows.Cell { return rows.String(plain.Percent(count(r), r.Known())) }}
	}
	fmt.Fprintf(out, "\n%s\n", c.summary.Headline())
	table := rows.NewWriter(out, rows.Text, []rows.Column[row]{
		{Name: "agent", Value: func(r *row) rows.Cell { return rows.String(r.Token) }},
		{Name: "purpose", Value: func(r *row) rows.Cell { return rows.String(r.Purpose) }},
		share("open", func(r *row) int { return r.Open }),
		share("partial", func(r *row) int { return r.Partial }),
		share("blocked", func(r *row) int { return r.Blocked }),
		share("named", func(r *row) int { return r.Named }),
		{Name: "unknown", Right: true, Value: func(r *row) rows.Cell { return rows.String(plain.Number(r.Unknown)) }},
	})
	var err error
	for _, shares := range c.summary.Agents {
		err = cmp.Or(err, table.Write(&shares))
	}
	err = cmp.Or(err, table.Close())
	for _, note := range c.summary.Notes() {
		fmt.Fprintln(out, note)
	}
	return err
}
