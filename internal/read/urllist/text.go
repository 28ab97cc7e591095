package urllist

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawlvet/crawlvet/internal/read/sitemap"
)

// wholeLines is the value of Options.Column that turns splitting off.
const wholeLines = "line"

func (l *list) readText(raw io.Reader) error {
	in := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), 1024)
	head, err := in.Peek(in.Size())
	if err != nil && err != io.EOF {
		return err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return fmt.Errorf("%w: it has NUL bytes, so it is not text, or it is UTF-16 with no byte order mark; save it as UTF-8", ErrNoURLs)
	}
	if start := trim(string(head)); strings.HasPrefix(start, "<") && !hasPrefixFold(start, "<http") {
		l.noteUnusedBot()
		return l.readSitemap(in)
	}
	source := &lines{in: in}
	if err := l.readLines(source); err != nil && (l.stopped || source.err == nil) {
		return err
	}
	return source.err
}

func (l *list) readLines(source *lines) error {
	sample := source.sample()
	switch {
	case len(sample) == 0:
		return nil
	case isW3CLog(sample):
		return l.readW3CLog(source)
	case isCombinedLog(sample):
		return l.readCombinedLog(source)
	}
	l.noteUnusedBot()
	if strings.HasPrefix(sample[0].text, `{"`) {
		return l.readJSONLines(source)
	}
	separator, err := l.chooseSeparator(sample)
	switch {
	case err != nil:
		return err
	case separator == 0:
		return l.readPlain(source, sample)
	}
	return l.readTables((&splitter{lines: source, separator: separator}).next, separator)
}

func (l *list) noteUnusedBot() {
	if l.Bot != "" {
		l.note("not an access log, so --bot does not apply")
	}
}

// readPlain reads a URL per line, commas and all.
func (l *list) readPlain(source *lines, sample []line) error {
	if l.Weight != "" && l.Weight != noWeight {
		return fmt.Errorf("--weight %q: the list has only one column", l.Weight)
	}
	heading := l.plainHeading(sample)
	if heading.number > 0 {
		if isURLHeading(heading.text) {
			l.content = titledURLs
		}
		l.note("row %d, %.60q, is a heading", heading.number, heading.text)
	}
	if l.Column != "" && l.Column != wholeLines && columnNamed(record{cells: []string{heading.text}}, l.Column) != 0 {
		l.note("a plain list, so --column does not apply")
	}
	for next, ok := source.next(); ok; next, ok = source.next() {
		text := unquote(next.text)
		switch {
		case text == "" || startsComment(text) || next.number <= heading.number || text == heading.text:
		case isPlaceholder(text):
			l.stats.skip(withNoURL, 1)
		default:
			if err := l.add(next.number, text, -1); err != nil {
				return err
			}
		}
	}
	return nil
}

// plainHeading finds the last line above the URLs that names them or is set
// off as a title. Any other line there is a bad row, and is reported as one.
func (l *list) plainHeading(sample []line) (heading line) {
	for i, candidate := range sample {
		text := unquote(candidate.text)
		switch {
		case shapeOf(text, l.Hosts) != notURL:
			return heading
		case text == "" || startsComment(text) || strings.Contains(text, "://"):
		case isURLHeading(text), strings.EqualFold(text, l.Column),
			heading.number == 0 && i+1 < len(sample) && trim(sample[i+1].text) == "":
			heading = line{candidate.number, text}
		}
	}
	return heading
}

func unquote(text string) string {
	text = trim(text)
	if n := len(text) - 1; n > 0 && (text[0] == '"' && text[n] == '"' || text[0] == '<' && text[n] == '>') {
		return trim(strings.ReplaceAll(text[1:n], `""`, `"`))
	}
	return text
}

// readJSONLines reads what crawlvet's own commands write.
func (l *list) readJSONLines(source *lines) error {
	for next, ok := source.next(); ok; next, ok = source.next() {
		if trim(next.text) == "" {
			continue
		}
		var object struct{ URL string }
		var err error
		if json.Unmarshal([]byte(next.text), &object) != nil || object.URL == "" {
			err = l.addInvalid(next.number, "", errors.New(`not a JSON object with a "url" field`))
		} else {
			err = l.add(next.number, object.URL, -1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *list) readSitemap(in io.Reader) error {
	return sitemap.Stream(in, func(entry sitemap.Entry) error {
		if entry.IsSitemap {
			return l.addInvalid(entry.Line, entry.Loc, errors.New("an index lists sitemaps, not pages: download this one and give it with -i"))
		}
		return l.add(entry.Line, entry.Loc, -1)
	}, func(problem sitemap.Problem) error {
		if problem.Lost {
			return l.addInvalid(problem.Line, "", errors.New(problem.Message))
		}
		return nil
	})
}
