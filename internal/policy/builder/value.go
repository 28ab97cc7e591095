package builder

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/crawlvet/crawlvet/weburl"
)

var (
	// A name has no comma or space, so any of them parts two names.
	betweenNames = regexp.MustCompile(`[,;|\s]+(?:(?:and|or)\s+)?`)
	// A path may hold both, as in "/maps/52,13" and "/my docs".
	betweenPaths = regexp.MustCompile(`[,;]\s+|[,;]$|([,;]|\s+(?:(?:and|or)\s+)?)(/|https?://)`)
	directive    = regexp.MustCompile(`(?i)^(dis)?allow\s*:\s*`)
)

// values reads a rule's field, in which people list several things, or paste a line of a robots.txt.
func (r Rule) values(field string) ([]string, error) {
	if found := directive.FindStringSubmatch(field); found != nil {
		if allows := found[1] == ""; allows != r.Allow {
			return nil, fmt.Errorf("%q says the opposite of this row: give the path alone", strings.TrimSpace(found[0]))
		}
		if field = field[len(found[0]):]; field == "" {
			return nil, errors.New("give a path")
		}
	}
	if r.Kind == Extension || r.Kind == Parameter {
		field = betweenNames.ReplaceAllString(field, "\n")
	} else {
		field = betweenPaths.ReplaceAllString(field, "\n$2")
	}
	var values []string
	for value := range strings.SplitSeq(field, "\n") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	if values == nil {
		return nil, errors.New("give a name or a path")
	}
	return values, nil
}

// asPath takes a pasted URL with or without its scheme, or a path that lacks its first slash.
func asPath(value string) (string, error) {
	if u, err := weburl.Parse(value); err == nil {
		return u.Target(), nil
	}
	first, _, hasSlash := strings.Cut(strings.TrimPrefix(value, "//"), "/")
	switch site, err := weburl.ParseInput(value); {
	case strings.Contains(value, `\`):
		return "", errors.New(`a path has / and not \, and robots.txt has no regular expressions: only * and a last $`)
	case value[0] == '^':
		return "", errors.New("robots.txt has no regular expressions: leave out the ^, since every rule starts where the path does")
	case strings.Contains(first, ":") && strings.Contains(value, "://"):
		return "", fmt.Errorf("%s is not a web address: give its path alone", value)
	case err == nil && isSiteName(site.Host(), first):
		if !hasSlash {
			return "", fmt.Errorf("%s looks like a site, and a rule holds only a path: choose “everything” for the whole site, or write /%[1]s", value)
		}
		return site.Target(), nil
	case value[0] != '/' && value[0] != '*':
		return "/" + value, nil
	}
	return value, nil
}

// isSiteName tells "shop.example.com" from "index.php" and "v1.2". written is the host as typed, with any port.
func isSiteName(host, written string) bool {
	_, isRegistered := publicsuffix.PublicSuffix(host[strings.LastIndexByte(host, '.')+1:])
	return isRegistered && strings.Contains(host, ".") || strings.HasPrefix(host, "www.") || host == "localhost" || hasPortOrIsAddress.MatchString(written)
}

var hasPortOrIsAddress = regexp.MustCompile(`:\d+$|^\d+(\.\d+){3}$`)
