// Package urllist reads URLs from the files that people have: plain lists,
// exports in CSV or xlsx, archives, sitemaps and access logs. It goes by
// content and streams. It accounts for every row, and where a file can be read
// in two ways it says so and does not guess.
package urllist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/internal/read/textfile"
	"github.com/crawlvet/crawlvet/weburl"
)

// Options say how to read a list. The zero value suits most.
type Options struct {
	Column string     // the URL column's name or number from 1; "line" takes lines whole
	Sheet  string     // the sheet of a workbook or file of a zip; "*" is all with URLs
	Weight string     // the traffic column's name or number, or "none"
	Bot    string     // keep only the log lines of this agent
	Base   weburl.URL // the site that paths belong to
	// LogPattern is the format of a log that is not known by its content.
	LogPattern string
	// SkipLine, if set, gives the reason to skip a line of a log, or "".
	SkipLine func(*accesslog.Entry) string
	// Pairs reads a redirect map, which gives [Row.Expected]. Expected names that column as Column does, or is "none".
	Pairs    bool
	Expected string
	// Paths accepts paths although there is no Base. See [Row.NoOrigin].
	Paths bool
	// Hosts expects sites, so that any name with a dot is one.
	Hosts bool
	// NeedsTraffic is for a caller whose result rests on traffic. A table whose
	// numbers may be traffic is then refused until Weight settles it.
	NeedsTraffic bool
	// MaxBytes bounds what is read after decompression. Zero means [MaxBytes].
	MaxBytes int64
	// Note, if set, is told what was chosen, such as the column.
	Note func(string)
}

// Row is one entry of a list. Its strings point into a block of the input:
// use Clone if you keep few of many.
type Row struct {
	Text string     // as given, less any name and password
	URL  weburl.URL // zero if Err is set
	// Expected is where a redirect map says that URL leads, or zero.
	Expected weburl.URL
	// ExpectedText is that cell, less any name and password.
	ExpectedText string
	// ExpectsGone marks a cell such as 410, and AnyScheme one that names a host but no scheme.
	ExpectsGone, AnyScheme bool
	// FromLog marks a request in an access log.
	FromLog bool
	// NoOrigin marks a path with no base, of whose URL only Target counts.
	NoOrigin bool
	Weight   float64 // traffic, where Weighted is set
	Weighted bool
	// HadCredentials marks a URL from which a name or password was dropped.
	HadCredentials bool
	Err            error // why the row is invalid

	Source string // the file; empty for an argument
	Number int    // the row or line, from 1
}

// Clone returns a copy that holds no block of the input in memory.
func (r *Row) Clone() Row {
	own := *r
	own.Text = strings.Clone(r.Text)
	if r.Err == nil && strings.HasPrefix(r.Text, r.URL.String()) {
		own.URL, _ = weburl.Parse(own.Text[:len(r.URL.String())]) // a prepared URL parses
	}
	return own
}

// Problem names the place and cause of an invalid row.
func (r *Row) Problem() string {
	if r.Source == "" {
		return r.Err.Error()
	}
	return fmt.Sprintf("%s, row %d: %v", r.Source, r.Number, r.Err)
}

// Stats account for the rows of data. Titles, headers, comments and empty
// lines are not such rows.
type Stats struct {
	Valid, Invalid int
	Skipped        map[string]int // by reason
	Weighted       bool           // some rows have traffic
	// Traffic is what the weights count, for a sentence: "clicks", "requests".
	Traffic string
}

// Add counts another list in.
func (s *Stats) Add(other Stats) {
	s.Valid += other.Valid
	s.Invalid += other.Invalid
	s.Weighted = s.Weighted || other.Weighted
	s.countsIn(other.Traffic)
	for reason, n := range other.Skipped {
		s.skip(reason, n)
	}
}

// countsIn notes what a list's weights count. Of unlike things it says "traffic".
func (s *Stats) countsIn(unit string) {
	if s.Traffic == "" {
		s.Traffic = unit
	} else if unit != "" && unit != s.Traffic {
		s.Traffic = estimated
	}
}

func (s *Stats) skip(reason string, n int) {
	if s.Skipped == nil {
		s.Skipped = map[string]int{}
	}
	s.Skipped[reason] += n
}

// String gives "12 rows read: 9 URLs, 2 skipped (2 with no URL), 1 invalid".
func (s Stats) String() string {
	skipped, why := 0, ""
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(s.Skipped)) {
		skipped += s.Skipped[reason]
		reasons = append(reasons, plain.Number(s.Skipped[reason])+" "+reason)
	}
	if skipped > 0 {
		why = " (" + strings.Join(reasons, ", ") + ")"
	}
	return fmt.Sprintf("%s read: %s, %s skipped%s, %s invalid", plain.Count(s.Valid+skipped+s.Invalid, "row"),
		plain.Count(s.Valid, "URL"), plain.Number(skipped), why, plain.Number(s.Invalid))
}

// ErrNoURLs is wrapped by the error for an input that holds no URL.
var ErrNoURLs = errors.New("no URL found")

// Read calls each for every row that is not skipped, valid or not, in order.
// The Row is reused. An error from each is returned as it is; any other names
// the input.
func Read(name string, r io.Reader, opts Options, each func(*Row) error) (Stats, error) {
	opts.MaxBytes = cmp.Or(opts.MaxBytes, MaxBytes)
	pattern, err := accesslog.ParsePattern(opts.LogPattern)
	if err != nil {
		return Stats{}, err
	}
	l := &list{pattern: pattern, preparer: preparer{Options: opts}, source: name, each: each, unpacker: &textfile.Unpacker{MaxBytes: opts.MaxBytes}}
	err = l.finish(l.unpacker.Read(r, l))
	if err != nil && !l.stopped {
		err = fmt.Errorf("%s: %w", l.source, err)
	}
	return l.stats, err
}

// heldRows is how many invalid rows wait for a valid one. A file that is no
// list thus gives one error, not a screen of rows.
const heldRows = 1000

// list is the state of one Read.
type list struct {
	preparer
	lastNote string
	source   string
	each     func(*Row) error
	stopped  bool    // each failed
	probing  bool    // only looking whether there are URLs
	content  content // of the table being read

	row          Row
	held         []Row
	firstInvalid Row
	stats        Stats

	unpacker *textfile.Unpacker
	pattern  *accesslog.Pattern
}

func (l *list) note(format string, args ...any) {
	if note := l.source + ": " + fmt.Sprintf(format, args...); l.Note != nil && note != l.lastNote {
		l.lastNote = note
		l.Note(note)
	}
}

// add prepares text and delivers it. A negative weight means none.
func (l *list) add(number int, text string, weight float64) error {
	if l.Pairs {
		return l.addPair(number, text, "")
	}
	l.row = Row{Text: text, Source: l.source, Number: number, Weight: max(weight, 0), Weighted: weight >= 0}
	l.prepare(&l.row)
	return l.deliver()
}

func (l *list) addInvalid(number int, text string, cause error) error {
	l.row = Row{Text: plain.WithoutCredentials(text), Source: l.source, Number: number, Err: cause}
	return l.deliver()
}

func (l *list) deliver() error {
	if l.row.Err == nil {
		l.stats.Valid++
		l.stats.Weighted = l.stats.Weighted || l.row.Weighted
	} else if l.stats.Invalid++; l.stats.Valid == 0 {
		if l.stats.Invalid == 1 || errors.Is(l.row.Err, ErrNoBase) && !errors.Is(l.firstInvalid.Err, ErrNoBase) {
			l.firstInvalid = l.row
		}
		if l.stats.Invalid <= heldRows {
			held := l.row
			held.Text = fmt.Sprintf("%.2000s", held.Text)
			l.held = append(l.held, held)
			return nil
		}
		if l.probing || errors.Is(l.firstInvalid.Err, ErrNoBase) {
			return l.finish(nil)
		}
	}
	for i := range l.held {
		if err := l.call(&l.held[i]); err != nil {
			return err
		}
	}
	l.held = nil
	return l.call(&l.row)
}

func (l *list) call(row *Row) error {
	err := l.each(row)
	l.stopped = err != nil
	return err
}

// finish turns a reading that found nothing into an error.
func (l *list) finish(err error) error {
	first := l.firstInvalid
	switch {
	case err != nil || l.stats.Valid > 0:
		return err
	case errors.Is(first.Err, ErrNoBase):
		return fmt.Errorf("row %d, %.80q: %w", first.Number, first.Text, first.Err)
	case first.Err != nil:
		return fmt.Errorf("%w; row %d, %.80q: %w", ErrNoURLs, first.Number, first.Text, first.Err)
	case len(l.stats.Skipped) > 0:
		return fmt.Errorf("%w; %s", ErrNoURLs, l.stats)
	}
	return ErrNoURLs
}
