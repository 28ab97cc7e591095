package audit

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// Starvation is a page that shows little or nothing, and the blocked script or data that may be why.
type Starvation struct {
	File
	// Symptom is what the page does, as a clause: "it stays empty".
	Symptom string
	// Sure is false if the little that the page shows may be all that it has.
	Sure bool
}

// StarvationOf returns nil for a page that has its content, or that lacks no file.
func (v *View) StarvationOf(p *Page) *Starvation {
	r := v.RenderOf(p.URL)
	if r == nil || !r.LacksBlockedFile || !v.IsRendered(p) || p.NextHop() != nil {
		return nil
	}
	if p.IsShell() || p.IsBlank() {
		return v.blame(p, Starvation{Symptom: "it stays empty", Sure: true}, func(*File) bool { return true })
	}
	before, facts := page.Main.Of(r.Raw.Facts()).TextBytes, p.Facts()
	own := page.Main.Of(facts)
	if own.TextBytes > page.ShortText {
		return nil
	}
	s := Starvation{Symptom: fmt.Sprintf("it shows only %q", own.Text)}
	if appFailureWording(facts) != "" {
		s.Sure = true
		return v.blame(p, s, func(file *File) bool { return file.Type == string(render.Data) })
	}
	wasWiped := before > page.ShortText
	if !r.Raw.IsShell() && !wasWiped || own.Marks&(page.HasMedia|page.HasField) != 0 || v.wasToldItIsGone(p) {
		return nil
	}
	s.Sure = own.Marks&page.HasHeading == 0
	return v.blame(p, s, nil)
}

// blame adds the blocked file. One of another site will do only if others takes it.
func (v *View) blame(p *Page, s Starvation, others func(*File) bool) *Starvation {
	file := v.BlockedFile(p, others)
	if file == nil {
		return nil
	}
	s.File = *file
	return &s
}

// BlockedFile returns a script or data of the site's own that a line of robots.txt keeps from a
// rendered page. Failing that it returns one of another site that others takes, or nil.
func (v *View) BlockedFile(p *Page, others func(*File) bool) (found *File) {
	for _, file := range v.Files(p) {
		switch {
		case !ShapesContent(file.Resource) || file.Outcome != string(render.Blocked) || file.Decision.Verdict != Blocked || file.Line == 0:
		case file.Origin.InScope || shareDomain(file.Origin, p.Origin):
			return &file
		case found == nil && others != nil && others(&file):
			found = &file
		}
	}
	return found
}

// shareDomain is true of api.example.com and www.example.com.
func shareDomain(a, b *Origin) bool {
	first, errFirst := weburl.Parse(a.Name)
	second, errSecond := weburl.Parse(b.Name)
	return errFirst == nil && errSecond == nil && scope.SameOwner(first, second)
}

// wasToldItIsGone reports whether a page says that it does not exist after its data answered so.
func (v *View) wasToldItIsGone(p *Page) bool {
	return p.ErrorWording() != "" && slices.ContainsFunc(v.Files(p), func(file File) bool {
		return file.Type == string(render.Data) && (file.Status == http.StatusNotFound || file.Status == http.StatusGone)
	})
}

// DescribeBlockedFile says in a clause what a page asks for in vain.
func (v *View) DescribeBlockedFile(file *File) string {
	return fmt.Sprintf("it asks for the %s %s, which is blocked for %s by %s", file.Type, file.URL, v.Agent.Token, v.CiteFile(file))
}

// WhyEmpty names the request that most likely left a rendered page empty, as a clause to append, or returns "".
func (v *View) WhyEmpty(p *Page) string {
	if !v.IsRendered(p) {
		return ""
	}
	if s := v.StarvationOf(p); s != nil {
		return "; " + v.DescribeBlockedFile(&s.File)
	}
	for _, file := range v.Files(p) {
		switch {
		case IsUnsent(file.Resource):
			return fmt.Sprintf("; crawlvet never sends its request for %s (%s), which a search engine may send", file.URL, file.Reason)
		case ShapesContent(file.Resource) && file.Status >= http.StatusBadRequest:
			return fmt.Sprintf("; the %s %s answered %s", file.Type, file.URL, StatusText(file.Status))
		}
	}
	return ""
}

// IsUnsent reports whether a request could have brought the page data, but is of a kind that we never send.
func IsUnsent(file store.Resource) bool {
	return file.Outcome == string(render.Withheld) && !file.InFrame &&
		(file.Type == string(render.Data) && file.Reason != render.ReasonCollector || file.Reason == render.ReasonEventStream)
}

// mayLackForUsAlone reports whether a search engine might get data that we did not: we
// never sent the request, or it was refused, as one without the page's cookies may be.
func mayLackForUsAlone(file store.Resource) bool {
	return IsUnsent(file) || ShapesContent(file) && (file.Status == http.StatusUnauthorized || file.Status == http.StatusForbidden)
}

// appFailureWording returns the words with which a page that has scripts, and next to
// no content, says that they have failed, or "".
func appFailureWording(facts page.Facts) string {
	own := page.Main.Of(facts)
	if own.Text == "" || own.Marks&(page.HasMedia|page.HasField) != 0 || page.Scripts.Of(facts) == 0 {
		return ""
	}
	for clause := range statements(own.Text) {
		text := strings.ToLower(clause)
		for _, opening := range []string{"oops", "whoops", "sorry", "error"} {
			text = strings.TrimLeft(strings.TrimPrefix(text, opening), ", ")
		}
		if slices.ContainsFunc(appFailures, func(start string) bool {
			return strings.HasPrefix(text+" ", start+" ") || strings.HasPrefix(text, start+",")
		}) {
			return clause
		}
		if text != "" {
			break // only what comes first is the page's subject
		}
	}
	return ""
}

// appFailures start the messages of apps' error screens. A heading runs on into the text below it.
var appFailures = []string{
	"something went wrong", "application error", "unexpected application error", "an error occurred", "an error has occurred",
	"an unexpected error", "failed to fetch", "failed to load", "unable to load", "could not load", "network error",
}
