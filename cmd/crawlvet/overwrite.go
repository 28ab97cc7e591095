package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/crawlvet/crawlvet/internal/app/project"
)

// outputFlags name a file that is replaced. Any other flag whose help shows a
// FILE, a PATH or a .db names an input, and so does every argument. A new
// command is thus guarded without doing anything.
var outputFlags = []string{"output", "screenshot", "html"}

// storeSuffixes give the files that make up one SQLite store.
var storeSuffixes = []string{"", "-wal", "-shm", "-journal", ".lock"}

// namedFile is a file that a command line names.
type namedFile struct {
	as   string      // how it was named, for messages
	path string      // absolute; empty for a standard stream
	info fs.FileInfo // nil if there is no such file yet
}

func fileAt(as, path string) namedFile {
	file := namedFile{as: as}
	file.info, _ = os.Stat(path)
	file.path, _ = filepath.Abs(path)
	return file
}

func fileBehind(as string, stream any) namedFile {
	file := namedFile{as: as}
	if open, isFile := stream.(*os.File); isFile {
		file.info, _ = open.Stat()
	}
	return file
}

// is sees through links. A pipe or a device holds nothing to lose, so it is no other file.
func (f namedFile) is(other namedFile) bool {
	if f.info == nil || other.info == nil {
		return f.path != "" && f.path == other.path
	}
	return f.info.Mode().IsRegular() && os.SameFile(f.info, other.info)
}

// refuseOverwrites runs before every command. It stops one whose output would
// land on its own input, on another of its outputs, or on a store.
func refuseOverwrites(cmd *cobra.Command, args []string) error {
	taken, outputs := namedFiles(cmd, slices.Concat(args, projectFiles(cmd)))
	for _, output := range outputs {
		if i := slices.IndexFunc(taken, output.is); i >= 0 {
			return fmt.Errorf("%s would replace %s: write to another file", output.as, taken[i].as)
		}
		if err := refuseStore(output.path); err != nil {
			return err
		}
		if output.path != "" {
			taken = append(taken, output)
		}
	}
	return nil
}

// projectFiles returns the files that the project of --config names.
func projectFiles(cmd *cobra.Command) []string {
	path, _ := cmd.Flags().GetString("config")
	if path == "" {
		return nil
	}
	p, err := project.Load(path)
	if err != nil { // which the command will report
		return nil
	}
	return p.Files()
}

// useDefaultOutput gives -o a value that follows from other flags, under the same guard.
func useDefaultOutput(cmd *cobra.Command, path string) error {
	if err := cmd.Flags().Set("output", path); err != nil {
		return err
	}
	return refuseOverwrites(cmd, cmd.Flags().Args())
}

func namedFiles(cmd *cobra.Command, args []string) (inputs, outputs []namedFile) {
	addInput := func(as, path string) {
		file := fileAt(as, path)
		if path == "-" {
			file = fileBehind("the file on standard input", cmd.InOrStdin())
		}
		if file.info != nil { // or else it is a URL, or a slip that the command will report
			inputs = append(inputs, file)
		}
	}
	keywords := strings.FieldsFunc(cmd.Use, func(r rune) bool { return r == ' ' || r == '|' })
	for _, arg := range args {
		if !slices.Contains(keywords, arg) { // such as "pages" in "export pages"
			addInput("the input "+arg, arg)
		}
	}
	outputs = []namedFile{fileBehind("standard output", cmd.OutOrStdout())}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		for _, path := range pathsOf(flag) {
			switch as := "the file of " + flagName(flag); {
			case slices.Contains(outputFlags, flag.Name):
				if path != "-" {
					outputs = append(outputs, fileAt(flagName(flag)+" "+path, path))
				}
			case flag.Name == "db" && fileAt(as, path).info != nil && refuseStore(path) == nil:
				outputs = append(outputs, fileAt(as, path)) // which is no store yet, and may be made one
			case flag.Name == "db": // which the command may be about to make
				for _, suffix := range storeSuffixes {
					inputs = append(inputs, fileAt(as, path+suffix))
				}
			default:
				addInput(as, path)
			}
		}
	})
	return inputs, outputs
}

// pathsOf returns the values of a flag that takes files.
func pathsOf(flag *pflag.Flag) (paths []string) {
	placeholder, _ := pflag.UnquoteUsage(flag)
	if !strings.Contains(placeholder, "FILE") && !strings.Contains(placeholder, "PATH") && !strings.Contains(placeholder, ".db") {
		return nil
	}
	values := []string{flag.Value.String()}
	if repeated, ok := flag.Value.(pflag.SliceValue); ok {
		values = repeated.GetSlice()
	}
	for _, value := range values {
		if strings.Contains(placeholder, "=") { // such as BOT=FILE
			_, value, _ = strings.Cut(value, "=")
		}
		if value != "" {
			paths = append(paths, value)
		}
	}
	return paths
}

func flagName(flag *pflag.Flag) string {
	if flag.Shorthand != "" {
		return "-" + flag.Shorthand
	}
	return "--" + flag.Name
}

// refuseStore keeps an output off any store, named on the command line or not.
func refuseStore(path string) error {
	const magic = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot tell whether %s may be replaced: %w", path, err)
	}
	defer file.Close()
	if head, _ := io.ReadAll(io.LimitReader(file, int64(len(magic)))); string(head) == magic {
		return fmt.Errorf("the output would replace the store %s: write to another file", path)
	}
	return nil
}
