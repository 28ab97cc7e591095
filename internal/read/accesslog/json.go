package accesslog

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

var errNotAHit = errors.New("a JSON line that names no request")

// jsonReader finds fields by their keys, in nested objects too.
type jsonReader struct {
	known   map[string]naming // by the key as written
	values  values
	wrapped string // the text of a line that Docker or a log shipper has put in JSON
	hasTLS  bool
}

const maxJSONKeys, maxJSONDepth = 1000, 3

func (p *parser) parseJSON(text string, e *Entry) error {
	if !strings.HasSuffix(text, "}") {
		return errNotALine
	}
	r := &p.json
	r.values, r.wrapped, r.hasTLS = values{}, "", false
	if strings.Contains(text, `\x`) { // nginx writes these unless it is told escape=json
		text = nginxEscapes.Replace(text)
	}
	r.readObject(gjson.Parse(text), 1)
	t := &r.values.text
	hasTarget := t[requestField] != "" || t[targetField] != "" || t[pathField] != ""
	switch {
	case !hasTarget && strings.HasPrefix(r.wrapped, "{") && !strings.Contains(r.wrapped, `\"log\"`):
		return p.parseJSON(r.wrapped, e)
	case !hasTarget && strings.Contains(r.wrapped, ` HTTP/`) && !strings.HasSuffix(r.wrapped, "}"):
		return p.parseText(r.wrapped, e)
	case !hasTarget && t[clientField] != "" && t[statusField] != "":
		return ErrNoRequest
	case !hasTarget, t[clientField] == "" && (t[timeField] == "" || t[methodField] == "" && t[agentField] == "" && t[requestField] == ""):
		return errNotAHit // such as a row that crawlvet wrote, with a URL and a status
	}
	err := r.values.fill(&p.clock, e)
	e.Target = unescapeLogged(e.Target)
	if e.Scheme == "" && r.hasTLS {
		e.Scheme = "https"
	}
	return err
}

// nginxEscapes makes \xHH valid JSON that still reads \xHH.
var nginxEscapes = strings.NewReplacer(`\\`, `\\`, `\x`, `\\x`)

func (r *jsonReader) readObject(object gjson.Result, depth int) {
	object.ForEach(func(key, value gjson.Result) bool {
		switch name := r.namingOf(key.Str); {
		case value.IsObject():
			r.hasTLS = r.hasTLS || key.Str == "tls"
			if depth < maxJSONDepth && !strings.HasPrefix(key.Str, "resp_") && key.Str != "upstream" && key.Str != "kubernetes" {
				r.readObject(value, depth+1)
			}
		case key.Str == "log" || key.Str == "message":
			r.wrapped = strings.TrimSpace(value.Str)
		case name.field == unusedField:
		case value.Type == gjson.Number:
			r.values.set(name, strings.TrimSuffix(value.Raw, ".0"))
		case value.IsArray(): // as Caddy gives a header
			r.values.set(name, value.Get("0").Str)
		default:
			r.values.set(name, value.Str)
		}
		return true
	})
}

func (r *jsonReader) namingOf(key string) naming {
	name, seen := r.known[key]
	if seen {
		return name
	}
	if r.known == nil {
		r.known = map[string]naming{}
	}
	if name = namingOf(key); len(r.known) < maxJSONKeys && len(key) < 100 {
		r.known[strings.Clone(key)] = name
	}
	return name
}
