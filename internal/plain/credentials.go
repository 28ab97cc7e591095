package plain

import "strings"

// WithoutCredentials takes the name and password out of a URL as a user wrote
// it: "https://me:secret@a.test/" gives "https://a.test/". The text need not be
// a valid URL, since a bad one is the most likely to be shown, and it may hold several.
func WithoutCredentials(text string) string {
	if strings.IndexByte(text, '@') < 0 {
		return text
	}
	var kept strings.Builder
	for isFirst := true; ; isFirst = false {
		start, hasScheme := authorityStart(text)
		if !hasScheme && !isFirst {
			return kept.String() + text
		}
		kept.WriteString(text[:start])
		text = text[start:]
		text = text[credentialsLength(text, hasScheme):]
		// A URL in the query of another is part of that one's address, so only a blank starts the next.
		end := strings.IndexAny(text, " \t\n")
		if end < 0 {
			return kept.String() + text
		}
		kept.WriteString(text[:end])
		text = text[end:]
	}
}

// authorityStart finds where the host would begin: after the first slashes, if a scheme or nothing precedes them.
func authorityStart(text string) (start int, hasScheme bool) {
	slash := strings.IndexAny(text, `/\`)
	if slash < 0 || !strings.HasSuffix(text[:slash], ":") && !strings.HasPrefix(text, "//") {
		return 0, false
	}
	return len(text) - len(strings.TrimLeft(text[slash:], `/\`)), true
}

// credentialsLength counts up to and including the @ that ends the credentials.
func credentialsLength(text string, hasScheme bool) int {
	authority := text
	if end := strings.IndexAny(text, `/\?#`); end >= 0 {
		authority = text[:end]
	}
	name, afterColon, hasColon := strings.Cut(authority, ":")
	switch at := strings.LastIndexByte(authority, '@'); {
	case !hasScheme && (!hasColon || strings.EqualFold(name, "mailto") || strings.ContainsAny(name, " @")):
		return 0
	case at >= 0:
		return at + 1
	case hasColon && !strings.HasPrefix(name, "[") && strings.Trim(afterColon, "0123456789") != "":
		// What follows the colon is no port, so it is a password that holds a slash, ? or #.
		return strings.LastIndexByte(text, '@') + 1
	}
	return 0
}
