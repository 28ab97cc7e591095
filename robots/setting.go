package robots

import (
	"slices"
	"sort"
)

// settingLines are a file's lines with one key that belongs to groups, such as
// Crawl-delay. They come in runs, with no User-agent line between the lines of one.
type settingLines struct {
	file  *File
	key   key
	lines []otherLine
}

func (f *File) settingLines(k key) settingLines {
	s := settingLines{file: f, key: k}
	for _, o := range f.others {
		if o.key == k {
			s.lines = append(s.lines, o)
		}
	}
	return s
}

// runsFor returns where the runs start that bind an agent with these lines.
func (s settingLines) runsFor(a Agent, agentLines []int32) []int32 {
	runs := s.runsBelow(agentLines)
	switch {
	case runs != nil || s.lines == nil:
		return runs
	case s.key == keyCrawlDelay && a.DelayFromDefault:
		return s.runsBelow(s.file.linesNaming(defaultToken, a.Dialect))
	case s.key != keyCrawlDelay && s.lines[0].agentsAbove == 0:
		return []int32{0} // those above all groups
	}
	return nil
}

// runsBelow takes for each User-agent line the nearest run below it in its group.
// A file that gives each bot a Crawl-delay and no rule is one group, but does not
// mean the last bot's delay for all.
func (s settingLines) runsBelow(agentLines []int32) (runs []int32) {
	for _, a := range agentLines {
		i := sort.Search(len(s.lines), func(i int) bool { return s.lines[i].agentsAbove > a })
		if i < len(s.lines) && s.lines[i].agentsAbove <= s.file.groups[s.file.agents[a].group].endAgent {
			runs = append(runs, int32(i))
		}
	}
	return slices.Compact(runs)
}

func (s settingLines) values(runs []int32) (values []string) {
	for _, start := range runs {
		for _, o := range s.lines[start:] {
			if o.agentsAbove != s.lines[start].agentsAbove {
				break
			}
			values = append(values, o.value.in(s.file.source))
		}
	}
	return slices.Compact(values)
}
