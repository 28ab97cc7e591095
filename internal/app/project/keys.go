package project

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crawlvet/crawlvet/internal/app/watch"
	"github.com/crawlvet/crawlvet/internal/option"
)

// keysOf lists what a file can set of a site.
func keysOf(site *watch.Site) []option.Option {
	return append([]option.Option{{Name: urlKey, Value: &site.Seeds}}, option.Of(site)...)
}

// ofOneProcess are flags that people take for keys.
var ofOneProcess = []string{"once", "test-alert", "metrics", "format"}

// derive returns a [[site]] that so far has only what the top of the file says.
func (s Site) derive(table, line int) Site {
	s.table, s.lines = table, maps.Clone(s.lines)
	s.lines[siteKey] = line
	return s
}

func (s *Site) fill(from table, values map[string]any) error {
	var errs []error
	keys, inherited := keysOf(&s.Site), s.Ignore
	for _, e := range from.entries {
		i := slices.IndexFunc(keys, func(o option.Option) bool { return string(o.Name) == e.key })
		if slices.Contains(ofOneProcess, e.key) {
			errs = append(errs, fmt.Errorf("%s:%d: %s is no key of a project: give --%[3]s on the command line", s.path, e.line, e.key))
			continue
		} else if i < 0 {
			errs = append(errs, fmt.Errorf("%s:%d: unknown key %q; the nearest is %s", s.path, e.line, e.key, nearest(e.key, keys)))
			continue
		}
		s.lines[keys[i].Name] = e.line
		if err := s.set(keys[i], values[e.key]); err != nil {
			errs = append(errs, fmt.Errorf("%s:%d: %s: %w", s.path, e.line, e.key, err))
		}
		if e.key == ignoreKey {
			s.Ignore = slices.Concat(inherited, s.Ignore)
		}
	}
	return errors.Join(errs...)
}

func nearest(key string, keys []option.Option) string {
	key = strings.ToLower(key[:min(len(key), 64)])
	if key == siteKey || key == "sites" {
		return "[[site]], on a line of its own"
	}
	distance := func(o option.Option) int { return levenshtein.ComputeDistance(key, string(o.Name)) }
	return string(slices.MinFunc(keys, func(a, b option.Option) int { return cmp.Compare(distance(a), distance(b)) }).Name)
}

func (s *Site) set(o option.Option, value any) error {
	if err := assign(o, value); err != nil {
		return err
	}
	return editTexts(o, func(text string) (string, error) {
		switch {
		case o.Secret != "" && !variable.MatchString(text):
			return "", fmt.Errorf(`it is a secret, so name the environment variable that holds it: %s = "$%s"`, string(o.Name), o.Secret)
		case hasPassword.MatchString(variable.ReplaceAllString(text, "")):
			return "", errors.New(`a password is a secret, so it has no place here; docs/project.md says how to name a variable`)
		case o.TakesPath() && isRelativePath(text):
			return filepath.Join(filepath.Dir(s.path), text), nil
		}
		return text, nil
	})
}

var hasPassword = regexp.MustCompile(`://[^/\s]*:[^/\s]+@|^postgres.*[?&]password=[^&]`)

func isRelativePath(text string) bool {
	return text != "" && text != "-" && !filepath.IsAbs(text) && !strings.Contains(text, "://") && !variable.MatchString(text)
}

// editTexts replaces each text of an option. It leaves a list that others share as it is.
func editTexts(o option.Option, edit func(string) (string, error)) (err error) {
	texts := slices.Clone(o.Texts())
	for i, text := range texts {
		if texts[i], err = edit(text); err != nil {
			return err
		}
	}
	switch place := o.Value.(type) {
	case *string:
		*place = texts[0]
	case *[]string:
		*place = texts
	}
	return nil
}

// assign stores a value that the TOML decoder gave.
func assign(o option.Option, value any) error {
	whole, isWhole := value.(int64)
	var fits bool
	var wanted string
	switch place := o.Value.(type) {
	case *bool:
		*place, fits = value.(bool)
		wanted = "true or false, with no quotes"
	case *int:
		*place, fits, wanted = int(whole), isWhole, "a whole number, with no quotes"
	case **int:
		*place, fits, wanted = new(int(whole)), isWhole, "a whole number, with no quotes"
	case *float64:
		if *place, fits = value.(float64); isWhole {
			*place, fits = float64(whole), true
		}
		wanted = "a number, with no quotes"
	case *string:
		*place, fits = value.(string)
		wanted = "one text, in quotes"
	case *[]string:
		*place, fits = textsOf(value, o.Split)
		wanted = `a text in quotes, or a list of them: ["a", "b"]`
	case encoding.TextUnmarshaler:
		return place.UnmarshalText(fmt.Append(nil, value))
	}
	if !fits {
		return errors.New("give " + wanted)
	}
	return nil
}

func textsOf(value any, split bool) (texts []string, ok bool) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		text, isText := item.(string)
		if !isText {
			return nil, false
		}
		if split {
			texts = append(texts, strings.Split(strings.ReplaceAll(text, ", ", ","), ",")...)
		} else {
			texts = append(texts, text)
		}
	}
	return texts, true
}
