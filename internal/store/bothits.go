package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"time"
)

// The hits of bots belong to a name, and lie outside any run. No column holds an address.
//
// Requests that are alike to the second share a row of bot_hits. Its copies are the most
// that any one file had, so a file that is read again, or overlaps another, adds none.
const botTables2 = `;
CREATE TABLE bot_logs (name TEXT PRIMARY KEY, summary TEXT NOT NULL);
-- The days that the logs cover, for one bot or, where that is empty, for all.
CREATE TABLE log_days (name TEXT NOT NULL, bot TEXT NOT NULL, day INTEGER NOT NULL, PRIMARY KEY (name, bot, day));
CREATE TABLE bot_hits (
	name TEXT NOT NULL, moment INTEGER NOT NULL, fingerprint INTEGER NOT NULL,
	bot TEXT NOT NULL, url TEXT NOT NULL, status INTEGER NOT NULL, bytes INTEGER NOT NULL,
	verified INTEGER NOT NULL, fake INTEGER NOT NULL, line INTEGER NOT NULL, rule TEXT NOT NULL, presumed INTEGER NOT NULL,
	copies INTEGER NOT NULL, last_file INTEGER NOT NULL, in_last_file INTEGER NOT NULL,
	PRIMARY KEY (name, moment, fingerprint)
);
-- Sums of bot_hits without the fakes, so that an audit need not read every hit.
CREATE TABLE bot_urls (
	name TEXT NOT NULL, bot TEXT NOT NULL, url TEXT NOT NULL, hits INTEGER NOT NULL, failures INTEGER NOT NULL,
	latest INTEGER NOT NULL -- the last hit's moment times 1000, plus its status
);
CREATE INDEX bot_urls_by_name ON bot_urls (name)`

// BotHit is a request that bore a bot's name.
type BotHit struct {
	// Fingerprint is the same for one request in any copy of the log.
	Fingerprint    uint64
	Time           time.Time // zero if the log has none
	Bot, URL       string
	Status         int
	Bytes          int64
	Verified, Fake bool
	// Line and Rule are those of robots.txt that forbade the request, if any did.
	Line int
	Rule string
	// Presumed marks a hit that was judged by a file that may not have been in force.
	Presumed bool
}

// HitImport adds hits to those of a name, within one transaction.
type HitImport struct {
	t    *txn
	name string
	file int64 // tells the file being read from any other, of any import

	batch  []BotHit
	copies map[uint64]int64 // of the batch's hits
}

// ImportHits runs work, which returns the new summary of all the name's hits. If it
// fails, or the process ends, the store stays as it was. With replace, the old hits go.
func (db *DB) ImportHits(ctx context.Context, name string, replace bool, work func(*HitImport) (json.RawMessage, error)) error {
	var own error
	err := db.transact(ctx, nil, func(t *txn) {
		t.set(t.dialect.allowPauses, t.dialect.allowScans)
		// This row goes first, so that two imports take turns.
		t.exec("INSERT INTO bot_logs (name, summary) VALUES (?, '') ON CONFLICT (name) DO UPDATE SET summary = ''", name)
		if replace {
			t.exec("DELETE FROM bot_hits WHERE name = ?", name)
			t.exec("DELETE FROM log_days WHERE name = ?", name)
		}
		in := &HitImport{t: t, name: name, copies: map[uint64]int64{}}
		in.NextFile()
		var summary json.RawMessage
		if summary, own = work(in); own != nil {
			t.fail(own)
		}
		in.flush()
		t.exec("UPDATE bot_logs SET summary = ? WHERE name = ?", string(summary), name)
		t.exec("DELETE FROM bot_urls WHERE name = ?", name)
		t.exec(`INSERT INTO bot_urls (name, bot, url, hits, failures, latest)
			SELECT name, bot, url, SUM(copies), SUM(CASE WHEN status >= 500 OR status = 429 THEN copies ELSE 0 END), MAX(moment * 1000 + status)
			FROM bot_hits WHERE name = ? AND fake = 0 GROUP BY name, bot, url`, name)
	})
	if own != nil {
		return own
	}
	return err
}

// NextFile says that the hits that follow are of another file.
func (in *HitImport) NextFile() {
	in.flush()
	var id [8]byte
	_, _ = rand.Read(id[:]) // it never fails
	in.file = int64(binary.BigEndian.Uint64(id[:]))
}

// Add stores a hit. It keeps the hit's strings for a while.
func (in *HitImport) Add(hit BotHit) error {
	const batchHits = 1024
	if in.copies[hit.Fingerprint]++; in.copies[hit.Fingerprint] == 1 {
		in.batch = append(in.batch, hit)
	}
	if len(in.batch) == batchHits {
		in.flush()
	}
	return in.t.err
}

// A reading that checked a claim, or judged a hit, replaces what an earlier one found. One that did not leaves it.
const (
	copiesInFile = "CASE WHEN kept.last_file = excluded.last_file THEN kept.in_last_file ELSE 0 END + excluded.in_last_file"
	isChecked    = "excluded.verified + excluded.fake > 0"
	mergeHit     = ` ON CONFLICT (name, moment, fingerprint) DO UPDATE SET
		last_file = excluded.last_file, in_last_file = ` + copiesInFile + `,
		copies = CASE WHEN kept.copies > ` + copiesInFile + ` THEN kept.copies ELSE ` + copiesInFile + ` END,
		verified = CASE WHEN ` + isChecked + ` THEN excluded.verified ELSE kept.verified END,
		fake = CASE WHEN ` + isChecked + ` THEN excluded.fake ELSE kept.fake END,
		line = CASE WHEN excluded.presumed > kept.presumed THEN kept.line ELSE excluded.line END,
		rule = CASE WHEN excluded.presumed > kept.presumed THEN kept.rule ELSE excluded.rule END,
		presumed = kept.presumed * excluded.presumed`
	hitColumns = "moment, bot, url, status, bytes, verified, fake, line, rule, presumed, copies"
)

func (in *HitImport) flush() {
	const width, highestStatus = 15, 999
	args := make(values, 0, width*len(in.batch))
	for _, h := range in.batch {
		copies := in.copies[h.Fingerprint]
		args = append(args, in.name, int64(h.Fingerprint), in.file, copies, max(h.Time.Unix(), 0), text(h.Bot), h.URL, int64(min(h.Status, highestStatus)), h.Bytes,
			bit(h.Verified), bit(h.Fake), int64(h.Line), text(h.Rule), bit(h.Presumed), copies)
	}
	in.t.inBatches(args, width, func(marks string, batch values) {
		in.t.exec("INSERT INTO bot_hits AS kept (name, fingerprint, last_file, in_last_file, "+hitColumns+") VALUES "+marks+mergeHit, batch...)
	})
	in.batch = in.batch[:0]
	clear(in.copies)
}

// Cover notes that the logs hold a day, counted from 1970, for one bot or with "" for all.
func (in *HitImport) Cover(bot string, day int) {
	in.t.exec("INSERT INTO log_days (name, bot, day) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", in.name, text(bot), int64(day))
}

// DaysCovered counts the days that the logs hold for a bot.
func (in *HitImport) DaysCovered(bot string) (days int) {
	in.t.each("SELECT COUNT(DISTINCT day) FROM log_days WHERE name = ? AND bot IN ('', ?)", values{in.name, text(bot)}, values{&days}, nil)
	return days
}

// Each visits all the name's hits, old and new, in order of time. They have no Fingerprint.
func (in *HitImport) Each(visit func(hit *BotHit, copies int)) error {
	in.flush()
	var h BotHit
	var moment, status, verified, fake, line, presumed, copies int64
	in.t.each("SELECT "+hitColumns+" FROM bot_hits WHERE name = ? ORDER BY moment, fingerprint", values{in.name},
		values{&moment, &h.Bot, &h.URL, &status, &h.Bytes, &verified, &fake, &line, &h.Rule, &presumed, &copies}, func() {
			h.Time, h.Status, h.Line = momentOf(moment), int(status), int(line)
			h.Verified, h.Fake, h.Presumed = verified != 0, fake != 0, presumed != 0
			visit(&h, int(copies))
		})
	return in.t.err
}

func momentOf(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// BotURL is what one bot did with one URL, fakes left out.
type BotURL struct {
	Bot, URL string
	// Failures are the hits that got a 5xx or a 429.
	Hits, Failures int64
	Last           time.Time
	LastStatus     int
}

// BotURLs visits the sums of the stored hits, and returns their summary, or nil if there are none.
func (s *Snapshot) BotURLs(visit func(*BotURL)) (summary json.RawMessage, err error) {
	var stored string
	s.t.each("SELECT summary FROM bot_logs WHERE name = ?", values{s.Name}, values{&stored}, func() { summary = json.RawMessage(stored) })
	var u BotURL
	var latest int64
	s.t.each("SELECT bot, url, hits, failures, latest FROM bot_urls WHERE name = ?", values{s.Name}, values{&u.Bot, &u.URL, &u.Hits, &u.Failures, &latest}, func() {
		u.Last, u.LastStatus = momentOf(latest/1000), int(latest%1000)
		visit(&u)
	})
	return summary, s.db.explain(s.t.err)
}
