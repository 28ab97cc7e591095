package main

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestARunThatSawLessHidesNoLoss(t *testing.T) {
	t.Parallel()
	home := HTML("<title>Home</title><p>Welcome<a href=/a>A</a><a href=/b>B</a>")
	for name, flags := range map[string][]string{
		"a limit": {"--max-pages", "1"}, "a spot check": {"--no-follow"}, "one section": {"--include", "/a"}, "a bot check": nil,
	} {
		t.Run(name, func(t *testing.T) {
			dir, site := t.TempDir(), Start(t, Routes{"/": home, "/a": HTML("<title>A</title><p>First"), "/b": HTML("<title>B</title><p>Second")})
			crawl := func(flags ...string) ran {
				return run(t, dir, append([]string{"crawl", site.URL, "--db", "s.db", "--rate", "0"}, flags...)...)
			}
			crawl().expect(t, 0)
			if flags == nil {
				site.Set("/", HTML("", "Cf-Mitigated: challenge"))
			}
			crawl(append(flags, "--keep", "1")...).expect(t, 0)
			site.Set("/", home)
			site.Set("/b", HTML("<title>B</title><p>Second", "X-Robots-Tag: noindex"))
			crawl("--baseline", "s.db", "--fail-on", "error").expect(t, 1, "newly-not-indexable")
			run(t, dir, "compare", "--db", "s.db").expect(t, 1, "the comparison is with run 1", "/b")
		})
	}
}

func TestAGateDoesNotPassOnTheRunBeforeAnUnfinishedOne(t *testing.T) {
	t.Parallel()
	dir, site := t.TempDir(), Start(t, Routes{"/": HTML("<title>Home</title><p>Welcome")})
	crawl := []string{"crawl", site.URL, "--db", "s.db", "--max-wait", "100ms"}
	run(t, dir, crawl...).expect(t, 0)
	site.Set("/robots.txt", Answer(503, ""))
	run(t, dir, crawl...).expect(t, 3)
	run(t, dir, "export", "findings", "--db", "s.db", "--fail-on", "error").expect(t, 3, "run 2 is unfinished")
	run(t, dir, "export", "findings", "--db", "s.db", "--fail-on", "error", "--run", "1").expect(t, 0)
}

func TestAnOutputDoesNotReplaceAnInputThatIsNamedElsewhere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{"p.toml": "db = 's.db'\ninput = ['l.csv']\n", "s.html": "User-agent: *\n", "l.csv": "https://a.test/\n"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	run(t, dir, "export", "pages", "--config", "p.toml", "-o", "l.csv").expect(t, 2, "would replace")
	run(t, dir, "report", "--db", "s.db", "--robots", "s.html").expect(t, 2, "would replace")
}
