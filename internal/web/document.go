package web

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

const exampleRobots = `# An example. Type over it, or fetch one.
User-agent: *
Disallow: /admin
Allow: /admin/help/
Disallow: /*?sort=
Disallow: /*.pdf$

User-agent: GPTBot
Disallow: /

Sitemap: https://example.com/sitemap.xml
`

const exampleURLs = `/admin/help/start
/administrator-jobs
/shoes?sort=price
/blog/2026/hello
`

// Document is a robots.txt as the editor holds it.
type Document struct {
	Name string `json:"name"`
	Text string `json:"text"` // with LF line ends
	// CRLF has the page put those line ends back, since they count towards the 500 KiB.
	CRLF    bool   `json:"crlf"`
	Origin  string `json:"origin"` // the site that it was fetched from, if it was
	Example bool   `json:"example"`
	// Notes and Fetch hold only while the text is not edited. Warning holds for good.
	Notes   []string          `json:"notes"`
	Fetch   *robotscache.Copy `json:"fetch"` // without its body
	Warning string            `json:"warning"`
}

// NewDocument prepares a file for the editor.
func NewDocument(name string, body []byte) (*Document, error) {
	if len(body) > maxRobots {
		return nil, fmt.Errorf("%s is over %d MiB, which the editor does not take: use 'crawlvet lint'", name, maxRobots>>20)
	}
	text := string(body)
	doc := &Document{Name: name, CRLF: 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")}
	if !utf8.ValidString(text) {
		// Lint will not see these bytes again, so it speaks of them now.
		for _, f := range robots.Lint(body, robots.LintOptions{SkipProofs: true}) {
			if f.Code == robots.CodeNotRobotsTxt || f.Code == robots.CodeEncoding {
				doc.Notes = append(doc.Notes, fmt.Sprintf("Line %d: %s %s", f.Line, f.Message, f.Fix))
			}
		}
		doc.Notes = append(doc.Notes, "Bytes that are not UTF-8 are shown as %XX, which crawlers read in the same way.")
		text = escapeBadBytes(text)
	}
	doc.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if size := doc.bytes(); size != len(body) && max(size, len(body)) > robots.MaxSize {
		doc.Notes = append(doc.Notes, "The editor's copy differs in size from the file, so the 500 KiB limit falls on another line. 'crawlvet check' reads the file itself.")
	}
	return doc, nil
}

// bytes is the size of what the page sends back.
func (d *Document) bytes() int {
	if d.CRLF {
		return len(d.Text) + strings.Count(d.Text, "\n")
	}
	return len(d.Text)
}

func escapeBadBytes(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, "%%%02X", text[0])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// Fetched prepares the outcome of a fetch for the editor. Unknown rules are an
// error, since an empty editor would call everything allowed.
func Fetched(address weburl.URL, result *robotscache.Result) (*Document, error) {
	if result.File == nil {
		judge := verdict.ForFetch(result, robots.LookupAgent(defaultAgent))
		steps := judge.Explain("/")
		return nil, fmt.Errorf("%s: %s. %s", address, steps.Fetch, strings.TrimSuffix(steps.Why, "."))
	}
	doc, err := NewDocument(address.String(), result.Copy.Body)
	if err != nil {
		return nil, err
	}
	fetched := *result.Copy
	fetched.Body = nil
	doc.Origin, doc.Fetch = address.Origin(), &fetched
	if !result.Copy.Found() || result.Copy.Redirects > 0 {
		doc.Notes = append(doc.Notes, plain.Sentence(result.Describe()))
	}
	if result.File.Truncated() {
		doc.Warning = "Only the first 500 KiB were fetched, since crawlers read no more. This is not the whole file."
	}
	return doc, nil
}

// openAnswer says what a file is, since people drop a file on whatever is in view.
type openAnswer struct {
	Document *Document `json:"document"`
	Kind     string    `json:"kind"` // robots, list or other
}

var (
	// A name settles it, since a list may need its column chosen, and a robots.txt may be broken.
	listName   = regexp.MustCompile(`(?i)\.(csv|tsv|xlsx)$`)
	robotsName = regexp.MustCompile(`(?i)robots.*\.txt$`)
	robotsLine = regexp.MustCompile(`(?im)^\W*(user-agent|allow|disallow|sitemap)\s*:`)
)

func (s *server) open(r *http.Request) (answer openAnswer, err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return answer, err
	}
	name := r.URL.Query().Get("name")
	if answer.Kind = kindOf(name, body); answer.Kind != "list" {
		answer.Document, err = NewDocument(name, body)
	}
	return answer, err
}

func kindOf(name string, body []byte) string {
	if listName.MatchString(name) {
		return "list"
	}
	if robotsName.MatchString(name) || robotsLine.Match(body) || onlyComments(body) {
		return "robots"
	}
	if _, err := readList(name, bytes.NewReader(body), urllist.Options{}); err == nil {
		return "list"
	}
	return "other"
}

func onlyComments(body []byte) bool {
	for line := range bytes.Lines(body) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}

type fetchRequest struct {
	Site string `json:"site"`
}

// fetch asks only for /robots.txt, which is the one URL that no rule can forbid.
func (s *server) fetch(r *http.Request, in fetchRequest) (*Document, error) {
	site, err := weburl.ParseInput(in.Site)
	if err != nil {
		return nil, fmt.Errorf("%q is not a site: %w", in.Site, err)
	}
	address, _ := site.Resolve("/robots.txt") // cannot fail
	result, err := robotscache.Fetch(r.Context(), s.Transport, address, robotscache.Options{Timeout: -1})
	if err != nil {
		return nil, err
	}
	return Fetched(address, result)
}
