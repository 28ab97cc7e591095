package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/crawlvet/crawlvet/robotscache"
)

// Snapshot reads one crawl as it was at one moment. It is not for concurrent
// use, and a callback must not call back into it.
type Snapshot struct {
	Info
	// Newer is the unfinished crawl that will replace this one, if there is one.
	Newer *Info

	db *DB
	t  *txn
}

// Snapshot opens the results that a reader should see: the finished crawl of
// that name if there is one, else the unfinished one.
func (db *DB) Snapshot(ctx context.Context, name string) (*Snapshot, error) {
	return db.snapshot(ctx, name, false)
}

// NewestSnapshot opens the newest crawl of that name, even while an older one is whole.
func (db *DB) NewestSnapshot(ctx context.Context, name string) (*Snapshot, error) {
	return db.snapshot(ctx, name, true)
}

func (db *DB) snapshot(ctx context.Context, name string, newest bool) (*Snapshot, error) {
	t := db.begin(ctx, &db.dialect.snapshot)
	if t.err != nil {
		return nil, db.explain(t.err)
	}
	s := &Snapshot{db: db, t: t}
	t.set(db.dialect.unhurried, db.dialect.scans)
	rows := t.crawlsNamed(name)
	if len(rows) == 0 {
		t.fail(noSuchCrawl(name, t.crawlNames()))
	}
	if t.err != nil {
		s.Close()
		return nil, db.explain(t.err)
	}
	if len(rows) > 1 && !newest {
		s.Newer, rows = &rows[0].Info, rows[1:]
	}
	s.Info, t.prefix = rows[0].Info, prefixOf(rows[0].id)
	return s, nil
}

func noSuchCrawl(name string, names []string) error {
	choice := fmt.Sprintf("%q", names[:min(len(names), 10)])
	switch choice = choice[1 : len(choice)-1]; {
	case len(names) == 0:
		return errors.New("it holds no crawl")
	case name == "":
		return fmt.Errorf("say which of its crawls with --name: %s", choice)
	}
	return fmt.Errorf("it holds no crawl named %q, but these: %s", name, choice)
}

// Close ends the snapshot.
func (s *Snapshot) Close() { _ = s.t.tx.Rollback() }

// Origins returns every origin that the crawl met; the one with ID n is at n-1.
// For an origin with an Override, that is its robots.txt, with no Copy.URL.
func (s *Snapshot) Origins() ([]OriginRobots, error) {
	var all []OriginRobots
	var origin Origin
	var stored string
	s.t.each("SELECT "+originColumns+", robots FROM @origins ORDER BY id", nil, append(origin.places(), &stored), func() {
		found := OriginRobots{Origin: origin}
		if override := s.Settings.Override; override != nil && origin.Role.Given() {
			found.Robots = override.Record()
		} else {
			s.t.fail(json.Unmarshal([]byte(stored), &found.Robots))
		}
		all = append(all, found)
	})
	return all, s.db.explain(s.t.err)
}

// Record presents the override as a file that was fetched.
func (o *Override) Record() robotscache.Record {
	return robotscache.Record{Copy: &robotscache.Copy{Status: 200, Body: o.Body}}
}

const urlColumns = "id, key, given, origin_id, state, want, reason, line"

// urlRow receives urlColumns. database/sql fills other number types than int64 by way of text.
type urlRow struct {
	id, given, origin, state, want, line int64
	key, reason                          string
}

func (r *urlRow) places() values {
	return values{&r.id, &r.key, &r.given, &r.origin, &r.state, &r.want, &r.reason, &r.line}
}

func (r *urlRow) decode(t *txn) URL {
	u := URL{ID: ID(r.id), Given: r.given != 0, OriginID: r.origin, State: State(r.state), Want: Want(r.want), Reason: r.reason, Line: int(r.line)}
	u.URL, u.IsSitemap = strings.CutPrefix(r.key, sitemapPrefix)
	if uint64(r.state) > uint64(Skipped) || uint64(r.want) > uint64(WantFetch) {
		t.fail(damaged("the row of URL %d cannot be read", u.ID))
	} else if u.State == Skipped && u.Reason == "" {
		u.Reason = u.Want.SkipReason() // not stored with each row
	}
	return u
}

// EachURL visits every row in order of ID.
func (s *Snapshot) EachURL(visit func(URL) error) error {
	var row urlRow
	var last ID
	return s.visiting(func(stop func(error)) {
		s.t.each("SELECT "+urlColumns+" FROM @urls ORDER BY id", nil, row.places(), func() {
			if last++; ID(row.id) != last || last > s.Totals.URLs {
				s.t.fail(damaged("the row of URL %d is missing", last))
			}
			if u := row.decode(s.t); s.t.err == nil {
				stop(visit(u))
			}
		})
	})
}

// Brief is a URL with the gist of its response, if it has one.
type Brief struct {
	URL
	Status             int
	ContentType, Title string
}

// EachBrief visits every row in order of ID, in constant memory.
func (s *Snapshot) EachBrief(visit func(Brief) error) error {
	var row urlRow
	var brief Brief
	return s.visiting(func(stop func(error)) {
		s.t.each("SELECT "+urlColumns+", COALESCE(status, 0), COALESCE(content_type, ''), COALESCE(title, '')"+
			" FROM @urls LEFT JOIN @responses USING (id) ORDER BY id", nil,
			append(row.places(), &brief.Status, &brief.ContentType, &brief.Title), func() {
				if brief.URL = row.decode(s.t); s.t.err == nil {
					stop(visit(brief))
				}
			})
	})
}

// EachResponse visits, in order of ID, every URL that has a response: those that
// are Fetched, and those that Failed with a status. The response may be kept;
// the links must be cloned to be.
func (s *Snapshot) EachResponse(visit func(ID, *Response, []Edge) error) error {
	var row responseRow
	return s.eachResponse(responseColumns, row.places(), row.decode, visit)
}

// ShortText is the most text that a page may have for EachOutline to give it.
const ShortText = 200

// EachOutline is EachResponse in less time, without what no other page's
// standing depends on: sizes, times, headers, and any text but a short page's Lead.
// Scripts is 0 or 1, TextBytes stops past ShortText, and alike pages share a Response.
func (s *Snapshot) EachOutline(visit func(ID, *Response, []Edge) error) error {
	var row responseRow
	lead := fmt.Sprintf("CASE WHEN text_bytes <= %d THEN lead ELSE '' END", ShortText)
	plain := map[[3]int64]*Response{}
	decode := func(t *txn) *Response {
		row.textBytes, row.scripts = min(row.textBytes, ShortText+1), min(row.scripts, 1)
		if row.textBytes <= ShortText || row.rare != "" {
			return row.decode(t)
		}
		key := [...]int64{row.status, row.marks, row.scripts}
		if plain[key] == nil {
			plain[key] = row.decode(t)
		}
		return plain[key]
	}
	return s.eachResponse("status, marks, "+lead+", text_bytes, scripts, rare",
		values{&row.status, &row.marks, &row.Lead, &row.textBytes, &row.scripts, &row.rare}, decode, visit)
}

func (s *Snapshot) eachResponse(columns string, places values, decode func(*txn) *Response, visit func(ID, *Response, []Edge) error) error {
	var id int64
	var edges []Edge
	var packed sql.RawBytes
	return s.visiting(func(stop func(error)) {
		s.t.each("SELECT "+columns+", id, links FROM @responses ORDER BY id", nil, append(places, &id, &packed), func() {
			var err error
			if edges, err = PackedLinks(packed).appendEdges(edges[:0], s.Totals.URLs); id < 1 || ID(id) > s.Totals.URLs {
				err = errDamagedLinks
			}
			response := decode(s.t)
			if s.t.fail(err); s.t.err == nil {
				stop(visit(ID(id), response, edges))
			}
		})
	})
}

// Response returns the response of a URL that has one, and its links with their Text and Rel.
func (s *Snapshot) Response(id ID) (*Response, []Link, error) {
	response, links := s.t.response(id)
	return response, links, s.db.explain(s.t.err)
}

// visiting keeps a visitor's own error apart from the store's.
func (s *Snapshot) visiting(scan func(stop func(error))) error {
	var own error
	scan(func(err error) {
		own = err
		s.t.fail(err)
	})
	if own != nil {
		s.t.err = nil
		return own
	}
	return s.db.explain(s.t.err)
}
