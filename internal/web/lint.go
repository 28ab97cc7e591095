package web

import (
	"net/http"

	"github.com/crawlvet/crawlvet/robots"
)

// quickLint is the size up to which the search for dead rules keeps up with typing.
const quickLint = 64 << 10

type lintRequest struct {
	Robots string `json:"robots"`
	// Thorough asks for dead rules whatever the size.
	Thorough bool `json:"thorough"`
}

type lintAnswer struct {
	HTML  string `json:"html"`
	Marks []mark `json:"marks"`
}

// mark is a finding in the editor's margin.
type mark struct {
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

type lintView struct {
	Findings []robots.Finding
	Skipped  bool // the search for dead rules
}

func (s *server) lint(_ *http.Request, in lintRequest) (answer lintAnswer, err error) {
	view := lintView{Skipped: len(in.Robots) > quickLint && !in.Thorough}
	view.Findings = robots.Lint([]byte(in.Robots), robots.LintOptions{SkipProofs: view.Skipped})
	// The editor keeps a line's last mark, so the gravest goes last.
	for _, severity := range []robots.Severity{robots.Info, robots.Warning, robots.Error} {
		for _, f := range view.Findings {
			if f.Severity != severity {
				continue
			}
			answer.Marks = append(answer.Marks, mark{f.Line, severity.String(), f.Message})
			for _, line := range f.MoreLines {
				answer.Marks = append(answer.Marks, mark{line, severity.String(), f.Summary})
			}
		}
	}
	answer.HTML, err = render(s, "lint", view)
	return answer, err
}
