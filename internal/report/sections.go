package report

import (
	"html/template"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
)

// section is a row of the tree. Level 0 is the whole site.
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

// widths is how many folders each level of the tree shows. The rest share a row.
func widths() [3]int { return [...]int{16, 10, 8} }

func (r *Report) sections() []section {
	if len(r.pages) == 0 {
		return nil
	}
	whole := r.newSection("Whole site", "Pages", 0, r.pages)
	return append([]section{whole}, r.branches(r.pages, "", 1)...)
}

func (r *Report) newSection(name, label string, level int, pages []*audit.Page) section {
	t := tallyOf(pages)
	return section{set: r.urlSet(label, pages), tally: t, Name: name, Level: level, Bar: t.bar(len(pages)), pages: pages}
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
	if level > len(widths()) || len(pages) < 2 {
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
	shown := 0
	for folder, inside := range sortedBySize(groups, func(folder string) string { return folder }) {
		if shown == widths()[level-1] {
			rest = append(rest, inside...)
			continue
		}
		shown++
		s, below := r.newSection(r.short(folder), "In "+r.short(folder), level, inside), r.branches(inside, folder, level+1)
		s.IsPath, s.Branches = true, below != nil
		rows = append(append(rows, s), below...)
	}
	if rest != nil {
		name := plain.Count(len(groups)-shown, "smaller folder")
		rows = append(rows, r.newSection(name, "In "+name, level, rest))
	}
	if loose != nil {
		rows = append(rows, r.newSection("Pages "+where, "Pages "+where, level, loose))
	}
	return rows
}

// access is the table of agents against the top sections.
type access struct {
	Agents []accessAgent
	Rows   []accessRow
}

type accessAgent struct{ Token, Use, Caveat string }

type accessRow struct {
	section
	Cells []accessCell
}

type accessCell struct{ Tone, Text, Detail string }

// agents returns the reported agent, the best known, and others that the site's file names.
func (r *Report) agents() []robots.Agent {
	const most = 10
	agents := []robots.Agent{r.view.Agent}
	add := func(a robots.Agent) {
		if len(agents) < most && !slices.ContainsFunc(agents, func(other robots.Agent) bool { return other.Token == a.Token }) {
			agents = append(agents, a)
		}
	}
	for _, token := range []string{"Googlebot", "bingbot", "OAI-SearchBot", "PerplexityBot", "GPTBot", "ClaudeBot", "Google-Extended"} {
		add(robots.LookupAgent(token))
	}
	if file := r.view.File(r.home); file != nil {
		for _, a := range robots.Agents() {
			if file.For(a).Named() {
				add(a)
			}
		}
	}
	return agents
}

func (r *Report) access(sections []section) (table access) {
	if len(sections) == 0 {
		return table
	}
	agents := r.agents()
	for _, a := range agents {
		use := strings.NewReplacer("ai-", "AI ", "seo-", "SEO ", "-", " ").Replace(string(a.Purpose))
		table.Agents = append(table.Agents, accessAgent{a.Token, use, a.Caveat()})
	}
	for _, s := range sections {
		if s.Level > 1 {
			continue
		}
		row := accessRow{section: s}
		for _, a := range agents {
			row.Cells = append(row.Cells, r.accessOf(a, s.pages))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (r *Report) accessOf(agent robots.Agent, pages []*audit.Page) accessCell {
	var allowed, unknown int
	var origin *audit.Origin
	var rules *robots.Rules
	for _, p := range pages {
		if p.Origin != origin {
			origin, rules = p.Origin, nil
			if file := r.view.File(origin); file != nil {
				rules = file.For(agent)
			}
		}
		if rules == nil {
			unknown++
		} else if rules.Decide(p.Target()).Allowed {
			allowed++
		}
	}
	detail := plain.Number(allowed) + " of " + plain.Count(len(pages), "page") + " allowed"
	if unknown > 0 {
		detail += ", " + plain.Number(unknown) + " not known"
	}
	switch {
	case allowed == len(pages):
		return accessCell{"good", "all", detail}
	case allowed == 0 && unknown == 0:
		return accessCell{"bad", "none", detail}
	case allowed == 0:
		return accessCell{"none", "not known", detail}
	case unknown > 0:
		return accessCell{"none", plain.Percent(allowed, len(pages)) + " or more", detail}
	}
	return accessCell{"warn", plain.Percent(allowed, len(pages)), detail}
}
