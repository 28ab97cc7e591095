package flips

import (
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

func TestRowsOfOtherHostsAreLeftOut(t *testing.T) {
	before, after := robots.Parse(nil), robots.Parse([]byte("User-agent: *\nDisallow: /a"))
	for source, want := range map[string][2]string{
		"https://shop.test/robots.txt":    {"blocks 1 URL (50% of the list)", "Left out: 3 rows of other hosts, such as blog.test"},
		"https://staging.test/robots.txt": {"blocks 2 URLs (40% of the list)", "more than one host (blog.test, shop.test)"},
		"":                                {"blocks 2 URLs (40% of the list)", "more than one host (blog.test, shop.test)"},
	} {
		from, _ := weburl.Parse(source)
		list := NewList(before, after, []robots.Agent{{Token: "*"}}, from, weburl.URL{})
		for _, row := range [][2]string{{"", "/b"}, {"blog.test", "/a"}, {"www.shop.test", "/a"}, {"blog.test", "/b"}, {"blog.test", "/c"}} {
			list.Add(row[0], Row{Address: row[0] + row[1], Target: row[1]})
		}
		if results, note := list.Results(); !strings.Contains(results[0].Headline(""), want[0]) || !strings.Contains(note, want[1]) {
			t.Errorf("from %q: %s. %s", source, results[0].Headline(""), note)
		}
	}
}
