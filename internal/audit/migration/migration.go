// Package migration judges where the old URLs of a site that has moved lead.
package migration

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// Result is the gravest thing that is wrong with an old URL.
type Result string

// The results.
const (
	OK           Result = "ok"
	NoRedirect   Result = "no-redirect"
	WrongTarget  Result = "wrong-target"
	Temporary    Result = "temporary"
	Chain        Result = "chain"
	Loop         Result = "loop"
	Broken       Result = "broken"
	NotIndexable Result = "not-indexable"
	Blocked      Result = "blocked"
	NotGone      Result = "not-gone"
	Unknown      Result = "unknown"
	Invalid      Result = "invalid"
)

// Results lists them all.
func Results() []Result {
	return []Result{OK, Loop, Broken, Blocked, NotGone, NoRedirect, WrongTarget, NotIndexable, Temporary, Chain, Unknown, Invalid}
}

// IsFault reports whether something is known to be wrong.
func (r Result) IsFault() bool { return r != OK && r != Unknown && r != Invalid }

// Row is one line of a redirect map, with what came of it.
type Row struct {
	// URL and Expected are prepared addresses. Expected may be empty. Where the row is
	// Invalid, or ExpectsGone is set, they are as the map wrote them.
	URL, Expected string
	// ExpectsGone marks a URL that should answer 404 or 410, and AnyScheme an Expected that was written with no scheme.
	ExpectsGone, AnyScheme bool
	// Final is nil for a loop, and for a URL that was not asked for.
	Final  *audit.Page
	Hops   int
	Result Result
	Reason string
}

// manyToHome is how many old URLs must end on one home page to be taken for a catch-all.
const manyToHome = 3

// Judge fills in the rows from a crawl of their URLs. It returns how many of
// them are sent to a home page by a catch-all, whether or not the map expects that.
func Judge(v *audit.View, rows []Row) (sentHome int) {
	sources := map[*audit.Page]map[string]bool{} // by home page, the old URLs that end there
	for i := range rows {
		row := &rows[i]
		if row.Result == Invalid {
			continue
		}
		p := v.Find(row.URL)
		if p == nil {
			row.Result, row.Reason = Unknown, "it was not fetched"
			continue
		}
		if row.Final, row.Hops = p.Final(); p.Status() == 0 {
			row.Final = nil
		}
		if row.AnyScheme && row.Final != nil {
			scheme, _, _ := strings.Cut(row.Final.Address, "://")
			_, rest, _ := strings.Cut(row.Expected, "://")
			row.Expected = scheme + "://" + rest
		}
		row.Result, row.Reason = judge(v, p, row)
		if row.Final != nil && isHome(row.Final) && !isHome(p) {
			if sources[row.Final] == nil {
				sources[row.Final] = map[string]bool{}
			}
			sources[row.Final][row.URL] = true
		}
	}
	for i := range rows {
		row := &rows[i]
		if from := sources[row.Final]; len(from) >= manyToHome && from[row.URL] {
			sentHome++
			if row.Expected == "" && slices.Contains([]Result{OK, Temporary, Chain}, row.Result) {
				row.Result = WrongTarget
				row.Reason = "one of " + plain.Count(len(from), "URL") + " that are sent to the home page, which search engines may take for soft 404s"
			}
		}
	}
	return sentHome
}

// isHome is true of / and of names for it such as /index.php. A query, as in /?p=7, names another page.
func isHome(p *audit.Page) bool {
	name := strings.ToLower(strings.Trim(p.Target(), "/"))
	return !strings.Contains(name, "?") && slices.Contains([]string{"", "index", "default", "home"}, strings.TrimSuffix(name, path.Ext(name)))
}

func judge(v *audit.View, p *audit.Page, row *Row) (Result, string) {
	expected := row.Expected
	hops, loops := p.Redirects()
	last, count := hops[len(hops)-1], len(hops)-1
	ending := func() string {
		if count == 0 {
			return v.Reason(last)
		}
		return "its target: " + v.Reason(last)
	}
	switch cause := last.Cause; {
	case loops:
		return Loop, audit.DescribeHops(hops)
	case count > audit.GoogleHops:
		return Chain, fmt.Sprintf("more than the %d hops that Googlebot follows", audit.GoogleHops)
	case cause == audit.BlockedByRobots:
		return Blocked, ending()
	case last.Status() == 0 || slices.Contains([]audit.Cause{audit.RulesNotKnown, audit.NoAnswer, audit.Challenged}, cause):
		return Unknown, ending() // it may redirect further
	case row.ExpectsGone && count > 0:
		return NotGone, audit.DescribeHops(hops)
	case row.ExpectsGone && (last.Status() == http.StatusGone || last.Status() == http.StatusNotFound):
		return OK, ""
	case last.Status() >= 300 || cause == audit.SoftError:
		return Broken, ending()
	case row.ExpectsGone:
		return NotGone, "answers " + audit.StatusText(last.Status())
	case expected != "" && last.Address != expected && count == 0:
		return NoRedirect, "answers " + audit.StatusText(last.Status()) + " itself"
	case expected != "" && last.Address != expected:
		return WrongTarget, missed(hops, expected)
	case last.Indexable == audit.No:
		return NotIndexable, ending()
	case slices.ContainsFunc(hops, isTemporary):
		return Temporary, audit.DescribeHops(hops)
	case count > 1:
		return Chain, audit.DescribeHops(hops)
	case last.Indexable == audit.NotKnown:
		return Unknown, ending()
	}
	return OK, ""
}

func isTemporary(p *audit.Page) bool {
	return p.Status()/100 == 3 && p.Status() != http.StatusMovedPermanently && p.Status() != http.StatusPermanentRedirect
}

func missed(hops []*audit.Page, expected string) string {
	switch last := hops[len(hops)-1]; {
	case slices.ContainsFunc(hops, func(p *audit.Page) bool { return p.Address == expected }):
		return "the expected URL itself redirects: " + audit.DescribeHops(hops)
	case isHome(last):
		return "ends on the home page"
	}
	return audit.DescribeHops(hops)
}
