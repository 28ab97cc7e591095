package demosite

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// GooglebotRanges are the addresses from which the real Googlebot of [Site.AccessLog] comes. They are reserved for examples.
const GooglebotRanges = "192.0.2.0/24\n"

// isNeglected is true of [Faulty].
func (s *Site) isNeglected() bool { return s.endless != "" }

// Clicks returns a made-up export of the shop's clicks in search.
func (s *Site) Clicks(origin string) string {
	var b strings.Builder
	b.WriteString("Top pages,Clicks\n")
	paths := []string{"/", "/coffee/", "/coffee/ethiopia-guji", "/coffee/kenya-nyeri", "/guides/pour-over", "/guides/espresso-at-home", "/gear/hand-grinder", "/gear/french-press", "/returns"}
	if s.isNeglected() {
		paths = append(paths, "/gift-cards", "/coffee/christmas-blend")
	}
	for rank, path := range paths {
		fmt.Fprintf(&b, "%s%s,%d\n", origin, path, 1900/(rank+1))
	}
	return b.String()
}

// AccessLog returns a made-up log of the five weeks before a time.
func (s *Site) AccessLog(until time.Time) string {
	const (
		days      = 35
		googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
		bingbot   = "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)"
		gptbot    = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)"
		browser   = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
	)
	var b strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	pages := slices.DeleteFunc(slices.Clone(s.listed), func(path string) bool {
		return s.pages[path] == nil || s.isNeglected() && (strings.HasPrefix(path, "/blog/page/") || path == "/guides/espresso-at-home")
	})
	at, next := until, 0
	hit := func(address, agent string, status int, path string) {
		at = at.Add(time.Duration(1+random.IntN(300)) * time.Second)
		fmt.Fprintf(&b, "%s - - [%s] \"GET %s HTTP/1.1\" %d %d \"-\" %q\n", address, at.Format("02/Jan/2006:15:04:05 -0700"), path, status, 900+random.IntN(4000), agent)
	}
	for day := range days {
		at = until.UTC().Truncate(24*time.Hour).AddDate(0, 0, day-days)
		hit("192.0.2.1", googlebot, 200, "/robots.txt")
		for range 8 + random.IntN(14) {
			hit("192.0.2.1", googlebot, 200, pages[next%len(pages)])
			hit(fmt.Sprint("203.0.113.", 1+random.IntN(250)), browser, 200, pages[random.IntN(len(pages))])
			next++
		}
		for range random.IntN(7) {
			hit("198.51.100.20", bingbot, 200, pages[random.IntN(len(pages))])
		}
		if !s.isNeglected() {
			continue
		}
		for range 2 + random.IntN(3) {
			hit("192.0.2.2", googlebot, 302, "/offers")
			hit("192.0.2.2", googlebot, 404, "/returns")
		}
		if day%4 == 0 {
			hit("192.0.2.2", googlebot, 404, "/coffee/christmas-blend")
			hit("198.51.100.40", gptbot, 200, "/guides/pour-over")
		}
		for n := 0; day%9 == 5 && n < 12; n++ {
			hit("198.51.100.66", googlebot, 404, "/wp-login.php")
		}
		if day >= days-3 {
			hit("192.0.2.1", googlebot, 503, "/gear/")
		}
	}
	return b.String()
}
