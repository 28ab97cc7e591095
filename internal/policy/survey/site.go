package survey

import (
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

// FileKind is what a site has at /robots.txt.
type FileKind uint8

// The kinds, in the order in which summaries give them.
const (
	Text FileKind = iota
	HTML          // a web page, served with 200
	None
	Unreachable
	Invalid // the row names no site
	fileKinds
)

func (k FileKind) String() string {
	return [...]string{Text: "found", HTML: "html", None: "none", Unreachable: "unreachable", Invalid: "invalid"}[k]
}

// Site is the outcome for one row of the list.
type Site struct {
	Text   string // as given
	Origin string
	findings
	Status    int // 0 if no answer came
	Reason    string
	CheckedAt time.Time
	Stored    bool // the outcome came from the store
	Repeat    bool // an earlier row had the same origin; only the findings are set

	terms []Terms // by agent; nil for most sites
}

// findings are comparable, so that the many sites that agree share one copy.
type findings struct {
	File FileKind
	// stances has a byte for each agent: its robots.Access, plus named.
	stances string
}

const named = 0x80

// Terms are the values of the lines that say how content may be used.
type Terms struct{ ContentSignal, ContentUsage, License string }

// Access is how much the agent, by its index in Config.Agents, may fetch.
func (f findings) Access(agent int) robots.Access {
	if f.stances == "" {
		return robots.Unproved
	}
	return robots.Access(f.stances[agent] &^ named)
}

// Named reports whether the agent has a group of its own.
func (f findings) Named(agent int) bool { return f.stances != "" && f.stances[agent]&named != 0 }

// Terms returns the lines that apply to the agent.
func (s *Site) Terms(agent int) Terms {
	if s.terms == nil {
		return Terms{}
	}
	return s.terms[agent]
}

// assess keeps nothing of the file, which may be far larger than the findings.
func (s *Site) assess(result *robotscache.Result, agents []robots.Agent) {
	s.Reason, s.CheckedAt = result.Describe(), checkedAt(result.Record)
	file := result.File
	switch {
	case result.Failure != nil:
		s.File, s.Status, file = Unreachable, result.Failure.Status, robots.Parse(nil)
	case !result.Copy.Found():
		s.File, s.Status = None, result.Copy.Status
	case file.IsHTML():
		s.File, s.Status = HTML, result.Copy.Status
		s.Reason += " with an HTML page"
	default:
		s.File, s.Status = Text, result.Copy.Status
	}
	stances := make([]byte, len(agents))
	for i, agent := range agents {
		if s.File == Unreachable && agent.Obeys != robots.ObeysNever {
			continue
		}
		rules := file.For(agent)
		if stances[i] = byte(rules.Access()); rules.Named() {
			stances[i] |= named
		}
		terms := Terms{joinValues(rules.ContentSignals()), joinValues(rules.ContentUsage()), joinValues(rules.Licenses())}
		if terms == (Terms{}) {
			continue
		}
		if s.terms == nil {
			s.terms = make([]Terms, len(agents))
		}
		if s.terms[i] = terms; i > 0 && terms == s.terms[i-1] {
			s.terms[i] = s.terms[i-1]
		}
	}
	s.stances = string(stances)
}

func joinValues(values []string) string { return strings.Clone(strings.Join(values, " | ")) }

// size is the memory that assess added.
func (s *Site) size() int {
	size := len(s.Reason) + len(s.stances)
	for i, terms := range s.terms {
		if size += 48; i == 0 || terms != s.terms[i-1] {
			size += len(terms.ContentSignal) + len(terms.ContentUsage) + len(terms.License)
		}
	}
	return size
}

// AgentsWith names the agents that have the given access.
func (s *Site) AgentsWith(access robots.Access, agents []robots.Agent) []string {
	var tokens []string
	for i, agent := range agents {
		if s.Access(i) == access {
			tokens = append(tokens, agent.Token)
		}
	}
	return tokens
}

// Who names the agents that have the given access, or those that have another if they are few.
func (s *Site) Who(access robots.Access, agents []robots.Agent) string {
	var others []string
	for i, agent := range agents {
		if has := s.Access(i); has != access && has != robots.Unproved {
			others = append(others, agent.Token)
		}
	}
	switch these := s.AgentsWith(access, agents); {
	case len(these) <= 3 || len(these) <= len(others) || len(these)+len(others) < len(agents):
		return strings.Join(these, ", ")
	case len(others) == 0:
		return "all"
	default:
		return "all but " + strings.Join(others, ", ")
	}
}

// Answered reports whether the site's rules are known.
func (s *Site) Answered() bool { return s.File != Unreachable && s.File != Invalid }
