package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// Change is one field of one URL that differs between two crawls. Before and
// After are empty where there is no value.
type Change struct {
	URL, Field    string
	Before, After string
}

// The fields that are not a column of the pages' export.
const (
	FieldPresent = "present" // "true" or "false"
	FieldRobots  = "robots_txt"
)

// side is one of the two crawls, under its mapped names.
type side struct {
	*View
	hosts  HostMap
	pages  map[string]*Page
	listed map[string]bool // staging often serves the sitemap of production
	// whole is set if a URL that the crawl lacks is really not on the site.
	whole        bool
	readSitemaps bool
}

func newSide(v *View, hosts HostMap) *side {
	s := &side{View: v, hosts: hosts, pages: make(map[string]*Page, len(v.Pages)), whole: v.Status == store.Complete && v.cutPages() == 0}
	s.readSitemaps, s.listed = v.SitemapsKnown(), map[string]bool{}
	for i := range v.Pages {
		if p := &v.Pages[i]; p.Sitemap != nil && !p.IsSitemap {
			s.listed[s.address(p)] = true
		}
	}
	for p := range v.All {
		// Staging may link to production, which then has the same name but was not crawled.
		if address := s.address(p); s.pages[address] == nil || p.Origin.InScope && p.State == store.Fetched {
			s.pages[address] = p
		}
	}
	return s
}

func (s *side) address(p *Page) string {
	if p == nil {
		return ""
	}
	if name := s.hosts.Origin(p.Origin.Name); name != p.Origin.Name {
		return name + p.Target()
	}
	return p.Address
}

// field is a thing to compare. Its value is not known where that is false, and then nothing is claimed.
type field struct {
	name  string
	value func(s *side, p *Page) (text string, known bool)
}

func comparedFields() []field {
	content := func(name string, value func(s *side, p *Page) string) field {
		return field{name, func(s *side, p *Page) (string, bool) {
			if p.Status()/100 != 2 || p.IsChallenge() {
				return "", false // the change of status says it all
			}
			found := value(s, p)
			// The rest of a page that was cut may hold what its start lacks, and more directives.
			return found, !p.IsCut() || name == "content_type" || found != "" && name != "hash" && name != "directives"
		}}
	}
	return []field{
		{"verdict", func(_ *side, p *Page) (string, bool) {
			return string(p.Verdict), p.Verdict != Unknown || p.Origin.Robots.Failure != nil
		}},
		{"state", func(_ *side, p *Page) (string, bool) { return p.State.String(), p.State != store.Queued }},
		{"status", func(_ *side, p *Page) (string, bool) { return strconv.Itoa(p.Status()), p.Status() != 0 }},
		{"indexable", func(s *side, p *Page) (string, bool) {
			if p.Cause == Canonicalized && s.address(p.Canonical) == s.address(p) {
				return "true", true // staging that names production as its canonical
			}
			return [...]string{NotKnown: "", Yes: "true", No: "false"}[p.Indexable], p.Cause != NotFetched && p.Cause != PartlyRead && !p.IsAsset()
		}},
		{"redirect_to", func(s *side, p *Page) (string, bool) { return s.address(p.RedirectTo), p.State == store.Fetched }},
		content("canonical", func(s *side, p *Page) string { return s.address(p.Canonical) }),
		content("directives", func(_ *side, p *Page) string {
			return strings.Join(slices.Sorted(slices.Values(p.Directives.Directives)), ", ")
		}),
		{"in_sitemap", func(s *side, p *Page) (string, bool) {
			listed := s.listed[s.address(p)]
			return strconv.FormatBool(listed), listed || s.readSitemaps
		}},
		{"depth", func(s *side, p *Page) (string, bool) {
			if p.Depth == Unreached {
				return "", s.whole && p.IsPage()
			}
			return strconv.Itoa(p.Depth), s.whole && p.IsPage()
		}},
		content("content_type", func(_ *side, p *Page) string { return p.Response.ContentType }),
		content("title", func(_ *side, p *Page) string { return page.Title.Of(p.Facts()) }),
		content("description", func(_ *side, p *Page) string { return page.Description.Of(p.Facts()) }),
		content("h1", func(_ *side, p *Page) string { return page.H1.Of(p.Facts()) }),
		content("language", func(_ *side, p *Page) string { return page.Language.Of(p.Facts()) }),
		content("hash", func(_ *side, p *Page) string { return p.Response.ContentHash() }),
	}
}

// Compare lists what differs between two crawls, in order of URL. The map
// applies to both. What either crawl does not know is no change: a URL is not
// called new or gone on the word of a partial crawl.
func Compare(before, after *View, hosts HostMap) []Change {
	old, now := newSide(before, hosts), newSide(after, hosts)
	changes, fields := compareRobots(old, now), comparedFields()
	for address := range old.pages {
		if now.pages[address] == nil && now.whole {
			changes = append(changes, Change{address, FieldPresent, "true", "false"})
		}
	}
	for address, p := range now.pages {
		was := old.pages[address]
		if was == nil {
			if old.whole {
				changes = append(changes, Change{address, FieldPresent, "false", "true"})
			}
			continue
		}
		for _, f := range fields {
			a, knewIt := f.value(old, was)
			if b, knowsIt := f.value(now, p); knewIt && knowsIt && a != b {
				changes = append(changes, Change{address, f.name, a, b})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.URL, b.URL) })
	return changes
}

// compareRobots gives the stretch of lines in which the two files differ.
func compareRobots(old, now *side) []Change {
	before := map[string][]string{}
	for _, origin := range old.Origins {
		if origin.InScope && old.File(origin) != nil {
			before[old.hosts.Origin(origin.Name)] = old.robotsLines(origin)
		}
	}
	var changes []Change
	for _, origin := range now.Origins {
		name := now.hosts.Origin(origin.Name)
		was, known := before[name]
		if !known || !origin.InScope || now.File(origin) == nil {
			continue
		}
		is := now.robotsLines(origin)
		for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
			was, is = was[1:], is[1:]
		}
		for len(was) > 0 && len(is) > 0 && was[len(was)-1] == is[len(is)-1] {
			was, is = was[:len(was)-1], is[:len(is)-1]
		}
		if len(was)+len(is) > 0 {
			changes = append(changes, Change{name + "/robots.txt", FieldRobots, joinFirst(was), joinFirst(is)})
		}
	}
	return changes
}

func (s *side) robotsLines(origin *Origin) []string {
	text := strings.ReplaceAll(s.File(origin).Source(), origin.Name+"/", s.hosts.Origin(origin.Name)+"/")
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

func joinFirst(lines []string) string {
	const shown = 10
	if len(lines) > shown {
		return strings.Join(lines[:shown], "; ") + "; …"
	}
	return strings.Join(lines, "; ")
}
