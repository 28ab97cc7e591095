package robots

import (
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"unsafe"
)

// GroupChoice says how an agent came to its group.
type GroupChoice uint8

// An agent takes the first of its own, its parent's and the default group that
// the file has, and no other.
const (
	NoGroup        GroupChoice = iota // the file has no group for the agent
	OwnGroup                          // the file names the agent
	ParentGroup                       // the file names the agent's parent
	DefaultGroup                      // "User-agent: *"
	DefaultIgnored                    // the file does not name the agent, which ignores "*"
	FileIgnored                       // the agent never reads robots.txt
)

// matcherKey identifies a set of groups read in one dialect. Most agents fall
// back to "*", and share one matcher.
type matcherKey struct {
	groups  string
	dialect Dialect
}

// For returns the rules that bind an agent. They are compiled on the first call
// and kept, so a later call is cheap.
func (f *File) For(a Agent) *Rules {
	f.mu.RLock()
	r := f.byAgent[a.Token]
	for r != nil && r.agent != a {
		r = r.sameToken
	}
	f.mu.RUnlock()
	if r != nil {
		return r
	}

	r = &Rules{agent: a}
	r.choice, r.group, r.agentLines = f.chooseGroup(a)
	r.matcher = f.matcherFor(f.groupsOf(r.agentLines), a.Dialect)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byAgent == nil {
		f.byAgent = map[string]*Rules{}
	}
	f.compiled.Add(int64(2*unsafe.Sizeof(*r)) + 4*int64(cap(r.agentLines))) // twice, for its place in the map
	r.sameToken, f.byAgent[a.Token] = f.byAgent[a.Token], r
	return r
}

func (f *File) chooseGroup(a Agent) (choice GroupChoice, token string, agentLines []int32) {
	if a.Obeys == ObeysNever {
		return FileIgnored, "", nil
	}
	if lines := f.linesNaming(a.Token, a.Dialect); lines != nil && a.Token != defaultToken {
		return OwnGroup, a.Token, lines
	}
	if lines := f.linesNaming(a.Parent, a.Dialect); lines != nil {
		return ParentGroup, a.Parent, lines
	}
	switch lines := f.linesNaming(defaultToken, a.Dialect); {
	case lines == nil:
		return NoGroup, "", nil
	case a.IgnoresDefault:
		return DefaultIgnored, "", nil
	default:
		return DefaultGroup, defaultToken, lines
	}
}

// linesNaming returns the indexes in f.agents of the lines that name token.
func (f *File) linesNaming(token string, d Dialect) (lines []int32) {
	consider := func(i int32) {
		if d.names(f.agents[i].value.in(f.source), token) {
			lines = append(lines, i)
		}
	}
	// Lint and Diff ask about every name, which a scan would make quadratic.
	const fewEnoughToScan = 256
	switch {
	case token == "":
	case len(f.agents) <= fewEnoughToScan:
		for i := range f.agents {
			consider(int32(i))
		}
	default:
		f.sortNames.Do(f.listNames)
		name := toLower(token)
		first := sort.Search(len(f.names), func(i int) bool { return f.names[i].lower >= name })
		for i := first; i < len(f.names) && strings.HasPrefix(f.names[i].lower, name); i++ {
			consider(f.names[i].agentLine)
		}
		slices.Sort(lines)
	}
	return lines
}

type sortedName struct {
	lower     string
	agentLine int32
}

func (f *File) listNames() {
	f.names = make([]sortedName, len(f.agents))
	for i, a := range f.agents {
		f.names[i] = sortedName{toLower(a.value.in(f.source)), int32(i)}
	}
	slices.SortFunc(f.names, func(a, b sortedName) int { return strings.Compare(a.lower, b.lower) })
}

func (f *File) groupsOf(agentLines []int32) []int32 {
	groups := make([]int32, len(agentLines))
	for i, a := range agentLines {
		groups[i] = f.agents[a].group
	}
	return slices.Compact(groups)
}

// keyOfIndexes makes a list usable as the key of a map.
func keyOfIndexes(indexes []int32) string {
	key := make([]byte, 0, 64)
	for _, i := range indexes {
		key = binary.AppendUvarint(key, uint64(i))
	}
	return string(key)
}

func (f *File) matcherFor(groups []int32, d Dialect) *matcher {
	key := matcherKey{keyOfIndexes(groups), d}
	f.mu.Lock()
	defer f.mu.Unlock()
	m := f.matchers[key]
	if m == nil {
		m = newMatcher(f, groups, d)
		if f.matchers == nil {
			f.matchers = map[matcherKey]*matcher{}
		}
		f.matchers[key] = m
		// An explanation later adds a list of entries, which is about as large as the nodes.
		f.compiled.Add(int64(2*len(m.index.nodes)*int(unsafe.Sizeof(node{})) + len(m.index.labels) + int(unsafe.Sizeof(*m))))
	}
	return m
}
