package store

import (
	"context"
	"time"
)

// Traffic belongs to a name, and lies outside any run. The URL is no key, since an index refuses a long one.
const trafficTables2 = `;
CREATE TABLE traffic_sources (name TEXT PRIMARY KEY, source TEXT NOT NULL, unit TEXT NOT NULL, imported INTEGER NOT NULL);
CREATE TABLE traffic (name TEXT NOT NULL, url TEXT NOT NULL, amount DOUBLE PRECISION NOT NULL);
CREATE INDEX traffic_by_name ON traffic (name)`

// TrafficSource says where the stored traffic came from.
type TrafficSource struct {
	Source string
	// Unit is what the amounts count, for a sentence: "clicks", "views".
	Unit     string
	Imported time.Time
}

// ReplaceTraffic stores the traffic of prepared URLs for a name, in place of any that it had.
func (db *DB) ReplaceTraffic(ctx context.Context, name string, source TrafficSource, amounts map[string]float64) error {
	return db.transact(ctx, nil, func(t *txn) {
		// This row goes first, so that two imports take turns.
		t.exec(`INSERT INTO traffic_sources (name, source, unit, imported) VALUES (?, ?, ?, ?)
			ON CONFLICT (name) DO UPDATE SET source = excluded.source, unit = excluded.unit, imported = excluded.imported`,
			name, text(source.Source), text(source.Unit), source.Imported.UnixMilli())
		t.exec("DELETE FROM traffic WHERE name = ?", name)
		const table, batchValues = "traffic (name, url, amount)", 3 * 1024
		var batch values
		for address, amount := range amounts {
			if batch = append(batch, name, address, amount); len(batch) == batchValues {
				t.insert(table, batch)
				batch = batch[:0]
			}
		}
		t.insert(table, batch)
	})
}

// Traffic visits the stored traffic of the snapshot's name, the most first. It returns nil if there is none.
func (s *Snapshot) Traffic(visit func(address string, amount float64)) (source *TrafficSource, err error) {
	var found TrafficSource
	var imported int64
	s.t.each("SELECT source, unit, imported FROM traffic_sources WHERE name = ?", values{s.Name}, values{&found.Source, &found.Unit, &imported}, func() {
		found.Imported, source = time.UnixMilli(imported), &found
	})
	var address string
	var amount float64
	s.t.each("SELECT url, amount FROM traffic WHERE name = ? ORDER BY amount DESC, url", values{s.Name}, values{&address, &amount}, func() { visit(address, amount) })
	return source, s.db.explain(s.t.err)
}
