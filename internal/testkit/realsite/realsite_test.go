package realsite_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/realsite"
)

// shows fetches a URL through the site's stand-in, and looks for a text in it.
func shows(t *testing.T, site *realsite.Site, address, cookie, text string) bool {
	t.Helper()
	proxy, _ := url.Parse(site.Proxy())
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	req.Header.Set("Cookie", cookie)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s\n%s", address, resp.Status, site.Log())
	}
	return strings.Contains(string(body), text)
}

func expect(t *testing.T, what string, holds bool) {
	t.Helper()
	if !holds {
		t.Errorf("not so: %s", what)
	}
}

func TestWordPress(t *testing.T) {
	w := realsite.StartWordPress(t)
	w.AddContent(2)
	expect(t, "a post is served", shows(t, w.Site, w.AddPost("Otters", "<p>Seen at dawn"), "", "Seen at dawn"))
	expect(t, "categories have pages", shows(t, w.Site, w.URL+"/category/hills/", "", "Walk number 1"))
	expect(t, "robots.txt names the sitemap", shows(t, w.Site, w.URL+"/robots.txt", "", w.URL+"/wp-sitemap.xml"))
	w.SetOption("blog_public", "0")
	expect(t, "an option holds", shows(t, w.Site, w.URL, "", "noindex"))
	for _, mark := range []string{"first-mark", "second-mark"} {
		w.AddPlugin("mark", `add_action("wp_head", fn() => print("`+mark+`"));`)
		expect(t, "a plugin runs", shows(t, w.Site, w.URL, "", mark))
	}
	cookie := w.SignIn()
	expect(t, "the dashboard, which checks for updates, opens", shows(t, w.Site, w.URL+"/wp-admin/", cookie, "action=logout"))
	w.EndSessions()
	expect(t, "the session has ended", !shows(t, w.Site, w.URL, cookie, "action=logout"))

	expect(t, "another host has a stand-in", shows(t, w.Site, "https://outside.test/a", "", "stands in"))
	expect(t, "requests are recorded", slices.Equal(w.Outside(), []string{"outside.test/a"}) && slices.Contains(w.Requests(), "/robots.txt"))
}

func TestDokuWiki(t *testing.T) {
	d := realsite.StartDokuWiki(t)
	d.AddContent(2)
	expect(t, "a page with a feed is served", shows(t, d.Site, d.SavePage("otters", "Seen at dawn {{rss>http://outside.test/feed}}"), "", "Seen at dawn"))
	expect(t, "pages have revisions", shows(t, d.Site, d.URL+"/doku.php?id=hills:walk1&do=revisions", "", "Draft 2"))
	d.SetOption("title", "Walks")
	start := d.URL + "/doku.php?id=start"
	expect(t, "an option holds", shows(t, d.Site, start, "", "[Walks]"))
	cookie := d.SignIn()
	expect(t, "the user is signed in", shows(t, d.Site, start, cookie, "do=logout"))
	d.EndSessions()
	expect(t, "the session has ended", !shows(t, d.Site, start, cookie, "do=logout"))
}
