package robots

import (
	"fmt"
	"slices"
	"strings"
)

// DiffOptions narrow a [Diff]. The zero value compares the files for every agent.
type DiffOptions struct {
	// Agents are the only agents to compare, if there are any.
	Agents []Agent
	// Dialect, if set, replaces each agent's own.
	Dialect *Dialect
}

// Difference is what replacing one file with another does.
type Difference struct {
	// Outcomes has each agent once. Agents with the same outcome share one.
	Outcomes []Outcome
	// Settings are the changes that decide no verdict.
	Settings []SettingChange
}

// Outcome is what a change of file does to some agents.
type Outcome struct {
	Agents []Agent
	// Changes has one entry for each pair of an old and a new deciding line whose
	// verdicts differ, newly blocked URLs first.
	Changes []Change
	// Proved is set if there is no other change. Otherwise the proof ran out of
	// its budget: the changes listed are real, but there may be more.
	Proved bool
}

// Change is a flip of verdict. The Group of its decisions is not set.
type Change struct {
	// Witness is the path and query of one URL that flips.
	Witness       string
	Before, After Decision
}

// Changed reports whether some verdict is known to flip.
func (d Difference) Changed() bool {
	return slices.ContainsFunc(d.Outcomes, func(o Outcome) bool { return len(o.Changes) > 0 })
}

// Proved reports whether the changes listed are all that there are.
func (d Difference) Proved() bool {
	return !slices.ContainsFunc(d.Outcomes, func(o Outcome) bool { return !o.Proved })
}

// Equivalent reports whether it is proved that no verdict flips.
func (d Difference) Equivalent() bool { return d.Proved() && !d.Changed() }

// Diff finds every way in which a verdict under one file differs from the
// verdict under another, over all URLs that a client can send. Its work is
// bounded, at about half a second.
//
// Without [DiffOptions.Agents] it reports on "*" and on each agent that either
// file names, and on any other agent of the catalogue whose changes are not
// those of "*". So "*" speaks for all agents that are not listed, except those
// that ignore it.
func Diff(before, after *File, options DiffOptions) Difference {
	d := differ{
		before: before, after: after, dialect: options.Dialect, budget: &budget{proofSteps},
		byGroups: map[groupPair]*Outcome{}, byChanges: map[string]*Outcome{},
	}
	if len(options.Agents) > 0 {
		d.report(options.Agents...)
	} else {
		d.reportEveryAgent()
	}
	result := Difference{Settings: diffSettings(before, after, d.agents)}
	for _, o := range d.outcomes {
		result.Outcomes = append(result.Outcomes, *o)
	}
	return result
}

type differ struct {
	before, after *File
	dialect       *Dialect
	budget        *budget
	byGroups      map[groupPair]*Outcome
	byChanges     map[string]*Outcome
	agents        []Agent
	outcomes      []*Outcome
}

// groupPair is all that an agent's outcome depends on.
type groupPair struct {
	before, after string
	dialect       Dialect
}

func (d *differ) reportEveryAgent() {
	named, partlyNamed := namedAgents(d.before, d.after)
	d.report(Agent{Token: defaultToken})
	d.report(named...)
	fallback := d.outcomes[0]
	for _, a := range catalogue() {
		if slices.Contains(named, a) {
			continue
		}
		o := d.outcomeFor(a)
		ignoresDefault := a.IgnoresDefault || a.Obeys == ObeysNever
		if o != fallback && (!ignoresDefault || len(o.Changes) > 0 || !o.Proved) {
			d.report(a)
		}
	}
	for _, a := range partlyNamed {
		if a.Known {
			continue
		}
		if o := d.outcomeFor(a); o.Agents == nil && (len(o.Changes) > 0 || !o.Proved) {
			d.report(a)
		}
	}
}

func (d *differ) report(agents ...Agent) {
	for _, a := range agents {
		a = d.inDialect(a)
		o := d.outcomeFor(a)
		if o.Agents == nil {
			d.outcomes = append(d.outcomes, o)
		}
		o.Agents, d.agents = append(o.Agents, a), append(d.agents, a)
	}
}

func (d *differ) inDialect(a Agent) Agent {
	if d.dialect != nil {
		return a.In(*d.dialect)
	}
	return a
}

// outcomeFor returns the same pointer for all agents with the same outcome.
func (d *differ) outcomeFor(a Agent) *Outcome {
	a = d.inDialect(a)
	_, _, linesBefore := d.before.chooseGroup(a)
	_, _, linesAfter := d.after.chooseGroup(a)
	before, after := d.before.groupsOf(linesBefore), d.after.groupsOf(linesAfter)
	pair := groupPair{keyOfIndexes(before), keyOfIndexes(after), a.Dialect}
	if o := d.byGroups[pair]; o != nil {
		return o
	}

	o := &Outcome{Proved: true}
	if !d.sameRules(before, after) {
		o = d.compare(d.before.ruleSet(before, a.Dialect, d.budget), d.after.ruleSet(after, a.Dialect, d.budget))
	}
	key := o.key()
	if d.byChanges[key] == nil {
		d.byChanges[key] = o
	}
	d.byGroups[pair] = d.byChanges[key]
	return d.byChanges[key]
}

func (o *Outcome) key() string {
	var key strings.Builder
	fmt.Fprint(&key, o.Proved)
	for _, c := range o.Changes {
		fmt.Fprint(&key, "\n", c.Before.Line, c.After.Line, " ", c.Witness)
	}
	return key.String()
}

// sameRules is the quick answer for the many groups that a change leaves alone.
func (d *differ) sameRules(before, after []int32) bool {
	return slices.EqualFunc(before, after, func(x, y int32) bool {
		old := d.before.rulesOf(x)
		return d.budget.spend(len(old)) && slices.EqualFunc(old, d.after.rulesOf(y), func(p, q rule) bool {
			return p.allow == q.allow && p.value(d.before.source) == q.value(d.after.source)
		})
	})
}

func (d *differ) compare(before, after *ruleSet) *Outcome {
	o := &Outcome{Proved: true}
	seen := map[[2]int]bool{}
	record := func(old, now rank, within shape) {
		c := Change{Before: d.before.decision(old), After: d.after.decision(now)}
		lines := [2]int{c.Before.Line, c.After.Line}
		if seen[lines] {
			return
		}
		// The witness is checked without the budget, so that it is always real.
		var ok bool
		c.Witness, ok = before.dialect.witness(within, func(target string) bool {
			d.budget.spend(4*checkCost + len(target))
			return before.index.unmetered().best(target) == old && after.index.unmetered().best(target) == now
		})
		if !ok {
			o.Proved = false
			return
		}
		seen[lines], o.Changes = true, append(o.Changes, c)
	}
	flips(after, before, func(now, old rank, within shape) { record(old, now, within) })
	flips(before, after, record)

	o.Proved = o.Proved && !d.budget.spent()
	slices.SortFunc(o.Changes, func(a, b Change) int {
		x, y := a.order(), b.order()
		return slices.Compare(x[:], y[:])
	})
	return o
}

// order puts newly blocked URLs first, and then goes by the line that blocks.
func (c Change) order() [3]int {
	if c.After.Allowed {
		return [3]int{1, c.Before.Line, c.After.Line}
	}
	return [3]int{0, c.After.Line, c.Before.Line}
}

// flips finds where a rule that only one has wins, while a weaker rule or none
// gives the other verdict in other. Of the two winners on a URL that flips, the
// stronger cannot be in both sets, so a call each way round finds every flip.
func flips(one, other *ruleSet, found func(winner, otherWinner rank, within shape)) {
	shared := make(map[entry]bool, len(other.entries))
	for _, e := range other.entries {
		shared[entry{e.glob, e.rank.priority()}] = true
	}
	for _, e := range one.entries {
		if shared[entry{e.glob, e.rank.priority()}] {
			continue
		}
		for c := range one.claims(e) {
			if one.winner(c.shape) != c.rank {
				continue
			}
			stillWins := func(part shape) bool { return one.winner(part) == c.rank }
			for rival := range other.overruled(c, stillWins) {
				found(c.rank, rival.rank, rival.shape)
			}
		}
	}
}
