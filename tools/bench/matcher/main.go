// Command matcher times a Go robots.txt matcher on a set of cases and counts
// its right answers.
//
//	matcher crawlvet|temoto CASES
package main

import (
	"encoding/json"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/crawlvet/crawlvet/internal/testkit/conformance"
	"github.com/crawlvet/crawlvet/robots"
)

// compiler parses a file and picks an agent's group. It returns nil if it refuses the file.
type compiler func(body []byte, agent string) (allows func(target string) bool)

func crawlvet(body []byte, agent string) func(string) bool {
	rules := robots.Parse(body).For(robots.Agent{Token: agent, Dialect: robots.Google})
	return func(target string) bool { return rules.Decide(target).Allowed }
}

func temoto(body []byte, agent string) func(string) bool {
	file, err := robotstxt.FromBytes(body)
	if err != nil {
		return nil
	}
	return file.FindGroup(agent).Test
}

// query is one agent's questions about one file.
type query struct {
	allows  func(string) bool
	targets []string
}

func main() {
	compile := map[string]compiler{"crawlvet": crawlvet, "temoto": temoto}[os.Args[1]]
	cases, err := conformance.Read(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	var result struct {
		ParseNs, CheckNs, Allocations float64
		Checks, Agreed                int
	}

	firstAgents := make([]string, len(cases))
	for i, c := range cases {
		firstAgents[i] = slices.Min(slices.Collect(maps.Keys(c.Agents)))
	}
	result.ParseNs = nsPerPass(func() {
		for i, c := range cases {
			compile(c.Body, firstAgents[i])
		}
	}) / float64(len(cases))

	var queries []query
	answered := 0
	for _, c := range cases {
		var targets []string
		for _, url := range c.URLs {
			targets = append(targets, conformance.Target(url))
		}
		for agent, want := range c.Agents {
			result.Checks += len(targets)
			allows := compile(c.Body, agent)
			if allows == nil {
				continue
			}
			queries, answered = append(queries, query{allows, targets}), answered+len(targets)
			for i, target := range targets {
				if allows(target) == (want.Verdicts[i] == 'A') {
					result.Agreed++
				}
			}
		}
	}
	checkAll := func() {
		for _, q := range queries {
			for _, target := range q.targets {
				q.allows(target)
			}
		}
	}
	result.CheckNs = nsPerPass(checkAll) / float64(answered)
	// The runtime's own work can add a few to any one pass.
	result.Allocations = min(allocations(checkAll), allocations(checkAll)) / float64(answered)
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}

func nsPerPass(pass func()) float64 {
	runtime.GC()
	start, passes := time.Now(), 0
	for ; time.Since(start) < 300*time.Millisecond; passes++ {
		pass()
	}
	return float64(time.Since(start)) / float64(passes)
}

func allocations(pass func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	pass()
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs - before.Mallocs)
}
