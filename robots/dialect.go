package robots

import (
	"fmt"
	"strings"
)

// Dialect is a way of reading a robots.txt. The two differ in how an agent's
// name is compared, in how percent escapes are compared, and in Google's
// special reading of "Allow: /index.html".
type Dialect uint8

const (
	// RFC follows RFC 9309.
	RFC Dialect = iota
	// Google gives the answers of Google's open-source matcher.
	Google
)

// ParseDialect reads "google" or "rfc".
func ParseDialect(name string) (Dialect, error) {
	for _, d := range []Dialect{RFC, Google} {
		if equalFold(name, d.String()) {
			return d, nil
		}
	}
	return RFC, fmt.Errorf("unknown dialect %q: use google or rfc", name)
}

func (d Dialect) String() string {
	if d == Google {
		return "google"
	}
	return "rfc"
}

// Other returns the dialect that d is not.
func (d Dialect) Other() Dialect { return d ^ 1 }

// defaultToken names the group for agents that have none of their own.
const defaultToken = "*"

// names reports whether a User-agent line with this value names token.
func (d Dialect) names(value, token string) bool {
	switch {
	case token == defaultToken:
		return isDefaultGroup(value)
	case token == "" || !hasPrefixFold(value, token):
		return false
	case d == Google:
		return len(d.nameIn(value)) == len(token)
	}
	return len(value) == len(token) || !d.isNameByte(value[len(token)])
}

func isDefaultGroup(value string) bool {
	return strings.HasPrefix(value, defaultToken) && (len(value) == 1 || isSpace(value[1]))
}

// nameIn cuts the value of a User-agent line where its first name ends.
func (d Dialect) nameIn(value string) string {
	if isDefaultGroup(value) {
		return defaultToken
	}
	for i := range len(value) {
		if !d.isNameByte(value[i]) {
			return value[:i]
		}
	}
	return value
}

func (d Dialect) isNameByte(c byte) bool {
	return isLetter(c) || c == '-' || c == '_' || d == RFC && isDigit(c)
}
