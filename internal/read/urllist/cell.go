package urllist

import (
	"errors"
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/weburl"
)

// ErrNoBase is the cause for a path whose site is not known.
var ErrNoBase = errors.New("a path does not say which site it is on: add --base https://example.com")

var (
	errNotURL  = errors.New("not a URL, nor a path that starts with /")
	errNotUTF8 = errors.New("not UTF-8, so the URL's bytes are not known: save the file as UTF-8")
	errSeveral = errors.New("more than a URL: it holds a tab, a line break or a second URL")
)

// noOrigin stands in for the origin of a path that has none.
const noOrigin = "https://site.invalid"

// Argument reads a URL or path that was typed on the command line.
func Argument(text string, opts Options) Row {
	row := Row{Text: text}
	(&preparer{Options: opts}).prepare(&row)
	if errors.Is(row.Err, errNotURL) && !strings.ContainsAny(row.Text, ". ") && !opts.Paths && opts.Base.IsZero() {
		// Typed by hand, a single word can be a machine's name.
		if u, err := weburl.ParseInput(text); err == nil {
			row.URL, row.Err = u, nil
		}
	}
	return row
}

// preparer makes URLs of cells. It remembers the last origin, since lists stay
// on one, and a host in capitals or outside ASCII takes microseconds to prepare.
type preparer struct {
	Options
	last        weburl.URL
	lastSpelled string // its origin as the list wrote it, with the slash
}

func (p *preparer) prepare(row *Row) {
	text := row.Text
	if !strings.HasPrefix(text, "/") || startsWithCredentials(text) {
		text = plain.WithoutCredentials(text)
		row.Text, row.HadCredentials = text, len(text) < len(row.Text)
	}
	switch {
	case p.lastSpelled == "" || !strings.HasPrefix(text, p.lastSpelled):
		p.prepareAnew(row)
	case p.lastSpelled[:len(p.lastSpelled)-1] == p.last.Origin():
		row.URL, row.Err = p.last.Resolve(text)
	default:
		row.URL, row.Err = p.last.Resolve(p.last.Origin() + text[len(p.lastSpelled)-1:])
	}
	// The parser would mend these in silence, into a URL that nobody meant.
	if row.Err == nil && !strings.HasSuffix(row.URL.String(), text) {
		if strings.ContainsRune(text, utf8.RuneError) {
			row.URL, row.Err = weburl.URL{}, errNotUTF8
		} else if strings.ContainsAny(text, "\t\n\x00") || strings.Contains(text, " http://") || strings.Contains(text, " https://") {
			row.URL, row.Err = weburl.URL{}, errSeveral
		}
	}
}

// startsWithCredentials tells //me:secret@a.test from the path //@me.
func startsWithCredentials(path string) bool {
	authority, _, _ := strings.Cut(strings.TrimPrefix(path, "//"), "/")
	name, _, hasAt := strings.Cut(authority, "@")
	return hasAt && strings.Contains(name, ":")
}

func (p *preparer) prepareAnew(row *Row) {
	text := row.Text
	switch shapeOf(text, p.Hosts) {
	case absolute:
		row.URL, row.Err = weburl.Parse(text)
		p.remember(row, strings.Index(text, "//")+2)
	case bareHost:
		row.URL, row.Err = weburl.ParseInput(text)
		p.remember(row, 0)
	case path:
		p.preparePath(row)
	default:
		row.Err = errNotURL
		if strings.Contains(text, ":") && !strings.Contains(text, " ") {
			if _, err := weburl.Parse(text); errors.Is(err, weburl.ErrScheme) {
				row.Err = err
			}
		}
	}
}

func (p *preparer) remember(row *Row, hostAt int) {
	rest := row.Text[hostAt:]
	if end := strings.IndexAny(rest, "/?#\\\t\n\r"); row.Err == nil && end > 0 && rest[end] == '/' {
		p.last, p.lastSpelled = row.URL, row.Text[:hostAt+end+1]
	}
}

// preparePath joins and does not resolve, so that //a stays a path.
func (o *Options) preparePath(row *Row) {
	switch {
	case !o.Base.IsZero():
		row.URL, row.Err = o.Base.Resolve(o.Base.Origin() + row.Text)
	case o.Paths:
		row.URL, row.Err = weburl.Parse(noOrigin + row.Text)
		row.NoOrigin = true
	case o.Hosts:
		row.Err = errors.New("a path is not a site")
	default:
		row.Err = ErrNoBase
	}
}

// shape is how a cell might name a URL.
type shape uint8

const (
	notURL shape = iota
	bareHost
	path
	absolute
)

func shapeOf(cell string, anyName bool) shape {
	switch {
	case hasPrefixFold(cell, "https://"), hasPrefixFold(cell, "http://"), hasPrefixFold(cell, "ftp://"):
		return absolute
	case strings.HasPrefix(cell, "//") && startsWithHost(cell[2:], false):
		return bareHost
	case strings.HasPrefix(cell, "/"):
		return path
	case startsWithHost(cell, anyName):
		return bareHost
	}
	return notURL
}

func hasPrefixFold(s, prefix string) bool {
	return strings.HasPrefix(s, prefix) || len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// startsWithHost tells example.com/a from index.html, 3.5 and 10:30.
func startsWithHost(cell string, anyName bool) bool {
	host := cell
	if i := strings.IndexAny(cell, "/?#"); i >= 0 {
		host = cell[:i]
	}
	if _, err := netip.ParseAddrPort(host); err == nil {
		return true
	}
	host, port, _ := strings.Cut(host, ":")
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsValid() && isDigits(port)
	}
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	switch {
	case !isDigits(port) || strings.ContainsFunc(host, isNotInName):
		return false
	case dot <= 0:
		return host == "localhost"
	case last == "" || '0' <= last[0] && last[0] <= '9':
		return false
	}
	switch last {
	case "test", "example", "invalid", "localhost", "local", "internal":
		return true
	}
	_, listed := publicsuffix.PublicSuffix("a." + last)
	return listed || anyName || last[0] >= utf8.RuneSelf
}

func isNotInName(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '.' && r != '-' && r != '_'
}

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }
