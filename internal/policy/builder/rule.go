package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/robots"
)

// Kind says how a rule's value is read.
type Kind string

// The kinds of rule.
const (
	Everything Kind = "everything"
	Folder     Kind = "folder"    // the folder, with or without its slash, and all below it
	Page       Kind = "page"      // exactly this path and query
	Extension  Kind = "extension" // every file of a type, with or without a query
	Parameter  Kind = "parameter" // every URL with this name in its query
	Pattern    Kind = "pattern"   // as robots.txt writes it
)

// Rule is one row of the form. Its value may list several things, and each may take two lines to write.
type Rule struct {
	Allow bool   `json:"allow"`
	Kind  Kind   `json:"kind"`
	Value string `json:"value"`
}

// line is one Allow or Disallow line.
type line struct {
	allow   bool
	pattern string
}

func (l line) String() string {
	if l.allow {
		return "Allow: " + l.pattern
	}
	return "Disallow: " + l.pattern
}

// patterns returns what the rule is written as: nothing while it has no value.
func (r Rule) patterns() ([]string, error) {
	value := strings.TrimSpace(r.Value)
	switch {
	case r.Kind == Everything:
		return []string{"/"}, nil
	case value == "":
		return nil, nil
	case strings.ContainsFunc(value, unicode.IsControl):
		return nil, errors.New("a rule cannot hold a line break or a control character")
	case strings.Contains(value, "#"):
		return nil, errors.New("crawlers never send the part after #: remove it, or write %23 for a # in a name")
	}
	values, err := r.values(value)
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, value := range values {
		more, err := r.Kind.patterns(strings.NewReplacer(" ", "%20", `"`, "%22", "<", "%3C", ">", "%3E").Replace(strings.Trim(value, `"'“”`)))
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, more...)
	}
	return patterns, nil
}

// patterns writes one value of this kind.
func (k Kind) patterns(value string) ([]string, error) {
	switch {
	case value == "":
		return nil, errors.New("give a name or a path")
	case k == Extension:
		name := strings.Trim(value, "/*.$")
		if name == "" || strings.ContainsAny(name, `/\?*$&=()[]{}`) {
			return nil, errors.New("give the end of the name alone, such as pdf")
		}
		return []string{"/*." + name + "$", "/*." + name + "?"}, nil
	case k == Parameter:
		name := strings.Trim(strings.TrimSuffix(value, "=*"), "?&=")
		if name == "" || strings.ContainsAny(name, "/?&=$") {
			return nil, errors.New("give the parameter's name alone, such as sort or filter_*")
		}
		return []string{"/*?" + name + "=", "/*&" + name + "="}, nil
	case k == Pattern && strings.ContainsRune("?&.", rune(value[0])):
		return nil, fmt.Errorf("a pattern starts where the path does: write /*%s to match anywhere, or /%[1]s for the top of the site", value)
	}
	path, err := asPath(value)
	switch {
	case err != nil:
		return nil, err
	case k == Page:
		return []string{strings.TrimSuffix(path, "$") + "$"}, nil
	case k == Pattern:
		return []string{path}, nil
	case k != Folder:
		return nil, fmt.Errorf("%q is not a kind of rule", k)
	case strings.Contains(path, "?"):
		return nil, errors.New("a folder has no ?: use a page, a query parameter or a pattern")
	}
	if folder := strings.TrimRight(path, "/*$"); folder != "" {
		return []string{folder + "/", folder + "$"}, nil
	}
	return []string{"/"}, nil
}

// note says how the rule is written, unless that is just as typed. own are the rules of its whole group.
func (r Rule) note(patterns []string, own *robots.Rules, targets []string) string {
	if r.Kind == Everything || len(patterns) == 0 || len(patterns) == 1 && patterns[0] == strings.TrimSpace(r.Value) {
		return ""
	}
	last := len(patterns) - 1
	note := "Written as " + strings.TrimPrefix(strings.Join(patterns[:last], ", ")+" and ", " and ") + patterns[last] + "."
	if r.Kind == Folder && len(patterns) == 2 && strings.HasSuffix(patterns[1], "$") {
		note += " " + queryGap(r, patterns, own) + bareCatch(patterns, targets)
	}
	return note
}

// queryGap says that a folder's two lines miss its bare name with a query, unless another rule sees to that.
func queryGap(r Rule, folderPatterns []string, own *robots.Rules) string {
	pattern := strings.TrimSuffix(folderPatterns[0], "/") + "?"
	if own.Decide(pattern+"x").Allowed == r.Allow {
		return ""
	}
	if r.Allow {
		return "To allow " + pattern + "x too, add the pattern " + pattern + " as well. "
	}
	return pattern + "x stays open, unless you also block the pattern " + pattern + " itself. "
}

// bareCatch says what the folder's name without a slash would catch besides the
// folder, with the user's own targets where some show it.
func bareCatch(folderPatterns, targets []string) string {
	bareText := strings.TrimSuffix(folderPatterns[0], "/")
	bare, _ := robots.NewPattern(bareText)
	below, _ := robots.NewPattern(folderPatterns[0])
	itself, _ := robots.NewPattern(folderPatterns[1])
	var caught []string
	for _, target := range targets {
		if bare.Match(target) && !below.Match(target) && !itself.Match(target) && !slices.Contains(caught, target) {
			if caught = append(caught, target); len(caught) == 3 {
				break
			}
		}
	}
	examples := bareText + "-guide.html and " + bareText + "2/"
	if caught != nil {
		examples = "your " + strings.Join(caught, ", ")
	}
	return "A bare " + bareText + " would also catch " + examples + "."
}
