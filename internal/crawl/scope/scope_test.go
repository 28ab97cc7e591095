package scope

import (
	"testing"

	"github.com/crawlvet/crawlvet/weburl"
)

func parse(t *testing.T, text string) weburl.URL {
	t.Helper()
	u, err := weburl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestContains(t *testing.T) {
	for origin, want := range map[string][2]bool{ // without and with subdomains
		"https://www.a.test": {true, true}, "http://a.test": {true, true}, "https://b.a.test": {false, true},
		"https://a.test:81": {false, false}, "https://bada.test": {false, false}, "https://a.test.evil.test": {false, false}, "ftp://a.test": {false, false},
	} {
		for i, subdomains := range []bool{false, true} {
			s, _ := New(Rules{Subdomains: subdomains})
			if s.AddRoot("https://www.a.test"); s.Contains(origin) != want[i] {
				t.Errorf("%s with subdomains %v: want %v", origin, subdomains, want[i])
			}
		}
	}
}

func TestSameOwner(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a.co.uk", "shop.a.co.uk"}: true, {"a.co.uk", "b.co.uk"}: false, {"a.github.io", "b.github.io"}: false,
		{"127.0.0.1", "127.0.0.1:81"}: true, {"127.0.0.1", "127.9.0.1"}: false,
	} {
		if SameOwner(parse(t, "http://"+pair[0]), parse(t, "http://"+pair[1])) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}

func TestRealURLsAreNoTraps(t *testing.T) {
	for _, target := range []string{"/2020/01/01/01/", "/en/docs/en/docs/", "/a/node_modules/b/node_modules/c/node_modules/d", "/s?c=1&c=2&c=3&c=4", "/a//b///"} {
		if why := Trap(parse(t, "http://a.test"+target)); why != "" {
			t.Errorf("%s: %s", target, why)
		}
	}
}

func TestCalendarStep(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/c/2037/12", "/c/2038/01"}: true, {"/c?d=2037-12-31", "/c?d=2038-01-01"}: true, {"/c/1900-01", "/c/1899-12"}: true,
		{"/c?month=12&year=2037", "/c?month=1&year=2038"}: true, {"/c?year=2037&month=12", "/c?year=2038&month=1"}: true,
		{"/c/2027/12", "/c/2028/01"}: false, {"/item/2099", "/item/2100"}: false, {"/item/2099/1", "/item/2100/1"}: false,
		{"/history", "/history/1850/12"}: false,
	} {
		if CalendarStep(parse(t, "http://a.test"+pair[0]), parse(t, "http://a.test"+pair[1]), 2027) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}
