// Package cookiefile reads cookies in the Netscape format, which curl, wget and
// browsers' extensions write: a line for each cookie, with seven fields between tabs.
//
//	.example.com	TRUE	/	TRUE	1893456000	session	abc123
//
// They are the domain, whether its subdomains get the cookie, the path, whether it needs
// https, when it expires, its name and its value. No error repeats any part of a line.
package cookiefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawlvet/crawlvet/weburl"
)

// maxBytes is some ten times all the cookies that a browser keeps.
const maxBytes = 64 << 20

// Read returns the cookies of a file. Each has a Domain, which begins with a dot if
// subdomains get the cookie too. Expires is zero for one that lasts a session.
func Read(r io.Reader) ([]*http.Cookie, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	switch text := strings.TrimSpace(string(data)); {
	case err != nil:
		return nil, err
	case len(data) > maxBytes:
		return nil, errors.New("it is over the limit of 64 MiB")
	case strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"), strings.HasPrefix(text, "{"):
		return nil, errors.New("it is JSON: export the cookies in the Netscape format (cookies.txt)")
	}
	var cookies []*http.Cookie
	for i, line := range lineEnd.Split(string(data), -1) {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t"), "#HttpOnly_")
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		cookie, err := parseLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		cookies = append(cookies, cookie)
	}
	if len(cookies) == 0 {
		return nil, errors.New("it holds no cookie")
	}
	return cookies, nil
}

var (
	lineEnd = regexp.MustCompile(`\r*\n|\r`)
	blanks  = regexp.MustCompile(` +`)
)

func parseLine(line string) (*http.Cookie, error) {
	fields := strings.SplitN(strings.TrimRight(line, " \t"), "\t", 7)
	if len(fields) == 1 { // pasting has turned the tabs into spaces
		fields = blanks.Split(fields[0], 7)
	}
	if len(fields) < 6 {
		return nil, errors.New("a cookie has seven fields between tabs: domain, subdomains, path, secure, expiry, name and value")
	}
	fields = append(fields, "") // an empty value may have lost its tab
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	site, siteErr := weburl.Parse("http://" + strings.TrimPrefix(fields[0], "."))
	subdomains, subdomainsErr := strconv.ParseBool(fields[1])
	secure, secureErr := strconv.ParseBool(fields[3])
	expires, expiresErr := expiry(fields[4])
	name, value := fields[5], fields[6]
	switch {
	case siteErr != nil || strings.ContainsAny(fields[0], "/@"):
		return nil, errors.New("its first field is no domain")
	case subdomainsErr != nil || secureErr != nil:
		return nil, errors.New("its second and fourth fields must be TRUE or FALSE")
	case !strings.HasPrefix(fields[2], "/"):
		return nil, errors.New("its third field is no path")
	case expiresErr != nil:
		return nil, errors.New("its fifth field is no time in seconds")
	case !httpguts.ValidHeaderFieldValue(name+value) || strings.Contains(name+value, ";"):
		return nil, errors.New("its name or value holds a character that a cookie cannot")
	}
	cookie := &http.Cookie{Domain: site.Hostname(), Path: fields[2], Secure: secure, Expires: expires, Name: name, Value: value}
	if subdomains {
		cookie.Domain = "." + cookie.Domain
	}
	return cookie, nil
}

// expiry takes a fraction too, which some extensions write, and 0, -1 or nothing for a session.
func expiry(field string) (time.Time, error) {
	if field == "" {
		return time.Time{}, nil
	}
	seconds, err := strconv.ParseFloat(field, 64)
	if err != nil || seconds <= 0 || math.IsNaN(seconds) {
		return time.Time{}, err
	}
	const farOff = 1 << 36 // so that a time in milliseconds does not overflow
	return time.Unix(int64(min(seconds, farOff)), 0), nil
}
