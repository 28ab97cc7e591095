//go:build unix

package faults

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/crawler"
	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// edited returns a SQLite file's content after a statement.
func edited(t *testing.T, content []byte, statement string) []byte {
	t.Helper()
	path := writeFile(t, "edited.db", content)
	db, err := sql.Open("sqlite", path)
	if err == nil {
		_, err = db.Exec(statement)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return read(t, path)
}

// halfCrawled returns a site, and the content of a store that has half of it.
func halfCrawled(t *testing.T) (*Site, []byte) {
	site, path := NewSite(t), newFile(t)
	site.Add(&Host{Pages: 60})
	if _, err := crawlInProcess(t.Context(), site, path, 30); err != nil {
		t.Fatal(err)
	}
	return site, read(t, path)
}

// crawlInProcess resumes a crawl of the site's first host. A damaged store may
// name any address, so a dial for another is counted and never made.
func crawlInProcess(ctx context.Context, site *Site, path string, maxPages int) (strays int64, err error) {
	var refused atomic.Int64
	refuse := func() error { refused.Add(1); return errors.New("not the test's site") }
	_, err = crawler.Crawl(ctx, crawler.Config{
		Seeds: site.Seeds(), Store: path, Resume: true, NoSitemaps: true, MaxPages: maxPages, MaxWait: time.Millisecond,
		Limits: fetch.Limits{Rate: fetch.Unlimited},
		Network: fetch.Options{
			LookupIP: func(context.Context, string) ([]netip.Addr, error) { return nil, refuse() },
			Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
				if "http://"+address != site.hosts[0].origin {
					return nil, refuse()
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			},
		},
	})
	return refused.Load(), err
}

func TestUnusableFileIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	site, good := halfCrawled(t)
	requests := site.Requests()
	for name, c := range map[string]struct {
		content []byte
		says    string
	}{
		"text":            {[]byte("url,clicks\n/,3\n"), "is not a crawlvet crawl"},
		"another program": {edited(t, nil, "PRAGMA journal_mode = wal; CREATE TABLE notes (text)"), "is not a crawlvet crawl"},
		"newer":           {edited(t, good, "PRAGMA user_version = 99"), "newer crawlvet"},
		"cut":             {good[:len(good)/2], "damaged"},
		"cut in header":   {good[:80], "damaged"},
		"overwritten":     {append(good[:len(good)/2:len(good)/2], bytes.Repeat([]byte{0xAB}, len(good)/2)...), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, "given.db", c.content)
			crawlvet.Start(t, "crawl", site.Seeds()[0], "--db", path, "--no-sitemaps", "--resume").Expect(2, path, c.says)
			crawlvet.Start(t, "export", "pages", "--db", path).Expect(2, path, c.says)
			if files, _ := filepath.Glob(path + "*"); !bytes.Equal(read(t, path), c.content) || len(files) > 1 {
				t.Errorf("the file was changed, or others were left: %v", files)
			}
		})
	}
	if site.Requests() != requests {
		t.Errorf("%d requests were sent", site.Requests()-requests)
	}
}

// SQLite keeps no checksums, so it cannot see all damage. What it misses must
// still cause no forbidden request, no crash and no endless run.
func TestSilentDamage(t *testing.T) {
	t.Parallel()
	site, good := halfCrawled(t)
	damaged := map[string][]byte{
		"count of queued URLs": edited(t, good, "UPDATE crawls SET queued = queued + 5"),
		"host of a URL":        edited(t, good, "UPDATE crawl1_urls SET key = 'http://other.localhost/' || id WHERE state = 0"),
		"port of a URL":        edited(t, good, "UPDATE crawl1_urls SET key = 'http://127.1.0.1:1/' || id WHERE state = 0"),
		"want of a URL":        edited(t, good, "UPDATE crawl1_urls SET want = 200 WHERE state = 0"),
		"origin of a URL":      edited(t, good, "UPDATE crawl1_urls SET origin_id = 77 WHERE state = 0"),
		"status":               edited(t, good, "UPDATE crawls SET status = 9"),
	}
	var used []int
	for i, b := range good {
		if b != 0 {
			used = append(used, i)
		}
	}
	random := rand.New(rand.NewPCG(*seed, 1))
	for n := range 40 {
		content := bytes.Clone(good)
		for range 1 + random.IntN(3) {
			content[used[random.IntN(len(used))]] ^= 1 << random.IntN(8)
		}
		damaged[fmt.Sprint("bits ", n)] = content
	}
	for name, content := range damaged {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		strays, err := crawlInProcess(ctx, site, writeFile(t, "damaged.db", content), 0)
		if ctx.Err() != nil || strays > 0 && !strings.HasPrefix(name, "bits") {
			t.Errorf("%s: %v, after %d dials for other hosts", name, err, strays)
		}
		cancel()
		site.Interrupted()
	}
	site.CheckLog(Promise{})
}

// A process loses its locks on a file when it closes any handle of it. Another
// would then take itself for the last user, and delete the writer's log.
func TestReadingDuringACrawlLosesNothing(t *testing.T) {
	t.Parallel()
	site, path, sqlite3 := NewSite(t), newFile(t), testenv.Program(t, "sqlite3")
	reached, release := make(chan struct{}), make(chan struct{})
	site.Add(&Host{Pages: 200, Faults: []Fault{pause(reached, release)}})
	ended := make(chan error, 1)
	go func() {
		_, err := crawlInProcess(t.Context(), site, path, 0)
		ended <- err
	}()
	<-reached
	for _, err := range crawler.Pages(t.Context(), path) {
		if err != nil {
			t.Error(err)
		}
	}
	output, err := exec.Command(sqlite3, path, "SELECT COUNT(*) FROM crawls").CombinedOutput()
	if _, statErr := os.Stat(path + "-wal"); err != nil || statErr != nil {
		t.Errorf("sqlite3 printed %q (%v), and then: %v", output, err, statErr)
	}
	close(release)
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	site.Check(open(t, path), "", Promise{})
}
