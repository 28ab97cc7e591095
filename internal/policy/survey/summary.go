package survey

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// listedSites is how many sites the HTML page names.
const listedSites = 500

// Summary counts distinct sites.
type Summary struct {
	Agents []Shares
	Sites  int
	Files  [fileKinds]int

	Asked                                     []robots.Agent // in the order of Agents
	withSignal, withUsage, withLicense        int
	repeats, stored, storedFailures, unproved int
	oldestStored                              time.Time
	First                                     []*Site // those that a page has room for
}

// Shares counts the sites by what they give one agent.
type Shares struct {
	robots.Agent
	Open, Partial, Blocked, Unknown, Named int
}

// Known is what a share is a share of.
func (s Shares) Known() int { return s.Open + s.Partial + s.Blocked }

// NewSummary returns an empty summary for the agents of a Config.
func NewSummary(agents []robots.Agent) *Summary {
	s := &Summary{Asked: agents}
	for _, agent := range agents {
		s.Agents = append(s.Agents, Shares{Agent: agent})
	}
	return s
}

// Add counts a site, and may keep it.
func (s *Summary) Add(site *Site) {
	if site.Repeat {
		s.repeats++
		return
	}
	if len(s.First) < listedSites {
		s.First = append(s.First, site)
	}
	if s.Files[site.File]++; site.File == Invalid {
		return
	}
	s.Sites++
	for i := range s.Agents {
		shares := &s.Agents[i]
		switch site.Access(i) {
		case robots.Open:
			shares.Open++
		case robots.Partial:
			shares.Partial++
		case robots.Blocked:
			shares.Blocked++
		default:
			shares.Unknown++
		}
		countIf(&shares.Named, site.Named(i))
	}
	countIf(&s.withSignal, slices.ContainsFunc(site.terms, func(t Terms) bool { return t.ContentSignal != "" }))
	countIf(&s.withUsage, slices.ContainsFunc(site.terms, func(t Terms) bool { return t.ContentUsage != "" }))
	countIf(&s.withLicense, slices.ContainsFunc(site.terms, func(t Terms) bool { return t.License != "" }))
	countIf(&s.unproved, site.File != Unreachable && site.AgentsWith(robots.Unproved, s.Asked) != nil)
	if site.Stored {
		if s.stored++; s.stored == 1 || site.CheckedAt.Before(s.oldestStored) {
			s.oldestStored = site.CheckedAt
		}
		countIf(&s.storedFailures, site.File == Unreachable)
	}
}

func countIf(n *int, condition bool) {
	if condition {
		*n++
	}
}

// Complete reports whether every row got an answer for every agent.
func (s *Summary) Complete() bool {
	return s.Files[Invalid] == 0 && !slices.ContainsFunc(s.Agents, func(a Shares) bool { return a.Unknown > 0 })
}

// Headline counts the sites by what they have at /robots.txt.
func (s *Summary) Headline() string {
	var parts []string
	for kind, words := range [...]string{Text: "with a robots.txt", HTML: "with an HTML page in its place", None: "with none", Unreachable: "unreachable"} {
		if s.Files[kind] > 0 {
			parts = append(parts, plain.Number(s.Files[kind])+" "+words)
		}
	}
	if parts == nil {
		return "No site was surveyed."
	}
	return plain.Count(s.Sites, "site") + ": " + strings.Join(parts, ", ") + "."
}

// Notes are the sentences that a reader of the shares needs.
func (s *Summary) Notes() []string {
	var notes []string
	add := func(n int, format string, args ...any) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	add(s.Files[Unreachable]+s.unproved, "Shares leave out the sites whose answer is unknown.")
	add(s.unproved, "For %s the rules were too tangled to prove an answer.", plain.Count(s.unproved, "site"))
	add(s.withSignal+s.withUsage+s.withLicense, "Sites with lines on the use of content: %s Content-Signal, %s Content-Usage, %s License.",
		plain.Number(s.withSignal), plain.Number(s.withUsage), plain.Number(s.withLicense))
	add(s.repeats, "Not counted: %s that repeated a site.", plain.Count(s.repeats, "row"))
	add(s.Files[Invalid], "Not counted: %s that named no site.", plain.Count(s.Files[Invalid], "row"))
	add(s.stored, "%s came from the store, the oldest fetched on %s; --fresh or --max-age fetches again.",
		plain.Count(s.stored, "answer"), s.oldestStored.Format("2006-01-02 at 15:04"))
	add(s.storedFailures, "Of those, %s had failed; --retry-failed tries them again.", plain.Number(s.storedFailures))
	return notes
}
