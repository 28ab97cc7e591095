package robots_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/conformance"
	"github.com/crawlvet/crawlvet/robots"
)

func BenchmarkDecideRealSites(b *testing.B) {
	type check struct {
		rules  *robots.Rules
		target string
	}
	for _, d := range dialects {
		var checks []check
		for _, c := range loadCases(b, "real-sites") {
			file := robots.Parse(c.Body)
			for token := range c.Agents {
				for _, url := range c.URLs {
					checks = append(checks, check{file.For(robots.Agent{Token: token, Dialect: d}), conformance.Target(url)})
				}
			}
		}
		b.Run(d.String(), func(b *testing.B) {
			for b.Loop() {
				for _, c := range checks {
					c.rules.Decide(c.target)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(checks)), "ns/check")
		})
	}
}

func BenchmarkParseRealSites(b *testing.B) {
	cases, googlebot := loadCases(b, "real-sites"), robots.LookupAgent("Googlebot")
	for b.Loop() {
		for _, c := range cases {
			robots.Parse(c.Body).For(googlebot)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(cases)), "ns/file")
}

// fullFile repeats lines up to the size limit, with a count in place of each N.
func fullFile(start, lines string) []byte {
	body := []byte(start)
	for i := 0; ; i++ {
		next := strings.ReplaceAll(lines, "N", fmt.Sprint(i))
		if len(body)+len(next) > robots.MaxSize {
			return body
		}
		body = append(body, next...)
	}
}

// fullFiles are as large as a file can be, each in a way that strains something else.
func fullFiles() map[string][]byte {
	const all = "User-agent: *\n"
	sharedGroup := fullFile(string(fullFile("", "User-agent: bN\n")[:80000])+"\n", "Disallow: /N/\n")[:robots.MaxSize/2]
	return map[string][]byte{
		"folders":    fullFile(all, "Disallow: /shop/N/\nAllow: /shop/N/item\n"),
		"wildcards":  fullFile(all, "Disallow: /*/cN/*?fN=\nAllow: /*.eN$\n"),
		"findings":   fullFile(all, "Disallow: /N/page\nDisalow: /N b\nDisallow: N\nfooN: bar\n"),
		"duplicates": fullFile(all, "Disallow: /a/\n"),
		"agents":     fullFile(all+"Disallow: /a/\n", "User-agent: botN\nCrawl-delay: N\nDisallow: /N/\n"),
		"one-run":    fullFile(all, "User-agent: Site N bot\nSitemap: /N\nLicense: N\n"),
		"shared":     fullFile(string(sharedGroup), "User-agent: bN\nDisallow: /own/\n"),
		"settings":   fullFile(string(fullFile("", "User-agent: bN\n")[:200000])+"\n", "License: N\nCrawl-delay: N\n"),
		"slips":      fullFile("", "User-agent: Googelbot\nUser-agent: Googlebot\nDisallow: /N/\n"),
		"stars":      fullFile(all, "Disallow: /"+strings.Repeat("*a", 8000)+"N\n"),
		"branches":   fullFile(all, "Disallow: /*a*N*b\nAllow: /*N*a*%2F*c$\n"),
	}
}

// BenchmarkKeystroke is what the web page does each time that the text changes.
func BenchmarkKeystroke(b *testing.B) {
	googlebot := robots.LookupAgent("Googlebot")
	for name, body := range fullFiles() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules := robots.Parse(body).For(googlebot)
				robots.Lint(body, robots.LintOptions{SkipProofs: true})
				for i := range 1000 {
					rules.Decide(fmt.Sprintf("/shop/%d/c%d/a-long-name?f%d=a", i, i, i))
				}
			}
		})
	}
}

func BenchmarkProofs(b *testing.B) {
	for name, body := range fullFiles() {
		b.Run(name+"/lint", func(b *testing.B) {
			for b.Loop() {
				robots.Lint(body, robots.LintOptions{})
			}
		})
		edited := append([]byte("User-agent: *\nAllow: /*/public-pages/*.css$\n"), body[:len(body)/2]...)
		b.Run(name+"/diff", func(b *testing.B) {
			for b.Loop() {
				robots.Diff(robots.Parse(body), robots.Parse(edited), robots.DiffOptions{})
			}
		})
	}
}

func BenchmarkDecideLongTarget(b *testing.B) {
	target := "/" + strings.Repeat("a", 8000)
	for _, name := range []string{"stars", "branches", "wildcards"} {
		rules := robots.Parse(fullFiles()[name]).For(robots.Agent{Token: "a"})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.Decide(target)
			}
		})
	}
}
