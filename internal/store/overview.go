package store

import (
	"context"
	"encoding/json"

	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robotscache"
)

// Crawls returns the newest crawl of each name, in order of name.
func (db *DB) Crawls(ctx context.Context) (crawls []*Crawl, err error) {
	err = db.transact(ctx, &db.dialect.snapshot, func(t *txn) {
		for _, name := range t.crawlNames() {
			if rows := t.crawlsNamed(name); len(rows) > 0 {
				crawls = append(crawls, db.crawl(rows[0]))
			}
		}
	})
	return crawls, err
}

func (t *txn) crawlNames() (names []string) {
	var name string
	t.each("SELECT DISTINCT name FROM crawls ORDER BY name", nil, values{&name}, func() { names = append(names, name) })
	return names
}

// QueuedOrigin is an origin with queued URLs, and what may be holding them up.
type QueuedOrigin struct {
	Origin, Host string
	Pace         wire.Pace
	// Robots is zero unless the last fetch of the file failed.
	Robots robotscache.Record
}

// EachQueuedOrigin visits the origins that have queued URLs, with those of one host together.
func (c *Crawl) EachQueuedOrigin(ctx context.Context, visit func(QueuedOrigin)) error {
	return c.read(ctx, func(t *txn) {
		var origin, host, pace, robots string
		t.each(`SELECT origin, host, COALESCE(pace, '{}'), CASE WHEN robots LIKE '%"failure":%' THEN robots ELSE '{}' END
			FROM @origins o LEFT JOIN hosts ON name = host WHERE `+hasQueue+" ORDER BY host, id", nil, values{&origin, &host, &pace, &robots}, func() {
			visit(QueuedOrigin{origin, host, t.decodePace(pace), t.decodeRobots(robots)})
		})
	})
}

func (t *txn) decodeRobots(stored string) (record robotscache.Record) {
	t.fail(json.Unmarshal([]byte(stored), &record))
	_, most := t.clock.Ahead()
	record.Expires = shifted(record.Expires, -most)
	return record
}
