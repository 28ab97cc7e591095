package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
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

// Rule is one row of the form. It may take two lines to write.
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
	case strings.Contains(value, " /"):
		return nil, errors.New("give each path a rule of its own")
	}
	value = strings.NewReplacer(" ", "%20", `"`, "%22", "<", "%3C", ">", "%3E").Replace(value)
	switch r.Kind {
	case Folder:
		folder := strings.TrimRight(asPath(value), "/*$")
		if strings.Contains(folder, "?") {
			return nil, errors.New("a folder has no ?: use a page, a query parameter or a pattern")
		} else if folder == "" {
			return []string{"/"}, nil
		}
		return []string{folder + "/", folder + "$"}, nil
	case Page:
		return []string{strings.TrimSuffix(asPath(value), "$") + "$"}, nil
	case Extension:
		name := strings.Trim(value, "/*.$")
		if name == "" || strings.ContainsAny(name, "/?*$") {
			return nil, errors.New("give the end of the name alone, such as pdf")
		}
		return []string{"/*." + name + "$", "/*." + name + "?"}, nil
	case Parameter:
		name := strings.Trim(value, "?&=")
		if name == "" || strings.ContainsAny(name, "/?&=$") {
			return nil, errors.New("give the parameter's name alone, such as sort or filter_*")
		}
		return []string{"/*?" + name + "=", "/*&" + name + "="}, nil
	case Pattern:
		return []string{asPath(value)}, nil
	}
	return nil, fmt.Errorf("%q is not a kind of rule", r.Kind)
}

// asPath takes a pasted URL, or a path that lacks its first slash.
func asPath(value string) string {
	if u, err := weburl.Parse(value); err == nil {
		return u.Target()
	}
	if value[0] != '/' && value[0] != '*' {
		return "/" + value
	}
	return value
}

// queryGap says that a folder's two lines miss its bare name with a query.
func queryGap(r Rule, folderPatterns []string) string {
	pattern := strings.TrimSuffix(folderPatterns[0], "/") + "?"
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
