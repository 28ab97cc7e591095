package robots

import "strings"

// namedAgents lists, once each, the agents that the files name. main holds what
// each line is meant for. partial holds the shorter names that a line such as
// "User-agent: Site Audit" gives its group to as well.
func namedAgents(files ...*File) (main, partial []Agent) {
	seen := map[string]bool{"": true, defaultToken: true}
	add := func(list *[]Agent, token string) {
		if name := toLower(token); !seen[name] {
			seen[name] = true
			a, _ := knownAgent(token)
			*list = append(*list, a)
		}
	}
	for _, f := range files {
		for _, line := range f.agents {
			add(&main, intendedName(line.value.in(f.source)))
		}
	}
	for _, f := range files {
		for _, line := range f.agents {
			add(&partial, RFC.nameIn(line.value.in(f.source)))
			add(&partial, Google.nameIn(line.value.in(f.source)))
		}
	}
	return main, partial
}

// intendedName is the value of a User-agent line less any version or remark.
func intendedName(value string) string {
	first := RFC.nameIn(value)
	if first == value || first == defaultToken {
		return first
	}
	if _, known := knownAgent(first); known {
		return first
	}
	if end := strings.IndexAny(value, "/(;,*"); end >= 0 {
		value = value[:end]
	}
	return strings.TrimRight(value, " \t\v\f")
}

// audience is the agents that read the same groups in the same way.
type audience struct {
	agent      Agent // the first of them
	groups     []int32
	agentLines []int32
	// heedsDefault is false if none of them would follow "*" anyway.
	heedsDefault bool
}

// audiences lists every distinct set of groups that one of agents follows in
// dialect d, with the default group's first.
func (f *File) audiences(agents []Agent, d Dialect) (list []audience) {
	position := map[string]int{}
	for _, a := range append([]Agent{{Token: defaultToken}}, agents...) {
		lines := f.linesNaming(a.Token, d)
		if lines == nil {
			continue
		}
		groups := f.groupsOf(lines)
		key := keyOfIndexes(groups)
		i, seen := position[key]
		if !seen {
			i, position[key] = len(list), len(list)
			list = append(list, audience{agent: a, groups: groups, agentLines: lines})
		}
		list[i].heedsDefault = list[i].heedsDefault || !a.IgnoresDefault && a.Obeys != ObeysNever
	}
	return list
}
