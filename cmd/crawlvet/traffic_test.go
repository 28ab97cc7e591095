package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
	"github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

// visitedSite is a crawl to import traffic and logs beside.
type visitedSite struct {
	*testserver.Server
	t       *testing.T
	dir, db string
}

func crawlVisitedSite(t *testing.T) *visitedSite {
	t.Parallel()
	s := &visitedSite{t: t, dir: t.TempDir(), db: testpg.Store(t, "s.db")}
	s.Server = testserver.Start(t, testserver.Routes{
		"/robots.txt": testserver.Text("User-agent: *", "Disallow: /x/"),
		"/":           testserver.HTML(titled("Home", "<a href=/a>A</a><a href=/b>B</a><a href=/hidden>H</a><a href=/gone>G</a><a href=/lost>L</a><a href=/old>O</a>")),
		"/a":          testserver.HTML(titled("A", "First")),
		"/b":          testserver.HTML(titled("B", "Second")),
		"/hidden":     testserver.HTML(titled("Hidden", "<meta name=robots content=noindex>")),
		"/old":        testserver.Redirect("/a"),
	})
	crawlInto(t, s.dir, s.db, s.Server).expect(t, 0)
	return s
}

func (s *visitedSite) write(name, content string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(strings.ReplaceAll(content, "SITE", s.URL)), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

func (s *visitedSite) run(args string) ran {
	s.t.Helper()
	return run(s.t, s.dir, append(strings.Fields(args), "--db", s.db)...)
}

// expectRows checks some fields of the rows that keep accepts, or with nil of all.
func (s *visitedSite) expectRows(args, fields string, keep func(map[string]any) bool, want ...string) {
	s.t.Helper()
	var got []string
	for _, row := range s.run(args + " --format jsonl").jsonRows(s.t) {
		var cells []string
		for name := range strings.FieldsSeq(fields) {
			cells = append(cells, strings.TrimPrefix(fmt.Sprint(row[name]), s.URL))
		}
		if keep == nil || keep(row) {
			got = append(got, strings.Join(cells, " "))
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%s gives the %s\n%q, want\n%q", args, fields, got, want)
	}
}

func withCode(codes ...string) func(map[string]any) bool {
	return func(row map[string]any) bool { return slices.Contains(codes, row["code"].(string)) }
}

func TestTrafficWeighsTheAudit(t *testing.T) {
	s := crawlVisitedSite(t)
	s.expectRows("export findings", "url traffic", withCode("broken-link"), "/gone <nil>", "/lost <nil>")
	s.run("traffic").expect(t, 2, "no traffic is stored")
	s.run("export findings --fail-on traffic-at-risk").expect(t, 3, "no traffic is stored")

	s.write("first.csv", "Top pages,Clicks\nSITE/b,7\n")
	s.write("clicks.csv", "Top pages,Clicks\nSITE/a,100\nSITE/a?utm_source=x,50\nSITE/hidden,80\nSITE/lost,20\nSITE/old,10\nSITE/shop/unmet,40\nhttps://other.example/,999\n")
	s.run("traffic first.csv").expect(t, 0, "Stored: 7 clicks")
	s.run("traffic clicks.csv").expect(t, 0, "Stored: 300 clicks", "/shop/unmet", "1 row of other sites", "crawlvet crawl -i - --no-follow")
	for name, content := range map[string]string{
		"has no URL of": "Top pages,Clicks\nhttps://other.example/,1\n", "no column of traffic": "SITE/a\n", "choose one with --weight": "URL,Foo,Bar\nSITE/a,1,2\n",
	} {
		s.write("bad.csv", content)
		s.run("traffic bad.csv").expect(t, 2, name)
	}
	s.expectRows("export pages", "url depth traffic bot_hits", nil,
		"/ 0 0 <nil>", "/a 1 150 <nil>", "/b 1 0 <nil>", "/gone 1 0 <nil>", "/hidden 1 80 <nil>", "/lost 1 20 <nil>", "/old 1 10 <nil>")
	s.expectRows("export findings", "severity code url traffic", withCode("broken-link", "traffic-at-risk", "orphan-with-traffic"),
		"error traffic-at-risk /hidden 80", "error traffic-at-risk /lost 20", "error broken-link /lost 20", "error broken-link /gone 0", "warning orphan-with-traffic /shop/unmet 40")
	s.expectRows("export findings --agent GPTBot", "url", withCode("traffic-at-risk"))
	s.expectRows("traffic", "url traffic", nil, "/shop/unmet 40")

	s.write("old.txt", "")
	s.write("draft.txt", "User-agent: *\nDisallow: /b\nDisallow: /shop/\n")
	s.run("diff old.txt draft.txt --max-loss 14").expect(t, 0, "puts 40 clicks (13.3% of all) at risk")
	s.run("diff old.txt draft.txt --max-loss 13").expect(t, 1)

	// A baseline that has no traffic cannot tell that such a finding is new.
	crawlInto(t, s.dir, "base.db", s.Server).expect(t, 0)
	s.run("export findings --baseline base.db --fail-on error").expect(t, 0, "left out")

	s.Set("/a", testserver.HTML(titled("A", "<meta name=robots content=noindex>")))
	crawlInto(t, s.dir, s.db, s.Server).expect(t, 0, "traffic-at-risk")
	s.run("compare").expect(t, 1, "No longer indexable: 1 page, with 150 clicks (50.0% of all)")
	s.expectRows("export findings --baseline "+s.db, "url", withCode("traffic-at-risk"), "/a", "/old")
}

const realBot, fakeBot = "192.0.2.1", "198.51.100.77"

// logLine is a request that bore Googlebot's name, on a day of January 2020.
func logLine(address string, day int, path string, status int) string {
	at := time.Date(2020, 1, day, 10, 0, 0, 0, time.UTC).Format("02/Jan/2006:15:04:05 -0700")
	return fmt.Sprintf("%s - - [%s] \"GET %s HTTP/1.1\" %d 10 \"-\" \"Googlebot/2.1\"\n", address, at, path, status)
}

func personsLine(day int, request string, status int) string {
	return strings.NewReplacer("GET /", request, "Googlebot/2.1", "Mozilla/5.0 (X11; Linux) Firefox/140.0").Replace(logLine("203.0.113.5", day, "/", status))
}

func TestLogsBesideACrawl(t *testing.T) {
	s := crawlVisitedSite(t)
	shared := logLine(realBot, 2, "/a", 200) + logLine(realBot, 2, "/a", 200) + logLine(fakeBot, 2, "/b", 200)
	s.write("ranges.txt", "192.0.2.0/24\n")
	s.write("first.log", logLine(realBot, 1, "/", 200)+shared)
	s.write("second.log", shared+logLine(realBot, 20, "/a", 503)+logLine(realBot, 30, "/x/1", 200)+strings.Repeat(logLine(realBot, 30, "/hidden", 200), 20))

	for range 2 {
		s.expectRows("logs first.log --ranges Googlebot=ranges.txt", "bot hits verified fake", nil, "Googlebot 4 3 1")
	}
	s.expectRows("logs first.log", "hits verified fake", nil, "4 3 1")
	s.run("export findings --fail-on never-crawled").expect(t, 3, "the logs cover 2 days")

	// Only the days that have a line count, whoever sent it.
	s.run("logs second.log").expect(t, 1)
	s.run("export findings --fail-on never-crawled").expect(t, 3, "the logs cover 4 days")
	var visits string
	for day := range 30 {
		visits += personsLine(day+1, "GET /", 200)
	}
	s.write("people.log", visits)

	s.run("logs second.log first.log people.log --ranges Googlebot=ranges.txt -o bots.html").expect(t, 1, "26 hits stored", "today's file was used")
	s.expectRows("export pages", "url bot_hits last_bot_hit", func(row map[string]any) bool { return row["indexable"] == true },
		"/ 1 2020-01-01T10:00:00Z", "/a 3 2020-01-20T10:00:00Z", "/b 0 <nil>")
	s.expectRows("export findings", "severity code url", withCode("never-crawled", "bot-errors", "robots-violation", "bot-orphan", "bot-waste"),
		"warning bot-errors /a", "warning never-crawled /b", "info robots-violation /x/1", "info bot-waste /hidden", "info bot-orphan /x/1")
	s.run("report -o report.html").expect(t, 0)
	for _, name := range []string{"bots.html", "report.html", s.db} {
		content, _ := os.ReadFile(filepath.Join(s.dir, filepath.Base(name)))
		if bytes.Contains(content, []byte(fakeBot)) || name != s.db && !bytes.Contains(content, []byte("Hits by day")) {
			t.Errorf("%s has an address, or no chart", name)
		}
	}
	s.write("clicks.csv", "Top pages,Clicks\nSITE/hidden,80\n")
	s.run("traffic clicks.csv").expect(t, 0)
	s.expectRows("export findings", "code url", withCode("traffic-at-risk", "bot-waste"), "traffic-at-risk /hidden")

	s.write("common.log", strings.ReplaceAll(logLine(realBot, 1, "/", 200), ` "-" "Googlebot/2.1"`, ""))
	s.run("logs common.log --replace").expect(t, 3, "no User-Agent", "The store is as it was")
	s.expectRows("logs first.log", "hits", nil, "26")
	s.expectRows("logs first.log --replace", "hits", nil, "4")
}

func TestAKilledImportLeavesNothing(t *testing.T) {
	s := crawlVisitedSite(t)
	s.write("first.log", logLine(realBot, 1, "/", 200))
	s.run("logs first.log").expect(t, 0)
	cmd := exec.CommandContext(t.Context(), "crawlvet", "logs", "-", "--db", s.db)
	cmd.Dir = s.dir
	in, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// A pipe holds little, so most of these are stored by the time that the last is written.
	for n := range 30_000 {
		if _, err := fmt.Fprint(in, logLine(realBot, 2, fmt.Sprint("/a?n=", n, strings.Repeat("x", 200)), 200)); err != nil {
			t.Fatal(err)
		}
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	s.expectRows("logs first.log", "hits", nil, "1")
}

func TestNothingPrivateComesOutOfALog(t *testing.T) {
	s := crawlVisitedSite(t)
	log := personsLine(1, "POST /send", 200) + personsLine(1, "GET /missing", 404) + logLine(realBot, 1, "/style.css?ver=1", 200)
	for _, target := range []string{
		"/a?utm_source=x", "/unlinked", "/posts/7/delete", "/logo.png", "/robots.txt",
		"/unsubscribe?email=jane@x.test&token=HUSH", "/wp-login.php?action=rp&key=HUSH&login=jane", "/invite/HUSH1a2b3c4d",
	} {
		log += personsLine(1, "GET "+target, 200) + logLine(realBot, 1, target, 200)
	}
	s.write("access.log", log+personsLine(1, "GET /b?q=jane", 200))
	printed := s.run("traffic access.log").expect(t, 0, "Stored: 3 requests", "4 rows whose URL may be private").stdout
	s.expectRows("traffic", "url traffic", nil, "/unlinked 1")
	printed += s.run("logs access.log --by url --format csv").expect(t, 0, "/unsubscribe?email=REDACTED&token=REDACTED").stdout
	s.expectRows("export findings", "code url count", withCode("orphan-with-traffic", "bot-orphan"), "orphan-with-traffic /unlinked 1", "bot-orphan /unlinked 1")
	s.run("report -o report.html").expect(t, 0)
	for _, name := range []string{"report.html", s.db} {
		content, _ := os.ReadFile(filepath.Join(s.dir, filepath.Base(name)))
		if all := printed + string(content); strings.Contains(all, "HUSH") || strings.Contains(all, "jane") {
			t.Errorf("a secret is printed, or is in %s", name)
		}
	}

	s.Forget()
	run(t, s.dir, "crawl", "-i", "access.log", "--base", s.URL, "--no-follow", "--rate=0", "--db=replay.db").expect(t, 0)
	if got := s.Targets(); !slices.Contains(got, "/unlinked") || slices.ContainsFunc(got, regexp.MustCompile("HUSH|delete|send").MatchString) {
		t.Errorf("a crawl of the log asked for %q", got)
	}
}

func TestStoredHitsAreJudgedByTheFileInForce(t *testing.T) {
	s := crawlVisitedSite(t)
	address := s.db
	if !strings.Contains(address, "://") {
		address = filepath.Join(s.dir, address)
	}
	db, err := useCases.OpenToImport(t.Context(), address)
	must(t, err)
	version := func(number, first, last int, closed string) store.RobotsVersion {
		day := func(n int) time.Time { return time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC) }
		return store.RobotsVersion{Origin: s.URL, Number: number, FirstSeen: day(first), LastSeen: day(last), Status: 200, Body: []byte("User-agent: *\nDisallow: " + closed)}
	}
	must(t, db.CommitWatch(t.Context(), "", store.WatchChange{
		Watch: store.Watch{State: []byte("{}")}, Versions: []store.RobotsVersion{version(1, 1, 10, "/a"), version(2, 11, 20, "/b")},
	}))
	db.Close()

	log := logLine(realBot, 11, "/b", 200)              // within the day of grace
	for _, path := range []string{"/a", "/b", "/x/1"} { // today's file forbids only the last
		log += logLine(realBot, 5, path, 200) + logLine(realBot, 15, path, 200)
	}
	s.write("access.log", log)
	s.write("ranges.txt", "192.0.2.0/24\n")
	s.expectRows("logs access.log --ranges Googlebot=ranges.txt --by rule", "rule hits first", nil,
		"Disallow: /a 1 2020-01-05T10:00:00Z", "Disallow: /b 1 2020-01-15T10:00:00Z")
	advice := "warning " + checks.Lookup("robots-violation").Fix
	s.expectRows("export findings", "severity fix", withCode("robots-violation"), advice, advice)
	if strings.Contains(advice, "refuse") || !strings.Contains(advice, "password") {
		t.Errorf("the advice on a real Googlebot is %q", advice)
	}
}

func TestWhatAClientGetsAgreesWithTheFindings(t *testing.T) {
	s := crawlVisitedSite(t)
	s.Set("/b", testserver.HTML(titled("A", "First")))
	crawlInto(t, s.dir, s.db, s.Server).expect(t, 0)
	if sitemap := s.run("export sitemap").expect(t, 0, "/a</loc>", "1 URL with the same content").stdout; strings.Contains(sitemap, "/b</loc>") {
		t.Errorf("the sitemap lists a copy:\n%s", sitemap)
	}
	s.write("clicks.csv", "Top pages,Clicks\nSITE/one,4321\nSITE/two,5\n")
	s.run("traffic clicks.csv").expect(t, 0)
	s.run("report -o audit.xlsx").expect(t, 0)
	book, err := zip.OpenReader(filepath.Join(s.dir, "audit.xlsx"))
	must(t, err)
	defer book.Close()
	var sheets string
	for _, file := range book.File {
		content, _ := fs.ReadFile(book, file.Name)
		sheets += string(content)
	}
	for _, wanted := range []string{`>Traffic<`, `<v>4321</v>`, `no link leads to them</t></is></c><c[^>]*><v>2</v>`} {
		if !regexp.MustCompile(wanted).MatchString(sheets) {
			t.Errorf("the workbook lacks %s", wanted)
		}
	}
	if strings.Contains(sheets, "--format") {
		t.Error("the workbook has a command line")
	}
}
