// Package watch checks sites over time, and raises an alert for each change that can cost them traffic.
//
// A round reads a site's robots.txt and key pages; a crawl reads all of it. What
// either sees is judged against the site's stored state, and the new state commits
// with its alerts. A courier for each receiver then empties the outbox.
package watch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/metrics"
	"github.com/crawlvet/crawlvet/internal/output/notify"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/sqlitefile"
)

// Config is what a Watcher needs besides its sites. Each field may be zero.
type Config struct {
	App app.App
	// OpenDatabase opens a store that the App's Cluster holds, for writing.
	OpenDatabase func(ctx context.Context, address string) (*store.DB, error)
	Log          *slog.Logger
	// OnAlert is told of each alert once it is stored. It is called from many goroutines.
	OnAlert func(store.Alert)
	Monitor *metrics.Monitor

	// Transport, Receivers and Now stand in for the sites' networks, their addresses and the wall clock.
	Transport *app.Transport
	Receivers []notify.Receiver
	Now       func() time.Time
}

// Watcher watches some sites. Call one of its methods, once.
type Watcher struct {
	Config
	sites    []*site
	couriers map[notify.Receiver]*courier
	id       string // in leases

	rounds, crawls turnstile
	crawling       atomic.Int32
	raised         atomic.Int32
	// once marks a watcher that does one round of everything.
	once bool
}

// New checks the sites, and sends no request.
func New(config Config, sites []Site) (*Watcher, error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	w := &Watcher{
		Config: config, couriers: map[notify.Receiver]*courier{}, id: rand.Text(),
		rounds: newTurnstile(16, time.Second), crawls: newTurnstile(4, 30*time.Minute),
	}
	stores, taken := map[string]*store.Shared{}, map[app.Location]bool{}
	for _, given := range sites {
		s, err := w.newSite(given)
		if err != nil {
			return nil, err
		}
		if taken[s.Location] {
			return nil, fmt.Errorf("%s has the store and the name of another site; give each a name of its own", s.origin)
		}
		if stores[s.DB] == nil {
			stores[s.DB] = w.share(s.DB)
		}
		s.store, taken[s.Location] = stores[s.DB], true
		w.sites = append(w.sites, s)
	}
	return w, nil
}

func (w *Watcher) share(address string) *store.Shared {
	if !w.App.OnCluster(address) {
		return store.ShareFile(address)
	}
	return store.Share(func(ctx context.Context) (*store.DB, error) { return w.OpenDatabase(ctx, address) })
}

// now has no monotonic reading, so that differences count the time that a machine slept.
func (w *Watcher) now() time.Time {
	if w.Now != nil {
		return w.Now().Round(0)
	}
	return time.Now().Round(0)
}

// ReceiverCount counts the places that alerts go to.
func (w *Watcher) ReceiverCount() int { return len(w.couriers) }

// checkStores finds a wrong path before the first request. A file that another process is writing will be free later.
func (w *Watcher) checkStores(ctx context.Context) error {
	for _, s := range w.sites {
		if _, _, err := s.load(ctx); err != nil && ctx.Err() == nil && !sqlitefile.BeingWritten(s.DB) {
			return err
		}
	}
	return nil
}

// Run watches until ctx ends. It fails only if a store cannot be opened at the start.
func (w *Watcher) Run(ctx context.Context) error {
	if err := w.checkStores(ctx); err != nil {
		return err
	}
	var all sync.WaitGroup
	for _, c := range w.couriers {
		all.Go(func() { _ = c.run(ctx, nil) }) // it ends only with ctx
	}
	for _, s := range w.sites {
		all.Go(func() { s.run(ctx) })
	}
	all.Wait()
	return nil
}

// Once does one round and one crawl of each site, due or not, and sends what is in the
// outbox. It returns the number of alerts raised, even with an error. That is an
// [app.IncompleteError] if a site could not be checked or an alert is still unsent.
func (w *Watcher) Once(ctx context.Context) (raised int, err error) {
	if err := w.checkStores(ctx); err != nil {
		return 0, err
	}
	w.once = true
	var (
		sites, couriers sync.WaitGroup
		mu              sync.Mutex
		errs            []error
	)
	note := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		errs = append(errs, err)
	}
	closing := make(chan struct{})
	for _, c := range w.couriers {
		couriers.Go(func() { note(c.run(ctx, closing)) })
	}
	for _, s := range w.sites {
		sites.Go(func() {
			if err := s.runOnce(ctx); err != nil {
				note(fmt.Errorf("%s: %w", s.origin, err))
			}
		})
	}
	sites.Wait()
	close(closing)
	couriers.Wait()
	if err := errors.Join(errs...); err != nil {
		return int(w.raised.Load()), app.IncompleteError{Err: err}
	}
	return int(w.raised.Load()), nil
}

// Delivery is how a receiver took a test alert.
type Delivery struct {
	Receiver string
	Err      error
}

// SendTest sends a test alert to each receiver, for the first site that has it. It stores nothing.
func (w *Watcher) SendTest(ctx context.Context) []Delivery {
	var all sync.WaitGroup
	deliveries, tested := make([]Delivery, 0, len(w.couriers)), map[*courier]bool{}
	for _, s := range w.sites {
		for _, c := range s.couriers {
			if tested[c] {
				continue
			}
			tested[c], deliveries = true, append(deliveries, Delivery{Receiver: c.Label()})
			delivery := &deliveries[len(deliveries)-1]
			alert := s.stamp(store.Alert{Kind: store.TestAlert, Severity: info, Summary: "This is a test: alerts for the site will arrive here."})
			all.Go(func() { delivery.Err = c.Send(ctx, alert) })
		}
	}
	all.Wait()
	return deliveries
}
