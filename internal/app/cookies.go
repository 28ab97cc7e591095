package app

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/option"
	"github.com/crawlvet/crawlvet/internal/read/cookiefile"
	"github.com/crawlvet/crawlvet/weburl"
)

const cookieFileOption = option.Name("cookie-file")

func (n Network) readCookies() ([]*http.Cookie, error) {
	if n.CookieFile == "" {
		return nil, nil
	}
	file, err := os.Open(n.CookieFile)
	if err != nil {
		return nil, option.Errorf("%s: %w", cookieFileOption, err)
	}
	defer file.Close()
	cookies, err := cookiefile.Read(file)
	if err != nil {
		return nil, option.Errorf("%s %s: %w", cookieFileOption, n.CookieFile, err)
	}
	return cookies, nil
}

// cookiesFor returns the file's live cookies for the registrable domains of some URLs.
// A browser's export may hold the user's sessions at every other site, where a link must not use them.
func (a *Access) cookiesFor(urls []weburl.URL) []*http.Cookie {
	if a.cookies == nil {
		return nil
	}
	owners, last := map[string]bool{}, ""
	for _, u := range urls {
		if host := u.Hostname(); host != last {
			owners[scope.Owner(host)], last = true, host
		}
	}
	return slices.DeleteFunc(slices.Clone(a.cookies), func(c *http.Cookie) bool {
		return !owners[scope.Owner(strings.TrimPrefix(c.Domain, "."))] || !c.Expires.IsZero() && c.Expires.Before(time.Now())
	})
}

// holdCookies gives the crawl the cookies for its seeds and lists. With none, it would audit a sign-in page.
func (j *Job) holdCookies() error {
	if j.Access.cookies == nil {
		return nil
	}
	held := &j.Access.Options.HeldCookies
	if *held = append(*held, j.Access.cookiesFor(slices.Concat(j.Plan.Seeds, j.Plan.List))...); len(*held) == 0 {
		return option.Errorf("%s has no cookie for this site that has not expired: sign in, and export it again", cookieFileOption)
	}
	return nil
}
