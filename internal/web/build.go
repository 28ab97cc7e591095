package web

import (
	"errors"
	"net/http"

	"github.com/crawlvet/crawlvet/internal/policy/builder"
	"github.com/crawlvet/crawlvet/robots"
)

// maxFormRows bounds the work of a form, in which each group meets each rule.
const maxFormRows = 1000

type buildRequest struct {
	urlInput
	Form builder.Form `json:"form"`
}

func presets() []builder.Preset { return builder.Presets(robots.LookupAgent(builder.DefaultEngine)) }

func (s *server) build(_ *http.Request, in buildRequest) (builder.File, error) {
	rows := len(in.Form.Groups)
	for _, g := range in.Form.Groups {
		rows += len(g.Rules)
	}
	if rows > maxFormRows {
		return builder.File{}, errors.New("the form holds at most 1,000 groups and rules: go on in the Tester")
	}
	// The URLs only lend examples, and the test beside the form shows what is wrong with them.
	var targets []string
	if list, err := s.urls(in.urlInput); err == nil {
		for _, e := range list.entries[:min(len(list.entries), 10_000)] {
			targets = append(targets, e.Target)
		}
	}
	return in.Form.Write(targets), nil
}
