// Package conformance reads sets of robots.txt files with the answers of
// Google's matcher, for tests and the benchmark.
package conformance

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// Case is one file, and what Google's matcher says of each URL for each agent.
type Case struct {
	Name   string             `json:"name"`
	Body   []byte             `json:"robots_base64"`
	URLs   []string           `json:"urls"`
	Agents map[string]Answers `json:"agents"`
}

// Answers has, for each URL, the letter A (allowed) or D, and the deciding line.
type Answers struct {
	Verdicts string `json:"verdicts"`
	Lines    []int  `json:"lines"`
}

// Read returns the cases in a gzipped file of JSON Lines.
func Read(path string) ([]Case, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var cases []Case
	for decoder := json.NewDecoder(unzipped); decoder.More(); {
		var c Case
		if err := decoder.Decode(&c); err != nil {
			return nil, fmt.Errorf("%s: case %d: %w", path, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// Target returns the path and query of a case's URL.
func Target(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	if i := strings.IndexAny(rest, "/?"); i >= 0 {
		return rest[i:]
	}
	return "/"
}
