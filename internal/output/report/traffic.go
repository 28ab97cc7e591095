package report

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/theme"
)

// traffic is where the stored visits go.
type traffic struct {
	Total, Source, Date string
	Shares              []hitBar
	// Lost are the busiest pages that are blocked or not indexable, and Unmet those that the crawl never met.
	Lost, Unmet []visitedURL
	LostPages   set
	UnmetCount  int
}

type visitedURL struct {
	URL, Reason string
	Amount      float64
}

func (r *Report) traffic() *traffic {
	const shown = 8
	stored := r.view.Traffic
	if stored == nil {
		return nil
	}
	t := &traffic{Total: stored.Amount(stored.Total), Source: stored.Source, Date: stored.Imported.Format(longDay), UnmetCount: len(stored.Unmet)}
	groups := groupBy(r.pages, func(p *audit.Page) audit.Answer {
		last, _ := p.Final()
		if last == nil || last.Verdict == audit.Blocked {
			return audit.No
		}
		return last.Indexable
	})
	for _, s := range []theme.Segment{
		{Tone: "good", Label: "Indexable pages, and redirects to them", Count: int(audit.TrafficOf(groups[audit.Yes]))},
		{Tone: "bad", Label: "Blocked, broken or not indexable", Count: int(audit.TrafficOf(groups[audit.No]))},
		{Tone: "none", Label: "Pages not known to be indexable", Count: int(audit.TrafficOf(groups[audit.NotKnown]))},
		{Tone: "warn", Label: "URLs that the crawl never met", Count: int(stored.UnmetTotal())},
	} {
		if s.Count > 0 {
			t.Shares = append(t.Shares, hitBar{Name: s.Label, Bar: theme.Bar(int(stored.Total), s), Hits: s.Count})
		}
	}
	lost := slices.DeleteFunc(slices.Clone(groups[audit.No]), func(p *audit.Page) bool { return p.Traffic == 0 })
	slices.SortStableFunc(lost, func(a, b *audit.Page) int { return cmp.Compare(b.Traffic, a.Traffic) })
	t.LostPages = r.urlSet("Traffic at risk", lost)
	for _, p := range lost[:min(len(lost), shown)] {
		t.Lost = append(t.Lost, visitedURL{r.short(p.Address), string(p.Cause), p.Traffic})
	}
	for _, u := range stored.Unmet[:min(len(stored.Unmet), shown)] {
		t.Unmet = append(t.Unmet, visitedURL{URL: r.short(u.Address), Amount: u.Amount})
	}
	return t
}

// trafficOf words the traffic of some distinct pages, or gives "" for none.
func (r *Report) trafficOf(pages []*audit.Page) string {
	if amount := audit.TrafficOf(pages); amount > 0 {
		return r.view.Traffic.Amount(amount)
	}
	return ""
}
