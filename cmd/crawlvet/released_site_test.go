package main

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/testkit/faults"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

var releasedProgram = flag.String("released", "", "write testdata/format1 anew with the crawlvet 0.1.0 at this `path`")

// releasedSite is the site that the stores in testdata/format1 hold, so it never
// changes. Between them, its pages fill every column of format 1.
func releasedSite(t *testing.T) (site *Server, crawl []string) {
	document := func(title, body string, headers ...string) http.HandlerFunc {
		return HTML(`<html lang=en><title>`+title+`</title>`+body+`<h1>`+title+`</h1><p>All about `+title+`.`, append(headers, `ETag: "1"`)...)
	}
	site = Start(t, Routes{
		"/robots.txt": Text("User-agent: *", "Disallow: /private", "Sitemap: http://shop.test/map.xml"),
		"/map.xml": Answer(200, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>http://shop.test/</loc></url>
			<url><loc>http://shop.test/hidden</loc></url><url></url></urlset>`, "Content-Type: application/xml"),
		"/": document("Café ツ", `<meta name=description content="The shop"><script src=/app.js></script><a href=/a>First</a>
			<a href=/hidden rel=next>Hidden</a><a href=/private>Private</a><a href=/moved>Moved</a><a href=/gone>Gone</a><a href=/wall>Wall</a>`),
		"/a":      document("A", `<link rel=canonical href="mailto:a@shop.test"><a href=/b>B</a><img src=/i.png alt=Picture>`),
		"/b":      document("B", `<a href=/last>Last</a>`),
		"/last":   document("Last", `<link rel=canonical href=http://shop.test/b>`),
		"/hidden": document("Hidden", `<meta name=googlebot content=noindex>`, "X-Robots-Tag: nosnippet"),
		"/moved":  Answer(301, "", "Location: /a", "Set-Cookie: seen=1"),
		"/wall":   Answer(403, "", "Cf-Mitigated: challenge"),
	})
	// Behind a proxy, the site has the same URLs whatever its port.
	proxy := Start(t, Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		r.RequestURI = r.URL.RequestURI()
		site.ServeHTTP(w, r)
	}})
	return site, []string{"crawl", "http://shop.test", "--rate", "0", "--proxy", proxy.URL}
}

func releasedPath(t *testing.T, name string) string {
	return filepath.Join(testenv.Root(t), "testdata", "format1", name+".gz")
}

func readReleased(t *testing.T, name string) []byte {
	t.Helper()
	zipped, err := os.ReadFile(releasedPath(t, name))
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	must(t, err)
	content, err := io.ReadAll(reader)
	must(t, err)
	return content
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestWriteReleasedStores is how testdata/format1 was made. Without -released it
// checks that the files are those of format 1.
func TestWriteReleasedStores(t *testing.T) {
	if *releasedProgram != "" {
		writeReleasedStores(t, *releasedProgram)
	}
	const userVersion = 63 // the offset of its last byte in a SQLite header
	for _, name := range []string{"finished.db", "interrupted.db", "survey.db"} {
		if format := readReleased(t, name)[userVersion]; format != 1 {
			t.Errorf("%s has format %d", name, format)
		}
	}
}

func writeReleasedStores(t *testing.T, program string) {
	dir, cluster := t.TempDir(), testpg.Start(t).Database(t)
	save := func(name string, content []byte) {
		var zipped bytes.Buffer
		writer := gzip.NewWriter(&zipped)
		_, _ = writer.Write(content)
		must(t, writer.Close())
		must(t, os.WriteFile(releasedPath(t, name), zipped.Bytes(), 0o644))
	}
	output := func(args ...string) []byte {
		out, err := exec.Command(program, args...).Output()
		must(t, err)
		return out
	}
	site, crawl := releasedSite(t)
	finished, interrupted := filepath.Join(dir, "finished.db"), filepath.Join(dir, "interrupted.db")
	for _, db := range []string{finished, interrupted, cluster} {
		output(append(crawl, "--db", db)...)
	}
	for _, table := range []string{"pages", "links", "findings"} {
		save(table+".jsonl", output("export", table, "--db", finished, "--format", "jsonl"))
	}
	for _, db := range []string{filepath.Join(dir, "survey.db"), cluster} {
		save("survey.jsonl", output("survey", site.URL, "--agent", "GPTBot", "--db", db, "--format", "jsonl"))
	}
	// A second crawl is killed midway, which leaves a write-ahead log and a held host.
	site.Set("/last", Hang)
	for _, db := range []string{interrupted, cluster} {
		site.Forget()
		process := faults.Program(program).Start(t, append(crawl, "--db", db)...)
		faults.Await(t, "the last page", func() bool { return site.Count("/last") > 0 })
		time.Sleep(100 * time.Millisecond)
		process.Kill()
	}
	for _, name := range []string{"finished.db", "interrupted.db", "interrupted.db-wal", "survey.db"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		save(name, content)
	}
	// What is left is plain SQL, with no command of psql and nothing of this machine.
	testpg.Exec(t, cluster, "UPDATE crawlvet.workers SET machine = 'worker.test'; UPDATE crawlvet.river_job SET attempted_by = NULL; DELETE FROM crawlvet.river_leader")
	save("cluster.sql", regexp.MustCompile(`(?m)^(\\|--).*\n`).ReplaceAll([]byte(testpg.Dump(t, cluster, "--inserts")), nil))
}
