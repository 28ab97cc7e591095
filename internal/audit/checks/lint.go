package checks

import (
	"fmt"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// lintChecks explain the codes of robots.Lint. Their rank is 0: a fault of robots.txt itself goes first.
var lintChecks = []*Check{
	lintCheck(robots.CodeNotRobotsTxt, Check{
		Severity:  robots.Error,
		FoundWhen: "The file is HTML, UTF-16, RTF, a binary document or text with no directive. Its lines are then not checked",
		Why:       "Crawlers find no rule in it, so every URL is allowed.",
		Fix:       "Serve the rules as plain text in UTF-8.",
	}),
	lintCheck(robots.CodeWrongLocation, Check{
		Severity: robots.Error, Exceptions: "warning unless it is a `robots.txt` in a folder or in other case",
		FoundWhen: "The URL's path is not `/robots.txt`",
		Why:       "Crawlers ask for /robots.txt only, so the rules bind nobody.",
		Fix:       "Serve the file at /robots.txt, in lower case, on each host.",
	}),
	lintCheck(robots.CodeOverSize, Check{
		Severity:  robots.Error,
		FoundWhen: "The file is over 500 KiB, or a line over 16,663 bytes",
		Why:       "Crawlers stop reading at the limit, and the rules past it are lost.",
		Fix:       "Merge rules with wildcards, and remove those that are dead.",
	}),
	lintCheck(robots.CodeEncoding, Check{
		Severity: robots.Error, Exceptions: "warning for NUL",
		FoundWhen: "A value is not UTF-8 or holds an invisible character; a line holds a NUL",
		Why:       "The rule looks right in an editor, but matches other URLs than it shows, or none.",
		Fix:       "Retype the line, and save the file as UTF-8.",
	}),
	lintCheck(robots.CodeTypo, Check{
		Severity: robots.Error, Exceptions: "warning if no rule or agent is lost",
		FoundWhen: "A key is misspelled, a colon is missing, a line is no directive, or a `#` cuts a pattern short",
		Why:       "Crawlers skip a line that they cannot read, and only some forgive a misspelling.",
		Fix:       "Write the line as a key, a colon and a value.",
	}),
	lintCheck(robots.CodeUnsupportedDirective, Check{
		Severity:  robots.Warning,
		FoundWhen: "`Noindex`, `Nofollow` or an unknown key",
		Why:       "The line has no effect on search engines, so what it was meant to keep out may be indexed.",
		Fix:       "Remove it. For noindex or nofollow, use a meta tag or an X-Robots-Tag header.",
	}),
	lintCheck(robots.CodeSeveralOnALine, Check{
		Severity: robots.Error, Exceptions: "warning for sitemaps",
		FoundWhen: "A line holds a second directive, path, agent or sitemap",
		Why:       "Crawlers read one value from a line, so the rest is lost or spoils that value.",
		Fix:       "Give each directive, path and agent a line of its own.",
	}),
	lintCheck(robots.CodeRuleOutsideGroup, Check{
		Severity:  robots.Error,
		FoundWhen: "A rule stands above the first `User-agent`",
		Why:       "A rule with no User-agent line above it binds nobody.",
		Fix:       "Put a User-agent line above it.",
	}),
	lintCheck(robots.CodeAgentName, Check{
		Severity: robots.Warning, Exceptions: "info for a version, or a digit or space that Google cuts at",
		FoundWhen: "A name has a wildcard, is a whole header, is cut short to another bot's, or is close to a known one",
		Why:       "The group binds another bot than was meant, or none.",
		Fix:       "Write the bot's token alone; 'crawlvet agents' lists them.",
	}),
	lintCheck(robots.CodeMergedGroups, Check{
		Severity: robots.Error, Exceptions: "less for a blank line between named bots",
		FoundWhen: "Only a blank line, `Crawl-delay` or the like stands between two `User-agent` lines, and a `Disallow` follows",
		Why:       "Only a rule ends a group, so the agents above also get the rules below.",
		Fix:       "End the upper group with a rule. An empty \"Disallow:\" allows everything.",
	}),
	lintCheck(robots.CodeGroupDropsRules, Check{
		Severity: robots.Warning, Exceptions: "info if the group just allows everything",
		FoundWhen: "A named agent may fetch what `*` may not, and its group says nothing of that URL",
		Why:       "A bot obeys only the group that names it, and inherits nothing from *.",
		Fix:       "Repeat in its group the rules of * that should bind it.",
	}),
	lintCheck(robots.CodeNoLeadingSlash, Check{
		Severity: robots.Error, Exceptions: "warning if another rule does its job",
		FoundWhen: "A pattern starts with neither `/` nor `*`",
		Why:       "Every path starts with a slash, so the rule matches no URL.",
		Fix:       "Start the pattern with / or *, and leave out the scheme and host.",
	}),
	lintCheck(robots.CodePrefixTrap, Check{
		Severity:  robots.Info,
		FoundWhen: "A `Disallow` ends in a short word, and so blocks longer names",
		Why:       "A rule matches every path that starts with it: /app also blocks /apple-pie.",
		Fix:       "End the pattern with / for a folder, or with $ for one URL.",
	}),
	lintCheck(robots.CodeEscape, Check{
		Severity: robots.Warning, Exceptions: "info if sites often link that way",
		FoundWhen: "A URL matches the pattern under RFC 9309 but not for Google",
		Why:       "Crawlers disagree on whether the URL is allowed.",
		Fix:       "Add a rule for each spelling that the site's links use.",
	}),
	lintCheck(robots.CodeConflict, Check{
		Severity:  robots.Warning,
		FoundWhen: "One agent has the same pattern allowed and disallowed",
		Why:       "Allow wins the tie for Google, and other crawlers may take the first line.",
		Fix:       "Keep only the one that is meant.",
	}),
	lintCheck(robots.CodeDeadRule, Check{
		Severity: robots.Info, Exceptions: "warning if it can never win",
		FoundWhen: "Removing the rule changes no verdict",
		Why:       "The rule does nothing, which may hide that it was meant to do something.",
		Fix:       "Remove it, or make it longer than the rule that beats it.",
	}),
	lintCheck(robots.CodeBlocksEverything, Check{
		Severity: robots.Warning, Exceptions: "info for `*` when one of those two is let in",
		FoundWhen: "No URL is allowed for `*`, Googlebot or bingbot",
		Why:       "Search engines can read no page. It is often the file of a staging site, gone live.",
		Fix:       "Remove the rule, unless the site must stay out of search.",
	}),
	lintCheck(robots.CodeBlocksAssets, Check{
		Severity:  robots.Warning,
		FoundWhen: "Googlebot is kept from `*.css`, `*.js` or a folder such as `/assets/`",
		Why:       "Google renders pages without those files, and judges them as no visitor sees them.",
		Fix:       "Allow the styles and scripts that pages load.",
	}),
	lintCheck(robots.CodeAdsbotNotCovered, Check{
		Severity:  robots.Info,
		FoundWhen: "`*` blocks the site, and AdsBot-Google is not named",
		Why:       "Google's ad crawlers obey only a group that names them, so they still crawl the site.",
		Fix:       "Name AdsBot-Google in a group, if it must stay out too.",
	}),
	lintCheck(robots.CodeDisclosesPath, Check{
		Severity:  robots.Info,
		FoundWhen: "A `Disallow` names something like `/backup/`, `/.git/` or `/secret/`",
		Why:       "Anyone can read robots.txt, and it keeps nobody out who does not choose to obey it.",
		Fix:       "Protect the path with a password, and remove the rule.",
	}),
	lintCheck(robots.CodeRelativeSitemap, Check{
		Severity:  robots.Warning,
		FoundWhen: "A `Sitemap` is not a full URL",
		Why:       "Search engines ignore the line, and may never find the sitemap.",
		Fix:       "Write the full URL, with its scheme and host.",
	}),
	lintCheck(robots.CodeCrawlDelay, Check{
		Severity: robots.Warning, Exceptions: "info for a short delay on `*`, or a long one on a named bot",
		FoundWhen: "The value is not a number, binds nobody, is for a bot that ignores it, or is 30 seconds or more",
		Why:       "Google ignores the line, and a long delay lets other crawlers read only a few pages a day.",
		Fix:       "Give a small number of seconds, in the group of a bot that obeys it.",
	}),
}

func lintCheck(code robots.Code, c Check) *Check {
	c.Code, c.Summary, c.Topic, c.needs = Code(code), code.Summary(), RobotsTxt, needsNothing
	return &c
}

// Lint returns the checks of a robots.txt's text, which `crawlvet lint` makes too.
func Lint() []*Check { return slices.Clone(lintChecks) }

// provedFiles bounds the search for dead rules, which a crawl of many sites would repeat for each.
const provedFiles = 10

func lintFindings(v *audit.View) (findings []Finding) {
	linted := map[string]bool{} // http, https and www often serve one file
	for _, origin := range append([]*audit.Origin{v.Home()}, v.Origins...) {
		if !origin.InScope || v.File(origin) == nil || linted[v.File(origin).Source()] {
			continue
		}
		linted[v.File(origin).Source()] = true
		findings = append(findings, lintFile(v, origin, robots.LintOptions{SkipProofs: len(linted) > provedFiles})...)
	}
	return findings
}

func lintFile(v *audit.View, origin *audit.Origin, options robots.LintOptions) (findings []Finding) {
	body := []byte(v.File(origin).Source())
	if !v.Drafted(origin) {
		body = origin.Robots.Copy.Body // with what lies past the cap
	} else if v.Draft.Body != nil {
		body = v.Draft.Body
	}
	if len(body) == 0 {
		return nil
	}
	for _, found := range robots.Lint(body, options) {
		evidence := found.Message
		if found.Line > 0 {
			evidence = fmt.Sprintf("%s line %d: %s", v.FileName(origin), found.Line, found.Message)
		}
		if len(found.MoreLines) > 0 {
			evidence += " (and " + plain.Count(len(found.MoreLines), "more line") + ")"
		}
		findings = append(findings, Finding{
			Check: Lookup(Code(found.Code)), Code: Code(found.Code), Severity: found.Severity,
			URL: origin.RobotsURL(), Evidence: evidence, Fix: found.Fix, Line: found.Line,
			fault: fault{summary: found.Summary, variant: found.Source}, // the line's number may change
		})
	}
	return findings
}
