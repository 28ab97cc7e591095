package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/crawlvet/crawlvet/internal/plain"
)

// auditSize is a stored crawl, and the peak memory in which it must be read.
type auditSize struct {
	name               string
	pages              int
	readMB, comparedMB float64 // 0 for no target
}

// audits measures the commands that read a large crawl.
func (b *bench) audits() error {
	sizes := []auditSize{{"150k", 150_000, 220, 0}, {"million", 1_000_000, 1000, 1500}}
	var rows [][]string
	for _, size := range sizes {
		if !b.wants(size.name, []string{sizes[0].name, sizes[1].name}) {
			continue
		}
		measured, err := b.audit(size)
		if err != nil {
			return err
		}
		rows = append(rows, measured...)
	}
	printTable("Reading a large crawl, with 100 links on each page: one core", []string{"Command", "Pages", "Seconds", "CPU seconds", "Peak MB"}, rows)
	return nil
}

// largeStore returns the path of a store with two runs of that many pages, which it writes if it is not there.
func (b *bench) largeStore(pages int) (string, error) {
	db := b.path("large-" + strconv.Itoa(pages) + ".db")
	if exists(db) {
		return db, nil
	}
	log.Print("writing two runs of ", plain.Count(pages, "page"))
	for range 2 {
		if err := addLargeRun(b.ctx, db, pages); err != nil {
			_ = os.Remove(db)
			return "", err
		}
	}
	return db, nil
}

func (b *bench) audit(size auditSize) (rows [][]string, err error) {
	db, err := b.largeStore(size.pages)
	if err != nil {
		return nil, err
	}
	for _, c := range []struct {
		name   string
		args   []string
		goalMB float64
	}{
		{"`export findings`", []string{"export", "findings", "--format", "jsonl"}, size.readMB},
		{"`export pages`", []string{"export", "pages", "--format", "jsonl"}, 0},
		{"`report`", []string{"report", "-o", "report.html"}, size.readMB},
		{"`why`", []string{"why", shopPath(12_345)}, size.readMB},
		{"`compare`", []string{"compare", "--format", "jsonl"}, size.comparedMB},
	} {
		log.Print("timing ", c.name)
		used, err := b.measure(job{args: b.crawlvet(append(c.args, "--db", db)...), exits: []int{1}, limit: 10 * time.Minute})
		if err == nil && used.Stopped {
			err = fmt.Errorf("%s did not end in time", c.name)
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, []string{c.name, plain.Number(size.pages), figure(used.Wall.Seconds()), figure(used.CPU.Seconds()), figure(used.peakMB())})
		if c.goalMB > 0 {
			b.under(c.name+" on "+plain.Count(size.pages, "page")+", peak memory", sample{used.peakMB()}, c.goalMB, " MB")
		}
	}
	return rows, nil
}
