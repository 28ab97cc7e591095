package scope

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// maxTried bounds the URLs that each candidate is tried on while the best is sought.
const maxTried = 2000

// ClosingRules returns robots.txt patterns that match the URLs that traps made up,
// and none of the real ones. Both are paths with their queries. It reports false if
// some made-up URLs stay open, since only a rule that harms would match them.
func ClosingRules(traps []*Learnt, madeUp, real []string) (rules []string, closed bool) {
	var patterns []string
	for _, trap := range traps {
		patterns = append(patterns, trap.candidates(madeUp)...)
	}
	return HarmlessRules(patterns, madeUp, real)
}

// HarmlessRules is [ClosingRules] for any patterns to choose from. It takes the one
// that matches the most, or the earlier of two that match as many, until none helps.
func HarmlessRules(patterns, madeUp, real []string) (rules []string, closed bool) {
	var candidates []candidate
	for _, text := range patterns {
		pattern, ok := robots.NewPattern(text)
		if ok && !slices.ContainsFunc(candidates, func(c candidate) bool { return c.text == text }) {
			candidates = append(candidates, candidate{text, pattern})
		}
	}
	// Trying a rule on every real URL is slow, so it waits until the rule is the best so far.
	harms := map[string]bool{}
	isHarmless := func(c candidate) bool {
		if _, tried := harms[c.text]; !tried {
			harms[c.text] = slices.ContainsFunc(real, c.pattern.Match)
		}
		return !harms[c.text]
	}
	open := slices.Clone(madeUp)
	for len(open) > 0 {
		var best candidate
		most := 0
		for _, c := range candidates {
			if n := c.count(open); n > most && isHarmless(c) {
				best, most = c, n
			}
		}
		if most == 0 {
			return rules, false
		}
		rules, open = append(rules, best.text), slices.DeleteFunc(open, best.pattern.Match)
	}
	return rules, true
}

type candidate struct {
	text    string
	pattern robots.Pattern
}

func (c candidate) count(targets []string) (n int) {
	for i := 0; i < len(targets); i += 1 + len(targets)/maxTried {
		if c.pattern.Match(targets[i]) {
			n++
		}
	}
	return n
}

// candidates are patterns that may close the trap. Of two that do as well, the earlier is taken.
func (t *Learnt) candidates(madeUp []string) (patterns []string) {
	if t.Kind == store.PathFilters {
		return t.pathCandidates(madeUp)
	}
	path := cmp.Or(t.Path, "/*")
	if t.Kind == store.Filters {
		path = sharedPath(madeUp)
	}
	for _, name := range t.Params {
		if name == aspSession {
			patterns = append(patterns, "/(S(", "/*(*(*))/")
			continue
		}
		if packer := t.Packed[name]; packer != "" {
			patterns = append(patterns, path+"?"+name+"=*"+packer)
		}
		// "sid_*" has its own wildcard, and "do=edit" its own value.
		if name == "*" {
			continue
		} else if !strings.Contains(name, "=") {
			name += "="
		}
		first, later, inPath := path+"?"+name, path+"?*&"+name, path+";"+name
		switch {
		case t.Kind == store.Filters:
			patterns = append(patterns, later, path+"?*"+name+"*&", first+"*,", first+"*%2C", first+"*%7C", first+"*~")
		case len(name) > len("sid="): // a short name is the end of too many others
			patterns = append(patterns, path+"?*"+name, inPath)
		}
		patterns = append(patterns, first, later, inPath)
	}
	if t.Kind == store.Filters {
		return slices.Insert(patterns, 0, path+"?*&")
	}
	return patterns
}

// pathCandidates match two filters in one path.
func (t *Learnt) pathCandidates(madeUp []string) []string {
	start := strings.TrimSuffix(sharedPath(madeUp), "*")
	start = start[:strings.LastIndexByte(start, '/')+1]
	patterns := []string{start + "*/", start + "*/*/", start + "*/*/*/", start + "*,", start + "*+"}
	if packer := t.Packed[start]; packer != "" {
		patterns = append(patterns, start+"*"+packer)
	}
	for _, name := range t.Params {
		patterns = append(patterns, start+"*"+name+"/", start+"*"+name+"$", start+name[1:]+"/")
	}
	return patterns
}

// sharedPath is the one path of all targets, or else the folder that they share and a wildcard.
func sharedPath(targets []string) string {
	shared, _, _ := strings.Cut(targets[0], "?")
	suffix := ""
	for _, target := range targets {
		path, _, _ := strings.Cut(target, "?")
		for suffix == "" && path != shared || !strings.HasPrefix(path, shared) {
			shared, suffix = shared[:strings.LastIndexByte(strings.TrimSuffix(shared, "/"), '/')+1], "*"
		}
	}
	return cmp.Or(shared, "/") + suffix
}
