package app

import (
	"errors"
	"fmt"
	"io"
)

// Console is how a use case reaches its user while it reads the files that the
// user named. The zero value has no input, and drops the notes.
type Console struct {
	// Stdin is the file named "-".
	Stdin io.Reader
	// Note is given each line that the user should read, such as which column was chosen.
	Note func(line string)
	// Loading is told the number of URLs of each stored crawl that is about to be read.
	Loading func(urls int)
}

var errNoStdin = errors.New("there is no standard input here, so name a file in place of -")

func (c Console) notef(format string, args ...any) {
	if c.Note != nil {
		c.Note(fmt.Sprintf(format, args...))
	}
}

// notices passes on clauses that qualify a result.
func (c Console) notices(clauses ...string) {
	for _, clause := range clauses {
		c.notef("Note: %s.", clause)
	}
}
