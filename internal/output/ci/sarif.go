package ci

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"github.com/crawlvet/crawlvet/internal/version"
	"github.com/crawlvet/crawlvet/robots"
)

// The parts of SARIF 2.1.0 that code scanning needs.
type (
	sarifLog struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    [1]sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifResult struct {
		RuleID    string    `json:"ruleId"`
		Level     string    `json:"level"`
		Message   sarifText `json:"message"`
		Locations [1]struct {
			PhysicalLocation struct {
				ArtifactLocation struct {
					URI string `json:"uri"`
				} `json:"artifactLocation"`
				Region struct {
					StartLine int `json:"startLine"`
				} `json:"region"`
			} `json:"physicalLocation"`
		} `json:"locations"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// WriteSARIF writes lint's findings, whose titles are their codes.
func WriteSARIF(out io.Writer, annotations []Annotation) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "crawlvet", version.Number
	for _, code := range robots.Codes() {
		driver.Rules = append(driver.Rules, sarifRule{string(code), sarifText{code.Summary()}})
	}
	levels := [...]string{robots.Info: "note", robots.Warning: "warning", robots.Error: "error"}
	for _, a := range annotations {
		result := sarifResult{RuleID: a.Title, Level: levels[a.Severity], Message: sarifText{a.Message}}
		place := &result.Locations[0].PhysicalLocation
		place.ArtifactLocation.URI, place.Region.StartLine = (&url.URL{Path: relativePath(a.File)}).String(), max(a.Line, 1)
		if strings.Contains(a.File, "://") {
			result.Message.Text += "\nIn " + a.File
		}
		run.Results = append(run.Results, result)
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]sarifRun{run}})
}
