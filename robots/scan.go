package robots

import "strings"

// maxLineLength is how much of a line Google reads.
const maxLineLength = 16663

const byteOrderMark = "\xEF\xBB\xBF"

// key is what a line's key was recognised as.
type key uint8

const (
	keyNone    key = iota // blank, a comment, or not of the form "key: value"
	keyUnknown            // has a key, but none that we know
	keyUserAgent
	keyAllow
	keyDisallow
	keySitemap
	keyCrawlDelay
	keyContentSignal
	keyContentUsage
	keyLicense
	keyCleanParam
	keyHost
	keyRequestRate
)

type spelling struct {
	text string // in lower case
	key  key
}

// prefixSpellings are the starts of keys that Google recognises, commonest first.
var prefixSpellings = [...]spelling{
	{"disallow", keyDisallow}, {"user-agent", keyUserAgent}, {"allow", keyAllow},
	{"sitemap", keySitemap}, {"crawl-delay", keyCrawlDelay},
	{"useragent", keyUserAgent}, {"user agent", keyUserAgent}, {"site-map", keySitemap},
	{"dissallow", keyDisallow}, {"dissalow", keyDisallow}, {"disalow", keyDisallow},
	{"diasllow", keyDisallow}, {"disallaw", keyDisallow},
}

// extensionSpellings decide no verdict, and must be written in full.
var extensionSpellings = [...]spelling{
	{"content-signal", keyContentSignal}, {"content-usage", keyContentUsage}, {"license", keyLicense},
	{"clean-param", keyCleanParam}, {"host", keyHost}, {"request-rate", keyRequestRate},
}

func keyOf(name string) key {
	for i := range prefixSpellings {
		if hasPrefixFold(name, prefixSpellings[i].text) {
			return prefixSpellings[i].key
		}
	}
	for _, s := range extensionSpellings {
		if equalFold(name, s.text) {
			return s.key
		}
	}
	return keyUnknown
}

// span is a part of a file's source. Offsets, unlike strings, give the garbage
// collector nothing to trace in a cache of many files.
type span struct{ start, end int32 }

func (s span) in(source string) string { return source[s.start:s.end] }
func (s span) empty() bool             { return s.start == s.end }

// line is one line of a file.
type line struct {
	number      int32
	key         key
	whole       span // without the line end
	text        span // what counts: no comment, and no white space around it
	name, value span
}

// scanner splits a file into lines. It feeds both Parse and Lint.
type scanner struct {
	line
	source string
	pos    int
	// The next occurrence of each byte that can end a line's text, so that
	// a byte which a file never uses is searched for once.
	lf, cr, hash, nul int
}

func newScanner(source string) scanner {
	s := scanner{source: source, lf: -1, cr: -1, hash: -1, nul: -1}
	for s.pos < min(len(source), len(byteOrderMark)) && source[s.pos] == byteOrderMark[s.pos] {
		s.pos++
	}
	return s
}

func (s *scanner) seek(next *int, c byte) int {
	if *next < s.pos {
		*next = indexFrom(s.source, s.pos, c)
	}
	return *next
}

// indexFrom is the position of the first c at or after from, or else len(s).
func indexFrom(s string, from int, c byte) int {
	if i := strings.IndexByte(s[from:], c); i >= 0 {
		return from + i
	}
	return len(s)
}

// next moves to the next line, and reports whether there is one.
func (s *scanner) next() bool {
	start := s.pos
	if start >= len(s.source) {
		return false
	}
	end := min(s.seek(&s.lf, '\n'), s.seek(&s.cr, '\r'))
	textEnd := min(end, start+maxLineLength, s.seek(&s.hash, '#'), s.seek(&s.nul, 0))
	s.pos = end + 1
	if end == s.cr && s.lf == end+1 {
		s.pos++
	}
	s.number++
	s.whole = span{int32(start), int32(end)}
	s.text = s.trim(span{int32(start), int32(textEnd)})
	s.split()
	return true
}

func (s *scanner) split() {
	text := s.text.in(s.source)
	var separator int
	switch {
	case strings.HasPrefix(text, "Disallow:"): // nine lines in ten
		s.key, separator = keyDisallow, len("Disallow")
	default:
		if separator = separatorOf(text); separator <= 0 {
			s.key, s.name, s.value = keyNone, span{}, span{}
			return
		}
		s.key = keyOf(text[:separator])
	}
	at := s.text.start + int32(separator)
	s.name, s.value = s.trim(span{s.text.start, at}), s.trim(span{at + 1, s.text.end})
	if s.key == keyUnknown && s.name.end != at {
		s.key = keyOf(s.name.in(s.source))
	}
}

// separatorOf finds the first colon or, in a line of two words, the gap.
func separatorOf(text string) int {
	if colon := strings.IndexByte(text, ':'); colon >= 0 || text == "" {
		return colon
	}
	gap := strings.IndexAny(text, " \t")
	if gap < 0 || strings.ContainsAny(strings.TrimLeft(text[gap:], " \t"), " \t") {
		return -1
	}
	return gap
}

func (s *scanner) trim(p span) span {
	for p.start < p.end && isSpace(s.source[p.start]) {
		p.start++
	}
	for p.start < p.end && isSpace(s.source[p.end-1]) {
		p.end--
	}
	return p
}
