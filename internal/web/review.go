package web

import (
	"net/http"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/crawlvet/crawlvet/internal/policy/flips"
	"github.com/crawlvet/crawlvet/robots"
)

// How much of a long review is shown.
const (
	shownChanges    = 200
	shownFlips      = 100
	shownOutcomes   = 50
	shownPatchLines = 1000
)

type reviewRequest struct {
	urlInput
	Original string   `json:"original"`
	Robots   string   `json:"robots"`
	Agents   []string `json:"agents"`
}

type reviewView struct {
	Identical, Changed, Proved bool
	// Changing are the outcomes in which a verdict flips or may flip.
	Changing                []outcomeView
	Unchanged               []robots.Agent
	Settings                []robots.SettingChange
	Listed                  []listedView
	Patch                   []patchLine
	MoreOutcomes, MorePatch int
}

type outcomeView struct {
	robots.Outcome
	More int
}

// listedView is what the edit does to the user's own URLs, for one agent.
type listedView struct {
	Headline, Traffic string
	Flips             []*flips.Flip
	More              int
}

type patchLine struct{ Tone, Text string }

// first cuts a list to what is shown, and counts the rest.
func first[T any](all []T, shown int) (head []T, more int) {
	shown = min(shown, len(all))
	return all[:shown], len(all) - shown
}

func (s *server) review(_ *http.Request, in reviewRequest) (string, error) {
	before, after := robots.Parse([]byte(in.Original)), robots.Parse([]byte(in.Robots))
	difference := robots.Diff(before, after, robots.DiffOptions{})
	view := reviewView{
		Identical: in.Original == in.Robots, Changed: difference.Changed(), Proved: difference.Proved(),
		Settings: difference.Settings,
	}
	for _, outcome := range difference.Outcomes {
		if outcome.Proved && len(outcome.Changes) == 0 {
			view.Unchanged = append(view.Unchanged, outcome.Agents...)
			continue
		}
		o := outcomeView{Outcome: outcome}
		o.Changes, o.More = first(o.Changes, shownChanges)
		view.Changing = append(view.Changing, o)
	}
	view.Changing, view.MoreOutcomes = first(view.Changing, shownOutcomes)
	view.Patch, view.MorePatch = first(patch(in.Original, in.Robots), shownPatchLines)
	var err error
	if view.Listed, err = s.listedFlips(before, after, in); err != nil {
		return "", err
	}
	return render(s, "review", view)
}

func (s *server) listedFlips(before, after *robots.File, in reviewRequest) (views []listedView, err error) {
	list, err := s.urls(in.urlInput)
	if err != nil {
		return nil, err
	}
	agents, err := lookUpAgents(in.Agents)
	if err != nil {
		return nil, err
	}
	tally := flips.NewTally(before, after, agents)
	for _, e := range list.entries {
		if e.Problem == "" {
			tally.Add(flips.Row{Given: e.Text, Address: e.Origin + e.Target, Target: e.Target, Traffic: e.Weight})
		}
	}
	for _, result := range tally.Results() {
		view := listedView{Headline: result.Headline(list.traffic), Traffic: list.traffic}
		for _, group := range result.Groups {
			view.Flips = append(view.Flips, group.Flips...)
		}
		if view.Flips, view.More = first(view.Flips, shownFlips); result.Total.Rows > 0 {
			views = append(views, view)
		}
	}
	return views, nil
}

// patch is the change of text, line by line, whatever the line ends.
func patch(before, after string) (lines []patchLine) {
	asLines := func(text string) []byte {
		return []byte(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n")
	}
	_, hunks, found := strings.Cut(string(diff.Diff("a", asLines(before), "b", asLines(after))), "\n+++ b\n")
	if !found {
		return nil
	}
	tones := map[byte]string{'+': "good", '-': "bad", '@': "none"}
	for line := range strings.Lines(hunks) {
		lines = append(lines, patchLine{tones[line[0]], strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", " ")})
	}
	return lines
}
