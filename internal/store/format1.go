package store

// sharedTables1 are what all crawls in a store share. A host's pace is here, so
// that starting anew does not forget a Retry-After.
const sharedTables1 = `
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

// crawlTables1 are made for each crawl, with @ standing for its prefix. Tables of
// its own keep old results whole during a new crawl, and cheap to drop after it.
var crawlTables1 = []string{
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

// clusterTables1 are those by which package cluster hands out turns.
const clusterTables1 = `
ALTER TABLE hosts ADD worker TEXT, ADD job BIGINT; -- who holds the host
CREATE TABLE salt AS SELECT gen_random_uuid()::text AS salt;
CREATE TABLE workers (
	id TEXT PRIMARY KEY, machine TEXT NOT NULL, pid BIGINT NOT NULL, crawls BIGINT[] NOT NULL,
	started TIMESTAMPTZ NOT NULL DEFAULT now(), seen TIMESTAMPTZ NOT NULL, expires TIMESTAMPTZ NOT NULL
);
-- What the last crawl command asked for. Each one that resumes begins a generation.
CREATE TABLE runs (
	crawl BIGINT PRIMARY KEY REFERENCES crawls ON DELETE CASCADE, generation BIGINT NOT NULL,
	limits TEXT NOT NULL, access TEXT NOT NULL, proof BYTEA NOT NULL,
	started TIMESTAMPTZ NOT NULL, last_progress TIMESTAMPTZ NOT NULL,
	stopping TEXT NOT NULL, ending TEXT NOT NULL
);
CREATE TABLE turns (
	crawl BIGINT REFERENCES runs ON DELETE CASCADE, host TEXT COLLATE "C", PRIMARY KEY (host, crawl),
	job BIGINT NOT NULL DEFAULT 0, -- 0 for a wait that is final
	due TIMESTAMPTZ NOT NULL DEFAULT now(), reason TEXT NOT NULL DEFAULT '',
	for_robots BOOLEAN NOT NULL DEFAULT false, final BOOLEAN NOT NULL DEFAULT false,
	woken BOOLEAN NOT NULL DEFAULT false, -- it has got URLs since its last turn ended
	giving_up BOOLEAN NOT NULL DEFAULT false, given_up BOOLEAN NOT NULL DEFAULT false,
	failures INTEGER NOT NULL DEFAULT 0, -- turns in a row that could not be stored
	worker TEXT, pages BIGINT NOT NULL DEFAULT 0 -- during a turn, and its share of --max-pages
);
CREATE INDEX turns_by_due ON turns (crawl, final, due);
CREATE INDEX turns_under_way ON turns (crawl) WHERE worker IS NOT NULL;
CREATE TABLE shared_robots (
	key BYTEA, crawl BIGINT REFERENCES runs ON DELETE CASCADE, PRIMARY KEY (key, crawl),
	expires TIMESTAMPTZ NOT NULL, copy TEXT NOT NULL
);
CREATE TABLE notices (
	crawl BIGINT REFERENCES runs ON DELETE CASCADE, key TEXT, PRIMARY KEY (crawl, key),
	message TEXT NOT NULL, shown BOOLEAN NOT NULL DEFAULT false
);
CREATE INDEX notices_to_show ON notices (crawl) WHERE NOT shown`
