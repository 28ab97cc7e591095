package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

// releasedStore copies files of testdata/format1 to a new folder, and returns the first one's path.
func releasedStore(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		must(t, os.WriteFile(filepath.Join(dir, name), readReleased(t, name), 0o644))
	}
	return filepath.Join(dir, names[0])
}

func releasedCluster(t *testing.T, pg *testpg.Server) string {
	t.Helper()
	url := pg.Database(t)
	testpg.Exec(t, url, string(readReleased(t, "cluster.sql")))
	testpg.Exec(t, url, "UPDATE crawlvet.workers SET seen = expires") // or a new server waits out the dead one's lease
	return url
}

// expectReleasedRows holds an export to all that the release printed, but for
// the columns named. It may have gained columns since.
func expectReleasedRows(t *testing.T, table string, got ran, but ...string) {
	t.Helper()
	rows, want := got.expect(t, 0).jsonRows(t), ran{stdout: string(readReleased(t, table+".jsonl"))}.jsonRows(t)
	if len(rows) != len(want) {
		t.Fatalf("%d rows of %s, want %d:\n%s", len(rows), table, len(want), got.stdout)
	}
	for i, row := range want {
		for column, value := range row {
			if !slices.Contains(but, column) && fmt.Sprint(rows[i][column]) != fmt.Sprint(value) {
				t.Errorf("%s, row %d: %s is %v, want %v", table, i+1, column, rows[i][column], value)
			}
		}
	}
}

func expectReleasedCrawl(t *testing.T, db string, flags ...string) {
	t.Helper()
	export := func(table string) ran {
		return run(t, t.TempDir(), append([]string{"export", table, "--db", db, "--format", "jsonl"}, flags...)...)
	}
	expectReleasedRows(t, "pages", export("pages"), "ms")
	expectReleasedRows(t, "links", export("links"))
	found := map[string]bool{}
	for _, row := range export("findings").expect(t, 0).jsonRows(t) {
		found[fmt.Sprint(row["code"], row["url"])] = true
	}
	for _, row := range (ran{stdout: string(readReleased(t, "findings.jsonl"))}).jsonRows(t) {
		if !found[fmt.Sprint(row["code"], row["url"])] {
			t.Errorf("a finding is lost: %v", row)
		}
	}
}

func TestReadingAReleasedFileLeavesItAsItIs(t *testing.T) {
	db := releasedStore(t, "finished.db")
	expectReleasedCrawl(t, db)
	run(t, t.TempDir(), "why", "http://shop.test/hidden", "--db", db).expect(t, 0, "X-Robots-Tag: nosnippet")
	run(t, t.TempDir(), "history", "--db", db).expect(t, 0, "complete")
	content, err := os.ReadFile(db)
	must(t, err)
	if files, _ := os.ReadDir(filepath.Dir(db)); len(files) != 1 || !bytes.Equal(content, readReleased(t, "finished.db")) {
		t.Errorf("the file changed, or the folder holds more: %v", files)
	}
}

func TestReleasedCrawlsResumeAndCompareWithNewRuns(t *testing.T) {
	for name, open := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return releasedStore(t, "interrupted.db", "interrupted.db-wal") },
		"PostgreSQL": func(t *testing.T) string { return releasedCluster(t, testpg.Start(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			db, dir := open(t), t.TempDir()
			expectReleasedCrawl(t, db)

			site, crawl := releasedSite(t)
			crawl = append(crawl, "--db", db)
			run(t, dir, crawl...).expect(t, 0, "resuming")
			if site.Count("/") > 0 || site.Count("/last") != 1 {
				t.Errorf("the resumed crawl asked for %q", site.Targets())
			}
			expectReleasedCrawl(t, db, "--run", "1")
			expectReleasedCrawl(t, db, "--run", "2")

			// What only a new run collects is neither a change nor a new finding.
			run(t, dir, append(crawl, "--baseline", releasedStore(t, "finished.db"), "--fail-on", "warning")...).expect(t, 0)
			if changes := run(t, dir, "compare", "--db", db, "--run", "1", "--format", "jsonl").expect(t, 0).stdout; changes != "" {
				t.Errorf("an unchanged site differs from its released crawl:\n%s", changes)
			}
			history := run(t, dir, "history", "--db", db, "--format", "jsonl").expect(t, 0).jsonRows(t)
			for i, row := range history {
				if row["status"] != "complete" || row["indexable"] != 3.0 || len(history) != 3 {
					t.Errorf("run %d of %d: %v", i+1, len(history), row)
				}
			}
		})
	}
}

func TestReleasedSurveysAnswerWithNoFetch(t *testing.T) {
	var first struct{ Site string }
	must(t, json.NewDecoder(bytes.NewReader(readReleased(t, "survey.jsonl"))).Decode(&first))
	for name, open := range map[string]func(*testing.T) string{
		"SQLite":     func(t *testing.T) string { return releasedStore(t, "survey.db") },
		"PostgreSQL": func(t *testing.T) string { return releasedCluster(t, testpg.Start(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			// The site is gone, so the answer can only be the stored one.
			expectReleasedRows(t, "survey", run(t, t.TempDir(), "survey", first.Site, "--agent", "GPTBot", "--db", open(t), "--format", "jsonl"))
		})
	}
}

func TestReleasedClusterIsLeftAloneWhenItCannotBeMigrated(t *testing.T) {
	pg := testpg.Start(t)
	expectUntouched := func(t *testing.T, url, as, says string) {
		run(t, t.TempDir(), "export", "pages", "--db", as).expect(t, 2, "it has format 1, and was left as it is", says)
		var version, columns int
		testpg.Exec(t, url, `SELECT version, (SELECT COUNT(*) FROM information_schema.columns WHERE column_name = 'etag') FROM crawlvet.crawlvet_format`, &version, &columns)
		if version != 1 || columns != 2 {
			t.Errorf("it has format %d, and %d crawls of format 1", version, columns)
		}
	}
	t.Run("a worker of the release is connected", func(t *testing.T) {
		url := releasedCluster(t, pg)
		testpg.Exec(t, url, "UPDATE crawlvet.workers SET id = 'crawlvet'") // the name of the reader's own connection
		expectUntouched(t, url, url, "stop its workers")
	})
	t.Run("the role may only read", func(t *testing.T) {
		url := releasedCluster(t, pg)
		testpg.Exec(t, url, "CREATE ROLE reader LOGIN IN ROLE pg_read_all_data")
		expectUntouched(t, url, strings.Replace(url, "crawlvet@", "reader@", 1), "must be owner")
	})
	t.Run("its connection is killed at the last crawl", func(t *testing.T) {
		url := releasedCluster(t, pg)
		testpg.Exec(t, url, `CREATE FUNCTION public.die() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
			IF current_query() LIKE 'DROP TABLE crawl2_%' THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF; END $$;
			CREATE EVENT TRIGGER die ON ddl_command_end EXECUTE FUNCTION public.die()`)
		expectUntouched(t, url, url, "terminating connection")
		testpg.Exec(t, url, "DROP EVENT TRIGGER die")
		expectReleasedCrawl(t, url)
	})
}
