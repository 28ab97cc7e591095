package main

import (
	"encoding"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/app/clustered"
	"github.com/crawlvet/crawlvet/internal/option"
)

// useCases does the work of the commands.
var useCases = clustered.NewApp()

// consoleOf lets a use case read standard input and write notes to standard error.
func consoleOf(cmd *cobra.Command) app.Console {
	return app.Console{Stdin: cmd.InOrStdin(), Note: func(line string) { say(cmd.ErrOrStderr(), "%s", line) }}
}

// registerOptions adds a flag for each option of a struct. What a field holds is its default.
func registerOptions(cmd *cobra.Command, fields any) {
	f := cmd.Flags()
	for _, o := range option.Of(fields) {
		name, usage := string(o.Name), strings.NewReplacer("<", "`", ">", "`").Replace(o.Help)
		switch value := o.Value.(type) {
		case *bool:
			f.BoolVarP(value, name, o.Short, *value, usage)
		case *int:
			f.IntVarP(value, name, o.Short, *value, usage)
		case **int:
			f.VarP(optionalInt{value}, name, o.Short, usage)
		case *float64:
			f.Float64VarP(value, name, o.Short, *value, usage)
		case *string:
			f.StringVarP(value, name, o.Short, *value, usage)
		case *[]string:
			if o.Split {
				f.StringSliceVarP(value, name, o.Short, *value, usage)
			} else {
				f.StringArrayVarP(value, name, o.Short, *value, usage)
			}
		case *option.Duration:
			f.DurationVarP((*time.Duration)(value), name, o.Short, time.Duration(*value), usage)
		case textValue:
			f.TextVarP(value, name, o.Short, value, usage)
		default:
			panic(fmt.Sprintf("the option %s has the type %T, which no flag can set", name, value))
		}
	}
}

type textValue interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// optionalInt is a number for which zero differs from not being given.
type optionalInt struct{ value **int }

func (o optionalInt) Type() string { return "int" }

func (o optionalInt) String() string {
	if *o.value == nil {
		return ""
	}
	return strconv.Itoa(**o.value)
}

func (o optionalInt) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("give a whole number")
	}
	*o.value = &n
	return nil
}

// givenName returns --name if the user gave it, even empty, and otherwise nil.
func givenName(cmd *cobra.Command, where app.Location) *string {
	if !cmd.Flags().Changed("name") {
		return nil
	}
	return &where.Name
}
