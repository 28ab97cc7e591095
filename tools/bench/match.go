package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"time"
)

// matchResult is what a matcher's program prints for one set of cases.
type matchResult struct {
	ParseNs, CheckNs float64 // for one file, and for one URL
	Allocations      *float64
	Checks, Agreed   int
}

func (r matchResult) agreement() string {
	if r.Agreed == r.Checks {
		return "100%"
	}
	return fmt.Sprintf("%.2f%%", float64(10_000*r.Agreed/r.Checks)/100)
}

type matcher struct {
	name string
	args []string // nil: not installed

	parse, check sample
	last         matchResult
	spent        time.Duration
}

func (b *bench) matchers() error {
	realSites := filepath.Join(b.conformance, "real-sites.jsonl.gz")
	if !exists(realSites) {
		fmt.Printf("Matchers skipped: no %s.\n\n", realSites)
		return nil
	}
	var robotsParser []string
	if module := filepath.Join(b.peers, "node", "node_modules", "robots-parser"); exists(module) {
		if node, err := exec.LookPath("node"); err == nil {
			robotsParser = []string{node, peerScript("matcher.js"), module}
		}
	}
	matchers := []*matcher{
		{name: "crawlvet", args: []string{b.path("bin", "matcher"), "crawlvet"}},
		{name: "temoto/robotstxt", args: []string{b.path("bin", "matcher"), "temoto"}},
		{name: "robots-parser", args: robotsParser},
		{name: "Protego", args: b.python("protego", "matcher.py")},
	}
	for round := range b.runs {
		log.Printf("matching, round %d", round+1)
		for _, m := range matchers {
			if m.args == nil || m.spent > 8*time.Second {
				continue
			}
			start := time.Now()
			result, err := measureJSON[matchResult](b, append(m.args, realSites)...)
			if err != nil {
				return err
			}
			m.parse, m.check = append(m.parse, result.ParseNs/1000), append(m.check, result.CheckNs)
			m.last, m.spent = result, m.spent+time.Since(start)
		}
	}

	ours, temoto := matchers[0], matchers[1]
	var rows [][]string
	for _, m := range matchers {
		row, err := b.matcherRow(m, ours)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	printTable("Matching real robots.txt files", []string{
		"Matcher", "ns a check", "crawlvet is × as fast", "µs a parse", "crawlvet is × as fast",
		"Agrees with Google: real sites", "Odd syntax", "Google's suite",
	}, rows)
	b.atLeast("Match, against temoto", temoto.check.over(ours.check), 20, " ×")
	b.addTarget("Allocations a match", fmt.Sprint(*ours.last.Allocations), "0", *ours.last.Allocations == 0)
	b.atLeast("Parse and compile, against temoto", temoto.parse.over(ours.parse), 2, " ×")
	return nil
}

func (b *bench) matcherRow(m, ours *matcher) ([]string, error) {
	if m.args == nil {
		return []string{m.name, "skipped: not installed"}, nil
	}
	row := []string{m.name, m.check.String(), "", m.parse.String(), "", m.last.agreement()}
	if m != ours {
		row[2], row[4] = m.check.over(ours.check).String(), m.parse.over(ours.parse).String()
	}
	for _, set := range []string{"odd-syntax.jsonl.gz", "google-suite.jsonl.gz"} {
		result, err := measureJSON[matchResult](b, append(m.args, filepath.Join(b.conformance, set))...)
		if err != nil {
			return nil, err
		}
		row = append(row, result.agreement())
	}
	return row, nil
}
