package robots

import (
	"cmp"
	"slices"
	"sort"
)

// DeadRule is a rule whose removal changes no verdict, for any URL and any agent
// in either dialect.
type DeadRule struct {
	Line int
	Rule string
	// Instead decides a typical URL of the rule once the rule is gone. Its Line
	// is 0 if no rule does, and Example is empty if the rule matches no URL.
	Instead Decision
	Example string
}

// DeadRules finds the rules that do nothing, in file order. Each can be removed
// alone, and all together: of two equal rules, only the later is listed. A rule
// that is needed to end its group is not listed.
//
// The work is bounded, at about half a second. complete is false if some rules
// were left unexamined; those listed are still proved.
func (f *File) DeadRules() (dead []DeadRule, complete bool) {
	return f.deadRules(func(int32) bool { return false })
}

// deadRules leaves in place the rules that keep reports.
func (f *File) deadRules(keep func(rule int32) bool) (dead []DeadRule, complete bool) {
	b := &budget{proofSteps}
	readers := f.readersByGroup(b)
	isDead := func(group int, rule int32) bool {
		return !slices.ContainsFunc(readers[group], func(s *removableSet) bool { return s.needs(rule) }) && !b.spent()
	}

	deadAlone := make([]bool, len(f.rules))
	// Half the budget is kept for the second pass, so that it has results.
	b.steps -= proofSteps / 2
	for g, group := range f.groups {
		for i := group.firstRule; i < group.endRule && !b.spent(); i++ {
			deadAlone[i] = !keep(i) && isDead(g, i)
		}
	}
	complete = !b.spent()
	b.steps += proofSteps / 2

	for g, group := range slices.Backward(f.groups) {
		// Without a rule, this group's agents would run on into the next group's.
		removable := group.endRule - group.firstRule
		if g < len(f.groups)-1 && !group.hasEmptyRule {
			removable--
		}
		for i := group.endRule - 1; i >= group.firstRule && removable > 0; i-- {
			if !deadAlone[i] || !isDead(g, i) {
				continue
			}
			removable--
			for _, s := range readers[g] {
				s.setPresent(i, false)
			}
			if described := f.describeDead(i, readers[g]); !b.spent() {
				dead = append(dead, described)
			}
		}
	}
	slices.Reverse(dead)
	return dead, complete && !b.spent()
}

// readersByGroup lists for each group the rule sets that it is part of.
func (f *File) readersByGroup(b *budget) [][]*removableSet {
	readers := make([][]*removableSet, len(f.groups))
	named, partlyNamed := namedAgents(f)
	for _, d := range []Dialect{RFC, Google} {
		for _, a := range f.audiences(slices.Concat(named, partlyNamed), d) {
			s := newRemovableSet(f.ruleSet(a.groups, d, b))
			s.mayBeUnprepared = d == Google // see [Rules.Doubt]
			for _, g := range a.groups {
				readers[g] = append(readers[g], s)
			}
		}
	}
	return readers
}

func (f *File) describeDead(rule int32, readers []*removableSet) DeadRule {
	r := &f.rules[rule]
	dead := DeadRule{Line: int(r.line), Rule: r.text.in(f.source), Instead: Decision{Allowed: true}}
	for _, s := range readers {
		for _, e := range s.entriesOf(rule) {
			for c := range s.claims(e) {
				instead := s.winner(c.shape)
				dead.Instead = f.decision(instead)
				dead.Example, _ = s.dialect.witness(c.shape, func(target string) bool { return s.winner(shape(target)) == instead })
				return dead
			}
		}
	}
	return dead
}

// removableSet is a ruleSet whose rules can be taken out and put back.
type removableSet struct {
	*ruleSet
	present map[glob][]rank // weakest first
}

func newRemovableSet(s *ruleSet) *removableSet {
	s.budget.spend(compileCost * len(s.entries))
	present := make(map[glob][]rank, len(s.entries))
	for _, e := range s.entries {
		present[e.glob] = append(present[e.glob], e.rank)
	}
	for _, ranks := range present {
		slices.Sort(ranks)
	}
	return &removableSet{s, present}
}

func (s *ruleSet) entriesOf(rule int32) []entry {
	first, _ := slices.BinarySearchFunc(s.entries, rule, func(e entry, rule int32) int { return cmp.Compare(e.rank.rule(), rule) })
	rest := s.entries[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].rank.rule() > rule })]
}

func (s *removableSet) setPresent(rule int32, present bool) {
	for _, e := range s.entriesOf(rule) {
		ranks := s.present[e.glob]
		s.budget.spend(checkCost + len(e.text)/16 + len(ranks)/128)
		if i, found := slices.BinarySearch(ranks, e.rank); present {
			ranks = slices.Insert(ranks, i, e.rank)
		} else if found {
			ranks = slices.Delete(ranks, i, i+1)
		}
		s.present[e.glob] = ranks
		var best rank
		if len(ranks) > 0 {
			best = ranks[len(ranks)-1]
		}
		s.index.setWinner(e.glob, best)
	}
}

// needs reports whether any verdict depends on a rule.
func (s *removableSet) needs(rule int32) bool {
	s.setPresent(rule, false)
	defer s.setPresent(rule, true)
	for _, e := range s.entriesOf(rule) {
		for c := range s.claims(e) {
			for range s.overruled(c, func(part shape) bool { return part != ownPath }) {
				return true
			}
		}
	}
	return false
}
