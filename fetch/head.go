package fetch

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/crawlvet/crawlvet/internal/wire"
)

// The head of an HTTP/1 response is its status line and header lines. net/http
// refuses many a head that Chromium reads, so this file rewrites those into what
// Chromium takes them to mean.

// maxStatusJunk is the number of stray bytes that Chromium skips before "HTTP".
const maxStatusJunk = 4

// plainHead returns the length of the whole, final head that b starts with, if it
// needs no repair, and otherwise 0. body is how the body ends. It declines
// some that need none, and does not allocate.
func plainHead(b []byte) (length int, body framing) {
	line, rest, ok := bytes.Cut(b, []byte("\r\n"))
	if !ok || !isPlainStatus(line) || line[len("HTTP/1.1 ")] == '1' || slices.ContainsFunc(line, isControl) {
		return 0, framing{}
	}
	isHTTP10 := line[len("HTTP/1.")] == '0'
	for ok {
		if line, rest, ok = bytes.Cut(rest, []byte("\r\n")); ok && len(line) == 0 {
			return len(b) - len(rest), body
		}
		name, value, hasColon := bytes.Cut(line, []byte(":"))
		switch {
		case !ok || !hasColon || !isToken(name) || slices.ContainsFunc(value, isControl):
			ok = false
		case isNamed(name, "Content-Length"):
			size, err := strconv.ParseUint(string(bytes.Trim(value, " \t")), 10, 63)
			ok, body = body.next == unframed && err == nil, framing{data: size, next: pastTheEnd}
		case isNamed(name, "Transfer-Encoding"):
			ok = body.next == unframed && !isHTTP10 && isNamed(bytes.Trim(value, " \t"), "chunked")
			body = framing{next: sizeLine}
		}
	}
	return 0, framing{}
}

func isPlainStatus(line []byte) bool {
	const end = len("HTTP/1.1 200")
	return len(line) >= end && string(line[:7]) == "HTTP/1." && isNumber(line[7:8]) && line[8] == ' ' &&
		isNumber(line[9:end]) && (len(line) == end || line[end] == ' ')
}

func isNamed(b []byte, name string) bool {
	return len(b) == len(name) && bytes.EqualFold(b, []byte(name))
}

func isToken(b []byte) bool {
	return len(b) > 0 && !slices.ContainsFunc(b, func(c byte) bool { return !httpguts.IsTokenRune(rune(c)) })
}

func isNumber(b []byte) bool {
	return len(b) > 0 && !slices.ContainsFunc(b, func(c byte) bool { return c < '0' || c > '9' })
}

func isControl(c byte) bool { return c < ' ' && c != '\t' || c == 0x7F }

// statusStart finds "HTTP" at the start of b, or returns -1. more says that
// further bytes could change the answer.
func statusStart(b []byte) (at int, more bool) {
	const window = maxStatusJunk + len("HTTP")
	for at := 0; at+len("HTTP") <= min(len(b), window); at++ {
		if isNamed(b[at:at+len("HTTP")], "HTTP") {
			return at, false
		}
	}
	return -1, len(b) < window
}

// headEnd finds the end of the first empty line at or after from, or returns -1.
func headEnd(b []byte, from int) int {
	for {
		i := bytes.IndexByte(b[from:], '\n')
		if i < 0 {
			return -1
		}
		from += i + 1
		if rest := bytes.TrimPrefix(b[from:], []byte("\r")); len(rest) > 0 && rest[0] == '\n' {
			return len(b) - len(rest) + 1
		}
	}
}

var looseStatus = regexp.MustCompile(`^(?i:HTTP)(/1\.0)?[^ ]* +(\d{3})(?:\D|$)`)

// repairHead returns a head as Chromium reads it, and whether another follows, as
// one does after "103 Early Hints". What cannot be read safely is left for net/http
// to refuse: a head with a NUL, no status code or two lengths.
func repairHead(head []byte) (repaired []byte, found wire.Defects, interim bool) {
	lines := strings.FieldsFunc(string(head), func(r rune) bool { return r == '\r' || r == '\n' })
	status := looseStatus.FindStringSubmatch(lines[0])
	if status == nil || bytes.IndexByte(head, 0) >= 0 {
		return head, 0, false
	}
	if !isPlainStatus([]byte(lines[0])) {
		found |= wire.BadStatusLine
		if lines[0] = "HTTP/1.1 " + status[2]; status[1] != "" {
			lines[0] = "HTTP/1.0 " + status[2]
		}
	}
	fields, fieldDefects := readFields(lines[1:])
	fields, framingDefects := repairFraming(fields, status[1] == "")
	repaired = append(repaired, lines[0]+"\r\n"...)
	for _, f := range fields {
		repaired = append(repaired, f.name+": "+string(f.value)+"\r\n"...)
	}
	return append(repaired, "\r\n"...), found | fieldDefects | framingDefects, status[2][0] == '1' && status[2] != "101"
}

type field struct {
	name  string
	value []byte
}

// items splits the value at its commas, in lower case.
func (f field) items() (items []string) {
	for item := range strings.SplitSeq(strings.ToLower(string(f.value)), ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// readFields drops the lines that are no fields, and joins folded ones.
func readFields(lines []string) (fields []field, found wire.Defects) {
	mayContinue := false
	for _, text := range lines {
		line := []byte(text)
		for i, c := range line {
			if isControl(c) {
				line[i], found = ' ', wire.BadHeaderLine
			}
		}
		isIndented := text[0] == ' ' || text[0] == '\t'
		name, value, hasColon := bytes.Cut(line, []byte(":"))
		trimmed := bytes.TrimRight(name, " \t")
		switch {
		case isIndented && mayContinue:
			last := &fields[len(fields)-1]
			last.value = append(append(last.value, ' '), bytes.TrimSpace(line)...)
		case !hasColon || !isToken(trimmed):
			mayContinue, found = false, wire.BadHeaderLine
		default:
			if len(trimmed) != len(name) {
				found = wire.BadHeaderLine
			}
			mayContinue, fields = true, append(fields, field{string(trimmed), bytes.Trim(value, " \t")})
		}
	}
	return fields, found
}

// repairFraming leaves at most one field to say where the body ends, unless lengths conflict.
func repairFraming(fields []field, mayBeChunked bool) (kept []field, found wire.Defects) {
	var codings, lengths []string
	for _, f := range fields {
		switch {
		case strings.EqualFold(f.name, "Transfer-Encoding"):
			codings = append(codings, f.items()...)
		case strings.EqualFold(f.name, "Content-Length"):
			if lengths = append(lengths, f.items()...); !isNumber(f.value) {
				found |= wire.BadContentLength
			}
		default:
			kept = append(kept, f)
		}
	}
	if len(codings) > 0 && (!mayBeChunked || !slices.Equal(codings, []string{"chunked"})) {
		found |= wire.BadTransferEncoding
	}
	if mayBeChunked && slices.Contains(codings, "chunked") {
		return append(kept, field{"Transfer-Encoding", []byte("chunked")}), found
	}
	lengths = slices.Compact(lengths)
	for _, length := range lengths {
		// With no usable length, the body ends where the connection does.
		if _, err := strconv.ParseUint(length, 10, 63); err == nil || len(lengths) > 1 {
			kept = append(kept, field{"Content-Length", []byte(length)})
		}
	}
	return kept, found
}
