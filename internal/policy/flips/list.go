package flips

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/weburl"
)

// List is a Tally for rows of any host. A robots.txt speaks only for its own, so
// the rows of others must neither flip nor make the loss look smaller.
type List struct {
	ownHosts []string // where the files were fetched from
	own      *Tally
	// all stands in until a row of an own host shows up. None does where the
	// files are local, or come from a staging site.
	all       *Tally
	seenHosts []string // the first two
	otherRows int
}

// NewList compares two files, which came from sources. A local file's is zero.
func NewList(before, after *robots.File, agents []robots.Agent, sources ...weburl.URL) *List {
	l := &List{own: NewTally(before, after, agents), all: NewTally(before, after, agents)}
	for _, source := range sources {
		if !source.IsZero() {
			l.ownHosts = append(l.ownHosts, withoutWWW(source.Host()))
		}
	}
	return l
}

func withoutWWW(host string) string { return strings.TrimPrefix(host, "www.") }

// Add counts one row. host is empty for a bare path.
func (l *List) Add(host string, row Row) {
	host = withoutWWW(host)
	switch {
	case slices.Contains(l.ownHosts, host):
		l.all = nil
		l.own.Add(row)
	case host != "":
		l.otherRows++
		if len(l.seenHosts) < 2 && !slices.Contains(l.seenHosts, host) {
			l.seenHosts = append(l.seenHosts, strings.Clone(host))
		}
	case l.ownHosts != nil:
		l.own.Add(row)
	}
	if l.all != nil {
		l.all.Add(row)
	}
}

// Results is [Tally.Results], with a note if the list has more than one host.
func (l *List) Results() (results []Result, note string) {
	if l.all == nil {
		if l.otherRows > 0 {
			note = fmt.Sprintf("Left out: %s of other hosts, such as %s, which have their own robots.txt.", plain.Count(l.otherRows, "row"), l.seenHosts[0])
		}
		return l.own.Results(), note
	}
	if len(l.seenHosts) > 1 {
		note = fmt.Sprintf("The list has more than one host (%s). Every URL is judged by these two files, though a robots.txt speaks only for its own host. "+
			"Give the live file's URL as OLD to leave the others out.", strings.Join(l.seenHosts, ", "))
	}
	return l.all.Results(), note
}
