package robots

import (
	"fmt"
	"slices"
	"strings"
)

// Checks of what the file does to search engines.

// checkSearchAccess looks for a file that shuts out all crawlers or a main search engine.
func (l *linter) checkSearchAccess() {
	blocksAll := func(r rule) bool { return !r.allow && strings.Trim(r.value(l.file.source), "/*$") == "" }
	if !slices.ContainsFunc(l.file.rules, blocksAll) {
		return
	}
	engines := []Agent{LookupAgent("Googlebot"), LookupAgent("bingbot")}
	someEngineAdmitted := slices.ContainsFunc(engines, func(a Agent) bool {
		return l.file.For(a).Access() != Blocked
	})
	for _, a := range append([]Agent{{Token: defaultToken}}, engines...) {
		rules := l.file.For(a)
		if rules.Access() != Blocked {
			continue
		}
		n := note{
			code: CodeBlocksEverything, severity: Warning, line: int32(rules.Decide("/").Line), example: "/",
			message: fmt.Sprintf("This blocks the whole site for %s. Its pages drop out of that search engine, or are listed with no description.", a.Token),
			fix:     `To allow crawling, write an empty "Disallow:". If it is meant, add the comment "# crawlvet: ignore blocks-everything".`,
		}
		if a.Token == defaultToken {
			n.message = "This blocks the whole site for every crawler that has no group of its own. Pages drop out of search, or are listed with no description."
			if someEngineAdmitted {
				n.severity = Info
				n.message = "This blocks the whole site for every crawler that has no group of its own."
			} else {
				l.checkAdsBot(n.line)
			}
		}
		l.report(n)
	}
}

func (l *linter) checkAdsBot(line int32) {
	if l.file.For(LookupAgent("AdsBot-Google")).Choice() != DefaultIgnored {
		return
	}
	l.report(note{
		code: CodeAdsbotNotCovered, severity: Info, line: line, example: "/",
		message: "AdsBot-Google, AdsBot-Google-Mobile and Mediapartners-Google ignore the * group, so they may still fetch / and every other page.",
		fix:     "To block them too, add a User-agent line for each to this group. Ads that lead to the site may then stop.",
	})
}

// assetSample names a style or script that a pattern seems to be about.
func assetSample(pattern string) string {
	pattern = strings.TrimRight(pattern, "*$")
	if folder, ok := strings.CutSuffix(pattern, "/"); ok {
		pattern = folder
	} else if strings.HasSuffix(pattern, "*.css") || strings.HasSuffix(pattern, "*.js") {
		return "/" + strings.TrimPrefix(strings.ReplaceAll(pattern, "*", "main"), "/")
	}
	// Deep in a site, these names are as likely to be sections of its content.
	if strings.Count(pattern, "/") > 2 || strings.Contains(pattern, "*") || !strings.HasPrefix(pattern, "/") {
		return ""
	}
	switch strings.ToLower(pattern[strings.LastIndexByte(pattern, '/')+1:]) {
	case "css", "styles", "stylesheets", "assets", "static", "themes", "wp-content":
		return pattern + "/main.css"
	case "js", "javascript", "javascripts", "_next", "_nuxt", "wp-includes":
		return pattern + "/main.js"
	}
	return ""
}

func (l *linter) checkAssets() {
	googlebot := LookupAgent("Googlebot")
	for _, r := range l.file.rules {
		sample := assetSample(r.value(l.file.source))
		if r.allow || sample == "" || l.file.For(googlebot).Decide(sample).Line != int(r.line) {
			continue
		}
		l.report(note{
			code: CodeBlocksAssets, severity: Warning, line: r.line, example: sample,
			message: fmt.Sprintf("This blocks styles or scripts such as %s for Googlebot, which then cannot render the pages that use them.", clip(sample)),
			fix:     "Remove the rule, or add longer Allow rules for the files that pages load.",
		})
	}
}
