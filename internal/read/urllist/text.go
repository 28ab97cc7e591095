package urllist

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/internal/read/sitemap"
	"github.com/crawlvet/crawlvet/internal/read/textfile"
)

// wholeLines is the value of Options.Column that turns splitting off.
const wholeLines = "line"

// Text reads a file by what its first bytes and lines say it is.
func (l *list) Text(text io.Reader) error {
	in := bufio.NewReaderSize(text, 1024)
	head, err := in.Peek(in.Size())
	if err != nil && err != io.EOF {
		return textfile.Cause(err)
	}
	if bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) {
		return fmt.Errorf("%w: this is an old .xls workbook or has a password; save it as .xlsx or CSV", ErrNoURLs)
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return fmt.Errorf("%w: it has NUL bytes, so it is not text, or it is UTF-16 with no byte order mark; save it as UTF-8", ErrNoURLs)
	}
	if start := textfile.Trim(string(head)); isXML(start) {
		l.noteUnusedBot()
		return l.readSitemap(in)
	}
	source := textfile.NewLines(in)
	if err := l.readLines(source); err != nil && (l.stopped || source.Err() == nil) {
		return err
	}
	return source.Err()
}

// isXML is not true of a URL in angle brackets, nor of the <134> that starts a line of syslog.
func isXML(start string) bool {
	return len(start) > 1 && start[0] == '<' && !hasPrefixFold(start, "<http") && !isDigits(start[1:2])
}

func (l *list) readLines(source *textfile.Lines) error {
	sample := source.Sample()
	switch {
	case len(sample) == 0:
		return nil
	case accesslog.IsLog(sample, l.pattern):
		return l.readLog(source)
	case l.pattern != nil:
		return accesslog.ErrNoFit
	}
	l.noteUnusedBot()
	if strings.HasPrefix(sample[0].Text, `{"`) {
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
func (l *list) readPlain(source *textfile.Lines, sample []textfile.Line) error {
	if l.Weight != "" && l.Weight != noWeight {
		return fmt.Errorf("--weight %q: the list has only one column", l.Weight)
	}
	heading := l.plainHeading(sample)
	if heading.Number > 0 {
		if isURLHeading(heading.Text) {
			l.content = titledURLs
		}
		l.note("row %d, %.60q, is a heading", heading.Number, heading.Text)
	}
	if l.Column != "" && l.Column != wholeLines && columnNamed(record{cells: []string{heading.Text}}, l.Column) != 0 {
		l.note("a plain list, so --column does not apply")
	}
	for next, ok := source.Next(); ok; next, ok = source.Next() {
		text := unquote(next.Text)
		switch {
		case text == "" || startsComment(text) || next.Number <= heading.Number || text == heading.Text:
		case isPlaceholder(text):
			l.stats.skip(withNoURL, 1)
		default:
			if err := l.add(next.Number, text, -1); err != nil {
				return err
			}
		}
	}
	return nil
}

// plainHeading finds the last line above the URLs that names them or is set
// off as a title. Any other line there is a bad row, and is reported as one.
func (l *list) plainHeading(sample []textfile.Line) (heading textfile.Line) {
	for i, candidate := range sample {
		text := unquote(candidate.Text)
		switch {
		case shapeOf(text, l.Hosts) != notURL:
			return heading
		case text == "" || startsComment(text) || strings.Contains(text, "://"):
		case isURLHeading(text), strings.EqualFold(text, l.Column),
			heading.Number == 0 && i+1 < len(sample) && textfile.Trim(sample[i+1].Text) == "":
			heading = textfile.Line{Number: candidate.Number, Text: text}
		}
	}
	return heading
}

func unquote(text string) string {
	text = textfile.Trim(text)
	if n := len(text) - 1; n > 0 && (text[0] == '"' && text[n] == '"' || text[0] == '<' && text[n] == '>') {
		return textfile.Trim(strings.ReplaceAll(text[1:n], `""`, `"`))
	}
	return text
}

// readJSONLines reads what crawlvet's own commands write.
func (l *list) readJSONLines(source *textfile.Lines) error {
	if !slices.Contains([]string{"", noWeight, "weight", "traffic", "clicks"}, l.Weight) {
		return fmt.Errorf("--weight %q: in JSON Lines, traffic is the field weight, traffic or clicks", l.Weight)
	}
	for next, ok := source.Next(); ok; next, ok = source.Next() {
		if textfile.Trim(next.Text) == "" {
			continue
		}
		var object struct {
			URL                     string
			Weight, Traffic, Clicks *float64
		}
		var err error
		if json.Unmarshal([]byte(next.Text), &object) != nil || object.URL == "" {
			err = l.addInvalid(next.Number, "", errors.New(`not a JSON object with a "url" field`))
		} else if traffic := cmp.Or(object.Weight, object.Traffic, object.Clicks); traffic != nil && l.Weight != noWeight {
			l.stats.countsIn(estimated)
			err = l.add(next.Number, object.URL, *traffic)
		} else {
			err = l.add(next.Number, object.URL, -1)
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
