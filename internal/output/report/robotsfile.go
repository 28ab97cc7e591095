package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/audit/checks"
	"github.com/crawlvet/crawlvet/internal/plain"
)

const (
	shownFiles = 5
	// Of a longer file, only the lines that say something about this crawl are shown.
	wholeFileLines = 150
	shownLines     = 500
)

type robotsFiles struct {
	Files []robotsFile
	More  int
}

// robotsFile is one robots.txt, with what each line does to the URLs found.
type robotsFile struct {
	Name, Outcome, Group string
	Known                bool
	Lines                []robotsLine
	Undecided            set
}

type robotsLine struct {
	Number   int
	Text     string
	IsGroup  bool // a User-agent line of the group that applies
	Decides  toned
	Findings []lineFinding
	// Skipped, if not 0, makes the row stand for that many lines that are not shown.
	Skipped int
}

type lineFinding struct{ Code, Key, Tone string }

func (r *Report) robotsFiles() (all robotsFiles) {
	byOrigin := groupBy(r.urls, func(p *audit.Page) *audit.Origin { return p.Origin })
	for origin, urls := range sortedBySize(byOrigin, func(o *audit.Origin) string { return o.Name }) {
		switch {
		case !origin.InScope:
		case origin == r.home:
			all.Files = slices.Insert(all.Files, 0, r.robotsFile(origin, urls))
		case len(all.Files) < shownFiles:
			all.Files = append(all.Files, r.robotsFile(origin, urls))
		default:
			all.More++
		}
	}
	return all
}

func (r *Report) robotsFile(origin *audit.Origin, urls []*audit.Page) robotsFile {
	file := r.view.File(origin)
	shown := robotsFile{Name: origin.RobotsURL(), Known: file != nil}
	switch override := r.view.Settings.Override; {
	case r.view.Drafted(origin):
		shown.Outcome = "This is the draft (" + r.view.Draft.Name + "), not the file that the site serves."
	case override != nil && origin.Role.Given():
		shown.Outcome = "This is " + override.Name + ", which the crawl obeyed in place of the file that the site serves."
	case file == nil || !origin.Robots.Copy.Found() || origin.Robots.Failure != nil || origin.Robots.Copy.Redirects > 0:
		shown.Outcome = plain.Sentence(origin.Robots.Describe())
	}
	if file == nil || file.Source() == "" {
		shown.Outcome = cmp.Or(shown.Outcome, "The file is empty, so everything is allowed.")
		return shown
	}
	explanation := file.For(r.view.Agent).Explain("/")
	byLine := groupBy(urls, func(p *audit.Page) int { return p.Line })
	shown.Group, shown.Undecided = explanation.GroupReason, r.urlSet("Matched by no rule", byLine[0])
	lines := splitLines(file.Source())
	for i := range lines {
		line := &lines[i]
		if decided := byLine[line.Number]; decided != nil {
			line.Decides = toned{r.urlSet(fmt.Sprintf("Decided by line %d: %s", line.Number, decided[0].Rule), decided), string(decided[0].Verdict)}
		}
	}
	for _, number := range explanation.GroupLines {
		lines[number-1].IsGroup = true
	}
	for i := range r.findings {
		if f := &r.findings[i]; f.Line > 0 && f.Line <= len(lines) && citesFileOf(f, origin) {
			line := &lines[f.Line-1]
			if !slices.ContainsFunc(line.Findings, func(other lineFinding) bool { return other.Code == string(f.Code) }) {
				line.Findings = append(line.Findings, lineFinding{string(f.Code), r.findingRows[i].urls.Key, f.Severity.String()})
			}
		}
	}
	shown.Lines = abridge(lines)
	return shown
}

// citesFileOf reports whether f's line is surely one of the origin's file.
func citesFileOf(f *checks.Finding, origin *audit.Origin) bool {
	if len(f.Affected) == 0 {
		return f.URL == origin.RobotsURL()
	}
	return f.Affected[0].Origin == origin && f.Affected[0].Line == f.Line
}

// splitLines numbers lines as crawlers do, for whom a lone CR ends one too.
func splitLines(source string) (lines []robotsLine) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(strings.TrimPrefix(source, "\uFEFF"))
	for text := range strings.Lines(source) {
		const longest = 300
		if text = strings.TrimSuffix(text, "\n"); len(text) > longest {
			text = strings.ToValidUTF8(text[:longest], "") + "…"
		}
		lines = append(lines, robotsLine{Number: len(lines) + 1, Text: text})
	}
	return lines
}

func abridge(lines []robotsLine) (kept []robotsLine) {
	if len(lines) <= wholeFileLines {
		return lines
	}
	for _, line := range lines {
		switch last := len(kept) - 1; {
		case len(kept) < shownLines && (line.IsGroup || line.Decides.Count > 0 || line.Findings != nil):
			kept = append(kept, line)
		case last >= 0 && kept[last].Skipped > 0:
			kept[last].Skipped++
		default:
			kept = append(kept, robotsLine{Skipped: 1})
		}
	}
	return kept
}
