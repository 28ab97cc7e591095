package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crawlvet/crawlvet/internal/audit"
	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/robots"
)

// auditedURLs is the largest crawl that is audited unasked. An audit holds the
// whole link graph, and a crawl's memory must not grow with the site.
const auditedURLs = 60_000

// auditedBytes is the same bound for a few URLs that are very long, or very many links.
const auditedBytes = 100 << 20

func isSmall(snapshot *store.Snapshot) bool {
	if snapshot.Totals.URLs > auditedURLs {
		return false
	}
	urls, links, _ := snapshot.Bulk() // the audit meets the same error
	return urls+4*links <= auditedBytes
}

// shownFailures gives a CI log enough to act on without the store.
const shownFailures = 20

// crawlAudit is the audit that ends a crawl.
type crawlAudit struct {
	gate      gateFlags
	agentName string
	agent     robots.Agent
}

func (c *crawlAudit) register(cmd *cobra.Command) {
	registerReportedAgent(cmd, &c.agentName)
	c.gate.register(cmd)
}

// prepare fails before the first request, not after the last.
func (c *crawlAudit) prepare(cmd *cobra.Command, crawlName string) (err error) {
	if c.agent, err = reportedAgent(cmd, c.agentName); err != nil {
		return err
	}
	if err := c.gate.parse(); err != nil {
		return err
	}
	return c.gate.readBaseline(cmd, crawlName, c.agent)
}

// write adds the findings to the summary, and returns what --fail-on makes of them.
func (c *crawlAudit) write(w io.Writer, snapshot *store.Snapshot, summary *crawlSummary) (gateResult, error) {
	switch asked := c.gate.used(); {
	case summary.ending.Interrupted, !asked && snapshot.Totals.Fetched == 0:
		return gateResult{}, nil
	case !asked && !isSmall(snapshot):
		say(w, "")
		say(w, "A crawl of this size is audited when you ask: crawlvet export findings %s", summary.where)
		return gateResult{}, nil
	}
	crawl, err := audit.Load(snapshot)
	if err != nil {
		return gateResult{}, err
	}
	view := crawl.View(c.agent, nil)
	findings := c.gate.findings(view)
	say(w, "")
	c.writeHeading(w, view, findings)
	writeCodeCounts(w, findings)
	for _, notice := range view.AgentNotices() {
		say(w, "%s", plain.Sentence(notice))
	}
	result := c.gate.judge(view, findings)
	if len(c.gate.failOn) > 0 {
		say(w, "")
	}
	c.gate.writeOutcome(w, result, shownFailures)
	return result, nil
}

func (c *crawlAudit) writeHeading(w io.Writer, view *audit.View, findings []audit.Finding) {
	pages, indexable := 0, 0
	for p := range view.All {
		if p.IsPage() {
			pages++
		}
		if p.IsPage() && p.Indexable == audit.Yes {
			indexable++
		}
	}
	counts := map[robots.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	text := "no findings"
	if len(findings) > 0 {
		text = plain.Count(counts[robots.Error], "error") + ", " + plain.Count(counts[robots.Warning], "warning") + ", " + plain.Number(counts[robots.Info]) + " info"
	}
	if c.gate.baseline != nil {
		text += " beyond the baseline"
	}
	say(w, "Audit for %s: %s of %s indexable; %s", view.Agent.Token, plain.Number(indexable), plain.Count(pages, "URL"), text)
	if gap := view.LinkGap(); gap != "" && slices.ContainsFunc(view.Pages, func(p audit.Page) bool { return p.Sitemap != nil }) {
		say(w, "  Orphans were not sought, because %s.", gap)
	}
}

// writeCodeCounts gives a line to each code and severity, of findings that are in that order.
func writeCodeCounts(w io.Writer, findings []audit.Finding) {
	const shown = 12
	for lines := 0; len(findings) > 0; lines++ {
		if lines == shown {
			var rest []string
			for _, f := range findings {
				if !slices.Contains(rest, string(f.Code)) {
					rest = append(rest, string(f.Code))
				}
			}
			say(w, "  and %s of %s", plain.Count(len(findings), "lesser finding"), plain.Count(len(rest), "kind"))
			return
		}
		first, urls, n := findings[0], 0, 0
		for ; n < len(findings) && findings[n].Code == first.Code && findings[n].Severity == first.Severity; n++ {
			urls += len(findings[n].Affected)
		}
		extent := plain.Count(urls, "URL")
		if urls == 0 {
			extent = "robots.txt"
		}
		say(w, "  %-8s %-25s %11s  %s", first.Severity, first.Code, extent, audit.Summarize(findings[:n]))
		findings = findings[n:]
	}
}
