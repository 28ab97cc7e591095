package accesslog

import (
	"errors"
	"slices"
	"strings"
)

// w3cFields is the last #Fields line of a log in the W3C's extended format, as IIS and CloudFront write it.
type w3cFields struct {
	names      []naming
	cloudFront bool
	date       string // of the last #Date line, for lines that give only the time of day
}

const maxW3CFields = 500

var (
	errFewerFields = errors.New("the line has fewer fields than #Fields names")
	errMoreFields  = errors.New("the line has more fields than #Fields names, so a value may hold a blank")
)

func (f *w3cFields) readDirective(text string) {
	directive, rest, _ := strings.Cut(strings.ToLower(text), ":")
	words := strings.Fields(rest)
	if directive == "#date" && len(words) > 0 {
		f.date = words[0]
	}
	if directive != "#fields" || len(words) > maxW3CFields || !slices.ContainsFunc(words, func(name string) bool { return strings.HasPrefix(name, "cs-uri") }) {
		return
	}
	f.names = nil
	for _, name := range words {
		f.names = append(f.names, namingOf(name))
	}
	f.cloudFront = slices.Contains(words, "x-host-header") || slices.Contains(words, "x-edge-location")
}

func (f *w3cFields) parse(text string, c *clock, e *Entry) error {
	separator := byte(' ')
	if strings.IndexByte(text, '\t') >= 0 {
		separator = '\t'
	}
	var v values
	for _, name := range f.names {
		if text == "" {
			return errFewerFields
		}
		var value string
		value, text = cutW3CValue(text, separator)
		v.set(name, value)
	}
	if text != "" && separator == ' ' {
		return errMoreFields
	}
	if v.text[dateField] == "" && len(f.date) == len("2006-01-02") {
		v.text[dateField] = f.date
	}
	if err := v.fill(c, e); err != nil {
		return err
	}
	switch {
	case f.cloudFront:
		e.undoCloudFrontEscapes()
	case !strings.Contains(e.Agent, " "):
		e.Agent = strings.ReplaceAll(e.Agent, "+", " ") // as IIS writes a blank
	}
	if host, _, hasPath := strings.Cut(e.Target, "/"); hasPath && strings.Contains(host, ".") {
		e.setHostAndTarget(e.Target) // cs-uri may start with the host
	}
	return nil
}

// cutW3CValue splits off a value. In one that is quoted, a quote is doubled.
func cutW3CValue(text string, separator byte) (value, rest string) {
	for end := 1; text[0] == '"' && separator == ' '; end += 2 {
		i := strings.IndexByte(text[end:], '"')
		if i < 0 {
			break
		}
		if end += i; end+1 == len(text) || text[end+1] == ' ' {
			return strings.ReplaceAll(text[1:end], `""`, `"`), strings.TrimLeft(text[end+1:], " ")
		}
	}
	value, rest, _ = strings.Cut(text, string(separator))
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	return value, strings.TrimLeft(rest, " ")
}

// cloudFrontEscapes are those that CloudFront adds and that change a URL. An escape
// in the request itself is logged with its percent sign escaped: %7E as %257E.
var cloudFrontEscapes = strings.NewReplacer("%25", "%", "%7E", "~", "%27", "'", "%5B", "[", "%5D", "]", "%7C", "|", "%5E", "^", "%7B", "{", "%7D", "}", "%60", "`")

var cloudFrontBlanks = strings.NewReplacer("%2520", " ", "%20", " ")

func (e *Entry) undoCloudFrontEscapes() {
	e.Target, e.Agent = cloudFrontEscapes.Replace(e.Target), cloudFrontBlanks.Replace(e.Agent)
	e.Forwarded = cloudFrontBlanks.Replace(e.Forwarded)
}
