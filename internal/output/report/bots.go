package report

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/output/theme"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/logs"
)

// bots is what the logs show, with a crawl or without.
type bots struct {
	*logs.Summary
	When               string
	Hits, Fake         int64
	Days               dayChart
	ByStatus, ByFolder []hitBar
	// Spent is where the hits of the reported agent went. It needs a crawl.
	Spent      []hitBar
	Agent      string
	SpentShare string
	Notices    []string
}

// hitBar is one line of a chart of hits.
type hitBar struct {
	Name   string
	IsPath bool
	Bar    template.HTML
	Hits   int
}

func newBots(s *logs.Summary) *bots {
	b := &bots{Summary: s, When: "at times that are not logged", Days: newDayChart(s.Days)}
	if !s.First.IsZero() {
		b.When = "from " + s.First.Format(longDay) + " to " + s.Last.Format(longDay) + ", in UTC"
	}
	for _, bot := range s.Bots {
		b.Hits, b.Fake = b.Hits+bot.Hits(), b.Fake+bot.Fake
	}
	b.ByStatus = hitBars(s.Statuses, func(status int) (string, bool) {
		if status == 0 {
			return "Not logged", false
		}
		return audit.StatusText(status), false
	})
	b.ByFolder = hitBars(s.Sections, func(section string) (string, bool) {
		if section == logs.Others {
			return "All others", false
		}
		const longest = 32
		if name := []rune(plain.URL(section)); len(name) > longest {
			return string(name[:longest]) + "…", true
		}
		return plain.URL(section), true
	})
	return b
}

const longDay = "2 January 2006"

func claimSegments(c logs.Counts) []theme.Segment {
	return []theme.Segment{
		{Tone: "good", Label: "Verified", Count: int(c.Verified)},
		{Tone: "info", Label: "Unverified", Count: int(c.Unverified)},
		{Tone: "bad", Label: "Fake", Count: int(c.Fake)},
	}
}

func mostHits[K cmp.Ordered](groups []logs.Group[K]) (most int64) {
	for _, g := range groups {
		most = max(most, g.Hits())
	}
	return most
}

func hitBars[K cmp.Ordered](groups []logs.Group[K], label func(K) (name string, isPath bool)) (bars []hitBar) {
	most := int(mostHits(groups))
	for _, g := range groups {
		name, isPath := label(g.Key)
		bars = append(bars, hitBar{name, isPath, theme.Bar(most, claimSegments(g.Counts)...), int(g.Hits())})
	}
	return bars
}

// dayChart has a column for each day, and none for a day with no hit.
type dayChart struct {
	Shapes      []dayShape
	Width       int // in days
	Most        int
	First, Last string
}

// dayShape is in a box that is Width wide and 100 high.
type dayShape struct {
	X, Y, Height float64
	Tone, Title  string
}

func newDayChart(days []logs.Group[logs.Day]) (c dayChart) {
	const mostDays, fewestColumns = 366, 14
	if len(days) == 0 {
		return c
	}
	last := days[len(days)-1].Key
	days = slices.DeleteFunc(slices.Clone(days), func(g logs.Group[logs.Day]) bool { return g.Key == logs.NoDay || g.Key <= last-mostDays })
	if len(days) == 0 {
		return c
	}
	first := min(days[0].Key, last-fewestColumns+1)
	c = dayChart{Width: int(last-first) + 1, Most: int(mostHits(days)), First: first.String(), Last: last.String()}
	for _, day := range days {
		top := 100.0
		for _, s := range claimSegments(day.Counts) {
			if height := 100 * float64(s.Count) / float64(c.Most); s.Count > 0 {
				top -= height
				title := fmt.Sprintf("%s: %s %s, of %s", day.Key, plain.Number(s.Count), strings.ToLower(s.Label), plain.Count(day.Hits(), "hit"))
				c.Shapes = append(c.Shapes, dayShape{float64(day.Key-first) + 0.1, top, height, s.Tone, title})
			}
		}
	}
	return c
}

func (r *Report) bots() *bots {
	if r.view.Logs == nil {
		return nil
	}
	b, shares := newBots(&r.view.Logs.Summary), r.view.HitShares()
	b.Agent, b.SpentShare = r.view.Agent.Token, plain.Percent(shares.NotIndexable, shares.All())
	for _, s := range []theme.Segment{
		{Tone: "good", Label: "Indexable pages", Count: shares.Indexable},
		{Tone: "warn", Label: "Pages that cannot be indexed", Count: shares.NotIndexable},
		{Tone: "bad", Label: "Blocked pages", Count: shares.Blocked},
		{Tone: "none", Label: "Pages not known to be indexable", Count: shares.NotKnown},
		{Tone: "info", Label: "Styles, scripts, images, sitemaps", Count: shares.Files},
		{Tone: "none", Label: "URLs that the crawl never met", Count: shares.Unmet},
	} {
		if s.Count > 0 {
			b.Spent = append(b.Spent, hitBar{Name: s.Label, Bar: theme.Bar(shares.All(), s), Hits: s.Count})
		}
	}
	return b
}

// WriteBots writes the Bots section alone, as one page that works offline. The notices qualify it.
func WriteBots(w io.Writer, summary *logs.Summary, notices []string) error {
	b := newBots(summary)
	b.Notices = notices
	return templates().ExecuteTemplate(w, "bots page", struct {
		Head template.HTML
		Bots *bots
	}{theme.Head("What bots did", asset("report.css"), ""), b})
}
