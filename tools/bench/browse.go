package main

import (
	"encoding/json"
	"log"
	"strings"
	"time"

	"github.com/crawlvet/crawlvet/internal/output/table"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// browseRequest has the fields that the Crawl view sends for a panel or for rows.
type browseRequest struct {
	ID    string      `json:"id"`
	Table string      `json:"table,omitempty"`
	URL   string      `json:"url,omitempty"`
	Query table.Query `json:"query"`
}

// browsing times what a user asks of an open crawl of a million pages. Each is asked for the first time.
func (b *bench) browsing() error {
	const pages, goalMS = 1_000_000, 300
	db, err := b.largeStore(pages)
	if err != nil {
		return err
	}
	server, err := b.startServe("", "--db", db)
	if err != nil {
		return err
	}
	defer server.stop()
	log.Print("opening the crawl")
	var opened struct{ ID string }
	answer, err := callPage(server.address, "crawl", "{}")
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(answer), &opened); err != nil {
		return err
	}

	urls := func(q table.Query) browseRequest { return browseRequest{Table: "urls", Query: q} }
	filter := func(column string, test table.Test, value string) browseRequest {
		return urls(table.Query{Filters: []table.Filter{{Column: column, Test: test, Value: value}}})
	}
	item, home := largeOrigin+shopHref(123_456), largeOrigin+shopHref(0)
	var rows [][]string
	for _, c := range []struct {
		name, call string
		request    browseRequest
	}{
		{"A panel", "panel", browseRequest{URL: item}},
		{"Its inlinks", "rows", browseRequest{Table: "inlinks", URL: item}},
		{"Its outlinks", "rows", browseRequest{Table: "outlinks", URL: item}},
		{"The inlinks of a page in every menu", "rows", browseRequest{Table: "inlinks", URL: home}},
		{"A figure's rows", "rows", filter(table.SetColumn, table.Is, "Indexable")},
		{"Filter by status", "rows", filter("status", table.Is, "404")},
		{"Filter by section", "rows", filter("url", table.Starts, "/products/7/")},
		{"Search", "rows", urls(table.Query{Search: "item-123456"})},
		{"Sort by title", "rows", urls(table.Query{Sort: "title"})},
		{"Sort by inlinks", "rows", urls(table.Query{Sort: "inlinks", Descending: true})},
		{"Filter by a hidden field: the description", "rows", filter("description", table.Has, "oak")},
		{"Sort by it afterwards", "rows", urls(table.Query{Sort: "description"})},
	} {
		c.request.ID, c.request.Query.Limit = opened.ID, 25
		body, _ := json.Marshal(c.request) // it holds only texts and numbers
		start, cpuBefore := time.Now(), server.cpu()
		if _, err := callPage(server.address, c.call, string(body)); err != nil {
			return err
		}
		ms := time.Since(start).Seconds() * 1000
		rows = append(rows, []string{c.name, figure(ms), figure((server.cpu() - cpuBefore).Seconds() * 1000)})
		b.under("`serve` on a million pages: "+strings.ToLower(c.name), sample{ms}, goalMS, " ms")
	}
	rows = append(rows, []string{"Peak memory: " + plain.Number(peakKB(server.cmd.Process.Pid)>>10) + " MB", "", ""})
	printTable("Browsing an open crawl of a million pages: one core", []string{"Request", "ms", "CPU ms"}, rows)
	return nil
}
