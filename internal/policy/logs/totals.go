package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/accesslog"
)

const (
	shownProblems = 10
	maxUnlisted   = 100_000
)

// Totals account for every line: Lines is Read plus Skipped plus Invalid.
type Totals struct {
	Files int
	Lines int64
	// The lines that were read, by who sent the request.
	Hits, OtherBots, Programs, People, NoAgent int64
	// The lines that were skipped.
	Comments, NoRequest, OtherSites int64
	Invalid                         int64
	Problems                        []string // the first invalid lines, by place and cause

	// Period is that of all lines read, people's too: how long the logs were kept.
	Period
	// LoggedDays are the days that have a line.
	LoggedDays map[Day]bool
	// Hosts are the first two different sites that bots asked for, and OtherSite is one that was skipped.
	Hosts     []string
	OtherSite string
	// Doubts count, for each cause, the hits that a Verifier left unverified.
	Doubts [doubtCount]int64

	unlisted map[string]*Program
	lastSite *site
	lastDay  Day
}

// Period is from the earliest time to the latest. It is zero if no time is known.
type Period struct{ First, Last time.Time }

func (p *Period) include(t time.Time) {
	if t.After(p.Last) {
		p.Last = t
	}
	if (p.First.IsZero() || t.Before(p.First)) && !t.IsZero() {
		p.First = t
	}
}

// Program is an agent that is neither a browser nor in the catalogue.
type Program struct {
	Name        string
	Hits, Bytes int64
}

func (t *Totals) addTime(at time.Time) {
	t.include(at)
	if day := DayOf(at); day != t.lastDay && day != NoDay {
		if t.LoggedDays == nil {
			t.LoggedDays = map[Day]bool{}
		}
		t.LoggedDays[day], t.lastDay = true, day
	}
}

// LacksAgents reports that the logs do not have the User-Agent header, and so say nothing of bots.
func (t *Totals) LacksAgents() bool { return 2*t.NoAgent > t.Read() && t.Hits == 0 }

func (t *Totals) addHit(e *accesslog.Entry, s *site) {
	t.Hits++
	t.addTime(e.Time)
	if s == t.lastSite || len(t.Hosts) == 2 {
		return
	}
	t.lastSite = s
	if host := bareName(s.root); s.root.Origin() != unknownOrigin && !isMachineName(host) && !slices.Contains(t.Hosts, host) {
		t.Hosts = append(t.Hosts, host)
	}
}

func (t *Totals) addOther(a agent, e *accesslog.Entry) {
	t.addTime(e.Time)
	switch {
	case a.isAbsent:
		t.NoAgent++
	case a.unwanted:
		t.OtherBots++
	case a.unlisted == "":
		t.People++
	default:
		t.Programs++
		if t.unlisted == nil {
			t.unlisted = map[string]*Program{}
		}
		name := a.unlisted
		if t.unlisted[name] == nil && len(t.unlisted) >= maxUnlisted {
			name = Others
		}
		p := entryOf(t.unlisted, name)
		p.Name, p.Hits, p.Bytes = name, p.Hits+1, p.Bytes+e.Bytes
	}
}

// Read is the number of lines that held a request for the site.
func (t *Totals) Read() int64 { return t.Hits + t.OtherBots + t.Programs + t.People + t.NoAgent }

// Skipped is the number of valid lines that held none.
func (t *Totals) Skipped() int64 { return t.Comments + t.NoRequest + t.OtherSites }

// Unlisted returns the programs that are not in the catalogue, the busiest first.
func (t *Totals) Unlisted() (programs []Program) {
	for _, p := range t.unlisted {
		programs = append(programs, *p)
	}
	slices.SortFunc(programs, func(a, b Program) int { return cmp.Or(cmp.Compare(b.Hits, a.Hits), cmp.Compare(a.Name, b.Name)) })
	return programs
}

// Heavy returns those of them with at least ten hits and a thousandth of all requests.
func (t *Totals) Heavy() []Program {
	return slices.DeleteFunc(t.Unlisted(), func(p Program) bool { return p.Hits < max(10, t.Read()/1000) })
}

// String gives "9 lines: 7 read (3 of bots, 4 of people), 1 skipped (1 with no request for a URL), 1 invalid".
func (t *Totals) String() string {
	type share struct {
		lines int64
		of    string
	}
	inBrackets := func(shares ...share) string {
		var parts []string
		for _, s := range shares {
			if s.lines > 0 {
				parts = append(parts, plain.Number(s.lines)+" "+s.of)
			}
		}
		if parts == nil {
			return ""
		}
		return " (" + strings.Join(parts, ", ") + ")"
	}
	return fmt.Sprintf("%s: %s read%s, %s skipped%s, %s invalid", plain.Count(t.Lines, "line"), plain.Number(t.Read()),
		inBrackets(share{t.Hits, "of bots"}, share{t.OtherBots, "of other bots"}, share{t.Programs, "of programs outside the catalogue"},
			share{t.People, "of people"}, share{t.NoAgent, "with no User-Agent"}),
		plain.Number(t.Skipped()),
		inBrackets(share{t.Comments, "empty or comments"}, share{t.NoRequest, "with no request for a URL"}, share{t.OtherSites, "of other sites"}),
		plain.Number(t.Invalid))
}
