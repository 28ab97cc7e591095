package checks

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/store"
)

// The share of its pages by which a site or a section is out of search, and the fewest
// pages that show it. A canonical to the wrong place is seldom meant, so fewer do there.
const (
	siteShare, sectionShare = 0.8, 0.9
	fewestExcluded          = 5
	fewestMisdirected       = 2
)

// barrier is what keeps a page out of search. It is equal for the pages that one mistake affects.
type barrier struct {
	cause audit.Cause
	// what is the directive, the rule, or the page or origin that is named in the page's place.
	what    string
	offSite bool
}

// barrierOf is the zero value for a page that may be in search, itself or as a true copy of another.
func barrierOf(p *audit.Page) barrier {
	b, to := barrier{cause: p.Cause}, p.Canonical
	switch p.Cause {
	case audit.Noindex:
		b.what = p.Directives.Source.String()
		return b
	case audit.BlockedByRobots:
		b.what = p.Rule
		return b
	case audit.SoftError:
		return b
	case audit.ClientError:
		if !isRefused(p) {
			return barrier{}
		}
		b.what = audit.StatusText(p.Status())
		return b
	case audit.Redirected:
		hops, loops := p.Redirects()
		if to = hops[len(hops)-1]; loops || to == p {
			return barrier{}
		}
	case audit.Canonicalized:
	default:
		return barrier{}
	}
	switch {
	case hostOf(to.Origin) != hostOf(p.Origin):
		b.what, b.offSite = to.Origin.Name, true
	case isSamePage(p, to):
		return barrier{}
	default:
		b.what = to.Origin.Name + to.Path()
	}
	return b
}

// isRefused reports whether a page asks for a sign-in, or turns the crawler away. One that is
// missing or failing is an error by itself, but a few of these are usual.
func isRefused(p *audit.Page) bool {
	return p.Cause == audit.ClientError && (p.Status() == http.StatusUnauthorized || p.Status() == http.StatusForbidden) && p.IsNamedLikeAPage()
}

// isSamePage reports whether two URLs are spellings of one page, or show the same.
func isSamePage(p, other *audit.Page) bool {
	bare := func(p *audit.Page) string {
		path, query, _ := strings.Cut(p.Target(), "?")
		if isViewOfAnother(p) {
			query = ""
		}
		if folder, _, isIndex := strings.Cut(path, "/index."); isIndex {
			path = folder
		}
		return strings.TrimSuffix(path, "/") + "?" + query
	}
	if strings.EqualFold(bare(p), bare(other)) {
		return true
	}
	return p.Status()/100 == 2 && other.Status()/100 == 2 && !p.IsShell() && p.Response.Hash == other.Response.Hash
}

// exclusion is one barrier that keeps a part of the site out of search.
type exclusion struct {
	barrier
	part    string // "the site", or a section's address
	pages   []audit.Ref
	of      int // pages of the part in all
	isStart bool
}

type foundExclusions struct{ ofSites, ofSections []*exclusion }

// tally counts the pages of a part of the site that are meant for search.
type tally struct {
	pages  int
	barred map[barrier]int
	named  *audit.Page // as the canonical of one that is barred
}

func (t *tally) add(b barrier) {
	if t.pages++; b.cause == "" {
		return
	}
	if t.barred == nil {
		t.barred = map[barrier]int{}
	}
	t.barred[b]++
}

// wide returns the barriers that are more than a few pages' own, if together they hold that share of the pages.
func (t *tally) wide(share float64, counts func(barrier) (fewest int)) (barriers []barrier) {
	total := 0
	for b, n := range t.barred {
		if fewest := counts(b); fewest > 0 && n >= fewest && n*10 >= t.pages {
			total, barriers = total+n, append(barriers, b)
		}
	}
	if float64(total) < share*float64(t.pages) {
		return nil
	}
	return barriers
}

func fewestForSite(b barrier) int {
	if b.cause == audit.Canonicalized {
		return fewestMisdirected
	}
	return fewestExcluded
}

// fewestForSection is 0 for a block, a refusal or a redirect, which is how a section is closed on purpose.
func fewestForSection(b barrier) int {
	if b.cause == audit.Noindex || b.cause == audit.Canonicalized {
		return fewestExcluded
	}
	return 0
}

// isCandidate reports whether p is a web page of the site, or may be one behind its block or redirect.
func isCandidate(p *audit.Page) bool {
	switch {
	case !p.IsPage() || p.IsOnlyFramed():
		return false
	case p.Cause == audit.BlockedByRobots, isRefused(p):
		return true
	case p.Cause == audit.Redirected: // a mere hop, or one to another spelling, is no page of its own
		return (p.FoundOn != nil && p.FoundOn.RedirectTo != p || p.Sitemap != nil) && barrierOf(p).cause != ""
	}
	return p.Status()/100 == 2 && p.Response.HTML && p.Cause != audit.Challenged
}

// startPages are those that the seeds lead to, or the home page of a list.
func (s *site) startPages() (starts []*audit.Page) {
	for p := range s.All {
		if p.IsSeed || p.Given && p.Target() == "/" && p.Origin == s.Home() {
			hops, _ := p.Redirects()
			if last := hops[len(hops)-1]; last.IsPage() && !slices.Contains(starts, last) {
				starts = append(starts, last)
			}
		}
	}
	return starts
}

// part is a host, or a folder of it.
type part struct {
	origin *audit.Origin
	folder string
}

var versionName = regexp.MustCompile(`/v?\d+(\.(\d+|x))+$|/v\d+$`)

// partsOf gives the host of p and its first two folders, the widest first.
func partsOf(p *audit.Page) func(yield func(part) bool) {
	return func(yield func(part) bool) {
		path, end := p.Path(), 0
		for depth := 0; yield(part{p.Origin, path[:end]}) && depth < 2 && end < len(path)-1; depth++ {
			name, _, _ := strings.Cut(path[end+1:], "/") // /shop is a page of /shop/
			end += 1 + len(name)
		}
	}
}

var exclusions = newAnalysis(func(s *site) *foundExclusions {
	starts := s.startPages()
	wide := wideBarriers(s, starts)
	found, byKey := &foundExclusions{}, map[partBarrier]*exclusion{}
	for p := range s.pages {
		if len(wide) == 0 {
			break
		}
		if p.Indexable == audit.Yes || !isCandidate(p) {
			continue
		}
		b := barrierOf(p)
		for in := range partsOf(p) {
			key := partBarrier{in, b}
			if wide[key] == nil {
				continue
			}
			if byKey[key] == nil {
				byKey[key] = wide[key]
				found.add(wide[key])
			}
			byKey[key].pages = append(byKey[key].pages, p.Ref)
			break
		}
	}
	for _, start := range starts {
		isReported := func(e *exclusion) bool { return slices.Contains(e.pages, start.Ref) }
		if b := startBarrier(start); b.cause != "" && !slices.ContainsFunc(found.ofSites, isReported) {
			found.add(&exclusion{barrier: b, part: wholeSite, pages: []audit.Ref{start.Ref}, isStart: true})
		}
	}
	return found
})

const wholeSite = "the site"

func (f *foundExclusions) add(e *exclusion) {
	if e.part == wholeSite {
		f.ofSites = append(f.ofSites, e)
	} else {
		f.ofSections = append(f.ofSections, e)
	}
}

// startBarrier leaves out a block, a redirect and an empty page, which blocked-page and
// no-start-page report, and a canonical within the site, such as that of / to /en/.
func startBarrier(start *audit.Page) barrier {
	switch b := barrierOf(start); {
	case b.cause == audit.SoftError && start.ErrorWording() != "", b.cause == audit.Noindex, b.cause == audit.Canonicalized && b.offSite:
		return b
	}
	return barrier{}
}

type partBarrier struct {
	part
	barrier
}

// wideBarriers finds what bars most of each part. The exclusions have no pages yet.
func wideBarriers(s *site, starts []*audit.Page) map[partBarrier]*exclusion {
	barred := map[part]*tally{} // only the parts with a barrier, as a site may have a folder for each page
	for p := range s.pages {
		if p.Indexable != audit.Yes && isCandidate(p) && barrierOf(p).cause != "" && !isAuxiliary(p) {
			for in := range partsOf(p) {
				barred[in] = &tally{named: p.Canonical}
			}
		}
	}
	if len(barred) == 0 {
		return nil
	}
	for p := range s.pages {
		judged := cmp.Or(hubThatHides(p), p)
		if !isCandidate(judged) || isAuxiliary(p) {
			continue
		}
		b := barrierOf(judged)
		for in := range partsOf(p) {
			t := barred[in]
			if t == nil || judged != p && in.folder == "" {
				continue
			}
			// A part's front page, or the page that the others name, may stay whatever bars the rest.
			isFront := strings.TrimSuffix(p.Target(), "/") == in.folder || t.named == p || slices.Contains(starts, p)
			if b.cause != "" || !isFront {
				t.add(b)
			}
		}
	}
	wide := map[partBarrier]*exclusion{}
	for in, t := range barred {
		name, barriers := in.origin.Name+in.folder+"/", t.wide(sectionShare, fewestForSection)
		i := slices.IndexFunc(starts, func(start *audit.Page) bool { return start.Origin == in.origin })
		switch {
		case in.folder == "" && (i >= 0 || len(starts) == 0 && in.origin == s.Home()):
			name, barriers = wholeSite, s.siteBarriers(t, starts, in.origin)
		case versionName.MatchString(in.folder), in.folder == "" && hasAuxiliaryName(hostOf(in.origin)):
			continue
		case i < 0 && len(starts) > 0: // a host for phones, or a mirror, names the main one on purpose
			barriers = slices.DeleteFunc(barriers, func(b barrier) bool { return b.offSite })
		}
		for _, b := range barriers {
			wide[partBarrier{in, b}] = &exclusion{barrier: b, part: name, of: t.pages}
		}
	}
	return wide
}

// hubThatHides returns the noindex page above p whose nofollow kept the crawl from p, or nil.
func hubThatHides(p *audit.Page) *audit.Page {
	hub := p.FoundOn
	if p.Want != store.WantNofollow || hub == nil || hub.Cause != audit.Noindex || !hub.Directives.Nofollow ||
		!strings.HasPrefix(p.Address, strings.TrimSuffix(hub.Address, "/")+"/") {
		return nil
	}
	return hub
}

// siteBarriers takes any number of pages for enough if the start page is one of them.
func (s *site) siteBarriers(t *tally, starts []*audit.Page, origin *audit.Origin) []barrier {
	var own barrier
	for _, start := range starts {
		if start.Origin == origin && (start.Cause == audit.BlockedByRobots || isRefused(start)) {
			return nil // blocked-page or broken-link says so
		} else if start.Origin == origin {
			own = startBarrier(start)
		}
	}
	return t.wide(siteShare, func(b barrier) int {
		switch {
		case b == own:
			return fewestMisdirected
		case len(starts) == 0 && (b.cause == audit.Redirected || b.cause == audit.BlockedByRobots):
			return 0 // a list of old URLs is given to see that they redirect
		case b.cause == audit.BlockedByRobots && s.Totals.Queued > 0:
			return 0 // a block is known at once, and an open page only when it is fetched
		}
		return fewestForSite(b)
	})
}
