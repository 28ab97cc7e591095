package report

import (
	"cmp"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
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
	fields := slices.DeleteFunc(audit.Fields(), func(f audit.Field) bool {
		return f.InReport == 0 || f.Name == audit.FieldTraffic && r.view.Traffic == nil || f.Name == audit.FieldBotHits && r.view.Logs == nil
	})
	slices.SortStableFunc(fields, func(a, b audit.Field) int { return cmp.Compare(a.InReport, b.InReport) })
	for _, f := range fields {
		column, cell := r.urlColumn(f)
		t.add(column, func(row int) string { return cell(r.urls[row], f.Of(r.view, r.urls[row])) })
	}
	return t
}

// urlColumn says how a field is drawn. Its type decides, but for a few that deserve better.
func (r *Report) urlColumn(f audit.Field) (Column, func(*audit.Page, audit.Value) string) {
	column, cell := Column{Name: f.Label, Kind: textKind}, func(_ *audit.Page, value audit.Value) string { return plain.Text(value.String()) }
	switch f.Type {
	case audit.URLField:
		column.Kind, cell = urlKind, func(_ *audit.Page, value audit.Value) string { return r.short(value.Text) }
	case audit.NumberField:
		column.Kind = numberKind
	case audit.BoolField:
		column.Kind = wordKind
	}
	switch f.Name {
	case "title":
		column.Under, cell = true, titleCell
	case "reason":
		column.Under, cell = true, r.reasonCell
	case "in_sitemap":
		cell = sitemapCell
	case audit.FieldVerdict:
		column.Kind = badgeKind
		column.Tones = []Tone{{string(audit.Blocked), "bad"}, {string(audit.Unknown), "none"}, {string(audit.Allowed), "good"}}
	case audit.FieldIndexable:
		column.Kind, cell = badgeKind, indexableCell
		column.Tones = []Tone{{audit.No.String(), "warn"}, {audit.NotKnown.String(), "none"}, {audit.Yes.String(), "good"}}
	}
	return column, cell
}

// titleCell says what a URL is, where it has no title because it is no page.
func titleCell(p *audit.Page, title audit.Value) string {
	switch {
	case p.IsSitemap:
		return "(sitemap)"
	case p.IsAsset():
		return "(style, script or image)"
	}
	return plain.Text(title.Text)
}

func (r *Report) reasonCell(p *audit.Page, reason audit.Value) string {
	if reason.Text == "" || p.IsAsset() && p.Cause == audit.NotFetched {
		return ""
	}
	return r.sentence(reason.Text)
}

func sitemapCell(_ *audit.Page, listed audit.Value) string {
	if listed.Bool {
		return "listed"
	}
	return ""
}

func indexableCell(p *audit.Page, _ audit.Value) string {
	if p.IsSitemap || p.IsAsset() {
		return ""
	}
	return p.Indexable.String()
}
