package main

import (
	"fmt"

	"github.com/crawlvet/crawlvet/internal/output/ci"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/flips"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/robots"
)

// compareExactly compares the files over every URL.
func (c *diffCommand) compareExactly(agents []robots.Agent) error {
	options := robots.DiffOptions{Agents: agents}
	if c.agents.dialect != "" {
		dialect, err := robots.ParseDialect(c.agents.dialect)
		if err != nil {
			return fmt.Errorf("--dialect: %w", err)
		}
		options.Dialect = &dialect
	}
	difference := robots.Diff(c.before.File, c.after.File, options)
	c.failed, c.incomplete = difference.Changed(), !difference.Proved()

	changes := 0
	for _, o := range difference.Outcomes {
		switch changes += len(o.Changes); {
		case !o.Proved:
			c.note("For %s: not proved. The rules overlap in too many ways to try them all, so changes may be missing.", flips.AgentList(o.Agents))
		case o.Changes == nil && !difference.Equivalent():
			c.note("No verdict changes for %s.", flips.AgentList(o.Agents))
		}
		if o.Changes != nil {
			c.addOutcome(o)
		}
	}
	c.addSettings(difference.Settings)

	who := "any agent"
	if agents != nil {
		who = flips.AgentList(agents)
	}
	sides := c.before.Name + " and " + c.after.Name
	switch {
	case difference.Equivalent():
		c.summary.Headlines = []string{fmt.Sprintf("%s are equivalent: no URL changes its verdict for %s.", sides, who)}
	case changes == 0:
		c.summary.Headlines = []string{sides + ": no change found, but not proved."}
	default:
		c.summary.Headlines = []string{fmt.Sprintf("%s differ: %s, each with an example URL.", sides, plain.Count(changes, "change"))}
	}
	return nil
}

func (c *diffCommand) note(format string, args ...any) {
	c.summary.Notes = append(c.summary.Notes, fmt.Sprintf(format, args...))
}

func (c *diffCommand) addOutcome(o robots.Outcome) {
	who := flips.AgentList(o.Agents)
	table := ci.Table{
		Heading: "For " + who + c.groupChange(o.Agents[0]),
		Columns: []ci.Column{{Name: "Now"}, {Name: "Example", Literal: true}, {Name: "Before", Literal: true}, {Name: "After", Literal: true}},
	}
	for i := range o.Changes {
		change := &o.Changes[i]
		now := verdict.Of(change.After)
		table.Add(string(now), change.Witness, flips.Cite(change.Before), flips.Cite(change.After))
		c.annotate(change.After.Line, !change.After.Allowed, fmt.Sprintf("%s is now %s for %s (before, %s)", change.Witness, now, who, flips.Cite(change.Before)))
	}
	c.summary.Tables = append(c.summary.Tables, table)
	c.rowSets = append(c.rowSets, func(yield func(diffRow) bool) {
		for _, a := range o.Agents {
			for i := range o.Changes {
				if change := &o.Changes[i]; !yield(diffRow{url: change.Witness, agent: c.nameOf(a), before: &change.Before, after: &change.After}) {
					return
				}
			}
		}
	})
}

// groupChange explains the changes that puzzle most: those with no edited rule behind them.
func (c *diffCommand) groupChange(a robots.Agent) string {
	before, after := c.before.File.For(a).Choice(), c.after.File.For(a).Choice()
	switch {
	case before == robots.DefaultGroup && (after == robots.OwnGroup || after == robots.ParentGroup):
		return " (a named group now replaces the * group)"
	case after == robots.DefaultGroup && (before == robots.OwnGroup || before == robots.ParentGroup):
		return " (the named group is gone, so the * group applies)"
	}
	return ""
}

func (c *diffCommand) addSettings(settings []robots.SettingChange) {
	for _, s := range settings {
		text := flips.DescribeSetting(s)
		c.note("%s", text)
		c.annotate(0, false, text)
	}
}
