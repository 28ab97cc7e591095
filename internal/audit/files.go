package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// renderDoubt is why a page's rendering is not known to be what the view's agent sees.
type renderDoubt uint8

const (
	renderStands renderDoubt = iota
	renderIncomplete
	// renderedOtherwise is for another agent, or a draft, under which the page would get other files.
	renderedOtherwise
)

// doubtRenders marks the pages whose renders do not settle what the agent sees.
func (v *View) doubtRenders() {
	if !v.ShowsScripts() {
		return
	}
	sameRules := v.Draft == nil && strings.EqualFold(v.Agent.Token, v.Settings.Render.Agent)
	for i, r := range v.editions.renders {
		switch p := &v.Pages[i]; {
		case r == nil:
		case r.Rendered == nil:
			p.renderDoubt = renderIncomplete
		case !sameRules && v.otherFile(r) != nil && !v.RawDirectives(r).Noindex:
			p.renderDoubt = renderedOtherwise
		}
	}
}

// RawDirectives are those that bind the agent before any script has run.
func (v *View) RawDirectives(r *Render) page.Rules {
	return page.RulesFor(page.Directives.Of(r.Raw.Response.directives), v.Agent, v.Updated)
}

// IsRendered reports whether the view has the page as a complete render left it.
func (v *View) IsRendered(p *Page) bool {
	return v.ShowsScripts() && v.RenderOf(p.URL) != nil && p.renderDoubt == renderStands
}

// File is a request of a rendered page, with the verdict for the view's agent.
type File struct {
	Page *Page
	store.Resource
	Decision Decision
	// Origin is nil for a request of a kind that is never sent, unless the crawl met it otherwise.
	Origin *Origin
}

// Files returns the requests of a page that was rendered.
func (v *View) Files(p *Page) []File {
	r := v.RenderOf(p.URL)
	if r == nil {
		return nil
	}
	var files []File
	for _, resource := range r.Details().Resources {
		files = append(files, v.judgeFile(p, resource))
	}
	return files
}

func (v *View) judgeFile(p *Page, resource store.Resource) File {
	file := File{Page: p, Resource: resource, Decision: Decision{Verdict: Unknown}}
	scheme, rest, _ := strings.Cut(resource.URL, "://")
	host, _, _ := strings.Cut(rest, "/")
	name := scheme + "://" + host
	i, found := slices.BinarySearchFunc(v.Origins, name, func(o *Origin, name string) int { return strings.Compare(o.Name, name) })
	if !found {
		return file
	}
	if file.Origin = v.Origins[i]; v.files[i] != nil {
		d := v.files[i].For(v.Agent).Decide(resource.URL[len(name):])
		if file.Decision = (Decision{Blocked, d.Line, d.Rule}); d.Allowed {
			file.Decision.Verdict = Allowed
		}
	}
	return file
}

// CiteFile names the line that decided a file's verdict.
func (v *View) CiteFile(file *File) string {
	return fmt.Sprintf("%s line %d (%s)", v.FileName(file.Origin), file.Decision.Line, file.Decision.Rule)
}

// otherFile returns a script or data that the render had and the view's agent may not, or the other way round.
func (v *View) otherFile(r *Render) *File {
	for _, file := range v.Files(&v.Pages[r.Raw.Ref]) {
		had, lacked := file.Outcome == string(render.Fetched), file.Outcome == string(render.Blocked)
		if ShapesContent(file.Resource) && (had && file.Decision.Verdict == Blocked || lacked && file.Decision.Verdict == Allowed) {
			return &file
		}
	}
	return nil
}

// whyNotRendered words a page's renderDoubt.
func (v *View) whyNotRendered(p *Page) string {
	r := v.RenderOf(p.URL)
	if p.renderDoubt == renderIncomplete {
		return "its render is incomplete: " + r.Details().Incomplete
	}
	file := v.otherFile(r)
	if file.Decision.Verdict == Blocked {
		return fmt.Sprintf("it was rendered with %s, which %s blocks for %s", file.URL, v.CiteFile(file), v.Agent.Token)
	}
	return fmt.Sprintf("it was rendered without %s, which is open to %s here", file.URL, v.Agent.Token)
}

// eachStarved visits the scripts and data that rendered pages got, and that after newly blocks.
// It leaves out the scripts that a page's own tags name, which [View.EachNeed] visits.
func eachStarved(before, after *View, visit func(*File)) {
	if !after.ShowsScripts() {
		return
	}
	for p := range after.All {
		if p.Verdict != Allowed || before.Pages[p.Ref].Verdict != Allowed || before.Pages[p.Ref].Indexable == No {
			continue
		}
		for _, file := range after.Files(p) {
			if !ShapesContent(file.Resource) || file.Decision.Verdict != Blocked || file.Outcome == string(render.Withheld) {
				continue
			}
			tagged := after.FindPage(file.URL)
			if before.judgeFile(p, file.Resource).Decision.Verdict == Allowed && (tagged == nil || !p.LeadsTo(tagged.Ref)) {
				visit(&file)
			}
		}
	}
}

// eachFed visits the scripts and data that rendered pages ask for, and that before blocks and after allows.
func eachFed(before, after *View, visit func(*File)) {
	if !before.ShowsScripts() {
		return
	}
	for p := range before.All {
		if p.Verdict != Allowed || after.Pages[p.Ref].Verdict != Allowed {
			continue
		}
		for _, file := range before.Files(p) {
			if ShapesContent(file.Resource) && file.Decision.Verdict == Blocked && file.Outcome != string(render.Withheld) &&
				after.judgeFile(p, file.Resource).Decision.Verdict == Allowed {
				visit(&file)
			}
		}
	}
}

// redirectsByScript reports whether it is a script that sends the agent on from p.
func (p *Page) redirectsByScript() bool {
	for link := range p.Links {
		if link.Kind == page.Refresh && link.To == p.RedirectTo.Ref {
			return link.Flags&page.ByScript != 0
		}
	}
	return false
}

// DescribeScriptError gives an error's message and place.
func DescribeScriptError(e store.ScriptError) string {
	if e.URL == "" {
		return e.Message
	}
	return fmt.Sprintf("%s (%s, line %d)", e.Message, e.URL, e.Line)
}

// EachFile visits the requests of every rendered page.
func (v *View) EachFile(yield func(*File) bool) {
	for p := range v.All {
		for _, file := range v.Files(p) {
			if !yield(&file) {
				return
			}
		}
	}
}
