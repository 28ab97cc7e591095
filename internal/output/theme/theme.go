// Package theme is the look that the report, the survey and the web page share.
package theme

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
)

//go:embed theme.css
var css string

// CSS returns the stylesheet.
func CSS() string { return css }

// Head returns the content of <head> for a file that works offline: its title,
// the stylesheet followed by moreCSS, a module script if there is one, and a
// policy that lets nothing else load or run. So style attributes do not work.
// moreCSS and script must be our own text.
func Head(title, moreCSS, script string) template.HTML {
	style := css + moreCSS
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + digest(style)
	if script != "" {
		policy += "; script-src " + digest(script)
		script = `<script type="module">` + script + "</script>"
	}
	return template.HTML(`<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="` + policy + `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex">
<link rel="icon" href="data:,">
<title>` + template.HTMLEscapeString(title) + "</title>\n<style>" + style + "</style>\n" + script)
}

// digest names an inline text in a policy. A browser reads CRLF, which a
// checkout on Windows may hold, as LF.
func digest(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Segment is one part of a bar.
type Segment struct {
	// Tone is a class of the stylesheet: good, warn, bad, info or none, or a
	// verdict, an access or a severity.
	Tone  string
	Label string
	Count int
}

// Bar draws segments end to end on a track that stands for total.
func Bar(total int, segments ...Segment) template.HTML {
	var shapes strings.Builder
	var labels []string
	x := 0.0
	for _, s := range segments {
		if s.Count == 0 || total == 0 {
			continue
		}
		// One in a million must still be seen, even at the end of the track.
		const thinnest = 0.6
		width := max(100*float64(s.Count)/float64(total), thinnest)
		label := template.HTMLEscapeString(s.Label + ": " + plain.Number(s.Count))
		fmt.Fprintf(&shapes, `<rect class="%s" x="%.2f%%" width="%.2f%%" height="100%%"><title>%s</title></rect>`,
			template.HTMLEscapeString(s.Tone), min(x, 100-width), width, label)
		labels = append(labels, label)
		x += width
	}
	if labels == nil {
		labels = []string{"none"}
	}
	return template.HTML(`<svg class="bar" role="img" aria-label="` + strings.Join(labels, ", ") + `">` + shapes.String() + "</svg>")
}
