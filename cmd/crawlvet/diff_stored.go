package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/ci"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/flips"
	"github.com/crawlvet/crawlvet/robots"
)

// compareStored compares the files on the URLs and the link graph of a stored crawl.
func (c *diffCommand) compareStored(cmd *cobra.Command, agents []robots.Agent) error {
	crawl, err := c.store.load(cmd)
	if err != nil {
		return err
	}
	for _, a := range agents {
		before := crawl.View(a, &audit.Draft{Name: c.before.Name, File: c.before.File})
		after := crawl.View(a, &audit.Draft{Name: c.after.Name, File: c.after.File})
		c.impacts = append(c.impacts, audit.WhatIf(before, after))
		printNotices(cmd, after.AgentNotices())
	}
	tally, view := flips.NewTally(c.before.File, c.after.File, agents), c.impacts[0].After
	for p := range view.All {
		if view.Drafted(p.Origin) {
			tally.Add(flips.Row{Given: p.Address, Address: p.Address, Target: p.Target(), Traffic: p.Traffic})
		}
	}
	unit := ""
	if crawl.Traffic != nil && crawl.Traffic.Total > 0 {
		unit = crawl.Traffic.Unit
		for u, amount := range view.DraftedUnmet {
			tally.Add(flips.Row{Given: u.String(), Address: u.String(), Target: u.Target(), Traffic: amount})
		}
	}
	c.addResults(tally.Results(), unit)

	// These tables go first: they are what a list of flips cannot show.
	var tables []ci.Table
	for i, impact := range c.impacts {
		c.summary.Headlines[i] = c.after.Name + " " + impact.Headline() + "."
		tables = append(tables, c.effectTables(impact)...)
		// A sitemap is no URL of the audit, so the tally does not see it flip.
		c.failed = c.failed || c.maxLoss == "" && impact.Effects != nil
		c.incomplete = c.incomplete || impact.Doubt != ""
	}
	if c.summary.Tables = slices.Concat(tables, c.summary.Tables); tables != nil && !c.effects {
		c.note("--effects lists every page that is affected, and how.")
	}
	return nil
}

func (c *diffCommand) effectTables(impact *audit.Impact) (tables []ci.Table) {
	for _, kind := range audit.EffectKinds() {
		if kind == audit.NewlyBlocked || kind == audit.NewlyAllowed {
			continue
		}
		table := ci.Table{
			Heading: kind.Summary() + ", for " + impact.After.Agent.Token,
			Columns: []ci.Column{{Name: "URLs", Right: true}, {Name: "Cause", Literal: true}, {Name: "Such as", Literal: true}},
		}
		for _, e := range impact.Effects {
			if e.Kind == kind {
				cause := flips.Cite(robots.Decision{Line: e.Line, Rule: e.Rule})
				line := e.Line
				if kind.Opens() {
					cause, line = "without old "+cause, 0
				} else if e.Line == 0 && e.Rule != "" {
					cause = "without " + e.Rule
				}
				table.Add(plain.Number(len(e.Pages)), cause, e.Evidence)
				c.annotate(line, !kind.Opens(), table.Heading+": "+e.Evidence)
			}
		}
		if table.Rows != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// writeEffects writes a row for each page of each effect.
func (c *diffCommand) writeEffects(cmd *cobra.Command) error {
	type row struct {
		agent  string
		effect *audit.Effect
		page   *audit.Page
	}
	columns := []rows.Column[row]{
		{Name: "effect", Value: func(r *row) rows.Cell { return rows.String(r.effect.Kind) }},
		{Name: "url", Value: func(r *row) rows.Cell { return rows.String(r.page.Address) }},
		{Name: "agent", Value: func(r *row) rows.Cell { return rows.String(r.agent) }},
		{Name: "line", Value: func(r *row) rows.Cell { return rows.Number(r.effect.Line) }},
		{Name: "rule", Value: func(r *row) rows.Cell { return rows.String(r.effect.Rule) }},
	}
	var all []row
	for _, impact := range c.impacts {
		name := c.nameOf(impact.After.Agent)
		for i, e := range impact.Effects {
			for _, p := range e.Pages {
				all = append(all, row{name, &impact.Effects[i], p})
			}
		}
	}
	return writeAll(cmd, &c.out, columns, all)
}
