package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Inspections belong to a Search Console property, as its quota does. The key is a hash, since an index refuses a long URL.
const inspectionTables2 = `;
CREATE TABLE inspections (
	property TEXT NOT NULL, url_hash INTEGER NOT NULL, url TEXT NOT NULL, asked INTEGER NOT NULL, answer TEXT NOT NULL,
	PRIMARY KEY (property, url_hash)
)`

// Inspection is what Google last said of a URL.
type Inspection struct {
	URL    string
	Asked  time.Time
	Answer json.RawMessage
}

// SaveInspection remembers an answer, in place of any earlier one for its URL.
func (db *DB) SaveInspection(ctx context.Context, property string, in Inspection) error {
	return db.transact(ctx, nil, func(t *txn) {
		t.exec(`INSERT INTO inspections (property, url_hash, url, asked, answer) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (property, url_hash) DO UPDATE SET url = excluded.url, asked = excluded.asked, answer = excluded.answer`,
			property, int64(xxhash.Sum64String(in.URL)), in.URL, in.Asked.UnixMilli(), string(in.Answer))
	})
}

// Inspections returns the answers that are remembered for a property, by URL.
func (db *DB) Inspections(ctx context.Context, property string) (map[string]Inspection, error) {
	all := map[string]Inspection{}
	return all, db.transact(ctx, &db.dialect.snapshot, func(t *txn) {
		var address, answer string
		var asked int64
		t.each("SELECT url, asked, answer FROM inspections WHERE property = ?", values{property}, values{&address, &asked, &answer}, func() {
			all[address] = Inspection{address, time.UnixMilli(asked), json.RawMessage(answer)}
		})
	})
}
