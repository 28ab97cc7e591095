package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/policy/verdict"
)

// maxRules bounds a tally's memory over very many origins.
const maxRules = 100_000

// Count is a number of URLs and their traffic.
type Count struct {
	URLs    int
	Traffic float64
}

func (c *Count) add(traffic float64) { c.URLs, c.Traffic = c.URLs+1, c.Traffic+traffic }

// VerdictCount counts one agent's URLs that got one verdict.
type VerdictCount struct {
	Agent   int
	Verdict verdict.Verdict
	Count
}

// RuleCount counts one agent's URLs that one rule decided.
type RuleCount struct {
	VerdictCount
	Origin string // empty when one file judges all
	Line   int
	Rule   string
}

type ruleKey struct {
	agent, line int
	origin      string
}

// Tally counts results by agent, verdict and rule.
type Tally struct {
	verdicts [][4]Count // by agent, in the order of verdict.All
	rules    map[ruleKey]*RuleCount
	byOrigin bool
	// Unlisted counts the results whose rule came past the bound on rules.
	Unlisted int
}

// NewTally returns an empty tally for a run under cfg.
func NewTally(cfg Config) *Tally {
	return &Tally{verdicts: make([][4]Count, len(cfg.Agents)), rules: map[ruleKey]*RuleCount{}, byOrigin: cfg.Given == nil}
}

// Add counts r by its verdict.
func (t *Tally) Add(r *Result) {
	all := verdict.All()
	t.verdicts[r.Agent][slices.Index(all[:], r.Verdict)].add(r.Row.Weight)
}

// AddRule counts r by the rule that decided it, if one did.
func (t *Tally) AddRule(r *Result) {
	if r.Line == 0 {
		return
	}
	key := ruleKey{agent: r.Agent, line: r.Line}
	if t.byOrigin {
		key.origin = r.Row.URL.Origin()
	}
	count := t.rules[key]
	if count == nil {
		if len(t.rules) == maxRules {
			t.Unlisted++
			return
		}
		key.origin = strings.Clone(key.origin)
		count = &RuleCount{VerdictCount{Agent: r.Agent, Verdict: r.Verdict}, key.origin, r.Line, strings.Clone(r.Rule)}
		t.rules[key] = count
	}
	count.add(r.Row.Weight)
}

// Verdicts lists an agent's counts that are not zero, and their sum.
func (t *Tally) Verdicts(agent int) (counts []VerdictCount, total Count) {
	for i, v := range verdict.All() {
		if count := t.verdicts[agent][i]; count.URLs > 0 {
			counts = append(counts, VerdictCount{agent, v, count})
			total.URLs, total.Traffic = total.URLs+count.URLs, total.Traffic+count.Traffic
		}
	}
	return counts, total
}

// Has reports whether any result had the verdict v.
func (t *Tally) Has(v verdict.Verdict) bool {
	all := verdict.All()
	return slices.ContainsFunc(t.verdicts, func(counts [4]Count) bool { return counts[slices.Index(all[:], v)].URLs > 0 })
}

// Rules lists an agent's deciding rules: those that block first, the costliest on top.
func (t *Tally) Rules(agent int) []RuleCount {
	var rules []RuleCount
	for key, count := range t.rules {
		if key.agent == agent {
			rules = append(rules, *count)
		}
	}
	slices.SortFunc(rules, func(a, b RuleCount) int {
		return cmp.Or(cmp.Compare(b.Verdict, a.Verdict), cmp.Compare(b.Traffic, a.Traffic), cmp.Compare(b.URLs, a.URLs),
			cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Line, b.Line))
	})
	return rules
}
