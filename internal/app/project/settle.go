package project

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/app/watch"
	"github.com/crawlvet/crawlvet/internal/option"
)

// variable names an environment variable: $NAME as a whole value, or ${NAME} anywhere in one.
var variable = regexp.MustCompile(`^\$[A-Za-z_]\w*$|\$\{[A-Za-z_]\w*\}`)

// mayNameVariable lists the options that are secrets only when they are a database's URL.
var mayNameVariable = []option.Name{"db", "baseline"}

// Flags are the options of a command.
type Flags struct {
	// Values holds those that the user gave, with the URLs.
	Values *watch.Site
	// Given reports whether the user gave an option, and Used whether the command has it at all.
	Given, Used func(option.Name) bool
}

// Settle returns the site as a command is to use it. A flag beats the environment,
// which beats the file, whose variables are read only if the command uses them.
// The zero Flags are those of a command that uses everything and was given nothing.
func (s Site) Settle(flags Flags) (Site, error) {
	s.lines = maps.Clone(s.lines)
	var given []option.Option
	if flags.Values != nil {
		given = keysOf(flags.Values)
	}
	var errs []error
	for i, o := range keysOf(&s.Site) {
		place := reflect.ValueOf(o.Value).Elem()
		switch {
		case given != nil && flags.Given(o.Name):
			place.Set(reflect.ValueOf(given[i].Value).Elem())
			delete(s.lines, o.Name)
		case o.Secret == "" && !slices.Contains(mayNameVariable, o.Name), s.lines[o.Name] == 0:
		case flags.Used != nil && !flags.Used(o.Name), os.Getenv(o.Secret) != "" && !namesOthers(o):
			place.SetZero()
			delete(s.lines, o.Name)
		default:
			if err := editTexts(o, expand); err != nil {
				errs = append(errs, fmt.Errorf("%s:%d: %s: %w", s.path, s.lines[o.Name], string(o.Name), err))
			}
		}
	}
	if given != nil && flags.Given(urlKey) && !flags.Given("db") && !s.Has("db") {
		s.DB = s.defaultStore()
	}
	s.Site = s.WithEnvironment()
	return s, errors.Join(errs...)
}

// namesOthers reports a list that has the option's own variable among others, none of which must be lost.
func namesOthers(o option.Option) bool {
	return len(o.Texts()) > 1 && slices.ContainsFunc(o.Texts(), func(text string) bool { return strings.Trim(text, "${}") == o.Secret })
}

func expand(text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(written string) string {
		name := strings.Trim(written, "${}")
		value := os.Getenv(name)
		if value == "" {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return value
	})
	return expanded, err
}
