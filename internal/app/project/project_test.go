package project_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/app/project"
	"github.com/crawlvet/crawlvet/internal/app/watch"
	"github.com/crawlvet/crawlvet/internal/option"
)

func parse(t *testing.T, text string) *project.Project {
	t.Helper()
	p, err := project.Parse("dir/p.toml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"url = 'a.test'\n\nmax_pages = 3":                    `p.toml:3: unknown key "max_pages"; the nearest is max-pages`,
		"[[site]]\nurl = 'a.test'\nExcludes = []":            `p.toml:3: unknown key "Excludes"; the nearest is exclude`,
		"url = 'a.test'\n[alerts]\nslack = '$A'":             "p.toml:2: [alerts] is no table",
		"site = [{url = 'a.test'}]":                          "p.toml:1: unknown key \"site\"; the nearest is [[site]]",
		"url = 'a.test'\nrate.per = 1":                       "p.toml:2: rate: give a number",
		"url = 'a.test'\ntimeout = 30":                       "p.toml:2: timeout: give a time with its unit",
		"url = 'a.test'\nmax-pages = '10'":                   "p.toml:2: max-pages: give a whole number",
		"url = 'a.test'\nkeep = 1\nconns = 0":                "p.toml:3: conns takes a number from 1",
		"url = 'a.test'\ncrawl-every = 'often'":              `p.toml:2: crawl-every "often"`,
		"url = 'a.test'\nignore = ['no-such']":               "p.toml:2: ignore:",
		"url = 'a.test'\nonce = true":                        "p.toml:2: once is no key of a project: give --once",
		"url = 'a.test'\nkey-page = 'pricing'":               `p.toml:2: key-page "pricing" is neither a URL nor a path: start a path with /`,
		"url = a.test":                                       "p.toml:1:",
		"\nurl = 'http://'":                                  "p.toml:2:",
		"rate = 1\nrate = 2":                                 "p.toml:2:",
		"url = 'a.test'\n[[site]]\nurl = 'b.test'":           "p.toml:1: with [[site]] tables",
		"[[site]]\nurl = 'a.test'\n[[site]]":                 "p.toml:3: this [[site]] has no url",
		"[[site]]\nurl = 'a.test'\n[[site]]\nurl = 'a.test'": "p.toml:3: this site has the store and the name of the one on line 1",
		"webhook = 'https://h.test/hunter2'":                 `p.toml:1: webhook: it is a secret, so name the environment variable that holds it: webhook = "$CRAWLVET_WEBHOOK"`,
		"user = 'me:$hunter2'":                               "p.toml:1: user: it is a secret",
		"db = 'postgres://me:hunter2@db/x'":                  "p.toml:1: db: a password is a secret",
		"slack = https://h.test/hunter2":                     "p.toml:1:",
		"u\x00r\x00l\x00":                                    "is not UTF-8",
	} {
		if _, err := project.Parse("p.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v\nwant %s", text, err, want)
		}
	}
}

func TestSitesInheritAndPathsLeadFromTheFile(t *testing.T) {
	p := parse(t, `rate = 2
exclude = "/search"
ignore = ["broken-link"]
ca = "certs/ca.pem"
[[site]]
url = "a.test"
ignore = ["orphan"]
max-body = 5000
[[site]]
url = "b.test"
rate = 0.5
exclude = []
db = "all.db"
[[site]]
url = "c.test"
db = "all.db"`)
	a, b := p.Sites[0], p.Sites[1]
	if a.Rate != 2 || a.MaxBody != 5000 || a.DB != filepath.FromSlash("dir/a.test.db") || a.Name != "" || a.CA != filepath.FromSlash("dir/certs/ca.pem") ||
		!slices.Equal(a.Exclude, []string{"/search"}) || !slices.Equal(a.Ignore, []string{"broken-link", "orphan"}) {
		t.Errorf("%+v", a)
	}
	if b.Rate != 0.5 || b.Exclude != nil || b.DB != filepath.FromSlash("dir/all.db") || b.Name != "b.test" || b.CA != a.CA || len(b.Ignore) != 1 {
		t.Errorf("%+v", b)
	}
	if found, err := p.Find("https://c.test/x"); err != nil || found.Name != "c.test" {
		t.Errorf("%v, %v", found, err)
	}
	if _, err := p.Find(""); err == nil {
		t.Error("no site was named")
	}
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	site := parse(t, "url = 'a.test'\nrate = 2\nuser = '$LOGIN'\nheader = 'Authorization: Bearer ${TOKEN}'\nslack = '$UNSET'").Sites[0]
	t.Setenv("LOGIN", "file:x")
	t.Setenv("TOKEN", "t")
	if _, err := site.Settle(project.Flags{}); err == nil || !strings.Contains(err.Error(), "p.toml:5: slack: the environment variable UNSET is not set") {
		t.Errorf("%v", err)
	}
	given := watch.NewSite()
	given.User, given.Rate = "flag:x", 0
	expect := func(user string, rate float64, flags ...option.Name) {
		t.Helper()
		got, err := site.Settle(project.Flags{
			Values: &given, Given: func(name option.Name) bool { return slices.Contains(flags, name) }, Used: func(name option.Name) bool { return name != "slack" },
		})
		if err != nil || got.User != user || got.Rate != rate || got.Headers[0] != "Authorization: Bearer t" {
			t.Errorf("%+v, %v", got, err)
		}
	}
	expect("file:x", 2)
	t.Setenv("CRAWLVET_USER", "env:x")
	expect("env:x", 2)
	expect("flag:x", 0, "user", "rate")
}

func TestEveryLineOfTheStarterWorks(t *testing.T) {
	for _, urls := range [][]string{{"https://me:hunter2@a.test"}, {"a.test", "b.test/it's"}} {
		text, err := project.Starter(urls)
		if err != nil || strings.Contains(text, "hunter2") || len(parse(t, text).Sites) != len(urls) {
			t.Fatalf("%v\n%s", err, text)
		}
		uncommented := regexp.MustCompile(`(?m)^# ([a-z-]+ = )`).ReplaceAllString(text, "$1")
		if site := parse(t, uncommented).Sites[0]; site.MaxPages != 10000 || site.Emails == nil {
			t.Errorf("%+v", site)
		}
	}
}

func TestFormatReadsBackAndWritesNoSecret(t *testing.T) {
	site := watch.NewSite()
	site.Seeds, site.DB, site.Exclude, site.MaxDepth, site.Rate = []string{"a.test"}, "a.db", []string{`/it's "x"`, "/b"}, new(0), 0
	site.Timeout, site.MaxBody, site.Assets, site.User = option.Duration(time.Minute), 2_000_000, true, "me:hunter2"
	text := project.Format(site)
	p, err := project.Parse("p.toml", []byte(text))
	site.User = "$CRAWLVET_USER"
	if err != nil || !reflect.DeepEqual(p.Sites[0].Site, site) || strings.Count(text, "\n") != 9 {
		t.Errorf("%v\n%s", err, text)
	}
}

// An option of a type that the file cannot set must not pass unnoticed.
func TestEveryOptionIsAKey(t *testing.T) {
	site := watch.NewSite()
	for _, o := range option.Of(&site) {
		if !slices.ContainsFunc([]string{"true", "1", `"1s"`, `"$A"`}, func(value string) bool {
			_, err := project.Parse("p.toml", []byte(string(o.Name)+" = "+value))
			return err == nil
		}) {
			t.Errorf("no file can set %s", o.Name)
		}
	}
}

func TestRemoveIgnoreKeepsTheRest(t *testing.T) {
	const url, inherited = "url = 'a.test'\n", "ignore = ['orphan']\n[[site]]\nurl = 'a.test'\n"
	for before, want := range map[string]string{
		url + "ignore = [\n  'orphan', # why\n  'trap', # t\n]": url + "ignore = [\n  'trap', # t\n]",
		url + "ignore = [\r\n  'orphan'\r\n]":                   url + "ignore = [\r\n]",
		url + `ignore = ["orphan", 'orphan=/a'] # orphan`:       url + "ignore = ['orphan=/a'] # orphan",
		url + "ignore = [\n  'trap', 'orphan', # both\n]":       url + "ignore = [\n  'trap', # both\n]",
		url + "ignore = 'orphan' # why":                         url + "ignore = [] # why",
		url + "ignore = 'trap'":                                 url + "ignore = 'trap'",
		inherited:                                               inherited,
	} {
		path := filepath.Join(t.TempDir(), "crawlvet.toml")
		if err := project.Create(path, before); err != nil {
			t.Fatal(err)
		}
		err := project.RemoveIgnore(path, "a.test", "orphan")
		if got, _ := os.ReadFile(path); string(got) != want || (err != nil) != (before == inherited) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestAddIgnoreKeepsTheRest(t *testing.T) {
	const item = "\n  'orphan=/a', # on purpose"
	for before, want := range map[string]string{
		"url = 'a.test' # ours":                                "url = 'a.test' # ours\nignore = [" + item + "\n]",
		"url = 'a.test'\r\n# end\r\n":                          strings.ReplaceAll("url = 'a.test'\nignore = ["+item+"\n]\n# end\n", "\n", "\r\n"),
		"url = 'a.test'\nignore = 'trap' # why\n":              "url = 'a.test'\nignore = [" + item + "\n  'trap',\n] # why\n",
		"url = 'a.test'\nignore = ['trap']\n":                  "url = 'a.test'\nignore = [" + item + "\n  'trap']\n",
		"url = 'a.test'\nignore = [ # all\n  'trap', # t\n]\n": "url = 'a.test'\nignore = [ # all" + item + "\n  'trap', # t\n]\n",
		"[[site]]\nurl = 'a.test'\n\n[[site]]\nurl = 'b.test'": "[[site]]\nurl = 'a.test'\nignore = [" + item + "\n]\n\n[[site]]\nurl = 'b.test'",
	} {
		path := filepath.Join(t.TempDir(), "crawlvet.toml")
		if err := project.Create(path, before); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := project.AddIgnore(path, "a.test", "orphan=/a", "on\npurpose"); err != nil {
				t.Fatalf("%q: %v", before, err)
			}
		}
		if project.AddIgnore(path, "a.test", "no-such", "") == nil || project.Create(path, "") == nil {
			t.Error("a bad code, or a second file, was taken")
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestInFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"crawlvet.toml": "oops", "clients.toml": "\uFEFFurl = 'a.test'", "pyproject.toml": "[project]", "empty.toml": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := project.InFolder(dir); err != nil || len(got) != 2 || got[0].Project == nil || got[1].Err == nil {
		t.Errorf("%+v, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("rate = 1\nignore = ['trap']\n[[site]]\nurl = 'a.test'\n'a'.b = {c = 1}\n[[site.x]]")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := project.Parse("p.toml", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "p.toml") || err == nil && len(p.Sites) == 0 {
			t.Errorf("%v, %v", p, err)
		}
	})
}
