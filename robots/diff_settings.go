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
		if !before.has(k) && !after.has(k) {
			continue
		}
		position := map[[2]string]int{}
		for _, a := range agents {
			values := [2]string{before.setting(a, k), after.setting(a, k)}
			if values[0] == values[1] {
				continue
			}
			if _, seen := position[values]; !seen {
				position[values] = len(changes)
				changes = append(changes, SettingChange{Name: k.String(), Before: values[0], After: values[1]})
			}
			c := &changes[position[values]]
			c.Agents = append(c.Agents, a)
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

func (f *File) has(k key) bool {
	return slices.ContainsFunc(f.others, func(o otherLine) bool { return o.key == k })
}

// setting is what the lines with key k say to a, whatever their order.
func (f *File) setting(a Agent, k key) string {
	_, _, agentLines := f.chooseGroup(a)
	if k == keyCrawlDelay {
		if delay := f.crawlDelay(a, agentLines); delay > 0 {
			return strconv.FormatFloat(delay.Seconds(), 'f', -1, 64)
		}
		return ""
	}
	values := f.valuesOf(agentLines, k)
	slices.Sort(values)
	return strings.Join(slices.Compact(values), "; ")
}
