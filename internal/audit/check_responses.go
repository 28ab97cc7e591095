package audit

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

const (
	challengeFix   = "Let crawlvet through the firewall, by address or with --header, and crawl again. Check too that it lets search engines through."
	serverErrorFix = "Look up the request in the server's log. Crawlers slow down for the whole host, and drop URLs that keep failing."
	tooManyFix     = "Crawl again with --retry-failed and a lower --rate. Check that search engines are not limited as tightly."
)

func (a *auditor) checkResponses() {
	for p := range a.each {
		// A URL that only a sitemap, a canonical or a hreflang names is a fault of that.
		linked := p.Inlinks > 0 || p.Given
		switch status := p.Status(); {
		case a.failedSeeds[p]:
		case p.Response != nil && page.Challenge.Of(p.Response.Facts) != "":
			a.noteChallenge(p)
		case p.State == store.Failed && p.Origin.Robots.File != nil, status >= 500 && linked:
			a.noteServerError(p)
		case p.State != store.Fetched:
		case status >= 400 && linked, status >= 300 && status < 400 && p.RedirectTo == nil && linked:
			a.noteBroken(p)
		case status/100 == 2 && p.Origin.InScope && p.Verdict == Allowed:
			a.checkContent(p)
			a.checkSize(p)
		}
	}
}

func (a *auditor) noteChallenge(p *Page) {
	s := symptom{code: CodeBotChallenge, kin: p.Origin.Name, fix: "Nothing: the other site does not let bots check its pages."}
	if p.Origin.InScope {
		s.severity = robots.Warning
		s.fix = challengeFix
	}
	a.noteShared(s, "", p, func() string {
		return fmt.Sprintf("a bot check (%s) answered %d in place of the page, so nothing is known of the page itself", page.Challenge.Of(p.Response.Facts), p.Status())
	})
}

func (a *auditor) noteServerError(p *Page) {
	s := symptom{code: CodeServerError, severity: robots.Error, kin: p.Origin.Name + " " + strconv.Itoa(p.Status()),
		fix: serverErrorFix}
	switch {
	case p.Status() == http.StatusTooManyRequests:
		s.severity, s.fix = robots.Warning, tooManyFix
	case !p.Origin.InScope:
		s.severity, s.fix = robots.Warning, "Try the link again later; if the other site stays down, change or remove it."
	}
	if !p.Origin.InScope && (p.Status() == http.StatusTooManyRequests || p.Status() > 599) { // how some sites turn bots away
		s.severity, s.fix = robots.Info, "Open the link in a browser: the other site may only be refusing bots."
	}
	a.note(s, p, func() string { return answerOf(p) + "; " + source(p) })
}

// answerOf says what came back for a URL that was asked for.
func answerOf(p *Page) string {
	switch {
	case p.State == store.Failed:
		return "gave no usable answer (" + p.Note + ")"
	case p.Status()/100 == 3:
		return redirectReason(p)
	}
	return "answers " + statusText(p.Status())
}

func (a *auditor) noteBroken(p *Page) {
	s := symptom{code: CodeBrokenLink, severity: robots.Error, kin: strconv.Itoa(p.Status()) + " " + templateOf(p),
		fix: "Correct or remove the link, or redirect the URL to what replaced it. 'crawlvet why URL' lists the pages that link to it."}
	refused := p.Status() >= 400 && p.Status() != http.StatusNotFound && p.Status() != http.StatusGone
	switch {
	case isCloudflarePath(p):
		s = symptom{code: CodeBrokenLink, kin: p.Origin.Name, fix: "Nothing: Cloudflare inserts this link. Disallow: /cdn-cgi/ keeps crawlers from asking for it."}
		a.noteShared(s, "", p, func() string { return answerOf(p) + "; " + source(p) })
		return
	case refused && !p.Origin.InScope:
		s.severity, s.fix = robots.Info, "Open the link in a browser: the other site may only be refusing bots."
	case p.Status() == http.StatusUnauthorized || p.Status() == http.StatusForbidden:
		s.severity, s.fix = robots.Warning, "If the page is public, lift the restriction. If it is private, disallow it in robots.txt or mark the link nofollow."
	case !p.Origin.InScope:
		s.severity = robots.Warning
	}
	a.note(s, p, func() string { return answerOf(p) + "; " + source(p) })
}

// templateOf is the same for the many URLs that one bad link in a template
// makes: one with a query that varies, or a relative one in each directory.
func templateOf(p *Page) string {
	if path := p.Path(); path != p.Target() || p.FoundOn == nil {
		return p.Origin.Name + path
	}
	return strings.TrimPrefix(p.Address, directoryOf(p.FoundOn))
}

// directoryOf is what a relative link on p is appended to.
func directoryOf(p *Page) string {
	return p.Address[:len(p.Origin.Name)+strings.LastIndexByte(p.Path(), '/')+1]
}

func (a *auditor) checkContent(p *Page) {
	soft := symptom{code: CodeSoft404, severity: robots.Warning, kin: p.Origin.Name,
		fix: "Answer 404 or 410 if the page is gone. If it is not, give it content."}
	switch {
	case p.IsAsset() || p.Directives.Noindex:
	case p.Cause == SoftError:
		a.note(soft, p, func() string {
			return fmt.Sprintf("answers %d but says %q; %s", p.Status(), errorWording(p.URL), source(p))
		})
	case p.Indexable == Yes && isBlank(p.URL) && p.uses != 1<<page.Frame:
		a.note(soft, p, func() string { return fmt.Sprintf("answers %d but shows nothing; %s", p.Status(), source(p)) })
	case isShell(p.URL) && p.uses != 1<<page.Frame:
		a.noteShared(symptom{code: CodeNeedsJavaScript, severity: robots.Warning, kin: p.Origin.Name,
			fix: "Render the text and links on the server. Google runs scripts, later; most other bots, and this audit, do not."}, "", p, func() string {
			return fmt.Sprintf("the HTML has %s, no link and %s of text, so what a browser shows there was not audited",
				plain.Count(page.Scripts.Of(p.Response.Facts), "script"), plain.Count(page.TextBytes.Of(p.Response.Facts), "byte"))
		})
	}
}

// fetchLimit returns the megabytes of a file that the agent reads, or 0 if that is not known.
func (a *auditor) fetchLimit(p *Page) int64 {
	contentType := strings.ToLower(p.Response.ContentType)
	isPDF := strings.HasPrefix(contentType, "application/pdf")
	switch {
	case a.Agent.Operator != "Google" || a.Agent.Control || !isPDF && !p.Response.HTML && p.uses&neededKinds == 0:
		return 0
	case a.Agent.Token != "Googlebot" && a.Agent.Token != "Google-InspectionTool":
		return 15
	case isPDF:
		return 64
	}
	return 2
}

func (a *auditor) checkSize(p *Page) {
	limit, size := a.fetchLimit(p), p.Response.Size
	if limit == 0 || size <= limit*1e6 || p.Directives.Noindex {
		return
	}
	s := symptom{code: CodeOverFetchLimit, severity: robots.Warning,
		fix: "Split the file, or move inline data, styles and scripts out of it. What lies past the limit is not indexed, and its links are not followed."}
	a.note(s, p, func() string {
		text := plain.Count(size, "byte")
		if p.Response.Truncated {
			text = "at least " + text
		}
		text = fmt.Sprintf("%s after decompression, and %s reads the first %d MB", text, a.Agent.Token, limit)
		if size <= limit<<20 && !p.Response.Truncated {
			text += " (it fits if Google counts 1,048,576 bytes to the MB, which it does not say)"
		}
		return text
	})
}
