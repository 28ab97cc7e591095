package audit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// Traffic is the visits that were stored beside a crawl. Each URL has its own part, as URL.Traffic.
type Traffic struct {
	store.TrafficSource
	Total float64
	// Unmet are the site's URLs that have traffic but that the crawl never met, the most first.
	Unmet []UnmetURL
}

// UnmetURL is a URL that is known only from traffic or from logs.
type UnmetURL struct {
	Address string
	Amount  float64
}

// IsFromSearch reports whether the visits came from a search engine, so that a page must stay indexable to keep them.
func (t *Traffic) IsFromSearch() bool {
	return t.Unit == "clicks" || t.Unit == "impressions" || t.Unit == "traffic"
}

// Describe gives "80 clicks (12.5% of all)".
func (t *Traffic) Describe(amount float64) string {
	return t.Amount(amount) + " (" + plain.Percent(amount, t.Total) + " of all)"
}

// Amount gives "80 clicks".
func (t *Traffic) Amount(amount float64) string {
	rounded := int64(math.Ceil(amount))
	if noun, isPlural := strings.CutSuffix(t.Unit, "s"); isPlural {
		return plain.Count(rounded, noun)
	}
	return plain.Number(rounded) + " in " + t.Unit
}

// UnmetTotal adds up the traffic of the URLs that the crawl never met.
func (t *Traffic) UnmetTotal() (amount float64) {
	for _, u := range t.Unmet {
		amount += u.Amount
	}
	return amount
}

// TrafficOf adds up the traffic of some distinct pages.
func TrafficOf(pages []*Page) (amount float64) {
	for _, p := range pages {
		amount += p.Traffic
	}
	return amount
}

// DraftedUnmet visits, with their traffic, the URLs that the crawl never met and that the draft decides.
func (v *View) DraftedUnmet(yield func(weburl.URL, float64) bool) {
	for _, unmet := range v.Traffic.Unmet {
		u, _ := weburl.Parse(unmet.Address) // a prepared URL parses
		if origin := v.originNamed(u.Origin()); origin != nil && v.Drafted(origin) && !yield(u, unmet.Amount) {
			return
		}
	}
}

func (c *Crawl) originNamed(name string) *Origin {
	if i, found := slices.BinarySearchFunc(c.Origins, name, func(o *Origin, name string) int { return strings.Compare(o.Name, name) }); found {
		return c.Origins[i]
	}
	return nil
}

// TrafficAtRisk adds up the traffic of the URLs that become blocked or are cut off, be they in the crawl or not.
func (m *Impact) TrafficAtRisk() (amount float64) {
	if m.After.Traffic == nil || m.After.Draft == nil {
		return 0
	}
	for _, effect := range m.Effects {
		if effect.Kind == NewlyBlocked || effect.Kind == BlockedUnknown || effect.Kind == CutOff {
			amount += TrafficOf(effect.Pages)
		}
	}
	after, before := m.After.Draft.File.For(m.After.Agent), map[string]*robots.Rules{}
	for _, origin := range m.Before.Origins {
		if file := m.Before.File(origin); file != nil && origin.InScope {
			before[origin.Name] = file.For(m.Before.Agent)
		}
	}
	for u, traffic := range m.After.DraftedUnmet {
		if old := before[u.Origin()]; !after.Decide(u.Target()).Allowed && (old == nil || old.Decide(u.Target()).Allowed) {
			amount += traffic
		}
	}
	return amount
}

// CompareImportance puts first the page that has more traffic, or else more link score.
func (v *View) CompareImportance(a, b *Page) int {
	return cmp.Or(cmp.Compare(b.Traffic, a.Traffic), cmp.Compare(v.LinkShare(b), v.LinkShare(a)), cmp.Compare(a.Ref, b.Ref))
}

// OnSite returns a test of whether an origin is the site's. It does not keep the crawl in memory.
func (c *Crawl) OnSite() func(origin string) bool { return c.site.Contains }

func (c *Crawl) loadTraffic(s *store.Snapshot) error {
	var t Traffic
	source, err := s.Traffic(func(address string, amount float64) {
		switch u, onSite := c.findVisited(address); {
		case !onSite:
			return
		case u != nil:
			u.Traffic += amount
		case amount > 0:
			t.Unmet = append(t.Unmet, UnmetURL{address, amount})
		}
		t.Total += amount
	})
	if source == nil || err != nil {
		return err
	}
	t.TrafficSource, c.Traffic = *source, &t
	for i := range c.URLs {
		c.URLs[i].HasTraffic = c.URLs[i].Origin.InScope
	}
	return nil
}

// findVisited returns the crawl's URL for one that a person or a bot asked for, if it has one.
func (c *Crawl) findVisited(address string) (u *URL, onSite bool) {
	if u := c.Find(address); u != nil {
		return u, u.Origin.InScope
	}
	parsed, err := weburl.Parse(address)
	if err != nil || !c.site.Contains(parsed.Origin()) {
		return nil, false
	}
	return c.Find(parsed.WithoutParams(scope.CampaignParams).WithoutParams(c.Settings.Scope.DropParams).String()), true
}
