package main

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/store/postgres"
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

// open opens the store for reading. The crawl in it is db.Snapshot(ctx, s.name).
func (s *storeFlags) open(ctx context.Context) (*store.DB, error) {
	if s.db == "" {
		return nil, errors.New("say which crawl with --db PATH")
	}
	if !postgres.IsURL(s.db) {
		return store.ReadFile(ctx, s.db)
	}
	db, _, err := postgres.OpenCrawls(ctx, s.db, postgres.Options{})
	return db, err
}

// arguments are the flags that name the same crawl in another command.
func (s *storeFlags) arguments(db *store.DB) string {
	text := "--db " + shellWord(db.String())
	if s.name != "" {
		text += " --name " + shellWord(s.name)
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
