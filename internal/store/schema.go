package store

import "github.com/crawlvet/crawlvet/internal/store/sqlitefile"

// A change to either schema needs a new migration, which must also alter the
// tables of each crawl that the file holds.
var fileFormat = sqlitefile.Format{Name: "crawl", AppID: 0x43567431, Migrations: []string{sharedSchema}}

// sharedSchema is what all crawls in a store share. A host's pace is here, so
// that starting anew does not forget a Retry-After.
const sharedSchema = `
CREATE TABLE crawls (
	id INTEGER PRIMARY KEY, name TEXT NOT NULL, settings TEXT NOT NULL,
	status INTEGER NOT NULL, stopped_by TEXT NOT NULL DEFAULT '',
	started INTEGER NOT NULL, updated INTEGER NOT NULL,
	revalidates INTEGER NOT NULL, -- the crawl whose validators are sent, or 0
	urls INTEGER NOT NULL DEFAULT 0, roots INTEGER NOT NULL DEFAULT 0,
	queued INTEGER NOT NULL DEFAULT 0, fetched INTEGER NOT NULL DEFAULT 0,
	blocked INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE hosts (name TEXT PRIMARY KEY, pace TEXT NOT NULL)`

// crawlSchema is made for each crawl, with @ standing for its prefix. Tables of
// its own keep old results whole during a new crawl, and cheap to drop after it.
var crawlSchema = []string{
	`CREATE TABLE @origins (
		id INTEGER PRIMARY KEY, origin TEXT NOT NULL, host TEXT NOT NULL,
		role INTEGER NOT NULL DEFAULT 0, sitemaps_sought INTEGER NOT NULL DEFAULT 0,
		root_number INTEGER NOT NULL DEFAULT 0, -- from 1, in the order in which origins got a role
		robots TEXT NOT NULL DEFAULT '{}')`,
	`CREATE INDEX @origins_by_origin ON @origins HASHED (origin)`,
	`CREATE INDEX @origins_by_host ON @origins HASHED (host)`,
	`CREATE INDEX @roots ON @origins (root_number)`,
	// Writers take turns on the crawl's row, so key needs no constraint to stay unique.
	`CREATE TABLE @urls (
		id INTEGER PRIMARY KEY, key TEXT NOT NULL, origin_id INTEGER NOT NULL,
		given INTEGER NOT NULL, want INTEGER NOT NULL, state INTEGER NOT NULL,
		reason TEXT NOT NULL, line INTEGER NOT NULL,
		depth INTEGER NOT NULL, redirects INTEGER NOT NULL, attempts INTEGER NOT NULL DEFAULT 0)`,
	`CREATE INDEX @urls_by_key ON @urls HASHED (key)`,
	`CREATE INDEX @queue ON @urls (origin_id, attempts, id) WHERE state = 0`,
	`CREATE TABLE @responses (
		id INTEGER PRIMARY KEY, status INTEGER NOT NULL, etag TEXT NOT NULL, last_modified TEXT NOT NULL,
		content_type TEXT NOT NULL, size INTEGER NOT NULL, micros INTEGER NOT NULL, marks INTEGER NOT NULL,
		title TEXT NOT NULL, description TEXT NOT NULL, h1 TEXT NOT NULL, language TEXT NOT NULL,
		hash INTEGER NOT NULL, text_bytes INTEGER NOT NULL, lead TEXT NOT NULL, scripts INTEGER NOT NULL,
		rare TEXT NOT NULL, links BLOB, labels BLOB)`,
}

var crawlTables = []string{"@origins", "@urls", "@responses"}

// sitemapPrefix sets the key of a sitemap's row apart from that of a page at the
// same URL: /sitemap.xml often redirects to the home page.
const sitemapPrefix = "sitemap "
