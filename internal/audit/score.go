package audit

import (
	"math"
	"slices"
	"strconv"
	"sync"
)

// The link score is PageRank: the share of time that a visitor who clicks at
// random spends on each page of the site. The visitor takes only links that the
// agent may follow, and several links from one page to another count as one.

const (
	// damping is the chance of a click. Otherwise the visitor jumps to any page.
	damping = 0.85
	// scoredKinds are the links that a visitor goes along.
	scoredKinds = ClickKinds | RedirectKinds

	// The rounds end when less than this much of the whole score still moves.
	exactEnough = 1e-8
	// Once they have read manyLinks, they end sooner. The error is then under 0.6% of the whole.
	closeEnough = 1e-3
	manyLinks   = 20_000_000
)

// linkScores are worked out when they are first asked for.
type linkScores struct {
	once   sync.Once
	shares []float32 // by Ref; they add up to 1
	best   float64
}

func (v *View) scores() *linkScores {
	s := &v.linkScores
	s.once.Do(func() {
		s.shares = v.pageRank()
		if len(s.shares) > 0 {
			s.best = float64(slices.Max(s.shares))
		}
	})
	return s
}

// LinkShare returns the part of the site's link score, from 0 to 1, that some distinct pages hold.
func (v *View) LinkShare(pages ...*Page) (share float64) {
	for _, p := range pages {
		share += float64(v.scores().shares[p.Ref])
	}
	return share
}

// LinkScore returns the score of some distinct pages together, to three digits,
// on a scale where the site's strongest page has 100. Only the site's pages have any.
func (v *View) LinkScore(pages ...*Page) float64 {
	share := v.LinkShare(pages...)
	if share == 0 {
		return 0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(100*share/v.scores().best, 'e', 2, 64), 64) // it was just formatted
	return rounded
}

// receiver is one URL in a round. All that a link touches lies side by side,
// since millions of links land at random.
type receiver struct {
	received float64
	lastFrom Ref // plus one
	isPage   bool
}

// pageRank reads the links where they lie, so its memory grows with the pages alone.
func (v *View) pageRank() []float32 {
	receivers, pages, links := make([]receiver, len(v.Pages)), 0.0, 0
	for i := range v.Pages {
		if p := &v.Pages[i]; p.IsPage() {
			receivers[i].isPage, pages, links = true, pages+1, links+len(p.links)
		}
	}
	shares, targets := make([]float64, len(v.Pages)), make([]int32, len(v.Pages))
	for i := range v.Pages {
		if receivers[i].isPage {
			shares[i], targets[i] = 1/pages, v.Pages[i].give(0, receivers)
		}
	}
	for moved, read := 1.0, 0; moved > closeEnough || moved > exactEnough && read < manyLinks; read += links {
		for i := range receivers {
			receivers[i].received, receivers[i].lastFrom = 0, 0
		}
		jumping := 1.0
		for i, n := range targets {
			if n > 0 {
				v.Pages[i].give(damping*shares[i]/float64(n), receivers)
				jumping -= damping * shares[i]
			}
		}
		moved = 0
		for i, r := range receivers {
			if r.isPage {
				share := r.received + jumping/pages
				moved, shares[i] = moved+math.Abs(share-shares[i]), share
			}
		}
	}
	kept := make([]float32, len(shares))
	for i, share := range shares {
		kept[i] = float32(share)
	}
	return kept
}

// give adds an amount to each other page that p leads to, and counts them.
func (p *Page) give(amount float64, receivers []receiver) (targets int32) {
	links, from := p.links, p.Ref+1
	receivers[p.Ref].lastFrom = from
	for at := 0; at < len(links); {
		var link Link
		link, at = links.at(at)
		if to := &receivers[link.To]; to.lastFrom != from && to.isPage && scoredKinds.Has(link.Kind) && p.Follows(link) {
			to.received, to.lastFrom, targets = to.received+amount, from, targets+1
		}
	}
	return targets
}

// Stranded returns the share of today's link score, from 0 to 1, that lies on
// the pages which the draft blocks or cuts off.
func (m *Impact) Stranded() (share float64) {
	for _, effect := range m.Effects {
		if effect.Kind == NewlyBlocked || effect.Kind == CutOff { // a page is in one of these at most
			share += m.Before.LinkShare(effect.Pages...)
		}
	}
	return share
}

// percent words a share that is more than nothing.
func percent(share float64) string {
	if share < 0.01 {
		return "under 1%"
	}
	return strconv.Itoa(int(math.Round(100*share))) + "%"
}
