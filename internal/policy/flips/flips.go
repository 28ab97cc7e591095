// Package flips finds which URLs of a list get another verdict when one
// robots.txt replaces another, and how much traffic goes with them.
package flips

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// Flip is a URL whose verdict changes.
type Flip struct {
	URL           string // as first given
	Before, After robots.Decision
	Amount
}

// Amount measures some rows of the list.
type Amount struct {
	Rows    int
	Traffic float64
}

func (a *Amount) add(other Amount) {
	a.Rows += other.Rows
	a.Traffic += other.Traffic
}

// Group is the URLs that one rule flips in one direction, most traffic first.
type Group struct {
	Blocks bool
	// Cause is the new file's deciding rule or, where it has none, the old one's.
	Cause   robots.Decision
	Removed bool // Cause is in the old file
	Flips   []*Flip
	Amount
}

// Result is what the change does to one agent.
type Result struct {
	Agent robots.Agent
	// Groups has those that block first, and then goes by traffic.
	Groups []*Group
	Total  Amount // of the whole list
}

// Tally collects flips. It keeps only the URLs that flip, so its memory does not
// grow with the rest of the list.
type Tally struct {
	agents []agentTally
	total  Amount
}

type agentTally struct {
	before, after *robots.Rules
	flips         map[string]*Flip // by prepared URL
}

// NewTally compares two files for each of agents.
func NewTally(before, after *robots.File, agents []robots.Agent) *Tally {
	t := new(Tally)
	for _, a := range agents {
		t.agents = append(t.agents, agentTally{before.For(a), after.For(a), map[string]*Flip{}})
	}
	return t
}

// Row is one entry of a list.
type Row struct {
	Given   string
	Address string // the prepared URL
	Target  string // its path and query
	Traffic float64
	Repeats int // further rows of this URL that the caller has merged into Traffic
}

// Add counts one row. Rows with the same URL, such as the lines of a log, are
// one URL with the sum of their traffic.
func (t *Tally) Add(row Row) {
	amount := Amount{1 + row.Repeats, row.Traffic}
	t.total.add(amount)
	for _, a := range t.agents {
		before, after := a.before.Decide(row.Target), a.after.Decide(row.Target)
		if before.Allowed == after.Allowed {
			continue
		}
		flip := a.flips[row.Address]
		if flip == nil {
			address := strings.Clone(row.Address)
			if flip = (&Flip{URL: address, Before: before, After: after}); row.Given != address {
				flip.URL = strings.Clone(row.Given)
			}
			a.flips[address] = flip
		}
		flip.add(amount)
	}
}

// Results has one entry for each agent, in order.
func (t *Tally) Results() (results []Result) {
	for _, a := range t.agents {
		results = append(results, Result{Agent: a.after.Agent(), Groups: groupByRule(a.flips), Total: t.total})
	}
	return results
}

func groupByRule(flips map[string]*Flip) (groups []*Group) {
	type key struct {
		line    int
		removed bool
	}
	byRule := map[key]*Group{}
	for _, flip := range flips {
		cause, removed := flip.After, flip.After.Line == 0
		if removed {
			cause = flip.Before
		}
		g := byRule[key{cause.Line, removed}]
		if g == nil {
			g = &Group{Blocks: !flip.After.Allowed, Cause: cause, Removed: removed}
			byRule[key{cause.Line, removed}], groups = g, append(groups, g)
		}
		g.Flips = append(g.Flips, flip)
	}
	for _, g := range groups {
		slices.SortFunc(g.Flips, func(a, b *Flip) int {
			if a.Traffic != b.Traffic {
				return cmp.Compare(b.Traffic, a.Traffic)
			}
			return strings.Compare(a.URL, b.URL)
		})
		for _, flip := range g.Flips { // in a fixed order, so that sums repeat exactly
			g.add(flip.Amount)
		}
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		switch {
		case a.Blocks && !b.Blocks:
			return -1
		case b.Blocks && !a.Blocks:
			return 1
		}
		return cmp.Or(cmp.Compare(b.Traffic, a.Traffic), cmp.Compare(len(b.Flips), len(a.Flips)), strings.Compare(a.Flips[0].URL, b.Flips[0].URL))
	})
	return groups
}

// sum adds up the groups that block, or those that allow.
func (r *Result) sum(blocks bool) (urls int, amount Amount) {
	for _, g := range r.Groups {
		if g.Blocks == blocks {
			urls += len(g.Flips)
			amount.add(g.Amount)
		}
	}
	return urls, amount
}

// HasTraffic reports whether shares are of traffic. Otherwise they are of rows.
func (r *Result) HasTraffic() bool { return r.Total.Traffic > 0 }

func (r *Result) measure(a Amount) float64 {
	if r.HasTraffic() {
		return a.Traffic
	}
	return float64(a.Rows)
}

// Share writes a as a percentage of the list.
func (r *Result) Share(a Amount) string {
	return strings.Replace(plain.Percent(r.measure(a), r.measure(r.Total)), ".0%", "%", 1)
}

// Loses reports whether more than percent of the list is newly blocked. What is
// newly allowed does not make up for it.
func (r *Result) Loses(percent float64) bool {
	_, lost := r.sum(true)
	return 100*r.measure(lost) > percent*r.measure(r.Total)
}

// Headline gives "blocks 1,204 URLs with 38% of clicks for Googlebot", where
// traffic is the word for what the list measures.
func (r *Result) Headline(traffic string) string {
	var parts []string
	for _, direction := range []struct {
		verb   string
		blocks bool
	}{{"blocks", true}, {"allows", false}} {
		switch urls, amount := r.sum(direction.blocks); {
		case urls > 0 && r.HasTraffic():
			parts = append(parts, fmt.Sprintf("%s %s with %s of %s", direction.verb, plain.Count(urls, "URL"), r.Share(amount), traffic))
		case urls > 0:
			parts = append(parts, fmt.Sprintf("%s %s (%s of the list)", direction.verb, plain.Count(urls, "URL"), r.Share(amount)))
		}
	}
	if parts == nil {
		return "changes no listed URL for " + r.Agent.Token
	}
	parts[0] += " for " + r.Agent.Token
	return strings.Join(parts, ", and ")
}
