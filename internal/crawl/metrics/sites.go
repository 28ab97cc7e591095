package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/crawlvet/crawlvet/internal/store"
)

// Site is how a watched site stands. Its times are zero, and its Summary nil, until there is one.
type Site struct {
	Origin, Name       string
	GoodRound, Crawled time.Time
	Summary            *store.Summary
	Unsent             int
}

type siteGauge struct {
	vec *prometheus.GaugeVec
	// of reports false for a figure that is not known, which then has no series.
	of func(Site) (float64, bool)
}

func newSiteGauges(with promauto.Factory) (gauges []siteGauge) {
	add := func(name, help string, of func(Site) (float64, bool)) {
		gauges = append(gauges, siteGauge{with.NewGaugeVec(prometheus.GaugeOpts{Name: "crawlvet_site_" + name, Help: help}, []string{"site", "name"}), of})
	}
	addFigure := func(name, help string, of func(*store.Summary) int) {
		add(name, help+", in the last finished run.", func(s Site) (float64, bool) {
			if s.Summary == nil {
				return 0, false
			}
			return float64(of(s.Summary)), true
		})
	}
	seconds := func(t time.Time) (float64, bool) { return float64(max(t.Unix(), 0)), true }
	add("last_good_round_timestamp_seconds", "When a round last read robots.txt and the start page, or 0.", func(s Site) (float64, bool) { return seconds(s.GoodRound) })
	add("last_crawl_timestamp_seconds", "When the last crawl began, or 0.", func(s Site) (float64, bool) { return seconds(s.Crawled) })
	add("unsent_alerts", "Alerts that await a receiver, counted for each receiver.", func(s Site) (float64, bool) { return float64(s.Unsent), true })
	addFigure("urls", "URLs of the site", func(s *store.Summary) int { return s.URLs })
	addFigure("indexable_pages", "Indexable pages", func(s *store.Summary) int { return s.Indexable })
	addFigure("errors", "Findings of the severity error", func(s *store.Summary) int { return s.Errors })
	addFigure("warnings", "Findings of the severity warning", func(s *store.Summary) int { return s.Warnings })
	add("traffic_at_risk_ratio", "The share of the stored traffic that is at risk, in the last finished run.", func(s Site) (float64, bool) {
		if s.Summary == nil || s.Summary.TrafficAtRisk == nil {
			return 0, false
		}
		return *s.Summary.TrafficAtRisk, true
	})
	return gauges
}

// SetSite shows a watched site's figures.
func (m *Monitor) SetSite(site Site) {
	for _, g := range m.sites {
		if value, known := g.of(site); known {
			g.vec.WithLabelValues(site.Origin, store.Text(site.Name)).Set(value)
		}
	}
}
