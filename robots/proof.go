package robots

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
)

// budget bounds a proof. It counts steps and not time, so that an answer does
// not depend on the machine. A step takes some tens of nanoseconds.
type budget struct{ steps int }

// proofSteps is the budget of one Diff, Access or search for dead rules: about
// half a second.
const proofSteps = 20_000_000

// Costs in steps.
const (
	compileCost = 24 // of one rule
	checkCost   = 8  // of one shape, besides its length and its wildcard searches
)

func (b *budget) spend(steps int) bool {
	b.steps -= steps
	return !b.spent()
}

func (b *budget) spent() bool { return b.steps < 0 }

// claim is a shape that a rule matches.
type claim struct {
	shape shape
	rank  rank
}

// ruleSet is the merged rules of some groups, in a form for proofs. Once its
// budget is spent its answers mean nothing.
type ruleSet struct {
	index   index
	entries []entry // in file order
	dialect Dialect
	budget  *budget
	sorted  map[bool]claimList // by verdict, built on demand
	// mayBeUnprepared also counts targets that hold neverInPath or neverInQuery raw.
	mayBeUnprepared bool
}

func (f *File) ruleSet(groups []int32, d Dialect, b *budget) *ruleSet {
	if b.spent() {
		groups = nil
	}
	return newRuleSet(f.appendEntries(nil, groups, d), d, b)
}

func newRuleSet(entries []entry, d Dialect, b *budget) *ruleSet {
	for _, e := range entries {
		b.spend(compileCost + len(e.text)/16)
	}
	s := &ruleSet{index: newIndex(entries), entries: entries, dialect: d, budget: b}
	s.index.budget = b
	return s
}

// winner ranks the best rule that matches every member of a shape.
func (s *ruleSet) winner(target shape) rank {
	s.budget.spend(checkCost + len(target)/4)
	return s.index.best(string(target))
}

// claims yields the sendable shapes of e.
func (s *ruleSet) claims(e entry) iter.Seq[claim] {
	return func(yield func(claim) bool) {
		for _, whole := range e.shapes() {
			for part := range s.sendable(whole) {
				if !yield(claim{part, e.rank}) {
					return
				}
			}
		}
	}
}

// example returns a URL's target that e decides and that satisfies also, which
// may be nil.
func (s *ruleSet) example(e entry, also func(target shape) bool) (string, bool) {
	want := func(target string) bool {
		return s.winner(shape(target)) == e.rank && (also == nil || also(shape(target)))
	}
	for c := range s.claims(e) {
		if want(string(c.shape)) {
			target, ok := s.dialect.witness(c.shape, want)
			return target, ok && !s.budget.spent()
		}
	}
	return "", false
}

// overruled yields where c would flip a verdict of s: for each weaker rule with
// the other verdict, and for no rule at all, a part of c's shape that it decides
// and that satisfies also.
func (s *ruleSet) overruled(c claim, also func(shape) bool) iter.Seq[claim] {
	return func(yield func(claim) bool) {
		// No rule below this one decides anything within c.
		floor := s.winner(c.shape)
		if floor.priority() >= c.rank.priority() {
			return
		}
		if floor.allows() != c.rank.allows() && also(c.shape) && !yield(claim{c.shape, floor}) {
			return
		}
		for rival := range s.rivals(c) {
			if rival.rank <= floor || rival.rank > c.rank {
				continue
			}
			part, ok := s.overlap(c.shape, rival.shape, func(part shape) bool { return s.winner(part) == rival.rank && also(part) })
			if ok && !yield(claim{part, rival.rank}) {
				return
			}
		}
	}
}

// rivals yields the claims with the other verdict that may overlap c.
func (s *ruleSet) rivals(c claim) iter.Seq[claim] {
	allow := !c.rank.allows()
	list, ok := s.sorted[allow]
	if !ok {
		list = s.listClaims(allow)
		if s.sorted == nil {
			s.sorted = map[bool]claimList{}
		}
		s.sorted[allow] = list
	}
	return list.sharingStart(c.shape.head(), s.budget)
}

// overlap looks for a sendable shape within both p and q that satisfies want.
func (s *ruleSet) overlap(p, q shape, want func(shape) bool) (found shape, ok bool) {
	ok = intersect(p, q, s.budget, func(both shape) bool {
		for found = range s.sendable(both) {
			if want(found) {
				return false
			}
		}
		return true
	})
	return found, ok
}

// claimList is sorted by head. Two shapes overlap only if one's head starts the other's.
type claimList []listedClaim

type listedClaim struct {
	claim
	head string
	up   int // the last claim before this one whose head starts this one's, or -1
}

func (s *ruleSet) listClaims(allow bool) (list claimList) {
	for _, e := range s.entries {
		if e.rank.allows() != allow {
			continue
		}
		for c := range s.claims(e) {
			list = append(list, listedClaim{claim: c, head: c.shape.head()})
		}
	}
	slices.SortFunc(list, func(a, b listedClaim) int {
		return cmp.Or(strings.Compare(a.head, b.head), cmp.Compare(b.rank, a.rank))
	})
	for i := range list {
		up := i - 1
		for up >= 0 && !strings.HasPrefix(list[i].head, list[up].head) {
			up = list[up].up
		}
		list[i].up = up
	}
	return list
}

func (list claimList) sharingStart(head string, b *budget) iter.Seq[claim] {
	return func(yield func(claim) bool) {
		first := sort.Search(len(list), func(i int) bool { return list[i].head >= head })
		for i := first - 1; i >= 0 && b.spend(1); i = list[i].up {
			if strings.HasPrefix(head, list[i].head) && !yield(list[i].claim) {
				return
			}
		}
		for i := first; i < len(list) && strings.HasPrefix(list[i].head, head) && b.spend(1); i++ {
			if !yield(list[i].claim) {
				return
			}
		}
	}
}
