package robots

// Access is how much of a site an agent may fetch. "/robots.txt" itself, which
// is always allowed, does not count.
type Access uint8

const (
	// Unproved is given only for a file made to exhaust the proof.
	Unproved Access = iota
	// Open means that no URL is blocked.
	Open
	// Partial means that some URL is blocked and some URL is allowed.
	Partial
	// Blocked means that no URL is allowed.
	Blocked
)

func (a Access) String() string {
	return [...]string{Unproved: "unknown", Open: "open", Partial: "partial", Blocked: "blocked"}[a]
}

// Access proves from the rules, for all possible URLs, how much the agent may fetch.
func (r *Rules) Access() Access {
	r.proveAccess.Do(func() {
		s := ruleSet{index: r.index, dialect: r.dialect, budget: &budget{proofSteps}}
		s.entries = r.file.appendEntries(nil, r.groups, r.dialect)
		s.index.budget = s.budget
		r.access = s.access()
	})
	return r.access
}

func (s *ruleSet) access() Access {
	someAllowed := s.winner(everyTarget).allows() || s.someRuleWins(true)
	someBlocked := s.someRuleWins(false)
	switch {
	case s.budget.spent():
		return Unproved
	case !someBlocked:
		return Open
	case !someAllowed:
		return Blocked
	}
	return Partial
}

// someRuleWins reports whether a rule with this verdict decides any URL. A rule
// that wins anywhere wins one of its own shapes.
func (s *ruleSet) someRuleWins(allow bool) bool {
	for _, e := range s.entries {
		if e.rank.allows() != allow {
			continue
		}
		for c := range s.claims(e) {
			if s.winner(c.shape) == c.rank {
				return true
			}
		}
	}
	return false
}
