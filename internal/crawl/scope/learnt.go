package scope

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

// Traps are those that a crawl has learnt, by origin.
type Traps map[string][]Learnt

// Learnt is one stored trap, ready to match URLs.
type Learnt struct {
	store.Trap
	names map[string]bool
}

// NewTraps joins the filters that an origin was seen to have at different times.
func NewTraps(stored []store.Trap) Traps {
	traps := Traps{}
	for _, trap := range stored {
		known := traps[trap.Origin]
		i := slices.IndexFunc(known, func(other Learnt) bool { return other.Kind == trap.Kind })
		if i < 0 || !trap.Kind.Combines() {
			i, known = len(known), append(known, Learnt{trap, map[string]bool{}})
			known[i].Params, known[i].Packed = nil, map[string]string{}
		}
		maps.Copy(known[i].Packed, trap.Packed)
		for _, name := range trap.Params {
			if !known[i].names[name] {
				known[i].names[name], known[i].Params = true, append(known[i].Params, name)
			}
		}
		traps[trap.Origin] = known
	}
	return traps
}

// Holds reports whether a path and query, on the trap's origin, is one that the trap makes up.
func (t *Learnt) Holds(target string) bool {
	if t.Kind.Combines() {
		_, filters := t.Filters(target)
		return len(filters) > 1
	}
	path, params := splitParams(target)
	switch {
	case t.Path != "" && t.Path != path:
		return false
	case t.Kind == store.Views:
		return slices.Equal(shapeOf(params), t.Params)
	}
	return slices.ContainsFunc(params, func(p param) bool { return t.names[p.name] })
}

// Filters splits a path and query into the list that it shows, and the filters
// on that. The list is no URL, but is the same however it is filtered.
func (t *Learnt) Filters(target string) (list string, filters []string) {
	path, params := splitParams(target)
	var others []string
	for _, c := range slices.Concat(pathChoices(path, t.Packed), paramChoices(params, t.Packed)) {
		switch text := c.name + "=" + c.value; {
		case t.names[c.name]:
			filters = append(filters, text)
		default:
			others = append(others, text)
		}
	}
	slices.Sort(others)
	return strings.Join(others, "&"), filters
}

// Reason says why the trap's URLs are left out, and how to have them.
func (t *Learnt) Reason() string {
	switch t.Kind {
	case store.Copies:
		return fmt.Sprintf("%s does not change the page; --keep-param %s crawls such URLs", Names(t.Params), KeepArgument(t.Params))
	case store.Views:
		return fmt.Sprintf("a sample of the URLs with %s was all noindex and led nowhere new; --keep-param %s crawls them", Names(t.Params), KeepArgument(t.Params))
	}
	return fmt.Sprintf("it combines filters (%s), and a sample of such URLs led nowhere new; --keep-param %s crawls them", Names(t.Params), KeepArgument(t.Params))
}

var brackets = strings.NewReplacer("%5B", "[", "%5D", "]")

// Names lists parameters for a reader.
func Names(params []string) string {
	const shown = 40
	names := slices.Clone(params[:min(shown, len(params))])
	for i, name := range names {
		if names[i] = brackets.Replace(name); name == "*" {
			names[i] = "a parameter with a random name"
		}
	}
	if len(params) > shown {
		names = append(names, fmt.Sprint("and ", len(params)-shown, " more"))
	}
	return strings.Join(names, ", ")
}

// KeepArgument is the value of --keep-param, for a shell, that keeps a trap from being learnt.
func KeepArgument(params []string) string {
	var names []string
	for _, text := range params {
		name, _, _ := strings.Cut(text, "=")
		names = append(names, name)
	}
	if text := strings.Join(names, ","); len(names) <= 5 && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz_-.,"+digits) == "" {
		return text
	}
	return "'*'"
}

// Judge says what a link to u is to become. With no reason, it stays as it is.
//
// isFirst reports whether u is the first URL of a list to have several filters.
// That one is fetched, since some sites spell out sort, order and view in every link.
func (traps Traps) Judge(u weburl.URL, isFirst func(list string, u weburl.URL) bool) (fate store.Fate) {
	known := traps[u.Origin()]
	for i := range known {
		if t := &known[i]; t.Kind == store.Copies && hasParams(u) && t.Holds(u.Target()) {
			bare := rewrite(u.Target(), func(p param) bool { return !t.names[p.name] })
			u, _ = weburl.Parse(u.Origin() + bare) // a prepared URL less some parameters always parses
			fate = store.Fate{Why: t.Reason(), Instead: u}
		}
	}
	for i := range known {
		t := &known[i]
		if t.Kind == store.Copies || t.Kind != store.PathFilters && !hasParams(u) || !t.Holds(u.Target()) {
			continue
		}
		if list, _ := t.Filters(u.Target()); t.Kind == store.Views || !isFirst(u.Origin()+list, u) {
			return store.Fate{Why: t.Reason()}
		}
	}
	return fate
}
