package wire

import "strings"

// ContentType is a Content-Type field as Chromium reads it. mime.ParseMediaType
// refuses a repeated parameter, which real servers send.
type ContentType struct {
	MediaType string // in lower case
	Charset   string
	// Conflicts says that the field gives two different types or charsets.
	Conflicts bool
}

// ParseContentType reads the field's lines, joined by commas. The last type
// counts, and within one type the first charset.
func ParseContentType(field string) (c ContentType) {
	for value := range strings.SplitSeq(field, ",") {
		mediaType, parameters, _ := strings.Cut(value, ";")
		mediaType = strings.ToLower(strings.TrimSpace(mediaType))
		if end := strings.IndexAny(mediaType, " \t("); end >= 0 { // "text/html charset=utf-8" is HTML, with no charset
			mediaType = mediaType[:end]
		}
		if !strings.Contains(mediaType, "/") || mediaType == "*/*" {
			continue
		}
		if mediaType != c.MediaType {
			c = ContentType{MediaType: mediaType, Conflicts: c.MediaType != ""}
		}
		isFirst := true
		for parameter := range strings.SplitSeq(parameters, ";") {
			name, charset, _ := strings.Cut(strings.TrimSpace(parameter), "=")
			if charset = strings.Trim(charset, `" `); charset == "" || !strings.EqualFold(name, "charset") {
				continue
			}
			c.Conflicts = c.Conflicts || c.Charset != "" && !strings.EqualFold(c.Charset, charset)
			if isFirst {
				c.Charset, isFirst = charset, false
			}
		}
	}
	return c
}

func (c ContentType) String() string {
	if c.Charset == "" {
		return c.MediaType
	}
	return c.MediaType + "; charset=" + c.Charset
}
