package store

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

const robotsVersionTables2 = `;
CREATE TABLE robots_versions (
	name TEXT NOT NULL, origin TEXT NOT NULL, number INTEGER NOT NULL, -- from 1, in order of time
	first_seen INTEGER NOT NULL, last_seen INTEGER NOT NULL,
	status INTEGER NOT NULL, body BLOB, failure TEXT NOT NULL, reworded INTEGER NOT NULL,
	PRIMARY KEY (name, origin, number)
)`

// keptRewordings bounds the store of a site whose file holds the time of each request.
const keptRewordings = 100

// RobotsVersion is what an origin's robots.txt was for a time.
type RobotsVersion struct {
	Origin string
	// Number is from 1 among the watched versions of the origin, and 0 for a run's own copy.
	Number int
	// FirstSeen and LastSeen are fetches. The file changed some time before FirstSeen.
	FirstSeen, LastSeen time.Time
	// Status is the HTTP status, or 0 if no answer came.
	Status int
	// Body is empty unless the status is 2xx: with no file, everything is allowed.
	Body []byte
	// Failure says why the file was unreachable. Such a version has no rules.
	Failure string
	// Reworded marks a version that changed no verdict and no setting.
	Reworded bool
}

// VersionOf returns the version that a fetched copy shows.
func VersionOf(origin string, fetched *robotscache.Copy) RobotsVersion {
	v := RobotsVersion{Origin: origin, FirstSeen: fetched.FetchedAt, LastSeen: fetched.FetchedAt, Status: fetched.Status}
	if fetched.Found() {
		v.Body = fetched.Body
	}
	return v
}

// File parses the version's rules. It returns nil if they are unknown.
func (v RobotsVersion) File() *robots.File {
	if v.Failure != "" {
		return nil
	}
	return robots.Parse(v.Body)
}

// SameAs reports whether two versions are one file, or one outage.
func (v RobotsVersion) SameAs(other RobotsVersion) bool {
	if v.Failure != "" || other.Failure != "" {
		return v.Failure != "" && other.Failure != ""
	}
	return v.Status/100 == other.Status/100 && bytes.Equal(v.Body, other.Body)
}

// RobotsHistory is the versions of one origin's robots.txt, oldest first.
type RobotsHistory []RobotsVersion

// At returns the file that was in force at t: the last one seen by then. An
// outage leaves the file before it in force. It reports false for a time before the first.
func (h RobotsHistory) At(t time.Time) (RobotsVersion, bool) {
	for _, version := range slices.Backward(h) {
		if version.Failure == "" && !version.FirstSeen.After(t) {
			return version, true
		}
	}
	return RobotsVersion{}, false
}

// RobotsHistory returns what is known of an origin's robots.txt over time: the
// versions that were watched under a name, and the copies of its kept runs.
// The origin is as weburl.URL.Origin writes it.
func (db *DB) RobotsHistory(ctx context.Context, name, origin string) (history RobotsHistory, err error) {
	err = db.transact(ctx, &db.dialect.snapshot, func(t *txn) { history = t.robotsHistory(name, origin, math.MaxInt32) })
	return history, err
}

// RobotsHistory is [DB.RobotsHistory] for the snapshot's name.
func (s *Snapshot) RobotsHistory(origin string) (RobotsHistory, error) {
	history := s.t.robotsHistory(s.Name, origin, math.MaxInt32)
	return history, s.db.explain(s.t.err)
}

// robotsHistory begins with the oldest of the newest few watched versions, if there are more than that.
func (t *txn) robotsHistory(name, origin string, newest int) (history RobotsHistory) {
	watched, copies := t.robotsVersions(name, origin, "ORDER BY number DESC LIMIT ?", newest), t.robotsOfRuns(name, origin)
	slices.Reverse(watched)
	if len(watched) == newest {
		copies = slices.DeleteFunc(copies, func(v RobotsVersion) bool { return v.FirstSeen.Before(watched[0].FirstSeen) })
	}
	seen := slices.Concat(watched, copies)
	slices.SortStableFunc(seen, func(a, b RobotsVersion) int { return a.FirstSeen.Compare(b.FirstSeen) })
	for _, version := range seen {
		last := len(history) - 1
		if last < 0 || !history[last].SameAs(version) {
			history = append(history, version)
		} else if version.LastSeen.After(history[last].LastSeen) {
			history[last].LastSeen = version.LastSeen
		}
	}
	return history
}

func (t *txn) robotsOfRuns(name, origin string) (copies []RobotsVersion) {
	defer func(prefix string) { t.prefix = prefix }(t.prefix)
	for _, run := range t.crawlsNamed(name) {
		t.prefix = prefixOf(run.id)
		var stored string
		t.each("SELECT robots FROM @origins WHERE origin = ?", values{origin}, values{&stored}, func() {
			var record robotscache.Record
			if t.fail(json.Unmarshal([]byte(stored), &record)); record.Copy != nil {
				copies = append(copies, VersionOf(origin, record.Copy))
			}
		})
	}
	return copies
}

// WatchedRobots returns the watched version of an origin that has this number, if it is kept.
func (db *DB) WatchedRobots(ctx context.Context, name, origin string, number int) (version *RobotsVersion, err error) {
	err = db.transact(ctx, &db.dialect.snapshot, func(t *txn) {
		if found := t.robotsVersions(name, origin, "AND number = ?", number); found != nil {
			version = &found[0]
		}
	})
	return version, err
}

func (t *txn) robotsVersions(name, origin, more string, args ...any) (all []RobotsVersion) {
	v := RobotsVersion{Origin: origin}
	var first, last, reworded int64
	t.each("SELECT number, first_seen, last_seen, status, body, failure, reworded FROM robots_versions WHERE name = ? AND origin = ? "+more,
		append(values{name, origin}, args...), values{&v.Number, &first, &last, &v.Status, &v.Body, &v.Failure, &reworded}, func() {
			v.FirstSeen, v.LastSeen, v.Reworded = time.UnixMilli(first), time.UnixMilli(last), reworded != 0
			all = append(all, v)
		})
	return all
}

// saveRobotsVersion adds a version, or else notes that the one with its number was seen again.
func (t *txn) saveRobotsVersion(name string, v RobotsVersion) {
	const ofOrigin = " name = ? AND origin = ? "
	if t.exec("UPDATE robots_versions SET last_seen = ? WHERE"+ofOrigin+"AND number = ?", v.LastSeen.UnixMilli(), name, v.Origin, v.Number) > 0 {
		return
	}
	t.insert("robots_versions (name, origin, number, first_seen, last_seen, status, body, failure, reworded)", values{
		name, v.Origin, int64(v.Number), v.FirstSeen.UnixMilli(), v.LastSeen.UnixMilli(), int64(v.Status), v.Body, text(v.Failure), bit(v.Reworded),
	})
	t.exec("DELETE FROM robots_versions WHERE"+ofOrigin+"AND reworded = 1 AND number <= (SELECT number FROM robots_versions WHERE"+ofOrigin+
		"AND reworded = 1 ORDER BY number DESC LIMIT 1 OFFSET ?)", name, v.Origin, name, v.Origin, keptRewordings)
}
