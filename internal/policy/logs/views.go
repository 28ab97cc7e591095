package logs

import (
	"net/http"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/accesslog"
	"github.com/crawlvet/crawlvet/weburl"
)

const withOtherMethod = "with another method than GET"

// hasMethod is true too if the log does not say.
func hasMethod(e *accesslog.Entry, method string) bool {
	return e.Method == "" || strings.EqualFold(e.Method, method)
}

// PageViews returns a filter that gives "" for a line in which a person got a page, and for any
// other line the reason to skip it. With anyAgent, it is left to the caller whose lines count.
func PageViews(anyAgent bool) func(*accesslog.Entry) string {
	known := newAgents(nil)
	return func(e *accesslog.Entry) string {
		path, _, _ := strings.Cut(e.Target, "?")
		switch who := known.of(e.Agent); {
		case !anyAgent && who.isAbsent:
			return "with no User-Agent"
		case !anyAgent && who != agent{}:
			return "of bots and programs"
		case !hasMethod(e, http.MethodGet):
			return withOtherMethod
		case e.Status != 0 && e.Status != http.StatusOK && e.Status != http.StatusNotModified:
			return "that got no page"
		case scope.NamesFile(path):
			return "for files that are no pages"
		}
		return ""
	}
}

// WhyNotReplay gives the reason not to fetch the URL of a line again, or "".
func WhyNotReplay(e *accesslog.Entry) string {
	if !hasMethod(e, http.MethodGet) && !hasMethod(e, http.MethodHead) {
		return withOtherMethod
	}
	if u, err := weburl.Parse(unknownOrigin + e.Target); err == nil && (scope.Redacted(u) != u || scope.ActionOfLink(u, nil).Harms()) {
		return "whose URL holds a secret or may act"
	}
	return ""
}
