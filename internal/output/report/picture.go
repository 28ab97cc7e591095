package report

import (
	"maps"
	"math"
	"slices"

	"github.com/crawlvet/crawlvet/internal/audit"
)

// standing is how far the agent gets with a page.
type standing struct {
	name, tone string
	answer     string // to "Indexable?"
}

var (
	indexable    = &standing{"Indexable", "good", audit.Yes.String()}
	notIndexable = &standing{"Not indexable", "warn", audit.No.String()}
	blocked      = &standing{"Blocked", "bad", string(audit.Blocked)}
	notKnown     = &standing{"Not known", "none", audit.NotKnown.String()}

	standings = []*standing{indexable, notIndexable, blocked, notKnown}
)

func standingOf(p *audit.Page) *standing {
	switch {
	case p.Verdict == audit.Blocked:
		return blocked
	case p.Indexable == audit.Yes:
		return indexable
	case p.Indexable == audit.No:
		return notIndexable
	}
	return notKnown
}

// picture is the site by section and click depth.
type picture struct {
	Depths []string
	Rows   []pictureRow
}

type pictureRow struct {
	section
	Cells [][]dot // by depth
}

// dot is the pages of one section, depth and standing. Its area stands for their number.
type dot struct {
	toned
	Width int // in pixels
}

func (r *Report) picture(sections []section) (p picture) {
	if len(sections) > 1 { // the first is all pages
		sections = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.Level != 1 })
	}
	seen := map[int]bool{}
	for _, page := range r.pages {
		seen[depthGroup(page)] = true
	}
	depths := slices.Sorted(maps.Keys(seen))
	for _, depth := range depths {
		p.Depths = append(p.Depths, depthName(depth))
	}
	type cell struct {
		depth    int
		standing *standing
	}
	most := 1
	for _, s := range sections {
		groups := groupBy(s.pages, func(page *audit.Page) cell { return cell{depthGroup(page), standingOf(page)} })
		row := pictureRow{s, make([][]dot, len(depths))}
		for i, depth := range depths {
			for _, standing := range standings {
				if pages := groups[cell{depth, standing}]; pages != nil {
					label := s.Label + ", " + depthName(depth) + ": " + standing.name
					row.Cells[i] = append(row.Cells[i], dot{toned: toned{r.urlSet(label, pages), standing.tone}})
				}
			}
		}
		p.Rows, most = append(p.Rows, row), max(most, largest(groups))
	}
	p.sizeDots(most)
	return p
}

func (p picture) sizeDots(most int) {
	const narrowest, widest = 8, 40
	for _, row := range p.Rows {
		for _, dots := range row.Cells {
			for i := range dots {
				dots[i].Width = max(narrowest, int(widest*math.Sqrt(float64(dots[i].Count)/float64(most))))
			}
		}
	}
}
