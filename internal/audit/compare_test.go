package audit_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	. "github.com/crawlvet/crawlvet/internal/testkit/testaudit"
	. "github.com/crawlvet/crawlvet/internal/testkit/testserver"
)

func TestCompare(t *testing.T) {
	const staging = "http://staging.test"
	live := Routes{"/a": Doc(Canonical("/a")), "/b": Doc(), "/c": Doc(), "/gone": Doc(), "/sitemap.xml": URLSet("/")}
	live["/"] = Doc("/a", "/b", "/c", "/gone", Canonical("/"))
	before := Google(t, live)
	after := As(Crawl(t, Routes{
		"/robots.txt": Text("User-agent: Googlebot", "Disallow: /c"), "/": Doc("/a", "/b", "/c", "/new", Canonical("/")), "/sitemap.xml": URLSet("/"),
		"/a": Doc(`<link rel=canonical href="/a">`, Noindex), "/b": Redirect("/"), "/c": Doc(), "/new": Doc(),
	}, Setup{Seed: staging}), "Googlebot")
	expectChanges(t, audit.Compare(before, after, Must(audit.ParseHostMap([]string{"staging.test=a.test"}))),
		"no longer indexable: blocked by robots.txt line 2 (Disallow: /c)", "/c verdict allowed>blocked",
		"no longer indexable: noindex", "/a indexable true>false", "/a directives >noindex",
		"no longer indexable: redirect", "/b status 200>301", "/b indexable true>false", "/b redirect_to >/",
		"robots.txt changed", "/robots.txt robots_txt >User-agent: Googlebot; Disallow: /c",
		"gone", "/gone present true>false", "new", "/new present false>true")

	live["/a"] = Doc("/under")
	partial := As(Crawl(t, live, Setup{Bounds: engine.Bounds{MaxPages: 1}}), "Googlebot")
	expectChanges(t, audit.Compare(Google(t, live), partial, nil))
}

// expectChanges needs each group's cause, followed by its changes.
func expectChanges(t *testing.T, c *audit.Comparison, want ...string) {
	t.Helper()
	var got []string
	for _, g := range c.Groups {
		got = append(got, g.Cause)
		for c := range g.Changes {
			got = append(got, strings.ReplaceAll(fmt.Sprintf("%s %s %s>%s", c.URL, c.Field, c.Before, c.After), Home, ""))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("changes\n got %q\nwant %q", got, want)
	}
}

func TestNotReachedIsNotGone(t *testing.T) {
	t.Parallel()
	site := Routes{"/": Doc("/a", "/c"), "/a": Doc("/b", "/c"), "/b": Doc("/b/deeper"), "/b/deeper": Doc(), "/c": Doc()}
	for name, c := range map[string]struct {
		changed          Routes
		gone             []string
		notReached, lost int
	}{
		"nofollow":                  {Routes{"/": Doc("/a", "/c", `<meta name=robots content="noindex,nofollow">`)}, nil, 2, 1},
		"a block":                   {Routes{"/robots.txt": Text("User-agent: *", "Disallow: /a")}, nil, 2, 1},
		"a server error":            {Routes{"/a": Answer(500, "")}, nil, 2, 1},
		"a sign-in":                 {Routes{"/a": Answer(401, "")}, nil, 2, 1},
		"one of two ways is unread": {Routes{"/": Doc("/a"), "/a": Answer(500, "")}, nil, 3, 1},
		"the link is removed":       {Routes{"/a": Doc("/c")}, []string{"gone", "/b present true>false", "/b/deeper present true>false"}, 0, 0},
		"its page is removed":       {Routes{"/a": Answer(404, "")}, []string{"gone", "/b present true>false", "/b/deeper present true>false"}, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			routes := maps.Clone(site)
			maps.Copy(routes, c.changed)
			before, after := Google(t, site), Google(t, routes)
			if back := audit.Compare(after, before, nil); (back.Counts["new"] == 0) != (c.gone == nil) {
				t.Errorf("the other way round, %d URLs are new", back.Counts["new"])
			}
			before.SpillLinks()
			expectChanges(t, audit.Compare(before, after, nil, audit.FieldPresent), c.gone...)
			if all := audit.Compare(before, after, nil); all.NotReached != c.notReached || all.LostIndexability != c.lost {
				t.Errorf("%d not reached and %d lost", all.NotReached, all.LostIndexability)
			}
		})
	}
}

func TestTheLossOfTheStartPageComesFirst(t *testing.T) {
	t.Parallel()
	before := Google(t, Routes{"/": Doc("/a", "/b"), "/a": Doc(), "/b": Doc()})
	after := Google(t, Routes{"/": Doc("/a", "/b", Noindex)})
	expectChanges(t, audit.Compare(before, after, nil, audit.FieldIndexable),
		"no longer indexable: noindex", "/ indexable true>false",
		"no longer indexable: answers 404 Not Found", "/a indexable true>false", "/b indexable true>false")
}
