package report

import "github.com/crawlvet/crawlvet/internal/audit/checks"

// withoutIgnored hides nothing for a text that it cannot read.
func withoutIgnored(findings []checks.Finding, ignored []string) []checks.Finding {
	var ignores []checks.Ignore
	for _, text := range ignored {
		if ignore, err := checks.ParseIgnore(text); err == nil {
			ignores = append(ignores, ignore)
		}
	}
	return checks.WithoutIgnored(findings, ignores)
}
