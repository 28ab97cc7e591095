package report

import (
	"html/template"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// section is a row of the tree. Level 0 is all pages.
type section struct {
	set
	tally
	Name     string
	IsPath   bool // Name is a folder, and not words
	Level    int
	Branches bool
	Bar      template.HTML
	pages    []*audit.Page
}

const levels = 3

// width is how many of the largest folders a level of the tree shows.
func width(level int) int { return [levels]int{14, 10, 8}[level-1] }

func (r *Report) sections() []section {
	if len(r.pages) == 0 {
		return nil
	}
	whole := r.newSection("All pages", "All pages", 0, r.pages)
	return append([]section{whole}, r.branches(r.pages, "", 1)...)
}

func (r *Report) newSection(name, label string, level int, pages []*audit.Page) section {
	t := tallyOf(pages)
	s := section{set: r.urlSet(label, pages), tally: t, Name: name, Level: level, Bar: t.bar(len(pages))}
	if level <= 1 { // which the table of agents shows
		s.pages = pages
	}
	return s
}

// folderBelow returns the folder just below parent that holds p, or "" if p lies
// in parent itself. A site's twins and subdomains count as folders of the top.
func (r *Report) folderBelow(parent string, p *audit.Page) string {
	address := p.Address[:len(p.Origin.Name)+len(p.Path())]
	if parent == "" {
		if parent = p.Origin.Name + "/"; p.Origin != r.home {
			return parent
		}
	}
	if end := strings.IndexByte(address[len(parent):], '/'); end >= 0 {
		return address[:len(parent)+end+1]
	}
	return ""
}

// branches returns the rows below a folder, depth first.
func (r *Report) branches(pages []*audit.Page, parent string, level int) (rows []section) {
	if level > levels || len(pages) < 2 {
		return nil
	}
	var groups map[string][]*audit.Page
	// A folder that holds all the pages, such as /docs/, is no level of its own.
	for {
		groups = groupBy(pages, func(p *audit.Page) string { return r.folderBelow(parent, p) })
		if len(groups) > 1 || groups[""] != nil {
			break
		}
		parent = r.folderBelow(parent, pages[0])
	}
	loose := groups[""]
	if delete(groups, ""); len(groups) == 0 {
		return nil
	}
	where := "at the top level"
	if parent != "" {
		where = "directly in " + r.short(parent)
	}
	var rest []*audit.Page
	shown := foldersToShow(groups, width(level))
	for folder, inside := range sortedBySize(groups, func(folder string) string { return folder }) {
		if !shown[folder] {
			rest = append(rest, inside...)
			continue
		}
		s, below := r.newSection(r.short(folder), "In "+r.short(folder), level, inside), r.branches(inside, folder, level+1)
		s.IsPath, s.Branches = true, below != nil
		rows = append(append(rows, s), below...)
	}
	if rest != nil {
		name := plain.Count(len(groups)-len(shown), "other folder")
		rows = append(rows, r.newSection(name, "In "+name, level, rest))
	}
	if loose != nil {
		rows = append(rows, r.newSection("Pages "+where, "Pages "+where, level, loose))
	}
	return rows
}

// foldersToShow picks the largest, and half as many again that lose the most
// pages, so that a small blocked folder is not hidden among the rest.
func foldersToShow(folders map[string][]*audit.Page, largest int) map[string]bool {
	shown, lost := map[string]bool{}, map[string][]*audit.Page{}
	for folder, pages := range sortedBySize(folders, func(folder string) string { return folder }) {
		if len(shown) < largest || len(folders) == largest+1 {
			shown[folder] = true
			continue
		}
		for _, p := range pages {
			if p.Indexable == audit.No || p.Verdict == audit.Blocked {
				lost[folder] = append(lost[folder], p)
			}
		}
	}
	for folder := range sortedBySize(lost, func(folder string) string { return folder }) {
		if len(shown) < largest+largest/2 {
			shown[folder] = true
		}
	}
	return shown
}
