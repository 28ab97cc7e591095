package accesslog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Pattern is a log format as a server's configuration gives it.
type Pattern struct {
	prefix string
	steps  []step
}

// step is a variable and the literal text after it.
type step struct {
	variable string // as written
	naming
	literal string
	blanks  int    // how many the value itself holds
	layout  string // of a time in the form %{…}t
	// isDecoded marks a path whose escapes the server has undone.
	isDecoded bool
	// hasHost marks a target that follows the host with nothing between.
	hasHost bool
}

var (
	nginxVariable  = regexp.MustCompile(`\$\{?(\w+)\}?`)
	apacheVariable = regexp.MustCompile(`%[<>!0-9,]*(?:\{([^}]*)\})?[<>]?(\^t[io]|[A-Za-z])`)
	// The whole directive may be pasted, with its name, quotes and line breaks.
	nginxDirective  = regexp.MustCompile(`(?s)^log_format\s+\S+\s+(?:escape=\w+\s+)?(.*?);?$`)
	nginxPieces     = regexp.MustCompile(`'\s+'`)
	apacheDirective = regexp.MustCompile(`^LogFormat\s+"(.*)"(?:\s+\S+)?$`)
)

// apacheNames gives the letters of Apache's LogFormat as nginx would name them.
var apacheNames = map[string]string{
	"h": "remote_host", "a": "remote_addr", "t": "time_local", "r": "request", "m": "request_method", "U": "uri", "q": "query_string",
	"s": "status", "b": "body_bytes_sent", "B": "body_bytes_sent", "O": "bytes_sent", "v": "server_name", "V": "vhost",
}

var strftimeLayouts = strings.NewReplacer("%Y", "2006", "%y", "06", "%m", "01", "%d", "02", "%e", "_2", "%b", "Jan", "%B", "January", "%a", "Mon",
	"%H", "15", "%M", "04", "%S", "05", "%T", "15:04:05", "%F", "2006-01-02", "%z", "-0700", "%Z", "MST")

// ParsePattern reads the string of nginx's log_format or of Apache's LogFormat. For "" it gives nil.
func ParsePattern(format string) (*Pattern, error) {
	if format == "" {
		return nil, nil
	}
	format = bareFormat(format)
	variables := nginxVariable
	if !variables.MatchString(format) {
		variables = apacheVariable
	}
	p := &Pattern{}
	places := variables.FindAllStringSubmatchIndex(format, -1)
	for i, place := range places {
		if i == 0 {
			p.prefix = format[:place[0]]
		}
		end, next := place[1], len(format)
		if i+1 < len(places) {
			next = places[i+1][0]
		}
		if variables == nginxVariable && format[end-1] == '}' && format[place[0]+1] != '{' {
			end-- // the brace closes a JSON object, not the variable
		}
		s, err := newStep(variables.FindStringSubmatch(format[place[0]:end]))
		if s.literal = strings.ReplaceAll(format[end:next], "%%", "%"); err == nil {
			err = p.add(s)
		}
		if err != nil {
			return nil, fmt.Errorf("--log-pattern: %w", err)
		}
	}
	if !slices.ContainsFunc(p.steps, func(s step) bool { return s.field == requestField || s.field == targetField || s.field == pathField }) {
		return nil, errors.New("--log-pattern names no URL: it needs $request, $request_uri or $uri, or Apache's %r or %U")
	}
	return p, nil
}

func bareFormat(format string) string {
	format = strings.TrimSpace(format)
	if m := apacheDirective.FindStringSubmatch(format); m != nil {
		format = m[1]
	} else if m := nginxDirective.FindStringSubmatch(format); m != nil {
		format = m[1]
	}
	if len(format) > 1 && format[0] == '\'' && format[len(format)-1] == '\'' {
		format = nginxPieces.ReplaceAllString(format[1:len(format)-1], "")
	}
	return strings.NewReplacer(`\"`, `"`, `\t`, "\t").Replace(format)
}

// newStep takes a variable and its groups: nginx's name, or Apache's argument and letter.
func newStep(match []string) (step, error) {
	s, name := step{variable: match[0]}, match[1]
	if len(match) == 3 {
		switch argument, letter := strings.TrimPrefix(strings.TrimPrefix(match[1], "begin:"), "end:"), match[2]; {
		case letter == "i":
			name = "http_" + argument
		case letter == "t" && strings.HasSuffix(argument, "_frac"):
			name = ""
		case letter == "t" && strings.HasSuffix(argument, "sec"), letter == "t" && argument == "%s":
			name = "msec"
		case letter == "t" && argument != "":
			name, s.layout = "time", strftimeLayouts.Replace(argument)
			if s.blanks = strings.Count(s.layout, " "); strings.Contains(s.layout, "%") {
				return s, fmt.Errorf("the time format of %s is not known", s.variable)
			}
		default:
			name = apacheNames[letter]
		}
	}
	s.naming, s.isDecoded = namingOf(name), name == "uri" || name == "document_uri"
	switch name {
	case "time_local":
		s.blanks = 1
	case "request":
		s.blanks = 2
	}
	return s, nil
}

// add joins variables that have nothing between them, where they make up a URL.
func (p *Pattern) add(s step) error {
	if len(p.steps) == 0 || p.steps[len(p.steps)-1].literal != "" {
		p.steps = append(p.steps, s)
		return nil
	}
	switch last := &p.steps[len(p.steps)-1]; {
	case (last.field == pathField || last.field == targetField) && (s.field == queryField || strings.Contains(s.variable, "is_args")):
		last.field, last.literal, last.isDecoded = targetField, s.literal, false
	case last.field == hostField && (s.field == targetField || s.field == pathField):
		s.hasHost = true
		*last = s
	case last.field == unusedField && s.field == unusedField:
		last.literal = s.literal
	default:
		return fmt.Errorf("nothing separates %s from %s", last.variable, s.variable)
	}
	return nil
}

var (
	errLineDoesNotFit = errors.New("the line does not fit --log-pattern")
	decodedEscapes    = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23")
)

func (p *Pattern) parse(text string, c *clock, e *Entry) error {
	text, fits := strings.CutPrefix(text, p.prefix)
	var v values
	var at time.Time
	hasHost := false
	for i := 0; fits && i < len(p.steps); i++ {
		s := &p.steps[i]
		var value string
		value, text, fits = s.cut(text)
		switch {
		case !fits:
		case s.layout != "":
			var err error
			if at, err = time.ParseInLocation(s.layout, value, time.UTC); err != nil {
				return errTime
			}
		case s.field == statusField && value != "-" && (len(value) != 3 || number(value) < 0):
			fits = false
		case s.isDecoded:
			v.set(s.naming, decodedEscapes.Replace(value))
		default:
			v.set(s.naming, value)
		}
		hasHost = hasHost || s.hasHost
	}
	if !fits {
		return errLineDoesNotFit
	}
	err := v.fill(c, e)
	e.Target, e.HostIsServers = unescapeLogged(e.Target), v.rank[hostField] == namings["servername"].rank
	if hasHost && v.text[requestField] == "" {
		e.setHostAndTarget(e.Target)
	}
	if at.Year() > 1 {
		e.Time = at.UTC()
	}
	return err
}

// cut splits off the step's value and its literal.
func (s *step) cut(text string) (value, rest string, fits bool) {
	if s.literal == "" {
		return text, "", true
	}
	from := 0
	switch s.literal[0] {
	case '"':
		from = max(closingQuote(text), 0)
	case ' ':
		for range s.blanks {
			from += strings.IndexByte(text[from:], ' ') + 1
		}
		// In a list of addresses, a blank after a comma is part of the value.
		for s.field == forwardedField {
			blank := strings.IndexByte(text[from:], ' ')
			if blank < 1 || text[from+blank-1] != ',' {
				break
			}
			from += blank + 1
		}
	}
	end := strings.Index(text[from:], s.literal)
	if end < 0 {
		return "", "", false
	}
	return text[:from+end], text[from+end+len(s.literal):], true
}
