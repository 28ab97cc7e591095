package audit

import (
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// comparer turns a field's value into the one to compare, and says whether this
// side knows it well enough for a difference to be a change.
type comparer func(s *side, p *Page, value Value) (_ Value, known bool)

func ifKnown(_ *side, _ *Page, value Value) (Value, bool) { return value, !value.IsNull() }

func unlessQueued(_ *side, p *Page, value Value) (Value, bool) { return value, p.State != store.Queued }

func ifFetched(_ *side, p *Page, value Value) (Value, bool) {
	return value, p.State == store.Fetched && p.renderDoubt == renderStands
}

// asHeader is for what comes with a page's content. Of any other answer, the change of status says it all.
func asHeader(s *side, p *Page, value Value) (Value, bool) {
	return value, p.Status()/100 == 2 && !p.IsChallenge() && p.renderDoubt == renderStands && !s.hasUnmarkedEnd(p) && !value.IsNull()
}

// asContent is for the first of something in a page. If a page that was cut has none, the rest may.
func asContent(s *side, p *Page, value Value) (Value, bool) {
	_, known := asHeader(s, p, value)
	return value, known && (!p.IsCut() || value.Text != "")
}

// asWholePage is for what any part of a page can change.
func asWholePage(s *side, p *Page, value Value) (Value, bool) {
	_, known := asHeader(s, p, value)
	return value, known && !p.IsCut()
}

// compareHash holds a hash only against one that was made in the same way.
func compareHash(s *side, p *Page, value Value) (Value, bool) {
	_, known := asWholePage(s, p, value)
	other := s.match[p.Ref]
	return value, known && (other == nil || other.Collected(page.Hash.Set()) == p.Collected(page.Hash.Set()))
}

func compareDirectives(s *side, p *Page, value Value) (Value, bool) {
	if len(p.Directives.Directives) > 1 {
		value = text(strings.Join(slices.Sorted(slices.Values(p.Directives.Directives)), ", "))
	}
	return asWholePage(s, p, value)
}

// compareVerdict takes "unknown" for a value only if robots.txt was asked for in vain.
func compareVerdict(_ *side, p *Page, value Value) (Value, bool) {
	return value, p.Verdict != Unknown || p.Origin.Robots.Failure != nil
}

func compareIndexable(s *side, p *Page, _ Value) (Value, bool) {
	answer := s.indexable(p)
	return answer.value(), answer != NotKnown && !s.hasUnmarkedEnd(p) && !s.isOnlyReadBetter(p)
}

// hasUnmarkedEnd reports whether p is longer than the agent reads, and only the other crawl noted what lies past that.
func (s *side) hasUnmarkedEnd(p *Page) bool {
	other := s.match[p.Ref]
	return s.lacksLimit(p.URL) && other != nil && other.Collected(page.LateDirectives.Set())
}

func (v *View) lacksLimit(u *URL) bool {
	return !u.Collected(page.LateDirectives.Set()) && u.Response.HTML && u.Response.Size > page.GooglebotLimit && HasGooglebotLimit(v.Agent)
}

// isOnlyReadBetter reports whether p is a soft 404 in one crawl merely because only one told its content from its menus.
func (s *side) isOnlyReadBetter(p *Page) bool {
	other := s.match[p.Ref]
	return p.Cause == SoftError && other != nil && other.Indexable == Yes &&
		p.Collected(page.Main.Set()) != other.Collected(page.Main.Set()) && p.Response.TextBytes == other.Response.TextBytes
}

// compareDepth takes null for a value: no path leads to the page.
func compareDepth(s *side, p *Page, value Value) (Value, bool) { return value, s.whole && p.IsPage() }

func compareInSitemap(s *side, p *Page, _ Value) (Value, bool) {
	return boolean(s.listed[p.Ref]), s.listed[p.Ref] || s.readSitemaps
}
