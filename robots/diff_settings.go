package robots

import (
	"slices"
	"strconv"
	"strings"
)

// SettingChange is a change to a line that decides no verdict.
type SettingChange struct {
	// Name is Sitemap, Crawl-delay, Content-Signal, Content-Usage or License.
	Name string
	// Agents are those that it concerns. A Sitemap line has none.
	Agents []Agent
	// Before and After are empty where there is no such line. Several values are
	// joined with "; ".
	Before, After string
}

func diffSettings(before, after *File, agents []Agent) (changes []SettingChange) {
	for _, url := range missingFrom(after.Sitemaps(), before.Sitemaps()) {
		changes = append(changes, SettingChange{Name: keySitemap.String(), Before: url})
	}
	for _, url := range missingFrom(before.Sitemaps(), after.Sitemaps()) {
		changes = append(changes, SettingChange{Name: keySitemap.String(), After: url})
	}
	for _, k := range []key{keyCrawlDelay, keyContentSignal, keyContentUsage, keyLicense} {
		changes = append(changes, diffSetting(before.settingLines(k), after.settingLines(k), agents)...)
	}
	return changes
}

func diffSetting(before, after settingLines, agents []Agent) (changes []SettingChange) {
	if before.lines == nil && after.lines == nil {
		return nil
	}
	const unchanged = -1
	byRuns, byValues := map[[2]string]int{}, map[[2]string]int{} // positions in changes
	runs := func(s settingLines, a Agent) []int32 {
		_, _, agentLines := s.file.chooseGroup(a)
		return s.runsFor(a, agentLines)
	}
	for _, a := range agents {
		old, now := runs(before, a), runs(after, a)
		pair := [2]string{keyOfIndexes(old), keyOfIndexes(now)}
		position, seen := byRuns[pair]
		if !seen {
			values := [2]string{before.describe(old), after.describe(now)}
			if position, seen = byValues[values]; values[0] == values[1] {
				position = unchanged
			} else if !seen {
				position, byValues[values] = len(changes), len(changes)
				changes = append(changes, SettingChange{Name: before.key.String(), Before: values[0], After: values[1]})
			}
			byRuns[pair] = position
		}
		if position != unchanged {
			changes[position].Agents = append(changes[position].Agents, a)
		}
	}
	return changes
}

// missingFrom returns the values that list lacks.
func missingFrom(list, values []string) []string {
	slices.Sort(list)
	return slices.DeleteFunc(values, func(v string) bool {
		_, found := slices.BinarySearch(list, v)
		return found
	})
}

// describe is what some runs say, whatever their order.
func (s settingLines) describe(runs []int32) string {
	values := s.values(runs)
	if s.key != keyCrawlDelay {
		slices.Sort(values)
		return strings.Join(slices.Compact(values), "; ")
	}
	if delay := longestDelay(values); delay > 0 {
		return strconv.FormatFloat(delay.Seconds(), 'f', -1, 64)
	}
	return ""
}
