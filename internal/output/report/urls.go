package report

import (
	"strconv"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
)

func (r *Report) newURLTable() *table {
	t := &table{Layout: Layout{Base: r.home.Name}, name: "urls", size: len(r.urls)}
	affected := make([]bool, len(r.view.Pages))
	for _, f := range r.findings {
		for _, p := range f.Affected[:min(len(f.Affected), fileRows/10)] {
			affected[p.Ref] = true
		}
	}
	t.notable = func(row int) bool {
		p := r.urls[row]
		return affected[p.Ref] || p.IsPage() && p.Indexable == audit.No
	}
	add := func(column Column, cell func(*audit.Page) string) {
		t.add(column, func(row int) string { return cell(r.urls[row]) })
	}
	add(Column{Name: "URL", Kind: urlKind}, func(p *audit.Page) string { return r.short(p.Address) })
	add(Column{Name: "Title", Kind: textKind, Under: true}, titleOf)
	add(Column{Name: "Status", Kind: numberKind}, func(p *audit.Page) string { return numberIf(p.Status() != 0, p.Status()) })
	add(Column{Name: "Depth", Kind: numberKind}, func(p *audit.Page) string { return numberIf(p.Depth != audit.Unreached, p.Depth) })
	add(Column{Name: "Inlinks", Kind: numberKind}, func(p *audit.Page) string { return strconv.Itoa(p.Inlinks) })
	add(Column{Name: "Sitemap", Kind: wordKind}, func(p *audit.Page) string {
		if p.Sitemap == nil {
			return ""
		}
		return "listed"
	})
	add(Column{Name: "robots.txt", Kind: badgeKind, Tones: []Tone{
		{string(audit.Blocked), "bad"}, {string(audit.Unknown), "none"}, {string(audit.Allowed), "good"},
	}}, func(p *audit.Page) string { return string(p.Verdict) })
	add(Column{Name: "Indexable", Kind: badgeKind, Tones: []Tone{
		{audit.No.String(), "warn"}, {audit.NotKnown.String(), "none"}, {audit.Yes.String(), "good"},
	}}, func(p *audit.Page) string {
		if p.IsSitemap || p.IsAsset() {
			return ""
		}
		return p.Indexable.String()
	})
	add(Column{Name: "Reason", Kind: textKind, Under: true}, func(p *audit.Page) string {
		if p.IsAsset() && p.Cause == audit.NotFetched {
			return ""
		}
		return r.sentence(r.view.Reason(p))
	})
	add(Column{Name: "Found on", Kind: urlKind}, func(p *audit.Page) string {
		if p.FoundOn == nil {
			return ""
		}
		return r.short(p.FoundOn.Address)
	})
	return t
}

// titleOf says what a URL is, where it has no title because it is no page.
func titleOf(p *audit.Page) string {
	switch {
	case p.IsSitemap:
		return "(sitemap)"
	case p.IsAsset():
		return "(style, script or image)"
	case p.Response == nil:
		return ""
	}
	return plain.Text(page.Title.Of(p.Facts()))
}

func numberIf(known bool, n int) string {
	if !known {
		return ""
	}
	return strconv.Itoa(n)
}
