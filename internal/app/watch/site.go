package watch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// site is a Site being watched. Between rounds it holds no store, no connection and no state.
type site struct {
	Site
	w            *Watcher
	origin       string
	seeds, named []weburl.URL
	agent        robots.Agent
	crawlTimes   schedule
	store        *store.Shared
	couriers     []*courier
	log          *slog.Logger

	inRound sync.Mutex
}

func (w *Watcher) newSite(given Site) (*site, error) {
	if len(given.Seeds) == 0 {
		return nil, errors.New("give the URL of a site to watch")
	}
	if given.Robots != "" {
		return nil, option.Errorf("%s cannot go with watch, which is there to read the site's own robots.txt", option.Name("robots"))
	}
	if err := given.Validate(); err != nil {
		return nil, err
	}
	if !w.App.OnCluster(given.DB) && strings.Contains(given.DB, "://") {
		return nil, option.Errorf("%s is a file's path or a postgres:// URL", option.Name("db"))
	}
	receivers, receiversErr := given.Receivers()
	_, accessErr := given.Access(given.Secrets)
	if err := errors.Join(receiversErr, accessErr); err != nil {
		return nil, err
	}
	s := &site{Site: given, w: w, origin: given.Start().Origin()}
	s.log = w.Log.With("site", s.origin)
	s.seeds, s.named, _ = given.urls() // all three are validated above
	s.agent, _ = app.LookupAgent(given.Agent)
	s.crawlTimes, _ = parseSchedule(given.CrawlEvery)
	for _, receiver := range slices.Concat(receivers, w.Receivers) {
		if w.couriers[receiver] == nil {
			w.couriers[receiver] = newCourier(w, receiver)
		}
		if c := w.couriers[receiver]; !slices.Contains(s.couriers, c) {
			s.couriers = append(s.couriers, c)
		}
	}
	return s, nil
}

func (s *site) roundDue(st *state) time.Time {
	return every(time.Duration(s.RobotsEvery)).due(st.Round, s.w.now())
}

func (s *site) crawlDue(st *state) time.Time { return s.crawlTimes.due(st.Crawled, s.w.now()) }

// run does the site's rounds and crawls as they fall due. Rounds go on during a crawl.
func (s *site) run(ctx context.Context) {
	var crawls sync.WaitGroup
	defer crawls.Wait()
	// idle holds a token while no crawl runs. The end of a crawl wakes the loop to plan the next.
	idle, wake := make(chan struct{}, 1), make(chan struct{}, 1)
	idle <- struct{}{}
	retry := min(time.Duration(s.RobotsEvery), time.Minute)
	for {
		next := s.w.now().Add(retry)
		st, err := s.roundIfDue(ctx)
		s.report(ctx, "the round will be tried again", err)
		if err == nil {
			next = s.roundDue(st)
		}
		// While the site is down, its crawl waits for the round that finds it up.
		if err == nil && len(idle) > 0 && !st.isDown() {
			if due := s.crawlDue(st); due.After(s.w.now()) {
				next = slices.MinFunc([]time.Time{next, due}, time.Time.Compare)
			} else {
				<-idle
				crawls.Go(func() {
					if err := s.crawl(ctx, nil); err != nil {
						s.report(ctx, "the crawl will be tried again", err)
						s.w.sleepUntil(ctx, s.w.now().Add(retry), nil)
					}
					idle <- struct{}{}
					signal(wake)
				})
			}
		}
		if !s.w.sleepUntil(ctx, next, wake) {
			return
		}
	}
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *site) report(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, errLeased) {
		s.log.Warn(message, "error", err)
	}
}

var errPaused = errors.New("the site has asked for a pause (Retry-After), so it was not checked")

var errUnread = errors.New("its pages could not be checked, as an alert has told")

// runOnce judges the key pages with the crawl, so that a change which both see is one alert.
// An alert about robots.txt does not wait for the crawl.
func (s *site) runOnce(ctx context.Context) error {
	defer s.callCouriers()
	var seen *sighting
	var st *state
	err := s.inTurn(ctx, s.w.rounds, "round", func(ctx context.Context) (err error) {
		if seen, err = s.look(ctx); err != nil {
			return err
		} else if seen.files == nil {
			return errPaused
		}
		st, err = s.update(ctx, func(j *judgement) error { return j.robots(ctx, seen) })
		return err
	})
	if err == nil && (st.isUnreachable() || seen.startFails()) {
		_, err = s.update(ctx, func(j *judgement) error { j.keyPages(seen); return nil })
	} else if err == nil {
		err = s.crawl(ctx, seen)
	}
	if errors.Is(err, errLeased) {
		s.log.Info("another watcher is checking the site")
		return nil
	} else if err != nil {
		return err
	}
	return s.sumUp(ctx)
}

// sumUp keeps a run with no new alert from passing for a clean bill.
func (s *site) sumUp(ctx context.Context) error {
	st, _, err := s.load(ctx)
	if err != nil {
		return err
	}
	if faults := st.unmended(); faults != nil {
		s.log.Warn("not mended yet", "faults", strings.Join(faults, "; "))
	}
	if st.CrawlFailed || st.BotCheck.Down {
		return errUnread
	}
	return nil
}

func (s *site) roundIfDue(ctx context.Context) (st *state, err error) {
	defer s.callCouriers() // also for what an earlier process or another watcher left unsent
	err = s.inTurn(ctx, s.w.rounds, "round", func(ctx context.Context) error {
		if st, _, err = s.load(ctx); err == nil && !s.roundDue(st).After(s.w.now()) {
			st, err = s.round(ctx)
		}
		if err == nil {
			err = s.publish(ctx, st)
		}
		return err
	})
	return st, err
}

func (s *site) round(ctx context.Context) (*state, error) {
	s.inRound.Lock()
	defer s.inRound.Unlock()
	seen, err := s.look(ctx)
	if err != nil {
		return nil, err
	}
	return s.update(ctx, func(j *judgement) error {
		err := j.robots(ctx, seen)
		j.keyPages(seen)
		return err
	})
}

// leaseLength is how long a silent watcher keeps a task from the others on its database.
const leaseLength = 30 * time.Second

var errLeased = errors.New("another watcher has the task")

func (s *site) inTurn(ctx context.Context, gate turnstile, task string, work func(context.Context) error) error {
	return gate.pass(ctx, func() error { return s.leased(ctx, task, work) })
}

// leased does work with the store open, while no other watcher does that task for the site.
func (s *site) leased(ctx context.Context, task string, work func(context.Context) error) error {
	db, err := s.store.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	lease := store.Lease{Name: s.Name, Task: task, Holder: s.w.id}
	if held, err := db.Hold(ctx, lease, leaseLength); err != nil {
		return err
	} else if !held {
		return errLeased
	}
	ctx, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for s.w.sleepUntil(ctx, s.w.now().Add(leaseLength/3), nil) {
			if held, err := db.Hold(ctx, lease, leaseLength); !held && err == nil {
				stop(errLeased)
			}
		}
	})
	err = work(ctx)
	if errors.Is(context.Cause(ctx), errLeased) {
		err = errLeased
	}
	stop(nil)
	renewing.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, _ = db.Hold(ctx, lease, 0) // or else it runs out
	return err
}

func (s *site) load(ctx context.Context) (st *state, revision int, err error) {
	db, err := s.store.Open(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer db.Close()
	watch, err := db.Watch(ctx, s.Name)
	if st = newState(s.origin); err == nil && watch.Revision > 0 {
		err = json.Unmarshal(watch.State, st)
	}
	if err == nil && st.Origin != s.origin {
		if st.Run > 0 {
			return nil, 0, option.Errorf("%s holds the watch of %s; give another %s or %s for this site", db, st.Origin, option.Name("db"), option.Name("name"))
		}
		st = newState(s.origin) // a mistyped address, now mended
	}
	return st, watch.Revision, err
}

// update judges against the stored state, and commits the outcome. If another
// commit came between, it judges again, so one change raises its alert only once.
func (s *site) update(ctx context.Context, judge func(*judgement) error) (*state, error) {
	db, err := s.store.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	for {
		st, revision, err := s.load(ctx)
		if err != nil {
			return nil, err
		}
		j := &judgement{site: s, db: db, state: st}
		if err := judge(j); err != nil {
			return nil, err
		}
		j.raisePages(ctx)
		change := store.WatchChange{Versions: j.versions, Alerts: j.alerts}
		change.Revision = revision
		if change.State, err = json.Marshal(st); err != nil {
			return nil, fmt.Errorf("the watch's state: %w", err)
		}
		for _, c := range s.couriers {
			change.Receivers = append(change.Receivers, c.Label())
		}
		if err := db.CommitWatch(ctx, s.Name, change); errors.Is(err, store.ErrStale) {
			continue
		} else if err != nil {
			return nil, err
		}
		s.announce(j.alerts)
		return st, nil
	}
}

func (s *site) announce(alerts []store.Alert) {
	for _, alert := range alerts {
		s.w.raised.Add(1)
		if s.w.OnAlert != nil {
			s.w.OnAlert(alert)
		}
	}
	if alerts != nil {
		s.callCouriers()
	}
}

func (s *site) callCouriers() {
	for _, c := range s.couriers {
		c.call(s)
	}
}

// stamp makes an alert the site's, and new.
func (s *site) stamp(alert store.Alert) store.Alert {
	alert.ID, alert.Site, alert.At = strings.ToLower(rand.Text()), s.origin, s.w.now().UTC().Truncate(time.Second)
	// In JSON, an empty list is [] and not null.
	alert.URLs, alert.Details = append([]string{}, alert.URLs...), append([]string{}, alert.Details...)
	alert.URLCount = max(alert.URLCount, len(alert.URLs))
	alert.URLs = alert.URLs[:min(len(alert.URLs), mostURLs)]
	return alert
}
