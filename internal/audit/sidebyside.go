package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/page"
)

// TellRendering gives line, with a label each, a page's facts before and after its scripts,
// its requests and its script errors. Unless all is set, only the first few requests are told.
func (v *View) TellRendering(p *Page, all bool, line func(label, format string, args ...any)) {
	const shownFiles = 10
	r := v.RenderOf(p.URL)
	if r == nil {
		return
	}
	details, settings := r.Details(), v.Settings.Render
	if r.Rendered == nil {
		line("Rendering", "incomplete: %s", details.Incomplete)
	} else {
		line("Rendering", "complete, for %s on %s", settings.Agent, settings.Device)
		v.tellChanges(r, line)
	}
	if !v.Agent.RunsScripts {
		line("Rendering", "%s is not known to run scripts, so it sees only the HTML", v.Agent.Token)
	}
	files := v.Files(p)
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.interest(), b.interest()) })
	for i := range files {
		if i == shownFiles && !all {
			line("Requests", "and %s more; --all lists them", plain.Number(len(files)-i))
			break
		}
		line("Requests", "%-6s %s  %s", files[i].Type, strings.TrimPrefix(files[i].Method+" "+files[i].URL, "GET "), v.fateOf(&files[i]))
	}
	for _, e := range details.Errors {
		line("Script error", "%s", DescribeScriptError(e))
	}
}

func (v *View) tellChanges(r *Render, line func(label, format string, args ...any)) {
	before, after := v.gist(r.Raw), v.gist(r.Rendered)
	if r.RemovedNoindex {
		after[slices.Index(gistNames, "Directives")] += " (a script removes it, in vain)"
	}
	width := len("In the HTML")
	for _, text := range before {
		width = max(width, min(len([]rune(text)), 40))
	}
	line("Rendering", "%-12s %-*s → %s", "", width, "In the HTML", "After its scripts")
	for i, name := range gistNames {
		if before[i] != "" || after[i] != "" {
			line("Rendering", "%-12s %-*s → %s", name, width, cmp.Or(before[i], "none"), cmp.Or(after[i], "none"))
		}
	}
}

var gistNames = []string{"Title", "H1", "Description", "Directives", "Canonical", "Redirect", "Text", "Links"}

// gist returns what gistNames name.
func (v *View) gist(u *URL) []string {
	facts, anchors := u.Facts(), 0
	var canonical, redirect string
	for link := range u.Links {
		switch to := v.URLs[link.To].Address; {
		case link.Kind == page.Anchor:
			anchors++
		case link.Kind == page.Canonical && link.Flags&page.Ignored == 0:
			canonical = to
		case link.Kind == page.Refresh:
			redirect = to
		}
	}
	rules := page.RulesFor(page.Directives.Of(facts), v.Agent, v.Updated)
	return []string{
		page.Title.Of(facts), page.H1.Of(facts), page.Description.Of(facts), strings.Join(rules.Directives, ", "), canonical, redirect,
		plain.Count(page.TextBytes.Of(facts), "byte"), plain.Number(anchors),
	}
}

// interest is lowest for the requests that most likely explain a page.
func (f *File) interest() int {
	return slices.Index([]render.Outcome{render.Blocked, render.Denied, render.Failed, render.Fetched, render.Withheld, render.Allowed}, render.Outcome(f.Outcome))
}

func (v *View) fateOf(file *File) string {
	verdict := string(file.Decision.Verdict)
	if file.Decision.Line > 0 {
		verdict += " by " + v.CiteFile(file)
	} else if file.Decision.Verdict == Allowed {
		verdict += " by no rule"
	}
	switch render.Outcome(file.Outcome) {
	case render.Fetched:
		if file.Cut {
			return fmt.Sprintf("%d, cut at 2 MB; %s", file.Status, verdict)
		}
		return fmt.Sprintf("%d; %s", file.Status, verdict)
	case render.Allowed:
		return "not needed; " + verdict
	case render.Denied:
		return "denied to our crawler: " + file.Reason
	case render.Failed:
		return "failed: " + file.Reason
	case render.Withheld:
		return "never sent: " + file.Reason
	}
	return verdict
}
