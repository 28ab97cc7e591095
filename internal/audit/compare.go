package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
)

// Change is one field of one URL that differs between two crawls.
type Change struct {
	URL, Field    string
	Before, After Value
	// Cause is that of the change's group.
	Cause string
	// Traffic is the URL's, if either crawl has any stored.
	Traffic Value
}

// The fields of a Change that are no column of the pages' export.
const (
	FieldPresent = "present" // the URL came or went
	FieldRobots  = "robots_txt"
)

// ComparedFields names every field that a Change can have.
func ComparedFields() []string {
	names := []string{FieldPresent, FieldRobots}
	for _, f := range fields {
		if f.compare != nil {
			names = append(names, f.Name)
		}
	}
	return names
}

// Comparison is what differs between two crawls.
type Comparison struct {
	// Groups are the gravest first.
	Groups []*ChangeGroup
	// URLs counts those that have a change.
	URLs int
	// Counts has the number of changes of each field, and for FieldPresent of "new" and "gone".
	Counts map[string]int
	// LostIndexability counts the pages that were indexable, and are not or are blocked.
	LostIndexability int
	// Traffic is that of the earlier crawl, or else of the later, or nil. LostTraffic is the part of it on those pages.
	Traffic     *Traffic
	LostTraffic float64
	// NotReached counts the URLs that only the earlier crawl met, but that need not be gone.
	NotReached int

	old, now *side
	only     []string
	byCause  map[string]*ChangeGroup
}

// ChangeKind orders the groups of changes.
type ChangeKind uint8

// The kinds of change, the gravest first.
const (
	LostIndexability ChangeKind = iota
	RobotsChanged
	VerdictChanged
	GainedIndexability
	AnswerChanged
	URLGone
	URLNew
	FieldChanged
)

// ChangeGroup is the changes that have one cause. Those of a page that loses or gains
// indexability, or answers otherwise, all go with that.
type ChangeGroup struct {
	Kind    ChangeKind
	Cause   string
	URLs    int
	Traffic float64

	of         *Comparison
	shallowest uint // the least depth of its pages
	robots     []Change
	entries    []changeEntry
}

// changeEntry stands for a Change, whose values are read again when it is shown.
type changeEntry struct {
	page  Ref // of the later crawl, unless the URL is gone
	field int32
}

// Compare finds what differs between two crawls, in the fields named or else in all.
// The map applies to both. What either crawl does not know is no change: a URL is not
// called new or gone on the word of a crawl that could not have come to it.
func Compare(before, after *View, hosts HostMap, only ...string) *Comparison {
	c := &Comparison{
		old: newSide(before, hosts), now: newSide(after, hosts), only: only,
		Counts: map[string]int{}, byCause: map[string]*ChangeGroup{}, Traffic: cmp.Or(before.Traffic, after.Traffic),
	}
	pair(c.old, c.now)
	if c.wants(FieldRobots) {
		for _, change := range compareRobots(c.old, c.now) {
			g := c.group(RobotsChanged, "robots.txt changed")
			g.robots, g.URLs = append(g.robots, change), g.URLs+1
			c.URLs++
			c.Counts[FieldRobots]++
		}
	}
	if c.wants(FieldPresent) {
		c.NotReached = c.addOwnURLs(c.old, c.now, URLGone, "gone")
		c.addOwnURLs(c.now, c.old, URLNew, "new")
	}
	var wanted []int
	for i, f := range fields {
		if f.compare != nil && c.wants(f.Name) {
			wanted = append(wanted, i)
		}
	}
	for _, p := range c.now.rows {
		if was := c.now.match[p.Ref]; was != nil {
			c.comparePage(was, p, wanted)
		}
	}
	slices.SortFunc(c.Groups, compareGroups)
	return c
}

// compareGroups goes by traffic, and with none puts the loss of a start page before that of many deep ones.
func compareGroups(a, b *ChangeGroup) int {
	order := cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Traffic, a.Traffic))
	if a.Kind == LostIndexability {
		order = cmp.Or(order, cmp.Compare(a.shallowest, b.shallowest))
	}
	return cmp.Or(order, cmp.Compare(b.URLs, a.URLs), cmp.Compare(a.Cause, b.Cause))
}

func (c *Comparison) wants(field string) bool {
	return len(c.only) == 0 || slices.Contains(c.only, field)
}

func (c *Comparison) group(kind ChangeKind, cause string) *ChangeGroup {
	g := c.byCause[cause]
	if g == nil {
		g = &ChangeGroup{Kind: kind, Cause: cause, of: c, shallowest: ^uint(0)}
		c.byCause[cause], c.Groups = g, append(c.Groups, g)
	}
	return g
}

func (g *ChangeGroup) add(p *Page, field int) {
	if n := len(g.entries); n == 0 || g.entries[n-1].page != p.Ref {
		g.URLs++
		g.Traffic += g.trafficOf(p.Ref).Number
	}
	g.entries = append(g.entries, changeEntry{p.Ref, int32(field)})
}

// trafficOf returns the traffic of the URL of one of the group's entries.
func (g *ChangeGroup) trafficOf(ref Ref) Value {
	c := g.of
	var was, p *Page
	if g.Kind == URLGone {
		was = &c.old.Pages[ref]
	} else {
		was, p = c.now.match[ref], &c.now.Pages[ref]
	}
	switch {
	case was != nil && was.HasTraffic:
		return number(was.Traffic)
	case p != nil && p.HasTraffic:
		return number(p.Traffic)
	}
	return Value{}
}

// addOwnURLs adds the URLs of one side that the other's site lacks, and counts those that it may only have missed.
func (c *Comparison) addOwnURLs(own, other *side, kind ChangeKind, cause string) (missed int) {
	unreached := own.unreachedBy(other)
	for _, p := range own.rows {
		switch {
		case own.match[p.Ref] != nil:
		case !other.whole || unreached[p.Ref]:
			missed++
		default:
			c.group(kind, cause).add(p, 0)
			c.URLs++
			c.Counts[cause]++
		}
	}
	return missed
}

func (c *Comparison) comparePage(was, p *Page, wanted []int) {
	var changed []int
	for _, i := range wanted {
		before, knewIt := c.old.value(&fields[i], was)
		if after, knowsIt := c.now.value(&fields[i], p); knewIt && knowsIt && before != after {
			changed = append(changed, i)
		}
	}
	if len(changed) == 0 {
		return
	}
	c.URLs++
	kind, cause := c.causeOf(was, p)
	for _, i := range changed {
		if kind == FieldChanged {
			cause = fields[i].Name + " changed"
		}
		g := c.group(kind, cause)
		g.add(p, i)
		g.shallowest = min(g.shallowest, uint(was.Depth))
		c.Counts[fields[i].Name]++
	}
	if kind == LostIndexability && (c.wants(FieldIndexable) || c.wants(FieldVerdict) && p.Verdict == Blocked) {
		c.LostIndexability++
		c.LostTraffic += c.byCause[cause].trafficOf(p.Ref).Number
	}
}

// causeOf names what happened to a page as a whole, or gives FieldChanged if nothing did.
func (c *Comparison) causeOf(was, p *Page) (ChangeKind, string) {
	before, after := c.old.indexable(was), c.now.indexable(p)
	_, knewVerdict := compareVerdict(c.old, was, Value{})
	_, knowsVerdict := compareVerdict(c.now, p, Value{})
	switch {
	case before == Yes && (after == No || p.Verdict == Blocked):
		return LostIndexability, "no longer indexable: " + c.now.sharedReason(p)
	case knewVerdict && knowsVerdict && was.Verdict != p.Verdict:
		return VerdictChanged, fmt.Sprintf("was %s, is %s", was.Verdict, p.Verdict)
	case before == No && after == Yes:
		return GainedIndexability, "became indexable"
	case p.State != was.State && p.State != store.Queued && was.State != store.Queued:
		return AnswerChanged, fmt.Sprintf("was %s, is %s", was.State, p.State)
	case p.Status() != was.Status() && p.Status() != 0 && was.Status() != 0:
		return AnswerChanged, fmt.Sprintf("answered %d, answers %d", was.Status(), p.Status())
	}
	return FieldChanged, ""
}

// sharedReason is Reason without what is the page's own, such as the target of its redirect.
func (v *View) sharedReason(p *Page) string {
	switch p.Cause {
	case BlockedByRobots, ClientError, ServerError, NoContent:
		return v.Reason(p)
	}
	return string(p.Cause)
}

// Changes visits every change, group by group.
func (c *Comparison) Changes(yield func(*Change) bool) {
	for _, g := range c.Groups {
		for change := range g.Changes {
			if !yield(change) {
				return
			}
		}
	}
}

// Changes visits the group's changes, in order of URL.
func (g *ChangeGroup) Changes(yield func(*Change) bool) {
	for _, change := range g.robots {
		if change.Cause = g.Cause; !yield(&change) {
			return
		}
	}
	for _, entry := range g.entries {
		if change := g.change(entry); !yield(&change) {
			return
		}
	}
}

func (g *ChangeGroup) change(entry changeEntry) Change {
	old, now := g.of.old, g.of.now
	if g.Kind == URLGone {
		return Change{old.address(&old.Pages[entry.page]), FieldPresent, boolean(true), boolean(false), g.Cause, g.trafficOf(entry.page)}
	}
	p, f := &now.Pages[entry.page], &fields[entry.field]
	if g.Kind == URLNew {
		return Change{now.address(p), FieldPresent, boolean(false), boolean(true), g.Cause, g.trafficOf(entry.page)}
	}
	before, _ := old.value(f, now.match[p.Ref])
	after, _ := now.value(f, p)
	return Change{now.address(p), f.Name, before, after, g.Cause, g.trafficOf(entry.page)}
}

// compareRobots gives the stretch of lines in which the two files differ.
func compareRobots(old, now *side) []Change {
	before := map[string][]string{}
	for _, origin := range old.Origins {
		if origin.InScope && old.File(origin) != nil {
			before[old.names[origin.Index]] = old.robotsLines(origin)
		}
	}
	var changes []Change
	for _, origin := range now.Origins {
		name := now.names[origin.Index]
		was, known := before[name]
		if !known || !origin.InScope || now.File(origin) == nil {
			continue
		}
		is := now.robotsLines(origin)
		for len(was) > 0 && len(is) > 0 && was[0] == is[0] {
			was, is = was[1:], is[1:]
		}
		for len(was) > 0 && len(is) > 0 && was[len(was)-1] == is[len(is)-1] {
			was, is = was[:len(was)-1], is[:len(is)-1]
		}
		if len(was)+len(is) > 0 {
			changes = append(changes, Change{URL: name + "/robots.txt", Field: FieldRobots, Before: text(joinFirst(was)), After: text(joinFirst(is))})
		}
	}
	return changes
}

func (s *side) robotsLines(origin *Origin) []string {
	source := strings.ReplaceAll(s.File(origin).Source(), origin.Name+"/", s.names[origin.Index]+"/")
	return strings.FieldsFunc(source, func(r rune) bool { return r == '\n' || r == '\r' })
}

func joinFirst(lines []string) string {
	const shown = 10
	if len(lines) > shown {
		return strings.Join(lines[:shown], "; ") + "; …"
	}
	return strings.Join(lines, "; ")
}
