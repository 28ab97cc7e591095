package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// EffectKind is a way in which a draft robots.txt changes a crawl.
type EffectKind string

// The kinds of effect, in the order in which they are reported.
const (
	NewlyBlocked    EffectKind = "newly-blocked"
	BlockedUnknown  EffectKind = "blocked-was-unknown"
	CutOff          EffectKind = "cut-off"
	LosesAsset      EffectKind = "loses-asset"
	Starved         EffectKind = "starved"
	HidesNoindex    EffectKind = "hidden-noindex"
	SitemapConflict EffectKind = "sitemap-conflict"
	NewlyAllowed    EffectKind = "newly-allowed"
	Fed             EffectKind = "fed"
)

// EffectKinds lists them in that order.
func EffectKinds() []EffectKind {
	return []EffectKind{NewlyBlocked, BlockedUnknown, CutOff, LosesAsset, Starved, HidesNoindex, SitemapConflict, NewlyAllowed, Fed}
}

// Opens reports whether the kind comes of a rule that no longer blocks.
func (k EffectKind) Opens() bool { return k == NewlyAllowed || k == Fed }

// Summary says in a line what the kind means.
func (k EffectKind) Summary() string {
	return map[EffectKind]string{
		NewlyBlocked:    "URLs that become blocked",
		BlockedUnknown:  "URLs that would be blocked, and whose verdict until now is not known",
		CutOff:          "Pages that stay allowed, but lose every path from the start page and the sitemaps",
		LosesAsset:      "Pages that lose a style or script",
		Starved:         "Pages whose scripts lose data, or a script that they load",
		HidesNoindex:    "Pages whose noindex can no longer be seen",
		SitemapConflict: "Sitemaps, and URLs that they list, that become blocked",
		NewlyAllowed:    "URLs that become allowed",
		Fed:             "Pages whose scripts get data, or a script, that was blocked",
	}[k]
}

// Effect is what one line does to some URLs.
type Effect struct {
	Kind EffectKind
	// Line and Rule are the draft's, but for a kind that Opens those that blocked the URLs until now.
	// A Rule with no Line is a Sitemap line that the draft drops.
	Line int
	Rule string
	// Evidence names the first few pages, and for some kinds what they lose.
	Evidence string
	// Pages are of the draft's view, in order of URL.
	Pages []*Page
}

// Impact is all that a change of robots.txt does to a stored crawl, for one agent.
type Impact struct {
	Before, After *View
	// Effects are in order of kind, then of traffic, then of size.
	Effects []Effect
	// Doubt says why the crawl cannot tell what the change does, or is empty.
	Doubt string
}

// WhatIf compares two views of one crawl for one agent. A URL whose verdict is
// not known in either of them is no change, but is told of if it would be blocked.
func WhatIf(before, after *View) *Impact {
	type key struct {
		kind EffectKind
		line int
		rule string
	}
	var effects groups[key, *Page]
	details := map[key]string{}
	put := func(kind EffectKind, cause *Decision, p *Page, detail string) {
		k := key{kind, cause.Line, cause.Rule}
		if i, known := effects.index[k]; !known {
			details[k] = detail
		} else if pages := effects.values[i]; pages[len(pages)-1] == p {
			return
		}
		effects.put(k, p)
	}
	closes := func(p *Page) bool { return p.Verdict == Blocked && before.Pages[p.Ref].Verdict == Allowed }

	oldSitemaps, _ := before.knownSitemaps()
	newSitemaps, unread := after.knownSitemaps()
	wasReached, isReached := before.Discoverable(oldSitemaps), after.Discoverable(newSitemaps)
	dropped, accounted := map[Ref]*Page{}, slices.Clone(isReached) // the sitemap, no longer named, that led to a URL
	for _, sitemap := range oldSitemaps {
		for _, ref := range before.reach(accounted, sitemap) {
			dropped[ref] = &before.Pages[sitemap]
		}
	}
	blockers := map[Ref]*Page{}
	for i := range after.Pages {
		switch p, old := &after.Pages[i], &before.Pages[i]; {
		case p.IsSitemap:
			if closes(p) && p.Entries() > 0 {
				put(SitemapConflict, p.Decision, p, "")
			}
		case !p.InAudit():
		case closes(p):
			put(NewlyBlocked, p.Decision, p, "")
			if p.HidesNoindex() {
				put(HidesNoindex, p.Decision, p, "")
			}
			if p.Sitemap != nil {
				put(SitemapConflict, p.Decision, p, "")
			}
		case p.Verdict == Blocked && old.Verdict == Unknown:
			put(BlockedUnknown, p.Decision, p, "")
		case p.Verdict == Allowed && old.Verdict == Blocked:
			put(NewlyAllowed, old.Decision, p, "")
		case p.Verdict == Allowed && p.IsPage() && p.Status()/100 == 2 && wasReached[i] && !isReached[i]:
			if blocker := blockerOf(old, after, blockers); blocker != nil {
				put(CutOff, blocker.Decision, p, "reached until now through "+blocker.Short(p.Origin))
			} else if sitemap := dropped[p.Ref]; sitemap != nil {
				detail := "reached until now through " + sitemap.Short(p.Origin) + ", which is no longer named"
				if unread != "" {
					detail += " (the crawl did not read " + unread + ", which may list them)"
				}
				put(CutOff, &Decision{Rule: "Sitemap: " + sitemap.Address}, p, detail)
			} else {
				put(CutOff, &Decision{}, p, "")
			}
		}
	}
	after.EachNeed(func(p, asset *Page) {
		if closes(asset) && p.Indexable != No && before.Pages[p.Ref].Verdict == Allowed {
			put(LosesAsset, asset.Decision, p, "they need "+asset.Short(p.Origin))
		}
	})
	eachStarved(before, after, func(file *File) {
		put(Starved, &file.Decision, file.Page, "they ask for "+strings.TrimPrefix(file.URL, file.Page.Origin.Name))
	})
	eachFed(before, after, func(file *File) {
		put(Fed, &file.Decision, &after.Pages[file.Page.Ref], "they ask for "+strings.TrimPrefix(file.URL, file.Page.Origin.Name))
	})

	impact := &Impact{Before: before, After: after, Doubt: doubtOf(after)}
	for k, pages := range effects.all {
		evidence := Examples(pages, after.Home())
		if details[k] != "" {
			evidence += "; " + details[k]
		}
		impact.Effects = append(impact.Effects, Effect{k.kind, k.line, k.rule, evidence, pages})
	}
	order := EffectKinds()
	slices.SortStableFunc(impact.Effects, func(a, b Effect) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)),
			cmp.Compare(TrafficOf(b.Pages), TrafficOf(a.Pages)), cmp.Compare(len(b.Pages), len(a.Pages)))
	})
	return impact
}

// doubtOf says why the crawl saw nothing of the site that the draft is for, or returns "".
func doubtOf(after *View) string {
	if after.SawPages() {
		return ""
	}
	if live := after.Home().Robots; live != nil && live.Failure != nil {
		return "when it was crawled, " + live.Describe()
	}
	return "the crawl read no page of the site"
}

// knownSitemaps returns the crawl's sitemaps that the agent can find under the
// view's files: those named or given, and /sitemap.xml, which crawlers try
// unasked. unread is one that is named but that the crawl never sought.
func (v *View) knownSitemaps() (known []Ref, unread string) {
	for _, origin := range v.Origins {
		for _, address := range origin.SitemapsIn(v.File(origin)) {
			if u := v.FindSitemap(address); u != nil {
				known = append(known, u.Ref)
			} else if unread == "" {
				unread = address
			}
		}
	}
	for s := range v.Sitemaps {
		if s.Given || s.Origin.InScope && s.Target() == "/sitemap.xml" {
			known = append(known, s.Ref)
		}
	}
	return known, unread
}

// blockerOf goes back along the way by which a page was reached, to the first
// one that the draft blocks. known remembers the answers, and ends a cycle.
func blockerOf(old *Page, after *View, known map[Ref]*Page) *Page {
	if old == nil {
		return nil
	}
	if p := &after.Pages[old.Ref]; p.Verdict == Blocked {
		return p
	}
	if _, seen := known[old.Ref]; !seen {
		known[old.Ref] = nil
		known[old.Ref] = blockerOf(cmp.Or(old.Via, old.Sitemap, old.FoundOn), after, known)
	}
	return known[old.Ref]
}

// Count returns the number of URLs with an effect of that kind.
func (m *Impact) Count(kind EffectKind) int {
	seen := map[*Page]bool{}
	for _, effect := range m.Effects {
		if effect.Kind == kind {
			for _, p := range effect.Pages {
				seen[p] = true
			}
		}
	}
	return len(seen)
}

// Headline sums the impact up in a clause: "blocks 12 URLs (9 indexable) and cuts off 3 pages for Googlebot".
func (m *Impact) Headline() string {
	var parts []string
	add := func(kind EffectKind, format, noun string) {
		if n := m.Count(kind); n > 0 {
			parts = append(parts, fmt.Sprintf(format, plain.Count(n, noun)))
		}
	}
	indexable := 0
	for p := range m.After.All {
		if p.Verdict == Blocked && p.IsPage() && m.Before.Pages[p.Ref].Indexable == Yes {
			indexable++
		}
	}
	add(NewlyBlocked, "blocks %s ("+plain.Number(indexable)+" indexable)", "URL")
	if m.Doubt != "" && m.blocksStart() {
		parts = append(parts, "would block the start page")
	} else {
		add(BlockedUnknown, "would block %s whose verdict was not known", "URL")
	}
	add(CutOff, "cuts off %s", "page")
	add(LosesAsset, "takes a style or script from %s", "page")
	add(Starved, "starves %s of data or a script", "page")
	add(HidesNoindex, "hides the noindex of %s", "page")
	add(SitemapConflict, "conflicts with the sitemaps on %s", "URL")
	add(NewlyAllowed, "opens %s", "URL")
	add(Fed, "gives %s data or a script that was blocked", "page")
	switch last := len(parts) - 1; last {
	case -1:
		if m.Doubt != "" {
			return "has an effect that is not known for " + m.After.Agent.Token + ": " + m.Doubt
		}
		parts = []string{"changes no crawled URL"}
	case 0:
	default:
		parts = []string{strings.Join(parts[:last], ", "), parts[last]}
	}
	headline := strings.Join(parts, " and ") + " for " + m.After.Agent.Token
	if share := m.Stranded(); share > 0 {
		headline += ", which strands " + percent(share) + " of the link score"
	}
	if risked := m.TrafficAtRisk(); risked > 0 {
		headline += "; it puts " + m.After.Traffic.Describe(risked) + " at risk"
	}
	if m.Doubt != "" {
		headline += "; what else it changes is not known: " + m.Doubt
	}
	return headline
}

func (m *Impact) blocksStart() bool {
	return slices.ContainsFunc(m.After.Pages, func(p Page) bool { return p.IsSeed && p.Verdict == Blocked })
}
