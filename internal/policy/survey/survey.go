// Package survey finds which agents each of many sites admits, from one fetch
// of each site's robots.txt.
package survey

import (
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"strings"
	"time"
	"unique"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/policy/lookahead"
	"github.com/crawlvet/crawlvet/internal/policy/origins"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	"github.com/crawlvet/crawlvet/internal/wire/pacer"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	lookAheadBytes = 32 << 20
	bytesPerSite   = 400 // of a waiting site, less its text
)

// Config says what to ask and how.
type Config struct {
	Agents    []robots.Agent
	Transport *origins.Transport
	Parallel  int

	// Store, if set, keeps each outcome and answers in place of a fetch.
	Store *Store
	// NotBefore is the time before which a stored outcome is too old.
	NotBefore   time.Time
	RetryFailed bool
}

type surveyor struct {
	Config
	emit  func(*Site) error
	queue *lookahead.Queue[*Site]

	// A million origins as strings would be most of the memory, so they are
	// known by a 64-bit hash, and the few distinct findings are shared.
	seed maphash.Seed
	seen map[uint64]unique.Handle[findings]
}

// Run calls read with the function that takes each row of the list, and emits
// a Site for every row, in order.
func Run(ctx context.Context, cfg Config, read func(add func(*urllist.Row) error) error, emit func(*Site) error) error {
	s := &surveyor{Config: cfg, emit: emit, seed: maphash.MakeSeed(), seen: map[uint64]unique.Handle[findings]{}}
	s.queue = lookahead.New(ctx, cfg.Parallel, lookAheadBytes, s.release)
	defer s.queue.Stop()
	return s.queue.Finish(read(s.add))
}

func (s *surveyor) add(row *urllist.Row) error {
	site := &Site{Text: strings.Clone(row.Text), Origin: strings.Clone(row.URL.Origin())}
	var job *lookahead.Job
	key := maphash.String(s.seed, site.Origin)
	if row.Err != nil {
		site.File, site.Reason = Invalid, row.Problem()
	} else if _, site.Repeat = s.seen[key]; !site.Repeat {
		s.seen[key] = unique.Handle[findings]{}
		s.Transport.Listed(row.URL)
		transport := s.Transport.Deferring()
		job = s.queue.Start(func(ctx context.Context) (int, error) {
			err := s.visit(ctx, transport, site)
			return site.size(), err
		})
	}
	return s.queue.Push(site, bytesPerSite+len(site.Text), job)
}

func (s *surveyor) release(waiting **Site) error {
	site := *waiting
	key := maphash.String(s.seed, site.Origin)
	if site.Repeat {
		site.findings, site.Reason = s.seen[key].Value(), "the same site as an earlier row"
	} else if site.File != Invalid {
		s.seen[key] = unique.Make(site.findings)
	}
	return s.emit(site)
}

func (s *surveyor) visit(ctx context.Context, transport http.RoundTripper, site *Site) error {
	address, err := weburl.Parse(site.Origin + "/robots.txt")
	if err != nil {
		return err
	}
	keep := s.Store != nil && s.Store.keeps(address)
	if keep {
		stored, err := s.Store.load(ctx, site.Origin)
		if err != nil {
			return err
		}
		if at := checkedAt(stored); at.After(s.NotBefore) && (stored.Failure == nil || !s.RetryFailed) {
			site.Stored = true
			site.assess(stored.Result(at), s.Agents)
			return nil
		}
	}
	result, err := robotscache.Fetch(ctx, transport, address, robotscache.Options{Timeout: -1})
	if err != nil {
		return err
	}
	site.assess(result, s.Agents)
	// A refusal is ours and not the site's: --allow-private must lift it. A rate
	// limiter's says nothing of the site either, so the next run asks again.
	_, refused := errors.AsType[*fetch.RefusedError](result.Err)
	if refused || errors.Is(result.Err, pacer.ErrRateLimited) || !keep {
		return nil
	}
	return s.Store.save(site.Origin, result.Record)
}

// checkedAt is the zero time for a record that holds nothing.
func checkedAt(record robotscache.Record) time.Time {
	switch {
	case record.Failure != nil:
		return record.Failure.Since
	case record.Copy != nil:
		return record.Copy.FetchedAt
	}
	return time.Time{}
}
