//go:build unix

package faults

import (
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/cluster"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
)

// maxMB is the memory that a crawl may take, whatever the site does.
const maxMB = 300

var crawlvet Program

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are processors.
	_ = flag.Set("test.parallel", "16")
	dir, err := os.MkdirTemp("", "faults")
	if err == nil {
		defer os.RemoveAll(dir)
		crawlvet, err = Build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "crawl.db") }

// crawlArgs are those of a crawl of the whole site, as a list.
func crawlArgs(site *Site, db string, promise Promise, more ...string) []string {
	return append([]string{
		"crawl", "-i", site.ListFile(), "--db", db, "--no-sitemaps",
		"--rate", fmt.Sprint(promise.Rate), "--conns", fmt.Sprint(promise.Conns),
	}, more...)
}

func open(t *testing.T, address string) *store.DB {
	t.Helper()
	if postgres.IsURL(address) {
		db, err := cluster.Read(t.Context(), address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		return db.DB
	}
	db, err := store.ReadFile(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func checkMemory(t *testing.T, p *Process) {
	t.Helper()
	if t.Logf("peak memory %d MB, CPU %v", p.PeakMB(), p.CPU()); p.PeakMB() > maxMB {
		t.Errorf("the process held %d MB, want at most %d", p.PeakMB(), maxMB)
	}
}

// pause is a page that says when it is first asked for, and answers once released.
func pause(reached chan<- struct{}, release <-chan struct{}) Fault {
	return Fault{Path: "/pause", Ends: store.Fetched, Serve: once(func(http.ResponseWriter, *http.Request, int) {
		close(reached)
		<-release
	})}
}

// trusting accepts the certificates of the site's authority.
func trusting(t *testing.T) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(read(t, AuthorityFile(t)))
	return &tls.Config{RootCAs: roots}
}
