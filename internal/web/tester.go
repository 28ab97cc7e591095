package web

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/policy/verdict"
	"github.com/crawlvet/crawlvet/robots"
)

const (
	gridRows  = 25
	maxAgents = 100
	// A file can be made in which thousands of rules match one URL.
	shownMatches = 50
)

// testRequest is followed by the robots.txt, as it is: JSON would cost each key a third more.
type testRequest struct {
	urlInput
	Origin string   `json:"origin"` // of the robots.txt, if it was fetched
	Agents []string `json:"agents"`
	Search string   `json:"search"`
	Only   string   `json:"only"` // a verdict that some agent gets, "differ", or empty
	Offset int      `json:"offset"`
	// Row and Agent are the cell to explain, as places in the URLs and the agents.
	Row   int `json:"row"`
	Agent int `json:"agent"`
}

type testAnswer struct {
	Grid        string  `json:"grid"`
	Explanation string  `json:"explanation"`
	Lights      []light `json:"lights"`
}

// light is a line that the editor shows in colour. The first is the one to scroll to.
type light struct {
	Line int    `json:"line"`
	Kind string `json:"kind"` // allowed or blocked for the winner, or match, or group
}

type gridView struct {
	Agents  []agentColumn
	Rows    []gridRow
	Notes   []string
	Traffic string
	// First and Last number the rows shown, among the Matching of all URLs.
	First, Last, Matching, URLs int
	Previous, Next              int // offsets, or -1
	Row, Agent                  int // the selected cell
}

type agentColumn struct {
	Name    string
	Blocked int
	judge   verdict.Judge
	rules   *robots.Rules
}

type gridRow struct {
	entry
	Index   int
	Answers []verdict.Answer
}

type explanationView struct {
	entry
	verdict.Explanation
	Agent, Warning string
	MoreMatches    int
}

func (s *server) test(r *http.Request, in testRequest) (answer testAnswer, err error) {
	list, err := s.urls(in.urlInput)
	if err != nil {
		return answer, err
	}
	agents, err := lookUpAgents(in.Agents)
	if err != nil {
		return answer, err
	}
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return answer, err
	}
	grid := newGrid(robots.Parse(text), agents, list, in)
	if answer.Grid, err = render(s, "grid", grid); err != nil || len(grid.Rows) == 0 || len(grid.Agents) == 0 {
		return answer, err
	}
	column := grid.Agents[grid.Agent]
	view := explanationView{entry: list.entries[grid.Row], Agent: column.Name}
	if view.Problem == "" {
		view.Explanation = column.judge.Explain(view.Target)
		view.Matches, view.MoreMatches = first(view.Matches, shownMatches)
		answer.Lights = lightsOf(view.Explanation)
	}
	if meant := column.rules.Agent().Suggestion(); meant != "" {
		view.Warning = column.Name + " is not a known agent. Did you mean " + meant + "?"
	}
	answer.Explanation, err = render(s, "explanation", view)
	return answer, err
}

func lookUpAgents(names []string) (agents []robots.Agent, err error) {
	if len(names) > maxAgents {
		return nil, fmt.Errorf("pick at most %d agents", maxAgents)
	}
	for _, name := range names {
		agents = append(agents, robots.LookupAgent(name))
	}
	return agents, nil
}

func newGrid(file *robots.File, agents []robots.Agent, list *urlList, in testRequest) *gridView {
	g := &gridView{URLs: len(list.entries), Traffic: list.traffic, Notes: append(list.notes, otherSites(list, in.Origin)...)}
	for _, agent := range agents {
		g.Agents = append(g.Agents, agentColumn{Name: agent.Token, judge: verdict.ForFile(file, agent), rules: file.For(agent)})
	}
	matching := g.filter(list, strings.ToLower(strings.TrimSpace(in.Search)), in.Only)
	g.Matching = len(matching)
	offset := max(0, min(in.Offset, g.Matching-1)) / gridRows * gridRows
	shown := matching[offset:min(offset+gridRows, g.Matching)]
	g.First, g.Last, g.Previous, g.Next = offset+1, offset+len(shown), max(offset-gridRows, -1), -1
	if g.Last < g.Matching {
		g.Next = g.Last
	}
	for _, i := range shown {
		row := gridRow{entry: list.entries[i], Index: i}
		for _, column := range g.Agents {
			if row.Problem == "" {
				row.Answers = append(row.Answers, column.judge.Decide(row.Target))
			} else {
				row.Answers = append(row.Answers, verdict.Answer{Verdict: verdict.Invalid})
			}
		}
		g.Rows = append(g.Rows, row)
	}
	g.Row, g.Agent = in.Row, max(0, min(in.Agent, len(g.Agents)-1))
	if len(shown) > 0 && !slices.Contains(shown, g.Row) {
		g.Row = shown[0]
	}
	return g
}

// filter counts each agent's blocked URLs, and returns the places of the URLs to show.
func (g *gridView) filter(list *urlList, search, only string) (matching []int) {
	for i := range list.entries {
		e := &list.entries[i]
		var allowed, blocked bool
		for c := 0; c < len(g.Agents) && e.Problem == ""; c++ {
			if g.Agents[c].rules.Decide(e.Target).Allowed {
				allowed = true
			} else {
				blocked = true
				g.Agents[c].Blocked++
			}
		}
		wanted := only == "" || only == "differ" && allowed && blocked || only == string(verdict.Allowed) && allowed ||
			only == string(verdict.Blocked) && blocked || only == string(verdict.Invalid) && e.Problem != ""
		if wanted && (search == "" || strings.Contains(strings.ToLower(plain.URL(e.Text)), search) || strings.Contains(strings.ToLower(e.Text), search)) {
			matching = append(matching, i)
		}
	}
	return matching
}

// otherSites warns of URLs that the file cannot be meant for, since a robots.txt binds one origin.
func otherSites(list *urlList, origin string) []string {
	others, example := 0, ""
	for i := range list.entries {
		switch on := list.entries[i].Origin; {
		case origin == "":
			origin = on
		case on != "" && on != origin:
			others, example = others+1, on
		}
	}
	if others == 0 {
		return nil
	}
	return []string{fmt.Sprintf("This text is applied to every URL, but a robots.txt binds only its own site. Not on %s: %s, such as on %s.",
		origin, plain.Count(others, "URL"), example)}
}

func lightsOf(e verdict.Explanation) (lights []light) {
	for _, m := range e.Matches {
		if m.Line == e.Line {
			lights = append(lights, light{m.Line, string(e.Verdict)})
		} else {
			lights = append(lights, light{m.Line, "match"})
		}
	}
	for _, line := range e.GroupLines {
		lights = append(lights, light{line, "group"})
	}
	return lights
}
