package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/crawlvet/crawlvet/internal/output/rows"
)

// formatFlags are --format and -o, for every command that prints rows.
type formatFlags struct {
	name, path string
	known      []string
}

// register adds the flags. A command that names extra formats writes those itself.
func (f *formatFlags) register(cmd *cobra.Command, extra ...string) {
	f.known = append([]string{string(rows.Text), string(rows.JSONL), string(rows.CSV), string(rows.XLSX)}, extra...)
	cmd.Flags().StringVar(&f.name, "format", "", "output `FORMAT`: "+strings.Join(f.known, ", ")+" (default: by the extension of -o, or text)")
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to `FILE`, not to standard output")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(f.known, cobra.ShellCompDirectiveNoFileComp))
}

// format returns the chosen format, which write checks.
func (f *formatFlags) format() rows.Format {
	if f.name != "" {
		return rows.Format(strings.ToLower(f.name))
	}
	switch ext := extensionOf(f.path); {
	case slices.Contains(f.known, ext):
		return rows.Format(ext)
	case ext == "json" || ext == "ndjson":
		return rows.JSONL
	}
	return rows.Text
}

func extensionOf(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// namesOtherFormat reports whether path's extension promises a format, and none of the given ones.
func namesOtherFormat(path string, own ...string) bool {
	formats := []string{"csv", "tsv", "xlsx", "xls", "ods", "json", "jsonl", "ndjson", "xml", "html", "htm", "pdf", "docx", "txt", "md"}
	return slices.Contains(formats, extensionOf(path)) && !slices.Contains(own, extensionOf(path))
}

func (f *formatFlags) toFile() bool { return f.path != "" && f.path != "-" }

// summaries returns where words for people go, so that they never mix with data.
func (f *formatFlags) summaries(cmd *cobra.Command) io.Writer {
	if f.format() == rows.Text || f.toFile() {
		return cmd.OutOrStdout()
	}
	return cmd.ErrOrStderr()
}

// write gives produce the chosen destination.
func (f *formatFlags) write(cmd *cobra.Command, produce func(io.Writer) error) error {
	switch {
	case !slices.Contains(f.known, string(f.format())):
		return fmt.Errorf("--format %q: use one of %s", f.name, strings.Join(f.known, ", "))
	case f.name == "" && f.format() == rows.Text && namesOtherFormat(f.path, "txt", "md"):
		return fmt.Errorf("-o %s: its extension is none of this command's formats; change it, or give --format: %s", f.path, strings.Join(f.known, ", "))
	case f.toFile():
		return writeFile(f.path, produce)
	case f.format() == rows.XLSX && isTerminal(cmd.OutOrStdout()):
		return errors.New("a terminal cannot show xlsx: add -o FILE.xlsx")
	}
	return produce(cmd.OutOrStdout())
}

// writeRows gives produce a row writer for the chosen format and destination.
func writeRows[T any](cmd *cobra.Command, f *formatFlags, columns []rows.Column[T], produce func(*rows.Writer[T]) error) error {
	return f.write(cmd, func(out io.Writer) error {
		w := rows.NewWriter(out, f.format(), columns)
		err := produce(w)
		return cmp.Or(w.Close(), err)
	})
}

// writeFile replaces path only once produce has run to its end, so a failed
// run keeps the old file.
func writeFile(path string, produce func(io.Writer) error) error {
	if err := refuseStore(path); err != nil { // the command itself may have made it
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, mode := path+"."+rand.Text()[:6]+".part", fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
	} else if err == nil {
		draft = path // a pipe or a device
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	err = produce(file)
	err = cmp.Or(file.Close(), err)
	if draft == path {
		return err
	}
	defer os.Remove(draft)
	if _, finished := errors.AsType[exitStatus](err); err != nil && !finished {
		return err
	}
	return cmp.Or(os.Rename(draft, path), err)
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}
