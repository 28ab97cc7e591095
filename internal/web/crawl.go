package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/crawlvet/crawlvet/internal/output/report"
)

// route adds all that the Crawl view asks for.
func (c *Crawls) route(mux *http.ServeMux) {
	mux.Handle("POST /api/crawl", call(c.show))
	mux.Handle("POST /api/rows", call(c.rows))
	mux.HandleFunc("GET /report/{id}", c.download)
}

type crawlRequest struct {
	Choice
	Agent  string    `json:"agent"`
	Draft  *string   `json:"draft"`
	Reread freshness `json:"reread"`
}

type crawlAnswer struct {
	ID   string `json:"id"`
	HTML string `json:"html"`
	// Replacing is set while a newer crawl runs beside a whole one.
	Replacing bool `json:"replacing"`
}

func (c *Crawls) show(r *http.Request, in crawlRequest) (crawlAnswer, error) {
	held, err := c.report(r.Context(), in)
	if err != nil {
		return crawlAnswer{}, err
	}
	var html strings.Builder
	err = held.WriteBody(&html)
	return crawlAnswer{held.id, html.String(), held.of.Newer != nil}, err
}

var errReportGone = errors.New("the server no longer holds this view of the crawl: press Refresh")

type rowsRequest struct {
	report.Query
	ID string `json:"id"`
}

func (c *Crawls) rows(_ *http.Request, in rowsRequest) (report.Page, error) {
	shown, kept := c.reports.Get(in.ID)
	if !kept {
		return report.Page{}, errReportGone
	}
	return shown.Rows(in.Query)
}

func (c *Crawls) download(w http.ResponseWriter, r *http.Request) {
	shown, kept := c.reports.Get(r.PathValue("id"))
	if !kept {
		http.Error(w, errReportGone.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="report.html"`)
	_ = shown.WriteFile(w) // fails only when the page has gone
}
