package audit

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

// gatherHreflang returns each URL's annotations, from its head, its headers and the sitemaps.
func (v *View) gatherHreflang() [][]Link {
	all := make([][]Link, len(v.Pages))
	for i := range v.Pages {
		if !v.Pages[i].holds.has(page.Hreflang) {
			continue
		}
		about := Ref(i)
		for _, link := range v.Pages[i].Links {
			switch link.Kind {
			case page.Listed:
				about = link.To
			case page.Hreflang:
				all[about] = append(all[about], link)
			}
		}
	}
	return all
}

// alternates reports whether p names other in a hreflang that Google reads.
func (a *auditor) alternates(p, other *Page) bool {
	return slices.ContainsFunc(a.hreflang[p.Ref], func(link Link) bool { return link.To == other.Ref && link.Flags&page.Ignored == 0 })
}

func (a *auditor) checkHreflang() {
	faults := make([]string, len(a.labels))
	for i, code := range a.labels[1:] {
		faults[i+1] = hreflangFault(code)
	}
	sitemapsRead := a.sitemapsWhole()
	for p := range a.each {
		if len(a.hreflang[p.Ref]) == 0 || !p.IsPage() || p.Indexable != Yes {
			continue
		}
		var said []string // each kind of fault once for a page
		note := func(variant, cause, fix string, evidence func() string) {
			if !slices.Contains(said, variant) {
				said = append(said, variant)
				a.noteShared(symptom{code: CodeHreflang, severity: robots.Warning, variant: variant, fix: fix}, cause, p, evidence)
			}
		}
		targets := map[string]Ref{}
		for _, link := range a.hreflang[p.Ref] {
			to, code := &a.Pages[link.To], a.labels[link.label]
			say := func(text string) func() string {
				return func() string { return fmt.Sprintf("hreflang %q names %s, %s", code, to.Address, text) }
			}
			if link.Flags&page.Ignored != 0 {
				note("body", p.Address, "Move the tags into the head, before any element such as <img> or <div> that ends the head.",
					say("but stands after the head has ended, so it is ignored"))
				continue
			}
			if link.Flags&page.Relative != 0 {
				note("relative", p.Address, "Write the full URL, with its scheme and host.", say("but not as a full URL"))
			}
			if fault := faults[link.label]; fault != "" {
				note("code", code, "Use an ISO 639-1 language, then optionally an ISO 15924 script and an ISO 3166-1 region, such as en-GB; or x-default.", say("but "+fault))
			}
			if earlier, seen := targets[strings.ToLower(code)]; seen && earlier != link.To && code != "" {
				note("twice", p.Address, "Name one URL for each code.", say("and also "+a.Pages[earlier].Address))
			}
			targets[strings.ToLower(code)] = link.To
			switch {
			case to == p, to.Cause == Redirected && strings.EqualFold(code, "x-default"): // which may pick a language
			case to.Indexable == No || to.Verdict == Blocked:
				note("target", to.Address, "Name the indexable, canonical URL of that version.", func() string { return say("but " + a.fault(to))() })
			case to.Indexable == Yes && to.Origin.InScope && sitemapsRead && !a.alternates(to, p) && !isShell(to.URL):
				note("return", to.Address, "Add the return link: a pair that lacks it is ignored.", say("which has no return link"))
			}
		}
		if len(targets) > 0 && !a.alternates(p, p) && sitemapsRead {
			note("self", p.Address, "Add a hreflang for the page's own language that names its own URL.", func() string {
				return "its hreflang annotations do not list the page itself"
			})
		}
	}
}

// hreflangFault says why Google would not accept a code, or returns "".
func hreflangFault(code string) string {
	if strings.EqualFold(code, "x-default") {
		return ""
	}
	if strings.Contains(code, "_") {
		return "the parts of a code are joined with - and not _"
	}
	parts := strings.Split(code, "-")
	if _, err := language.ParseBase(parts[0]); err != nil || len(parts[0]) != 2 {
		return fmt.Sprintf("%q is not a two-letter language code", parts[0])
	}
	if parts = parts[1:]; len(parts) > 0 && len(parts[0]) == 4 {
		if _, err := language.ParseScript(parts[0]); err != nil {
			return fmt.Sprintf("%q is not a script code", parts[0])
		}
		parts = parts[1:]
	}
	if len(parts) == 0 {
		return ""
	}
	region, err := language.ParseRegion(parts[0])
	switch {
	case strings.EqualFold(parts[0], "UK"):
		return "the United Kingdom's code is GB"
	case err != nil || len(parts[0]) != 2 || !region.IsCountry() || region.Canonicalize() != region:
		return fmt.Sprintf("%q is not a two-letter country code", parts[0])
	case len(parts) > 1:
		return "nothing may follow the region"
	}
	return ""
}
