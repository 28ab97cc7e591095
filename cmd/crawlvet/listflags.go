package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
	"github.com/crawlvet/crawlvet/weburl"
)

// listFlags are -i and its companions, for every command that reads URL lists.
type listFlags struct {
	inputs  []string
	base    string
	options urllist.Options // a command may set Paths or Hosts
}

func (f *listFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.inputs, "input", "i", nil, "read URLs from `FILE`: text, CSV, xlsx, zip, gzip, sitemap or access log; - is standard input; may repeat")
	flags.StringVar(&f.options.Column, "column", "", "the list's URL column, by `NAME` or number (default: found from the content)")
	flags.StringVar(&f.options.Sheet, "sheet", "", "the sheet of a workbook or file of a zip, by `NAME`; '*' reads all")
	if f.options.Hosts {
		f.options.Weight = "none"
		return
	}
	flags.StringVar(&f.options.Weight, "weight", "", "the list's traffic `COLUMN`, or none (default: clicks, views or traffic)")
	flags.StringVar(&f.base, "base", "", "the site `URL` that paths belong to")
	flags.StringVar(&f.options.Bot, "bot", "", "keep only the log lines of the agent `NAME`")
}

// baseURL returns --base, or the zero URL.
func (f *listFlags) baseURL() (weburl.URL, error) {
	if f.base == "" {
		return weburl.URL{}, nil
	}
	base, err := weburl.ParseInput(f.base)
	if err != nil {
		return base, fmt.Errorf("--base %q: %w", plain.WithoutCredentials(f.base), err)
	}
	return base, nil
}

// read calls each for the URLs or paths in args, then for the rows of every
// list, invalid ones too. It says on standard error which columns it chose.
func (f *listFlags) read(cmd *cobra.Command, args []string, each func(*urllist.Row) error) (urllist.Stats, error) {
	var total urllist.Stats
	opts := f.options
	var err error
	if opts.Base, err = f.baseURL(); err != nil {
		return total, err
	}
	opts.Note = func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), plain.Text(note)) }
	each = notingCredentials(cmd, each)
	typed, err := typedRows(args, opts)
	if err != nil {
		return total, err
	}
	inputs := f.inputs
	if slices.Contains(args, "-") {
		inputs = append([]string{"-"}, inputs...)
	}
	for _, name := range inputs {
		if err := checkInput(name); err != nil {
			return total, err
		}
	}
	for _, row := range typed {
		if row.Err != nil {
			total.Invalid++
		} else {
			total.Valid++
		}
		if err := each(&row); err != nil {
			return total, err
		}
	}
	for _, name := range inputs {
		stats, err := readList(cmd, name, opts, each)
		if total.Add(stats); err != nil {
			return total, err
		}
	}
	return total, nil
}

// notingCredentials says once that credentials in URLs are dropped.
func notingCredentials(cmd *cobra.Command, each func(*urllist.Row) error) func(*urllist.Row) error {
	noted := false
	return func(row *urllist.Row) error {
		if row.HadCredentials && row.Err == nil && !noted {
			noted = true
			fmt.Fprintf(cmd.ErrOrStderr(), "The name and password in the URL for %s are not sent; give them with --user.\n", row.URL.Host())
		}
		return each(row)
	}
}

// defaultAgent is whose verdicts are meant when --agent is not given.
func (f *listFlags) defaultAgent() string { return cmp.Or(f.options.Bot, "Googlebot") }

func typedRows(args []string, opts urllist.Options) ([]urllist.Row, error) {
	var typed []urllist.Row
	for _, arg := range args {
		if arg == "-" {
			continue
		}
		row := urllist.Argument(arg, opts)
		isPath := strings.HasPrefix(arg, "/") && (opts.Paths || !opts.Base.IsZero())
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() && !isPath {
			return nil, fmt.Errorf("%s is a file: to read URLs from it, write -i %[1]s", arg)
		}
		if errors.Is(row.Err, urllist.ErrNoBase) {
			return nil, fmt.Errorf("%s: %w", row.Text, row.Err)
		}
		typed = append(typed, row)
	}
	return typed, nil
}

// named returns the URLs that the user typed, which alone get credentials.
func (f *listFlags) named(args []string) []weburl.URL {
	var named []weburl.URL
	for _, arg := range append(slices.Clone(args), f.base) {
		if u, err := weburl.ParseInput(arg); err == nil && !strings.HasPrefix(arg, "/") {
			named = append(named, u)
		}
	}
	return named
}

// checkInput finds a mistyped name before the lists ahead of it are worked through.
func checkInput(name string) error {
	if name == "-" {
		return nil
	}
	info, err := os.Stat(name)
	switch {
	case err != nil && strings.Contains(name, "://"):
		return fmt.Errorf("-i %s: -i takes a file; download it first, or pipe it to -i -", plain.WithoutCredentials(name))
	case err != nil:
		return fmt.Errorf("-i %s: %w", name, errors.Unwrap(err))
	case info.IsDir():
		return fmt.Errorf("-i %s: this is a folder; give each file with its own -i", name)
	}
	return nil
}

func readList(cmd *cobra.Command, name string, opts urllist.Options, each func(*urllist.Row) error) (urllist.Stats, error) {
	if name == "-" {
		// A read of standard input cannot be cancelled, but one of this pipe can.
		in, out := io.Pipe()
		defer in.Close()
		go func() {
			_, err := io.Copy(out, cmd.InOrStdin())
			out.CloseWithError(err)
		}()
		defer context.AfterFunc(cmd.Context(), func() { out.CloseWithError(context.Canceled) })()
		return urllist.Read("standard input", in, opts, each)
	}
	file, err := os.Open(name)
	if err != nil {
		return urllist.Stats{}, err
	}
	defer file.Close()
	return urllist.Read(name, file, opts, each)
}
