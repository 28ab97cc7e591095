package main

import (
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/app"
)

// storeFlags name a stored crawl, for the commands that read one.
type storeFlags struct {
	db   string
	name string
}

func (s *storeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.db, "db", "", "the crawl's store: a file's `PATH`, or a postgres:// URL")
	cmd.Flags().StringVar(&s.name, "name", "", "which crawl, where one store holds several")
}

func (s *storeFlags) source() app.Source {
	return app.Source{Location: app.Location{DB: s.db, Name: s.name}}
}

// storeArguments are the flags that name a crawl in another command.
func storeArguments(db, name string) string {
	text := "--db " + shellWord(db)
	if name != "" {
		text += " --name " + shellWord(name)
	}
	return text
}

// shellWord quotes s, where need be, for a command that the user may paste.
func shellWord(s string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:@%+=,", r)
	}
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isPlain(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
