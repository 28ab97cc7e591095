package report

import (
	"fmt"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
)

// impact is what a draft robots.txt would do to the crawl.
type impact struct {
	Headline, Tone string
	Kinds          []effectKind
}

type effectKind struct {
	toned
	Effects []effect
	More    int
}

type effect struct {
	set
	Cause, Rule, Evidence string
}

func (r *Report) impact() *impact {
	if r.view.Draft == nil {
		return nil
	}
	const shownEffects = 10
	whatIf := audit.WhatIf(r.view.View(r.view.Agent, nil), r.view)
	m := &impact{Headline: "The draft " + whatIf.Headline(), Tone: "good"}
	if whatIf.Doubt != "" {
		m.Tone = "warn"
	}
	for _, kind := range audit.EffectKinds() {
		k := effectKind{toned: toned{Tone: "bad"}}
		var pages []*audit.Page
		for _, e := range whatIf.Effects {
			if e.Kind != kind {
				continue
			}
			if pages = append(pages, e.Pages...); len(k.Effects) == shownEffects {
				k.More++
				continue
			}
			cause := fmt.Sprintf("line %d", e.Line)
			if e.Line == 0 && e.Rule != "" {
				cause = "a line that is gone"
			} else if e.Line == 0 {
				cause = "no one line"
			} else if kind.Opens() {
				cause = "old " + cause
			}
			k.Effects = append(k.Effects, effect{r.urlSet(kind.Summary()+": "+cause, e.Pages), cause, e.Rule, e.Evidence})
		}
		if pages == nil {
			continue
		}
		if k.set = r.urlSet(kind.Summary(), distinct(pages)); kind.Opens() {
			k.Tone = "info"
		} else {
			m.Tone = "warn"
		}
		m.Kinds = append(m.Kinds, k)
	}
	return m
}

// distinct sorts pages and drops repeats, in place.
func distinct(pages []*audit.Page) []*audit.Page {
	slices.SortFunc(pages, func(a, b *audit.Page) int { return int(a.Ref - b.Ref) })
	return slices.Compact(pages)
}
