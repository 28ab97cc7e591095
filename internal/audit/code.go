package audit

import (
	"slices"

	"github.com/crawlvet/crawlvet/robots"
)

// Code names a kind of finding. Those of robots.Lint are codes too.
type Code string

// The audit's own codes.
const (
	CodeBlockedPage       Code = "blocked-page"
	CodeBlockedAsset      Code = "blocked-asset"
	CodeRobotsUnreachable Code = "robots-unreachable"
	CodeHiddenNoindex     Code = "hidden-noindex"

	CodeBrokenLink        Code = "broken-link"
	CodeServerError       Code = "server-error"
	CodeRedirectChain     Code = "redirect-chain"
	CodeRedirectLoop      Code = "redirect-loop"
	CodeRedirectToBlocked Code = "redirect-to-blocked"
	CodeSoft404           Code = "soft-404"
	CodeOverFetchLimit    Code = "over-fetch-limit"

	CodeBlockedInSitemap      Code = "blocked-in-sitemap"
	CodeNoindexInSitemap      Code = "noindex-in-sitemap"
	CodeNon200InSitemap       Code = "non-200-in-sitemap"
	CodeNonCanonicalInSitemap Code = "non-canonical-in-sitemap"
	CodeOrphan                Code = "orphan"
	CodeMissingFromSitemap    Code = "missing-from-sitemap"
	CodeBadSitemap            Code = "bad-sitemap"

	CodeBadCanonical          Code = "bad-canonical"
	CodeConflictingDirectives Code = "conflicting-directives"
	CodeHreflang              Code = "hreflang"
	CodeDuplicateContent      Code = "duplicate-content"
	CodeDuplicateTitle        Code = "duplicate-title"
	CodeMissingTitle          Code = "missing-title"
	CodeDeepPage              Code = "deep-page"
	CodeTrap                  Code = "trap"

	CodeNoStartPage     Code = "no-start-page"
	CodeBotChallenge    Code = "bot-challenge"
	CodeNeedsJavaScript Code = "needs-javascript"
)

type codeEntry struct {
	code    Code
	summary string
}

// codeTable is in order of harm, which is the order of findings of one severity.
var codeTable = [...]codeEntry{
	{CodeRobotsUnreachable, "robots.txt cannot be fetched"},
	{CodeNoStartPage, "A seed leads to no page of the site"},
	{CodeBotChallenge, "A bot check answered in place of the page"},
	{CodeBlockedPage, "Linked pages are blocked by robots.txt"},
	{CodeBlockedAsset, "Pages need a style or script that is blocked"},
	{CodeBlockedInSitemap, "A sitemap lists blocked URLs"},
	{CodeServerError, "The server fails or does not answer"},
	{CodeBrokenLink, "Links lead to an error"},
	{CodeRedirectLoop, "Redirects go round in a loop"},
	{CodeBadCanonical, "A canonical cannot be honoured"},
	{CodeNoindexInSitemap, "A sitemap lists noindex pages"},
	{CodeNon200InSitemap, "A sitemap lists URLs that redirect or fail"},
	{CodeBadSitemap, "A sitemap is missing or malformed"},
	{CodeHiddenNoindex, "A noindex is hidden behind a block"},
	{CodeTrap, "Links lead on without end"},
	{CodeNeedsJavaScript, "Pages are empty without JavaScript"},
	{CodeOverFetchLimit, "A file is larger than the agent reads"},
	{CodeSoft404, "An error page answers 200"},
	{CodeConflictingDirectives, "Indexing directives contradict each other"},
	{CodeRedirectToBlocked, "A redirect leads to a blocked URL"},
	{CodeRedirectChain, "A redirect takes several hops"},
	{CodeNonCanonicalInSitemap, "A sitemap lists pages that name another canonical"},
	{CodeOrphan, "Pages are in a sitemap, but no link leads to them"},
	{CodeHreflang, "hreflang annotations are ignored or wrong"},
	{CodeDuplicateContent, "Indexable pages have the same content"},
	{CodeMissingTitle, "Pages have no title"},
	{CodeDuplicateTitle, "Different pages have the same title"},
	{CodeMissingFromSitemap, "Indexable pages are in no sitemap"},
	{CodeDeepPage, "Pages lie many clicks from the start"},
}

// Codes lists the audit's own codes, the most harmful first.
func Codes() []Code {
	var codes []Code
	for _, entry := range codeTable {
		codes = append(codes, entry.code)
	}
	return codes
}

// rank is -1 for a lint code: a fault of robots.txt itself goes first.
func (c Code) rank() int {
	return slices.IndexFunc(codeTable[:], func(entry codeEntry) bool { return entry.code == c })
}

// Summary says in a line what the code means. It is empty for an unknown code.
func (c Code) Summary() string {
	if i := c.rank(); i >= 0 {
		return codeTable[i].summary
	}
	return robots.Code(c).Summary()
}
