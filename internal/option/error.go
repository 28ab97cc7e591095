package option

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Name is the name of an option, such as "max-pages".
type Name string

// String spells the name as a flag, which is how an error reads until [Reword] changes it.
func (n Name) String() string { return "--" + string(n) }

// Names are several options, which an error lists with commas.
type Names []Name

// Error is an error that names options, so that each front end can call them
// what its users do: a flag, a key, a form's label or a field.
type Error struct {
	format string
	args   []any
}

// Errorf is [fmt.Errorf] for a message in which a [Name] or [Names] is among the arguments.
func Errorf(format string, args ...any) error { return &Error{format, args} }

func (e *Error) Error() string { return e.worded(Name.String).Error() }

// Unwrap returns the error that the format wraps, if any.
func (e *Error) Unwrap() error { return errors.Unwrap(e.worded(Name.String)) }

// Name returns the first option that the message names, which is the one to mend.
func (e *Error) Name() Name {
	for _, arg := range e.args {
		switch named := arg.(type) {
		case Name:
			return named
		case Names:
			return named[0]
		}
	}
	return ""
}

func (e *Error) worded(spell func(Name) string) error {
	args := slices.Clone(e.args)
	for i, arg := range args {
		switch named := arg.(type) {
		case Name:
			args[i] = spell(named)
		case Names:
			var spelled []string
			for _, name := range named {
				spelled = append(spelled, spell(name))
			}
			args[i] = strings.Join(spelled, ", ")
		}
	}
	return fmt.Errorf(e.format, args...)
}

// Errors returns each [Error] that err wraps or joins, the outer ones first.
func Errors(err error) (all []*Error) {
	if own, ok := err.(*Error); ok { //nolint:errorlint // this is the walk
		all = append(all, own)
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			all = append(all, Errors(part)...)
		}
	} else if cause := errors.Unwrap(err); cause != nil {
		all = append(all, Errors(cause)...)
	}
	return all
}

// Reword returns err with each option that it names spelled in another way.
// What err wraps stays as it is.
func Reword(err error, spell func(Name) string) error {
	named := Errors(err)
	if named == nil {
		return err
	}
	text := err.Error()
	for _, e := range named {
		text = strings.Replace(text, e.Error(), e.worded(spell).Error(), 1)
	}
	return reworded{err, text}
}

type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
