package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/robots"
)

type ruleRequest struct {
	Choice
	Agent string `json:"agent"`
	// URL and Fix are the finding's.
	URL string `json:"url"`
	Fix string `json:"fix"`
}

type ruleAnswer struct {
	Document *Document `json:"document"`
	// Text is the document's, with the rule.
	Text string `json:"text"`
}

// rule adds the rule of a finding to the robots.txt that its crawl met.
func (s *server) rule(r *http.Request, in ruleRequest) (answer ruleAnswer, err error) {
	if answer.Document, _ = s.Crawls.start(r.Context(), in.Choice); answer.Document == nil {
		return answer, errors.New("the crawl holds no robots.txt to add the rule to")
	} else if origin := answer.Document.Origin; !strings.HasPrefix(in.URL, "/") && !strings.HasPrefix(in.URL, origin+"/") {
		return answer, fmt.Errorf("the finding is on another site than %s, whose robots.txt the Tester tries", origin)
	}
	answer.Text, err = app.WithRulesOf(in.Fix, answer.Document.Text, robots.LookupAgent(cmp.Or(in.Agent, defaultAgent)))
	return answer, err
}
