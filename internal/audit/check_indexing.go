package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// isContent reports whether p is an indexable HTML page that stands on its own,
// and whose HTML is what a reader sees.
func (p *Page) isContent() bool {
	return p.IsPage() && p.Indexable == Yes && p.Response.HTML && p.uses != 1<<page.Frame && !isShell(p.URL) && !isBlank(p.URL)
}

func (a *auditor) checkIndexing() {
	for p := range a.each {
		if !p.IsPage() || p.Verdict != Allowed || p.Status()/100 != 2 || p.Cause == Challenged {
			continue
		}
		for _, conflict := range p.Directives.Conflicts {
			a.note(symptom{code: CodeConflictingDirectives, severity: robots.Warning, kin: conflict,
				fix: "Keep only the one that is meant. Until then the stricter holds."}, p, func() string { return conflict })
		}
		if p.Directives.Noindex && p.Canonical != nil && p.Canonical != p {
			a.note(symptom{code: CodeConflictingDirectives, severity: robots.Info, variant: "canonical",
				fix: "Use the canonical to merge the pages, or noindex to drop this one, not both."}, p, func() string {
				return fmt.Sprintf("has %s, and also names %s as its canonical", p.Directives.Source, p.Canonical.Address)
			})
		}
		if p.Cause == "" || p.Cause == Canonicalized || p.Cause == PartlyRead {
			a.checkCanonical(p)
		}
		if page.Title.Of(p.Response.Facts) == "" && p.isContent() {
			a.note(symptom{code: CodeMissingTitle, severity: robots.Warning,
				fix: "Add a <title> that says what the page is about."}, p, func() string { return "no <title>, or an empty one; " + source(p) })
		}
	}
}

func (a *auditor) checkCanonical(p *Page) {
	if bad := p.Response.BadCanonical; bad != "" {
		a.note(symptom{code: CodeBadCanonical, severity: robots.Warning, variant: "unusable",
			fix: "Write the page's full http or https URL as the canonical."}, p, func() string {
			return fmt.Sprintf("its canonical %q is no web URL, so it is ignored", bad)
		})
	}
	to := p.Canonical
	if to == nil {
		a.checkIgnoredCanonicals(p)
		return
	}
	s := symptom{code: CodeBadCanonical, severity: robots.Error, variant: string(to.Cause),
		fix: "Name an indexable URL as the canonical: the page itself, if it is the original."}
	switch {
	case to == p:
		return
	case to.Cause == Redirected:
		s.severity, s.fix = robots.Warning, "Name the URL at the end of the redirect as the canonical."
	case to.Cause == Canonicalized && to.Canonical != p:
		s.severity, s.fix = robots.Warning, "Name the last canonical of the chain directly."
	case to.Cause != BlockedByRobots && to.Indexable != No:
		return
	}
	a.noteShared(s, to.Address, p, func() string { return "names " + to.Address + " as its canonical, but " + a.fault(to) })
}

func (a *auditor) checkIgnoredCanonicals(p *Page) {
	var read, ignored []*Page
	for _, link := range p.Links {
		if link.Kind != page.Canonical {
			continue
		}
		if to := &a.Pages[link.To]; link.Flags&page.Ignored != 0 {
			ignored = append(ignored, to)
		} else if len(read) < crowd && !slices.Contains(read, to) {
			read = append(read, to)
		}
	}
	if len(read) > 1 {
		a.note(symptom{code: CodeBadCanonical, severity: robots.Error, variant: "several",
			fix: "Keep one canonical, in the head or in a Link header."}, p, func() string {
			return "has several canonicals, so all are likely ignored: " + examples(read, nil)
		})
	} else if len(ignored) > 0 {
		a.note(symptom{code: CodeBadCanonical, severity: robots.Warning, variant: "ignored",
			fix: "Move it into the head, before any element such as <img> or <div> that ends the head, with only rel and href."}, p, func() string {
			return "its canonical " + ignored[0].Address + " is ignored: it stands after the head has ended, or has a hreflang, lang, media or type attribute"
		})
	}
}

// checkDuplicates reports the copies, and leaves out the page that is most likely the original.
func (a *auditor) checkDuplicates() {
	var content []*Page
	for p := range a.each {
		if p.isContent() {
			content = append(content, p)
		}
	}
	slices.SortStableFunc(content, func(a, b *Page) int {
		return cmp.Or(compareTrueFirst(a.Sitemap != nil, b.Sitemap != nil), compareTrueFirst(a.Canonical != nil, b.Canonical != nil),
			cmp.Compare(uint(a.Depth), uint(b.Depth)), cmp.Compare(len(a.Address), len(b.Address)))
	})
	type title struct {
		text   string
		origin *Origin
	}
	byHash, byTitle := make(map[uint64]*Page, len(content)), make(map[title]*Page, len(content))
	for _, p := range content {
		r := p.Response
		if original := byHash[page.Hash.Of(r.Facts)]; original != nil && page.TextBytes.Of(r.Facts) > 0 {
			a.noteCopy(p, original)
			continue
		}
		byHash[page.Hash.Of(r.Facts)] = p
		if first := byTitle[title{page.Title.Of(r.Facts), p.Origin}]; first == nil {
			byTitle[title{page.Title.Of(r.Facts), p.Origin}] = p
		} else if page.Title.Of(r.Facts) != "" && !a.alternates(p, first) {
			a.noteShared(symptom{code: CodeDuplicateTitle, severity: robots.Info, fix: "Give each page a title that tells it from the others."},
				page.Title.Of(r.Facts), p, func() string {
					return "has the title " + strconv.Quote(page.Title.Of(r.Facts)) + ", as " + first.Address + " does"
				})
		}
	}
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (a *auditor) noteCopy(p, original *Page) {
	if a.alternates(p, original) { // one text for two regions is what hreflang is for
		return
	}
	s := symptom{code: CodeDuplicateContent, severity: robots.Warning, fix: "Redirect the copy to the original, or name that as its canonical."}
	switch {
	case p.Target() == original.Target():
		s.fix = "Redirect every URL of this scheme and host to the one that the site uses."
	case p.Path() == original.Path():
		s.fix = "Give the page a canonical without the parameters that change nothing."
	case strings.TrimSuffix(p.Address, "index.html") == strings.TrimSuffix(original.Address, "index.html"):
		// Every static site has these, and search engines merge them unasked.
		s.severity, s.fix = robots.Info, "Link to one of the two forms only, or name it as the canonical."
	}
	a.noteShared(s, original.Address, p, func() string {
		return "has the same title, text and images as " + original.Address + ", and neither names the other as its canonical"
	})
}
