package urllist

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/crawlvet/crawlvet/weburl"
)

const (
	ofOtherAgents = "of other agents"
	withNoRequest = "with no request for a URL"
)

// hit is one line of an access log.
type hit struct{ origin, target, agent string }

func (l *list) addHit(number int, h hit) error {
	switch {
	case l.Bot != "" && !namesAgent(h.agent, l.Bot):
		l.stats.skip(ofOtherAgents, 1)
		return nil
	case shapeOf(h.target, false) == absolute:
		return l.add(number, h.target, 1)
	case !strings.HasPrefix(h.target, "/"):
		l.stats.skip(withNoRequest, 1)
		return nil
	case h.origin != "":
		return l.add(number, h.origin+h.target, 1)
	}
	l.row = Row{Text: h.target, Source: l.source, Number: number, Weight: 1, Weighted: true}
	l.preparePath(&l.row)
	return l.deliver()
}

// namesAgent looks for the whole token, so Googlebot is not Googlebot-Image.
func namesAgent(header, token string) bool {
	inToken := func(i int) bool {
		return 0 <= i && i < len(header) && !isNotInName(rune(header[i])) && header[i] != '.'
	}
	for i := 0; i+len(token) <= len(header); i++ {
		if header[i]|0x20 == token[0]|0x20 && strings.EqualFold(header[i:i+len(token)], token) && !inToken(i-1) && !inToken(i+len(token)) {
			return true
		}
	}
	return false
}

func isCombinedLog(sample []line) bool {
	sample = sample[:min(len(sample), 50)]
	hits := count(sample, func(l line) bool { _, ok := parseCombined(l.text); return ok })
	return hits > 0 && 3*hits >= count(sample, func(l line) bool { return l.text != "" && l.text[0] != '#' })
}

func (l *list) readCombinedLog(source *lines) error {
	l.stats.countsIn("requests")
	l.note("an access log: URLs from the requests, a hit for each line")
	for next, ok := source.next(); ok; next, ok = source.next() {
		var err error
		if h, isHit := parseCombined(next.text); isHit {
			if !l.Base.IsZero() {
				h.origin = ""
			}
			err = l.addHit(next.number, h)
		} else if text := trim(next.text); text != "" && text[0] != '#' {
			err = l.addInvalid(next.number, text, errors.New("not a whole line of an access log"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parseCombined reads the common, combined and vhost_combined formats.
func parseCombined(text string) (h hit, ok bool) {
	client, rest, _ := strings.Cut(text, " [")
	stamp, rest, found := strings.Cut(rest, `] "`)
	if !found || len(stamp) < 19 || len(stamp) > 35 || strings.Count(client, " ") < 2 {
		return hit{}, false
	}
	request, rest, closed := cutLogString(rest)
	if !closed {
		return hit{}, false
	}
	if _, target, hasTarget := strings.Cut(request, " "); hasTarget && 'A' <= request[0] && request[0] <= 'Z' {
		if i := strings.LastIndex(target, " HTTP/"); i >= 0 {
			target = target[:i]
		}
		h.target = unescapeLogged(target)
	}
	for range 2 { // the referrer, then the agent
		_, rest, _ = strings.Cut(rest, `"`)
		h.agent, rest, _ = cutLogString(rest)
	}
	if strings.Count(client, " ") >= 3 {
		h.origin = virtualHost(client[:strings.IndexByte(client, ' ')])
	}
	return h, true
}

// virtualHost makes an origin of host:port. The log does not give the scheme.
func virtualHost(field string) string {
	host, port, _ := strings.Cut(field, ":")
	switch {
	case port == "" || !isDigits(port):
		return ""
	case port == "443":
		return "https://" + host
	case port == "80":
		return "http://" + host
	case strings.HasSuffix(port, "443"):
		return "https://" + field
	}
	return "http://" + field
}

// cutLogString reads up to the first quote that no backslash escapes.
func cutLogString(s string) (value, rest string, closed bool) {
	for from := 0; ; {
		i := strings.IndexByte(s[from:], '"')
		if i < 0 {
			return "", "", false
		}
		end := from + i
		if backslashes := end - len(strings.TrimRight(s[:end], `\`)); backslashes%2 == 0 {
			return s[:end], s[end+1:], true
		}
		from = end + 1
	}
}

// unescapeLogged turns a server's \xHH, \" and \\ into the URL's own escapes.
func unescapeLogged(target string) string {
	if !strings.Contains(target, `\`) {
		return target
	}
	var out strings.Builder
	for target != "" {
		c, _, rest, err := strconv.UnquoteChar(target, '"')
		if target[0] != '\\' || err != nil || c > 0xFF {
			out.WriteByte(target[0])
			target = target[1:]
			continue
		}
		out.WriteString(url.PathEscape(string([]byte{byte(c)})))
		target = rest
	}
	return out.String()
}

const fieldsDirective = "#Fields:"

func isW3CLog(sample []line) bool {
	return slices.ContainsFunc(sample[:min(len(sample), 10)], func(l line) bool {
		return strings.HasPrefix(l.text, fieldsDirective) && strings.Contains(l.text, "cs-uri-stem")
	})
}

// w3cFields are the places of the fields that we use. An absent one is -1.
type w3cFields struct {
	count, protocol, host, stem, query, agent int
	cloudFront                                bool
}

func parseFields(directive string) w3cFields {
	names := strings.Fields(strings.ToLower(strings.TrimPrefix(directive, fieldsDirective)))
	at := func(name string) int { return slices.Index(names, name) }
	return w3cFields{
		count: len(names), protocol: at("cs-protocol"), stem: at("cs-uri-stem"), query: at("cs-uri-query"), agent: at("cs(user-agent)"),
		// CloudFront's cs(Host) is the distribution's own name, not the site's.
		host:       max(at("x-host-header"), at("cs-host")),
		cloudFront: at("x-host-header") >= 0 || at("x-edge-location") >= 0,
	}
}

// readW3CLog reads the extended log format, of CloudFront and IIS.
func (l *list) readW3CLog(source *lines) error {
	l.stats.countsIn("requests")
	l.note("an access log: URLs from cs-uri-stem and cs-uri-query, a hit for each line")
	var fields w3cFields
	var r record
	for next, ok := source.next(); ok; next, ok = source.next() {
		text := trim(next.text)
		if strings.HasPrefix(text, fieldsDirective) {
			fields = parseFields(text)
		}
		if text == "" || text[0] == '#' {
			continue
		}
		separator := " "
		if strings.Contains(text, "\t") {
			separator = "\t"
		}
		r.cells = slices.AppendSeq(r.cells[:0], strings.SplitSeq(text, separator))
		var err error
		if len(r.cells) < fields.count || fields.count == 0 {
			err = l.addInvalid(next.number, text, errors.New("the line has fewer fields than #Fields names"))
		} else {
			err = l.addHit(next.number, fields.hit(r, l.Base))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *w3cFields) hit(r record, base weburl.URL) hit {
	value := func(i int) string {
		cell := r.cell(i)
		if cell == "-" {
			return ""
		}
		if f.cloudFront { // it escapes the percent sign of each escape again
			return strings.ReplaceAll(cell, "%25", "%")
		}
		return cell
	}
	h := hit{target: value(f.stem), agent: strings.ReplaceAll(value(f.agent), "%20", " ")}
	if query := value(f.query); query != "" && h.target != "" {
		h.target += "?" + query
	}
	if host := value(f.host); host != "" {
		scheme := cmp.Or(value(f.protocol), base.Scheme(), "https")
		switch scheme {
		case "ws":
			scheme = "http"
		case "wss", "grpcs":
			scheme = "https"
		}
		h.origin = scheme + "://" + host
	}
	return h
}
