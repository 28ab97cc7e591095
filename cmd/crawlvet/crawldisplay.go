package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// crawlDisplay shows notices as they come and, on a terminal, live progress below them.
type crawlDisplay struct {
	live *mpb.Progress // nil off a terminal
	bar  *mpb.Bar

	writing sync.Mutex
	out     io.Writer

	mu     sync.Mutex
	now    engine.Progress
	meter  app.Meter
	audits bool // fetching has ended
}

func newCrawlDisplay(out io.Writer, live bool) *crawlDisplay {
	d := &crawlDisplay{out: out}
	if live && isTerminal(out) {
		d.live = mpb.New(mpb.WithOutput(out))
		waits := make([]mpb.BarFiller, engine.ShownWaits) // mpb erases one line for each
		for i := range waits {
			waits[i] = mpb.BarFillerFunc(func(w io.Writer, stats decor.Statistics) error { return d.writeWait(w, i, stats) })
		}
		d.bar = d.live.New(0, mpb.BarStyle().Padding(" "),
			mpb.BarWidth(22), mpb.AppendDecorators(decor.Any(d.counts)), mpb.BarBtmExtender(waits...))
		d.out = d.live
	}
	return d
}

func (d *crawlDisplay) notify(message string) {
	d.writing.Lock()
	defer d.writing.Unlock()
	fmt.Fprintln(d.out, plain.Text(message))
}

// updater returns the function that takes progress, or nil if none is shown.
func (d *crawlDisplay) updater() func(engine.Progress) {
	if d.live == nil {
		return nil
	}
	return func(p engine.Progress) {
		d.mu.Lock()
		d.now = p
		d.meter.Add(time.Now(), p.Totals)
		d.mu.Unlock()
		d.bar.SetTotal(int64(p.Totals.Fetched+p.Totals.Queued), false)
		d.bar.SetCurrent(int64(p.Totals.Fetched))
	}
}

func (d *crawlDisplay) auditing() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.audits, d.now.Waiting = true, nil
}

func (d *crawlDisplay) counts(decor.Statistics) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.audits {
		return "auditing"
	}
	totals := d.now.Totals
	text := fmt.Sprintf("%s done, %s queued, %s blocked", plain.Number(totals.Fetched), plain.Number(totals.Queued), plain.Number(totals.Blocked))
	if totals.Unrendered > 0 {
		text += ", " + plain.Number(totals.Unrendered) + " to render"
	}
	if totals.Failed > 0 {
		text += ", " + plain.Number(totals.Failed) + " failed"
	}
	if rate, left := d.meter.Read(); rate > 0 {
		text += fmt.Sprintf(", %.1f/s, %v left", rate, left)
	}
	return text
}

func (d *crawlDisplay) writeWait(w io.Writer, i int, stats decor.Statistics) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i >= len(d.now.Waiting) {
		return nil
	}
	wait := d.now.Waiting[i]
	line := fmt.Sprintf("  %s waits %v: %s", wait.Host, max(time.Until(wait.Until), 0).Round(time.Second), plain.Text(wait.Reason))
	// A line that wrapped would not be erased.
	_, err := fmt.Fprintf(w, "%.*s\n", max(stats.AvailableWidth-1, 20), line)
	return err
}

func (d *crawlDisplay) close() {
	if d.live != nil {
		d.bar.Abort(true)
		d.live.Wait()
	}
}

// noticeHandler shows log records as plain notices, for a person at a terminal.
type noticeHandler struct {
	notify func(string)
}

func (noticeHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h noticeHandler) WithAttrs([]slog.Attr) slog.Handler { return h }

func (h noticeHandler) WithGroup(string) slog.Handler { return h }

func (h noticeHandler) Handle(_ context.Context, record slog.Record) error {
	parts := []string{record.Message}
	record.Attrs(func(attr slog.Attr) bool {
		parts = append(parts, fmt.Sprint(attr.Value))
		return true
	})
	h.notify(strings.Join(parts, ": "))
	return nil
}
