// Package logs says what bots did on a site, from its access logs. A [Scanner]
// turns lines into the hits of bots, each verified and judged by robots.txt, and a
// [Result] adds hits up. People's visits are only counted, and no hit has an address.
package logs

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// Hit is one request that bore a bot's name.
type Hit struct {
	Bot    *Bot
	Claim  Claim
	Time   time.Time // in UTC; zero if the log has none
	Method string
	URL    weburl.URL // see [Shown] for one whose site is not known
	Status int        // 0 if the log has none
	Bytes  int64
	// Forbidden marks a request that robots.txt forbade, by Rule. It is never set for a fake.
	Forbidden bool
	Rule      robots.Decision
	// Presumed is for a caller to mark a hit whose robots.txt may not have been in force.
	Presumed bool
	// File counts the logs that were begun, up to the one that has the hit.
	File int

	header, client, forwarded string
}

// BrokeRules reports whether robots.txt forbade the hit, to a bot that is bound by it.
func (h *Hit) BrokeRules() bool { return h.Forbidden && !h.Bot.MayIgnoreRules() }

// Fingerprint is the same for one request in any copy of the log. Two requests that
// are alike to the second share one too. A hash of a whole address could be undone by
// trying them all, so only eight bits of it count, which millions of addresses share.
func (h *Hit) Fingerprint() uint64 {
	visitor, _, _ := strings.Cut(cmp.Or(h.forwarded, h.client), ",")
	var room [512]byte
	key := append(room[:0], byte(xxhash.Sum64String(visitor)))
	for _, n := range [...]int64{h.Time.Unix(), int64(h.Status), h.Bytes} {
		key = binary.AppendVarint(key, n)
	}
	for _, text := range [...]string{h.Method, h.URL.String(), h.header} {
		key = append(append(key, text...), ' ')
	}
	return xxhash.Sum64(key)
}

// RulesAt gives the robots.txt that was in force for a URL at a time, or nil if that is not known.
type RulesAt func(u weburl.URL, at time.Time) *robots.File

// Grace is how long a bot may go on using its copy of a robots.txt that has changed.
const Grace = 24 * time.Hour

// Config says how to read logs. The zero value counts the catalogue's bots, and checks nothing.
type Config struct {
	Pattern *accesslog.Pattern
	// Base is the site of lines that name none. Lines that name another are skipped.
	Base weburl.URL
	// Bots, if set, are the only ones whose hits are passed on. They need not be in the catalogue.
	Bots     []robots.Agent
	Rules    RulesAt
	Verifier *Verifier
	// IsPublic, if set, tells the URLs that the site itself shows. All others lose their secrets, by [scope.Redacted].
	IsPublic func(weburl.URL) bool
	// Note is told of each file in an archive that is left out.
	Note func(string)
}

// Scanner reads any number of logs. It calls back on the goroutine of Read.
type Scanner struct {
	Totals Totals

	config Config
	each   func(*Hit) error
	agents agents
	sites  sites
	file   string
	hit    Hit
	batch  batch
	// cleanURLs are the hashes of some that hold no secret. Looking for one takes as long as reading the line.
	cleanURLs []uint64
}

const rememberedURLs = 1 << 18

// NewScanner returns a Scanner that calls each for every hit, in order. The Hit is
// reused, and its strings point into a block of the input: clone those that you keep.
func NewScanner(config Config, each func(*Hit) error) *Scanner {
	return &Scanner{config: config, each: each, agents: newAgents(config.Bots), sites: newSites(config.Base), cleanURLs: make([]uint64, rememberedURLs)}
}

// Read reads one input, which may be compressed or an archive of logs.
func (s *Scanner) Read(ctx context.Context, name string, in io.Reader) error {
	err := accesslog.Reader{
		Pattern: s.config.Pattern,
		Start: func(name string) error {
			err := s.flush(ctx)
			s.file, s.batch.traits = name, traits{}
			s.Totals.Files++
			return err
		},
		Entry: func(e *accesslog.Entry) error { return s.add(ctx, e) },
		LeftOut: func(name string) {
			if s.config.Note != nil {
				s.config.Note(name + " is left out: it is not an access log.")
			}
		},
	}.Read(name, in)
	if err != nil {
		return err
	}
	return s.flush(ctx)
}

func (s *Scanner) add(ctx context.Context, e *accesslog.Entry) error {
	t := &s.Totals
	if t.Lines++; t.Lines%1024 == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	if e.Err != nil {
		s.addUnread(e.Number, e.Err)
		return nil
	}
	site := s.sites.of(e)
	if site.isOther {
		t.OtherSites++
		t.OtherSite = site.root.Host()
		return nil
	}
	agent := s.agents.of(e.Agent)
	if agent.bot == nil {
		t.addOther(agent, e)
		return s.hold(ctx, e, agent, nil)
	}
	// Joined and not resolved, so that //a stays a path.
	u, err := site.root.Resolve(site.root.Origin() + e.Target)
	if err != nil {
		s.addUnread(e.Number, err)
		return nil
	}
	t.addHit(e, site)
	s.hit = Hit{Bot: agent.bot, Time: e.Time, Method: e.Method, URL: u, Status: e.Status, Bytes: e.Bytes,
		File: t.Files, header: e.Agent, client: e.Client, forwarded: e.Forwarded}
	if s.config.Verifier == nil {
		return s.deliver(&s.hit)
	}
	return s.hold(ctx, e, agent, &s.hit)
}

func (s *Scanner) addUnread(number int, cause error) {
	switch t := &s.Totals; {
	case errors.Is(cause, accesslog.ErrComment):
		t.Comments++
	case errors.Is(cause, accesslog.ErrNoRequest):
		t.NoRequest++
	default:
		if t.Invalid++; len(t.Problems) < shownProblems {
			t.Problems = append(t.Problems, fmt.Sprintf("%s, line %d: %v", s.file, number, cause))
		}
	}
}

func (s *Scanner) deliver(h *Hit) error {
	if s.config.Rules != nil && h.Claim != Fake {
		s.judge(h)
	}
	s.redact(h)
	return s.each(h)
}

// redact is needed because bots that preview a link, or scan a mail, ask for people's private URLs.
func (s *Scanner) redact(h *Hit) {
	hash := xxhash.Sum64String(h.URL.String())
	slot := &s.cleanURLs[hash%rememberedURLs]
	if *slot == hash {
		return
	}
	if redacted := scope.Redacted(h.URL); redacted == h.URL || s.config.IsPublic != nil && s.config.IsPublic(h.URL) {
		*slot = hash
	} else {
		h.URL = redacted
	}
}

// judge forbids a hit only if the file of a day before did too.
func (s *Scanner) judge(h *Hit) {
	file := s.config.Rules(h.URL, h.Time)
	if file == nil {
		return
	}
	decision := h.Bot.rulesIn(file).Decide(h.URL.Target())
	if decision.Allowed {
		return
	}
	earlier := s.config.Rules(h.URL, h.Time.Add(-Grace))
	if earlier == file || earlier != nil && !earlier.For(h.Bot.Agent).Decide(h.URL.Target()).Allowed {
		h.Forbidden, h.Rule = true, decision
	}
}
