package main

import (
	"fmt"
	"io"
	"time"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/output/rows"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
)

const shownWaitingHosts = 20

func (c *statusCommand) writeText(w io.Writer) {
	if len(c.Crawls) == 0 {
		say(w, "No crawl yet.")
	}
	for i, crawl := range c.Crawls {
		if i > 0 {
			say(w, "")
		}
		c.writeCrawl(w, crawl)
	}
	if idle := c.Idle; len(idle) > 0 {
		say(w, "")
		say(w, "%s:", plain.Count(len(idle), "idle worker"))
		for _, worker := range idle {
			say(w, "  %s", c.describeWorker(worker))
		}
	}
}

func (c *statusCommand) writeCrawl(w io.Writer, crawl app.CrawlStatus) {
	title, totals := "Crawl", crawl.Totals
	if crawl.Name != "" {
		title += " " + shellWord(crawl.Name)
	}
	say(w, "%s of %s: %s", title, crawl.Settings.Describe(), c.describeState(crawl))
	say(w, "  Started   %s; last written %v ago", crawl.Started.Format(time.DateTime), c.since(crawl.Updated))
	say(w, "  Done      %s fetched, %s blocked, %s failed", plain.Number(totals.Fetched), plain.Number(totals.Blocked), plain.Number(totals.Failed))
	if totals.Rendered+totals.Unrendered > 0 {
		say(w, "  Rendered  %s, and %s waiting for a browser", plain.Count(totals.Rendered, "page"), plain.Number(totals.Unrendered))
	}
	if totals.Queued > 0 {
		say(w, "  Queued    %s on %s, which is %s of those known", plain.Count(totals.Queued, "URL"), plain.Count(crawl.Hosts, "host"),
			plain.Percent(totals.Queued, totals.Queued+totals.Fetched+totals.Blocked+totals.Failed))
	}
	label := "Workers"
	for _, worker := range crawl.Workers {
		say(w, "  %-9s %s, on %s", label, c.describeWorker(worker), plain.Count(worker.Turns[crawl.ID()], "host"))
		label = ""
	}
	label = "Waiting"
	for _, wait := range crawl.Waiting[:min(len(crawl.Waiting), shownWaitingHosts)] {
		until := ""
		if left := wait.Until.Sub(c.At); left > 0 {
			until = fmt.Sprintf(", %v more", max(left.Round(time.Second), time.Second))
		}
		say(w, "  %-9s %s%s: %s", label, wait.Host, until, wait.Reason)
		label = ""
	}
	if more := len(crawl.Waiting) - shownWaitingHosts; more > 0 {
		say(w, "  %-9s and %s more; --format csv lists all", "", plain.Number(more))
	}
}

func (c *statusCommand) describeState(crawl app.CrawlStatus) string {
	switch {
	case crawl.Abandoned && useCases.OnCluster(c.where.DB):
		return "abandoned; a worker or the same crawl command goes on with it"
	case crawl.Abandoned || crawl.Status == store.Stopped:
		return crawl.State() + "; the same crawl command resumes it"
	case crawl.Status == store.Limited:
		return "partial, stopped at " + crawl.Limit
	}
	return crawl.State()
}

func (c *statusCommand) describeWorker(w app.Worker) string {
	return fmt.Sprintf("%s, process %d, up %v, seen %v ago", w.Machine, w.PID, c.since(w.Started), c.since(w.Seen))
}

func (c *statusCommand) since(t time.Time) time.Duration {
	return max(c.At.Sub(t), 0).Round(time.Second)
}

// statusRow is a crawl, one of its workers or one of its waiting hosts. An idle worker has no crawl.
type statusRow struct {
	kind   string
	crawl  *app.CrawlStatus
	worker app.Worker
	wait   engine.Wait
}

func (c *statusCommand) rows() (all []statusRow) {
	for _, crawl := range c.Crawls {
		all = append(all, statusRow{kind: "crawl", crawl: &crawl})
		for _, worker := range crawl.Workers {
			all = append(all, statusRow{kind: "worker", crawl: &crawl, worker: worker})
		}
		for _, wait := range crawl.Waiting {
			all = append(all, statusRow{kind: "waiting", crawl: &crawl, wait: wait})
		}
	}
	for _, worker := range c.Idle {
		all = append(all, statusRow{kind: "worker", worker: worker})
	}
	return all
}

func statusColumns() []rows.Column[statusRow] {
	type value = func(*statusRow) rows.Cell
	// column is null for rows of the kinds that it has no value for.
	column := func(name string, byKind map[string]value) rows.Column[statusRow] {
		return rows.Column[statusRow]{Name: name, Value: func(r *statusRow) rows.Cell {
			if cell := byKind[r.kind]; cell != nil {
				return cell(r)
			}
			return rows.Null()
		}}
	}
	only := func(kind, name string, cell value) rows.Column[statusRow] {
		return column(name, map[string]value{kind: cell})
	}
	moment := func(t time.Time) rows.Cell { return rows.String(t.UTC().Format(time.RFC3339)) }
	return []rows.Column[statusRow]{
		{Name: "kind", Value: func(r *statusRow) rows.Cell { return rows.String(r.kind) }},
		{Name: "name", Value: func(r *statusRow) rows.Cell {
			if r.crawl == nil {
				return rows.Null()
			}
			return rows.String(r.crawl.Name)
		}},
		only("crawl", "state", func(r *statusRow) rows.Cell { return rows.String(r.crawl.State()) }),
		only("crawl", "fetched", func(r *statusRow) rows.Cell { return rows.Number(r.crawl.Totals.Fetched) }),
		only("crawl", "blocked", func(r *statusRow) rows.Cell { return rows.Number(r.crawl.Totals.Blocked) }),
		only("crawl", "failed", func(r *statusRow) rows.Cell { return rows.Number(r.crawl.Totals.Failed) }),
		only("crawl", "queued", func(r *statusRow) rows.Cell { return rows.Number(r.crawl.Totals.Queued) }),
		column("hosts", map[string]value{
			"crawl": func(r *statusRow) rows.Cell { return rows.Number(r.crawl.Hosts) },
			"worker": func(r *statusRow) rows.Cell {
				if r.crawl == nil {
					return rows.Number(0)
				}
				return rows.Number(r.worker.Turns[r.crawl.ID()])
			},
		}),
		column("started", map[string]value{
			"crawl":  func(r *statusRow) rows.Cell { return moment(r.crawl.Started) },
			"worker": func(r *statusRow) rows.Cell { return moment(r.worker.Started) },
		}),
		column("updated", map[string]value{
			"crawl":  func(r *statusRow) rows.Cell { return moment(r.crawl.Updated) },
			"worker": func(r *statusRow) rows.Cell { return moment(r.worker.Seen) },
		}),
		only("worker", "machine", func(r *statusRow) rows.Cell { return rows.String(r.worker.Machine) }),
		only("worker", "pid", func(r *statusRow) rows.Cell { return rows.Number(r.worker.PID) }),
		only("waiting", "host", func(r *statusRow) rows.Cell { return rows.String(r.wait.Host) }),
		only("waiting", "until", func(r *statusRow) rows.Cell { return moment(r.wait.Until) }),
		only("waiting", "reason", func(r *statusRow) rows.Cell { return rows.String(r.wait.Reason) }),
	}
}
