package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// The tables of a watch belong to a name, and lie outside any run.
const watchTables2 = robotsVersionTables2 + `;
CREATE TABLE watches (name TEXT PRIMARY KEY, revision INTEGER NOT NULL, state TEXT NOT NULL);
CREATE TABLE alerts (name TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (name, number));
-- A row stays until its receiver has accepted the alert.
CREATE TABLE outbox (name TEXT NOT NULL, receiver TEXT NOT NULL, alert INTEGER NOT NULL, PRIMARY KEY (name, receiver, alert));
CREATE TABLE watch_leases (name TEXT NOT NULL, task TEXT NOT NULL, holder TEXT NOT NULL, expires INTEGER NOT NULL, PRIMARY KEY (name, task))`

// AlertKind is what an alert is about.
type AlertKind string

// The kinds of alert.
const (
	RobotsChanged     AlertKind = "robots-changed"
	RobotsUnreachable AlertKind = "robots-unreachable"
	IndexabilityLost  AlertKind = "indexability-lost"
	NewErrors         AlertKind = "new-errors"
	CrawlFailed       AlertKind = "crawl-failed"
	Recovered         AlertKind = "recovered"
	TestAlert         AlertKind = "test"
)

// Alert is one thing that a site's owner is told. Its JSON is a webhook's body.
type Alert struct {
	ID   string    `json:"id"`
	Site string    `json:"site"`
	Kind AlertKind `json:"kind"`
	// Severity is error, warning or info.
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	// URLs are the first of URLCount, the most important first.
	URLs     []string  `json:"urls"`
	URLCount int       `json:"url_count"`
	At       time.Time `json:"at"`
	// Details are lines of evidence.
	Details []string `json:"details"`
	// Agents are those whose verdicts a robots.txt changes.
	Agents []string `json:"agents,omitempty"`
	// TrafficAtRisk is the share of the stored traffic, from 0 to 1, that goes to the URLs.
	TrafficAtRisk *float64 `json:"traffic_at_risk"`
	// Mends is the kind of the alert that a recovery ends.
	Mends AlertKind `json:"mends,omitempty"`
}

// Watch is what a watcher remembers of a site. The zero value is that of a site not watched yet.
type Watch struct {
	Revision int
	State    json.RawMessage
}

// Watch returns the watch of a name.
func (db *DB) Watch(ctx context.Context, name string) (watch Watch, err error) {
	err = db.transact(ctx, &db.dialect.snapshot, func(t *txn) {
		t.each("SELECT revision, state FROM watches WHERE name = ?", values{name}, values{&watch.Revision, (*[]byte)(&watch.State)}, nil)
	})
	return watch, err
}

// WatchChange is a new state, with all that follows from it.
type WatchChange struct {
	// Watch has the new state, and the revision that it was derived from.
	Watch
	Versions []RobotsVersion
	// Alerts go into the outbox of each of Receivers.
	Alerts    []Alert
	Receivers []string
}

// ErrStale reports a change that another has overtaken. Derive it again from the current state.
var ErrStale = errors.New("the watch has changed meanwhile")

// CommitWatch stores all of a change or none, so no alert is lost or raised twice.
func (db *DB) CommitWatch(ctx context.Context, name string, change WatchChange) error {
	return db.transact(ctx, nil, func(t *txn) {
		changed := t.exec(`INSERT INTO watches (name, revision, state) VALUES (?, 1, ?) ON CONFLICT (name)
			DO UPDATE SET revision = watches.revision + 1, state = excluded.state WHERE watches.revision = ?`, name, string(change.State), change.Revision)
		if changed == 0 {
			t.fail(ErrStale)
		}
		for _, version := range change.Versions {
			t.saveRobotsVersion(name, version)
		}
		for _, alert := range change.Alerts {
			var number int64
			t.each("SELECT COALESCE(MAX(number), 0) + 1 FROM alerts WHERE name = ?", values{name}, values{&number}, nil)
			t.insert("alerts (name, number, body)", values{name, number, toJSON(t, alert)})
			for _, receiver := range change.Receivers {
				t.insert("outbox (name, receiver, alert)", values{name, receiver, number})
			}
		}
	})
}

// StoredAlert is an alert with its place among those of its name.
type StoredAlert struct {
	Alert
	Number int
	// Unsent counts the receivers that have not accepted it yet.
	Unsent int
}

const newestAlerts = "name = ? ORDER BY number DESC LIMIT ?"

// Alerts returns the newest alerts of a name, newest first.
func (db *DB) Alerts(ctx context.Context, name string, limit int) ([]StoredAlert, error) {
	return db.alerts(ctx, newestAlerts, name, limit)
}

// Outbox returns the alerts that a receiver has not accepted, oldest first.
func (db *DB) Outbox(ctx context.Context, name, receiver string) ([]StoredAlert, error) {
	return db.alerts(ctx, "name = ? AND number IN (SELECT alert FROM outbox WHERE name = ? AND receiver = ?) ORDER BY number", name, name, receiver)
}

func (db *DB) alerts(ctx context.Context, where string, args ...any) (all []StoredAlert, err error) {
	err = db.transact(ctx, &db.dialect.snapshot, func(t *txn) { all = t.alerts(where, args...) })
	return all, err
}

func (t *txn) alerts(where string, args ...any) (all []StoredAlert) {
	var number, unsent int
	var body []byte
	t.each("SELECT number, body, (SELECT COUNT(*) FROM outbox o WHERE o.name = a.name AND o.alert = a.number) FROM alerts a WHERE "+where,
		args, values{&number, &body, &unsent}, func() {
			alert := StoredAlert{Number: number, Unsent: unsent}
			t.fail(json.Unmarshal(body, &alert.Alert))
			all = append(all, alert)
		})
	return all
}

// Accepted takes an alert out of a receiver's outbox.
func (db *DB) Accepted(ctx context.Context, name, receiver string, number int) error {
	return db.transact(ctx, nil, func(t *txn) {
		t.exec("DELETE FROM outbox WHERE name = ? AND receiver = ? AND alert = ?", name, receiver, number)
	})
}

// Lease is one watcher's right to do a task for a site.
type Lease struct{ Name, Task, Holder string }

// Hold takes or renews a lease for a time, which zero ends. It reports false if another
// holds it. A file needs no lease, since its writer has it to itself.
func (db *DB) Hold(ctx context.Context, lease Lease, length time.Duration) (held bool, err error) {
	if !db.dialect.isPostgres {
		return true, nil
	}
	const now = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
	err = db.transact(ctx, nil, func(t *txn) {
		held = t.exec(`INSERT INTO watch_leases AS old (name, task, holder, expires) VALUES (?, ?, ?, `+now+` + ?) ON CONFLICT (name, task)
			DO UPDATE SET holder = excluded.holder, expires = excluded.expires WHERE old.holder = excluded.holder OR old.expires <= `+now,
			lease.Name, lease.Task, lease.Holder, length.Milliseconds()) > 0
	})
	return held, err
}
