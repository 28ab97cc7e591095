package logs

import (
	"net/http"
	"strings"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/accesslog"
)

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
		case e.Method != "" && !strings.EqualFold(e.Method, http.MethodGet):
			return "with another method than GET"
		case e.Status != 0 && e.Status != http.StatusOK && e.Status != http.StatusNotModified:
			return "that got no page"
		case scope.NamesFile(path):
			return "for files that are no pages"
		}
		return ""
	}
}
