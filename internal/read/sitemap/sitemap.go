// Package sitemap reads sitemaps as a stream: XML sets and indexes, RSS, Atom
// and text, gzipped or not. It goes by content, never by name or media type,
// and reads on past a fault wherever the next entry can be trusted.
package sitemap

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// The protocol's limits for one file.
const (
	MaxEntries   = 50_000
	MaxBytes     = 50 << 20 // after decompression
	maxURLLength = 2047
)

// Our own limits.
const (
	maxToken    = 1 << 20 // one line, tag or run of text
	maxProblems = 100
	gzipLayers  = 2 // a .gz file that its server compressed again
)

// Entry is one listed URL.
type Entry struct {
	Loc        string // as written, less surrounding space; it may be relative
	Line       int
	IsSitemap  bool // the child of an index
	Alternates []Alternate
}

// Alternate is an hreflang link of an entry.
type Alternate struct{ Lang, Href string }

// Problem is a fault in the file.
type Problem struct {
	Line    int
	Message string
	Lost    bool // an entry, or the rest of the file, could not be read
}

// Read calls each for every entry, and stops at MaxBytes. The error is r's or
// each's: whatever is wrong with the content is a Problem.
func Read(r io.Reader, each func(Entry) error) ([]Problem, error) {
	var problems []Problem
	var last Problem // kept even past the cap, since it may say why reading stopped
	count := 0
	p := parser{each: each, maxBytes: MaxBytes, report: func(problem Problem) error {
		if count++; count < maxProblems {
			problems = append(problems, problem)
		}
		last = problem
		return nil
	}}
	err := p.read(r)
	if count >= maxProblems {
		if count > maxProblems {
			last.Message += fmt.Sprintf(" (and %s not listed)", plain.Count(count-maxProblems, "earlier problem"))
		}
		problems = append(problems, last)
	}
	return problems, err
}

// Stream is Read for a user's own file: it has no limit on size, and reports
// every problem in its place among the entries.
func Stream(r io.Reader, each func(Entry) error, report func(Problem) error) error {
	p := parser{each: each, report: report, maxBytes: 1 << 62}
	return p.read(r)
}

var (
	errTooBig      = errors.New("the file is over the limit of 50 MB uncompressed")
	errTokenTooBig = errors.New("a line or element is over 1 MB long")
)

// parser holds what the formats share. The first error from outside ends it.
type parser struct {
	each     func(Entry) error
	report   func(Problem) error
	maxBytes int64
	entries  int
	err      error
}

func (p *parser) read(r io.Reader) error {
	in := bufio.NewReader(readerFunc(func(buf []byte) (int, error) {
		n, err := r.Read(buf)
		if err != nil && err != io.EOF && p.err == nil {
			p.err = err
		}
		return n, err
	}))
	var defects wire.Defects
	for range gzipLayers {
		if !wire.StartsWithGzip(in) {
			break
		}
		unzipped, err := wire.Gunzip(p.limit(in), &defects) // or a layer could be endless and give no text
		if err != nil {
			p.stop(1, err)
			return p.err
		}
		in = bufio.NewReader(unzipped)
	}
	text := bufio.NewReader(transform.NewReader(p.limit(in), textunicode.BOMOverride(transform.Nop)))
	head, err := text.Peek(text.Size())
	if err != nil {
		// Peek hands out an error once, so put it back after the bytes.
		text = bufio.NewReader(io.MultiReader(bytes.NewReader(head), readerFunc(func([]byte) (int, error) { return 0, err })))
	}
	switch start := bytes.TrimLeftFunc(head, isBlank); {
	case len(start) == 0 && err == io.EOF:
		p.problem(1, "the file is empty")
	case len(start) == 0 || start[0] == '<' || bytes.Contains(head, []byte("<?xml")):
		p.readXML(text)
	case bytes.IndexByte(start, 0) >= 0:
		p.lose(1, "this is not a sitemap: it is neither XML nor text")
	default:
		p.readText(text)
	}
	for defect := range defects.All() {
		p.problem(1, "%s", defect.Cause())
	}
	return p.err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buf []byte) (int, error) { return f(buf) }

func (p *parser) limit(r io.Reader) io.Reader {
	left := p.maxBytes
	return readerFunc(func(buf []byte) (int, error) {
		n, err := r.Read(buf)
		if int64(n) > left {
			n, err = int(left), errTooBig
		}
		left -= int64(n)
		return n, err
	})
}

func (p *parser) readText(in *bufio.Reader) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxToken)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// A line that an error cut short would be another URL.
		return bufio.ScanLines(data, atEOF && lines.Err() == nil)
	})
	line := 1
	for ; p.err == nil && lines.Scan(); line++ {
		for loc := range strings.SplitSeq(lines.Text(), "\r") {
			if loc = strings.TrimFunc(loc, isBlank); isAbsolute(loc) {
				p.emit(Entry{Loc: loc, Line: line})
			} else if loc != "" {
				p.lose(line, "%.80q is not an absolute URL", loc)
			}
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		p.stop(line, errTokenTooBig)
	} else if err != nil {
		p.stop(line, err)
	}
}

func (p *parser) emit(entry Entry) {
	if p.entries++; p.entries == MaxEntries+1 {
		p.problem(entry.Line, "the file has over 50,000 entries, more than search engines accept")
	}
	if len(entry.Loc) > maxURLLength {
		p.problem(entry.Line, "the URL has 2,048 characters or more")
	}
	if !isAbsolute(entry.Loc) {
		p.problem(entry.Line, "%.80q is not an absolute URL", entry.Loc)
	}
	if p.err == nil {
		p.err = p.each(entry)
	}
}

func (p *parser) problem(line int, format string, args ...any) {
	if p.err == nil {
		p.err = p.report(Problem{Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

func (p *parser) lose(line int, format string, args ...any) {
	if p.err == nil {
		p.err = p.report(Problem{Line: line, Message: fmt.Sprintf(format, args...), Lost: true})
	}
}

// stop reports the fault in the content that ended reading.
func (p *parser) stop(line int, cause error) {
	switch {
	case errors.Is(cause, errTooBig), errors.Is(cause, errTokenTooBig):
		p.lose(line, "%v; the rest was not read", cause)
	case errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF):
		p.lose(line, "the file is cut short")
	default:
		p.lose(line, "the compressed data is damaged (%v); the rest was not read", cause)
	}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

func isAbsolute(loc string) bool {
	scheme, _, found := strings.Cut(loc, "://")
	return found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "ftp"))
}
