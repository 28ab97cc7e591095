//go:build unix

package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/crawlvet/crawlvet/internal/store/sqlitefile"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// released copies files of testdata/format1 to a new folder, and returns the first one's path.
func released(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		zipped, err := os.ReadFile(filepath.Join(testenv.Root(t), "testdata", "format1", name+".gz"))
		must(t, err)
		reader, err := gzip.NewReader(bytes.NewReader(zipped))
		must(t, err)
		content, err := io.ReadAll(reader)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return filepath.Join(dir, names[0])
}

// expectWhole reads the finished crawl of a released file, which has that many runs.
func expectWhole(t *testing.T, open func(context.Context, string) (*DB, error), path string, runs int) {
	t.Helper()
	db, err := open(t.Context(), path)
	must(t, err)
	defer db.Close()
	history, err := db.History(t.Context(), "")
	must(t, err)
	snapshot, err := db.Snapshot(t.Context(), "")
	must(t, err)
	defer snapshot.Close()
	var titles []string
	must(t, snapshot.EachBrief(func(row Brief) error {
		if row.Title != "" {
			titles = append(titles, row.Title)
		}
		return nil
	}))
	if slices.Sort(titles); !slices.Equal(titles, []string{"A", "B", "Café ツ", "Hidden", "Last"}) || len(history) != runs {
		t.Errorf("%d runs, and the titles %q", len(history), titles)
	}
}

// forbidWriting makes a file and its folder read-only for the rest of the test, even to root.
func forbidWriting(t *testing.T, path string) {
	dir := filepath.Dir(path)
	must(t, errors.Join(os.Chmod(path, 0o444), os.Chmod(dir, 0o555), os.Chmod(filepath.Dir(dir), 0o755)))
	t.Cleanup(func() { must(t, os.Chmod(dir, 0o755)) })
	if os.Geteuid() == 0 {
		must(t, syscall.Seteuid(65534))
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
	}
	if os.WriteFile(path+".probe", nil, 0o644) == nil {
		t.Fatal("the folder can still be written")
	}
}

func leaveInWALMode(t *testing.T, path string) string {
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec("PRAGMA journal_mode = wal")
	must(t, errors.Join(err, db.Close()))
	return path
}

func TestReadOnlyFolder(t *testing.T) {
	current := func(t *testing.T) string {
		path := released(t, "finished.db")
		expectWhole(t, OpenFile, path, 1)
		return path
	}
	for name, c := range map[string]struct {
		file func(*testing.T) string
		runs int
	}{
		"format 1":                 {func(t *testing.T) string { return released(t, "finished.db") }, 1},
		"format 1, in WAL mode":    {func(t *testing.T) string { return leaveInWALMode(t, released(t, "finished.db")) }, 1},
		"format 1, with its log":   {func(t *testing.T) string { return released(t, "interrupted.db", "interrupted.db-wal") }, 2},
		"this format":              {current, 1},
		"this format, in WAL mode": {func(t *testing.T) string { return leaveInWALMode(t, current(t)) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			path := c.file(t)
			forbidWriting(t, path)
			expectWhole(t, ReadFile, path, c.runs)
		})
	}
}

func TestMigrationDropsASitemapsPassword(t *testing.T) {
	path := released(t, "finished.db")
	file, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = file.Exec(`UPDATE crawls SET settings = json_set(settings, '$.scope.sitemaps', json_array('http://me:SECRET@shop.test/m.xml'))`)
	must(t, errors.Join(err, file.Close()))
	db, err := ReadFile(t.Context(), path)
	must(t, err)
	defer db.Close()
	crawl, err := db.Latest(t.Context(), "")
	if must(t, err); !slices.Equal(crawl.Settings.Scope.Sitemaps, []string{"http://shop.test/m.xml"}) {
		t.Errorf("the sitemaps are %q", crawl.Settings.Scope.Sitemaps)
	}
}

func TestReaderLeavesNoCopyBehind(t *testing.T) {
	path, temporary := released(t, "finished.db"), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	expectWhole(t, ReadFile, path, 1)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestFileCutShortIsRefused(t *testing.T) {
	for _, cut := range []int64{1, 7, 4096, 16384, 16385} {
		for _, open := range []func(context.Context, string) (*DB, error){ReadFile, OpenFile} {
			path := released(t, "finished.db")
			expectWhole(t, OpenFile, path, 1)
			info, err := os.Stat(path)
			must(t, errors.Join(err, os.Truncate(path, info.Size()-cut)))
			if _, err := open(t.Context(), path); !errors.Is(err, ErrDamaged) {
				t.Errorf("with %d bytes cut: %v", cut, err)
			}
		}
	}
}

func TestKilledMigrationLeavesTheStoreUsable(t *testing.T) {
	const variable = "CRAWLVET_TEST_MIGRATE"
	if path := os.Getenv(variable); path != "" {
		format := fileFormat()
		format.Migrations = append(format.Migrations, func(ctx context.Context, tx *sql.Tx) error {
			// With no room in the cache, the changes so far reach the file.
			_, err := tx.ExecContext(ctx, "PRAGMA cache_size = 1; CREATE TABLE filler AS SELECT randomblob(4000000)")
			return errors.Join(err, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		})
		_, err := sqlitefile.OpenWriter(t.Context(), path, format)
		t.Fatalf("not killed: %v", err)
	}
	for runs, names := range map[int][]string{1: {"finished.db"}, 2: {"interrupted.db", "interrupted.db-wal"}} {
		for _, open := range []func(context.Context, string) (*DB, error){ReadFile, OpenFile} {
			path := released(t, names...)
			child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+path)
			if out, _ := child.CombinedOutput(); child.ProcessState.Exited() {
				t.Fatalf("the migration was not killed: %s", out)
			}
			expectWhole(t, open, path, runs)
		}
	}
}

func TestNewerFileIsRefusedUntouched(t *testing.T) {
	path, newer := released(t, "finished.db"), fileFormat()
	newer.Migrations = append(newer.Migrations, Statements("CREATE TABLE later (n INTEGER)"))
	file, err := sqlitefile.OpenWriter(t.Context(), path, newer)
	must(t, err)
	must(t, file.Close())
	before, _ := os.ReadFile(path)
	for _, open := range []func(context.Context, string) (*DB, error){ReadFile, OpenFile} {
		_, err := open(t.Context(), path)
		if after, _ := os.ReadFile(path); err == nil || !bytes.Contains([]byte(err.Error()), []byte("from a newer crawlvet")) || !bytes.Equal(before, after) {
			t.Errorf("got %v, or the file changed", err)
		}
	}
}
