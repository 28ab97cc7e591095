// Package checks finds what is wrong with a site, in one agent's view of a crawl.
//
// A check is one [Check] value, passed to define beside the code that runs it.
// Findings, the gate, `crawlvet explain` and the table in docs/audit.md all follow
// from that value. missing-title, in content.go, is a short one to copy.
package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/robots"
)

// Code names a kind of finding. Those of robots.Lint are codes too.
type Code string

// Topic is the heading under which a check is listed.
type Topic string

// The topics, in the order in which they are listed.
const (
	Access    Topic = "Access"
	Responses Topic = "Responses"
	Sitemaps  Topic = "Sitemaps"
	Indexing  Topic = "Indexing"
	// Content and Links are mostly advice, which is given on indexable pages only.
	Content Topic = "Content and markup"
	Links   Topic = "Links"
	Visits  Topic = "Traffic and logs"
	Scripts Topic = "Scripts"
	Doubts  Topic = "Doubts about the crawl"
	// RobotsTxt holds the codes of lint, which have a page of their own in the docs.
	RobotsTxt Topic = "The text of robots.txt"
)

// Topics lists the topics of the audit's own checks.
func Topics() []Topic {
	return []Topic{Access, Responses, Sitemaps, Indexing, Content, Links, Visits, Scripts, Doubts}
}

// Check is one kind of fault: what it is, and how it is found.
type Check struct {
	Code  Code
	Topic Topic
	// Rank orders findings of one severity: the lower, the more harmful.
	Rank int
	// Severity is the usual one, and Exceptions says when a finding has another.
	Severity   robots.Severity
	Exceptions string
	// Summary is a headline. FoundWhen says what the finding means, in Markdown,
	// and Why says why it matters.
	Summary, FoundWhen, Why string
	// Fix is the usual advice.
	Fix string
	// Verbatim marks a fault that may lie in how a URL is spelled, so that its
	// evidence must be shown as it is.
	Verbatim bool

	// needs is what the crawl must know. It is never nil: write needsNothing.
	needs []need
	// covers are the codes of the symptoms that an error of this check explains.
	covers []Code
	// run looks at the whole site, once. The evidence functions that it reports
	// are kept, so they should read p.Facts() themselves and hold no text from it.
	run func(*pass)
	// visit looks at one page. All checks visit a page in turn, so its facts are
	// read once. Nothing that it reports of that page is kept but the page: it is
	// called again for the evidence that is shown, and must have no other effect.
	visit func(*pass, *audit.Page)
	// since is in place of those, for a check of what has changed since a baseline.
	since func(*pass, *Baseline)
}

// list is in order of rank.
var list []*Check

// define adds a check to the list.
func define(c Check) *Check {
	i, _ := slices.BinarySearchFunc(list, &c, compareChecks)
	list = slices.Insert(list, i, &c)
	return &c
}

func compareChecks(a, b *Check) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Code, b.Code))
}

// All returns the audit's own checks, the most harmful first.
func All() []*Check { return slices.Clone(list) }

// Lookup returns the check with a code, the audit's or lint's, or nil.
func Lookup(code Code) *Check {
	for _, checks := range [][]*Check{list, lintChecks} {
		if i := slices.IndexFunc(checks, func(c *Check) bool { return c.Code == code }); i >= 0 {
			return checks[i]
		}
	}
	return nil
}

// ParseCode reads the code of a finding, the audit's or lint's.
func ParseCode(text string) (Code, error) {
	code := Code(strings.ToLower(strings.TrimSpace(text)))
	if Lookup(code) != nil {
		return code, nil
	}
	var names []string
	for _, known := range list {
		names = append(names, string(known.Code))
	}
	return "", fmt.Errorf("%q is not the code of a finding; the codes are those of lint and: %s", text, strings.Join(names, ", "))
}

// NeedsBaseline reports whether the check is made only against a [Baseline].
func (c *Check) NeedsBaseline() bool { return c.since != nil }

// Severities says how grave the check's findings are: "info; error for a seed".
func (c *Check) Severities() string {
	return strings.TrimSuffix(c.Severity.String()+"; "+c.Exceptions, "; ")
}
