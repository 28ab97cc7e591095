package postgres_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

func open(t *testing.T, url string, create bool, migrations ...string) error {
	var steps []store.Step
	for _, script := range migrations {
		steps = append(steps, store.Statements(script))
	}
	db, err := postgres.Open(t.Context(), url, postgres.Format{Name: "crawl", Schema: "ours", Migrations: steps}, postgres.Options{Create: create})
	if err == nil {
		db.Close()
	}
	return err
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v, want an error with %q and no password", err, text)
	}
}

func TestBadURLsAreRefusedWithoutTheirPasswords(t *testing.T) {
	for url, says := range map[string]string{
		"postgress://me:hunter2@127.0.0.1/db":                   "starts with postgres://",
		"postgres://me:12/hunter2@127.0.0.1/db":                 "percent-encode",
		"postgres://me:12?hunter2@127.0.0.1/db":                 "percent-encode",
		"postgres://me:12#hunter2@127.0.0.1/db":                 "percent-encode",
		"postgres://me:hunter%@127.0.0.1/db":                    "percent-encode",
		"postgres://me:hunter2@127.0.0.1:99999/db":              "check its port",
		"postgres://127.0.0.1/db?password=hunter2&sslmode=nope": "what follows the ?",
		"postgres://me@127.0.0.1/db?sslmode=nope":               "sslmode",
	} {
		expectError(t, open(t, url, true, "SELECT 1"), says)
	}
	for path, want := range map[string]bool{"a.db": false, `C://a.db`: false, "dir/x://a.db": false, "postgresql:///db": true} {
		if postgres.IsURL(path) != want {
			t.Errorf("IsURL(%q) is %v", path, !want)
		}
	}
}

func TestSchemas(t *testing.T) {
	const first, second = "CREATE TABLE a (n int)", "INSERT INTO a VALUES (1)"
	pg := testpg.Start(t)
	t.Run("processes that start together migrate once", func(t *testing.T) {
		url := pg.Database(t)
		expectError(t, open(t, url, false, first), "it holds no crawl")
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				if err := open(t, url, true, first, second); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		var rows, outside int
		testpg.Exec(t, url, "SELECT COUNT(*), (SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'public') FROM ours.a", &rows, &outside)
		if rows != 1 || outside != 0 {
			t.Errorf("%d rows, and %d tables outside the schema", rows, outside)
		}
		expectError(t, open(t, url, true, first), "format 2, from a newer crawlvet")
	})
	t.Run("a migration that fails leaves nothing", func(t *testing.T) {
		url := pg.Database(t)
		expectError(t, open(t, url, true, first+"; SELECT 1/0"), "division by zero")
		if err := open(t, url, true, first); err != nil {
			t.Error(err)
		}
	})
	t.Run("a foreign schema is left alone", func(t *testing.T) {
		url := pg.Database(t)
		testpg.Exec(t, url, "CREATE SCHEMA ours; CREATE TABLE ours.theirs ()")
		expectError(t, open(t, url, true, first), "another program's")
		var tables int
		if testpg.Exec(t, url, "SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'ours'", &tables); tables != 1 {
			t.Errorf("it now has %d tables", tables)
		}
	})
	t.Run("an empty schema is enough for a role that may make none", func(t *testing.T) {
		url := pg.Database(t)
		testpg.Exec(t, url, "CREATE ROLE humble LOGIN; CREATE SCHEMA ours AUTHORIZATION humble")
		if err := open(t, strings.Replace(url, "crawlvet@", "humble@", 1), true, first); err != nil {
			t.Error(err)
		}
	})
	t.Run("an encoding that loses text is refused", func(t *testing.T) {
		url := pg.Database(t)
		testpg.Exec(t, url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
		expectError(t, open(t, url[:strings.LastIndex(url, "/")]+"/latin", true, first), "its encoding is LATIN1")
	})
	t.Run("a server that is down is named without the password", func(t *testing.T) {
		url := strings.Replace(pg.Database(t), "crawlvet@", "crawlvet:hunter2@", 1) + "&password=hunter3"
		pg.Stop()
		expectError(t, open(t, url, true, first), "?sslmode=disable: cannot connect: ")
	})
}
