package checks

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/robots"
)

var _ = define(Check{
	Code: "missing-canonical", Topic: Content, Rank: 300, Severity: robots.Info,
	Summary:   "Pages that have copies name no canonical",
	FoundWhen: "A page has no canonical, and the same content is indexable at another URL. A page with no copy needs none",
	Why:       "Nothing tells the search engine which URL is meant, so it may show a copy in the page's place.",
	Fix:       "Have the template name each page's preferred URL, on the copies too: <link rel=\"canonical\" href=\"…\">.",
	needs:     []need{wholePages, facts(page.TextBytes)},
	run: func(c *pass) {
		originals := contents.of(c.site).originals
		for twin := range c.pages {
			original := originals[twin]
			if original != nil && !original.Holds.Has(page.Canonical) && original.Response.BadCanonical == "" && !c.alternates(twin, original) {
				c.report(c.advice(""), original, func() string { return "has no canonical, and the same content is at " + twin.Address })
			}
		}
	},
})

var _ = define(Check{
	Code: "url-twins", Topic: Content, Rank: 310, Severity: robots.Info,
	Summary:   "Several spellings of a URL answer with the page",
	FoundWhen: "Two crawled URLs differ only in http or https, `www`, letter case or a last slash, and both are indexable with one title. Each kind of difference is one finding",
	Why:       "Each spelling is a page of its own to a search engine, and the links to the page are split among them.",
	Fix:       "Choose one spelling, and have the server redirect the others to it with a 301.",
	needs:     []need{wholePages, facts(page.Title)},
	run:       checkTwins,
})

// twinKey is the same for URLs that differ only in scheme, www, the case of the path or its last slash.
func twinKey(p *audit.Page) string {
	_, host, _ := strings.Cut(p.Origin.Name, "://")
	return strings.TrimPrefix(host, "www.") + strings.ToLower(strings.TrimSuffix(p.Path(), "/")) + p.Target()[len(p.Path()):]
}

func checkTwins(c *pass) {
	firsts := map[uint64]audit.Ref{}
	keyOf := func(p *audit.Page) uint64 { return xxhash.Sum64String(twinKey(p)) + p.Fingerprint(page.Title) }
	var twins []*audit.Page
	for p := range c.pages {
		if !isContent(p) {
			continue
		}
		key := keyOf(p)
		ref, seen := firsts[key]
		switch first := &c.Pages[ref]; {
		case !seen:
			firsts[key] = p.Ref
		case compareAsOriginals(p, first) < 0:
			firsts[key], twins = p.Ref, append(twins, first)
		default:
			twins = append(twins, p)
		}
	}
	for _, twin := range twins {
		original := &c.Pages[firsts[keyOf(twin)]]
		difference, fix := twinDifference(twin, original)
		f := c.advice(difference)
		f.fix = fix
		c.report(f, twin, func() string {
			return "differs from " + original.Address + " only in " + difference + ", and both answer with the page"
		})
	}
}

func twinDifference(a, b *audit.Page) (difference, fix string) {
	switch {
	case isHTTPS(a) != isHTTPS(b):
		return "http and https", "Have the server redirect every http URL to its https one with a 301."
	case a.Origin != b.Origin:
		return "www", "Choose the host name with www or the one without, and have the server redirect the other to it with a 301."
	case len(a.Address) != len(b.Address):
		return "the last slash", "Choose URLs with a last slash or without, link to those only, and have the server redirect the others with a 301."
	}
	return "letter case", "Link to one spelling only, and have the server redirect the others to it with a 301."
}

func isHTTPS(p *audit.Page) bool { return strings.HasPrefix(p.Address, "https:") }

var _ = define(Check{
	Code: "mixed-content", Topic: Content, Rank: 175,
	Severity: robots.Warning, Exceptions: "info for an image or a video",
	Summary:   "https pages load files over http",
	FoundWhen: "An https page loads a script, style, frame, font, image or video over http, and has no `upgrade-insecure-requests` policy",
	Why:       "Browsers, Google's too, refuse such a script, style, frame or font. An image or a video is lost unless its host also answers over https.",
	Fix:       "Change http:// to https:// in the file's address, in the page or its template.",
	needs:     []need{facts(page.Upgrades)},
	visit: func(c *pass, p *audit.Page) {
		if isHTTPS(p) && p.IsPage() && p.Indexable == audit.Yes && hasHTTPParts.of(c.site) {
			checkMixedContent(c, p)
		}
	},
})

// partKinds are the links that a browser loads with the page.
const partKinds = audit.AssetKinds | 1<<page.Frame

// hasHTTPParts spares most sites a look at every link.
var hasHTTPParts = newAnalysis(func(s *site) bool {
	return slices.ContainsFunc(s.Pages, func(p audit.Page) bool { return p.Uses&partKinds != 0 && strings.HasPrefix(p.Address, "http:") })
})

func checkMixedContent(c *pass, p *audit.Page) {
	var refused, upgraded []string
	for link := range p.Links {
		to, list := &c.Pages[link.To], &refused
		if !partKinds.Has(link.Kind) || !strings.HasPrefix(to.Address, "http:") {
			continue
		}
		if link.Kind == page.Image || link.Kind == page.Media {
			list = &upgraded
		}
		if text := "the " + link.Kind.String() + " " + audit.Clip(to.Address); len(*list) < manyCauses && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	if len(refused)+len(upgraded) == 0 || page.Upgrades.Of(p.Facts()) > 0 {
		return
	}
	if len(refused) > 0 {
		f := c.usual()
		f.cause = refused[0]
		c.report(f, p, func() string { return "is served over https, but loads " + someOf(refused) })
	}
	if len(upgraded) > 0 {
		f := c.advice("image")
		f.severity = robots.Info
		c.report(f, p, func() string { return "is served over https, but loads " + someOf(upgraded) })
	}
}
