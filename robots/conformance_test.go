package robots_test

import (
	"path/filepath"
	"testing"

	"github.com/crawlvet/crawlvet/internal/testkit/conformance"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
	"github.com/crawlvet/crawlvet/robots"
)

// sample is the one set that is in the repository: every tenth file of odd-syntax.
const sample = "odd-syntax-sample"

func loadCases(t testing.TB, set string) []conformance.Case {
	t.Helper()
	name := "conformance/" + set + ".jsonl.gz"
	path := filepath.Join(testenv.Root(t), "testdata", name)
	if set != sample {
		path = testenv.Shared(t, name)
	}
	cases, err := conformance.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestAgreesWithGooglesMatcher(t *testing.T) {
	for set, wantChecks := range map[string]int{sample: 20466, "real-sites": 167885, "odd-syntax": 208110, "google-suite": 139} {
		t.Run(set, func(t *testing.T) {
			checks, wrong := 0, 0
			for _, c := range loadCases(t, set) {
				file := robots.Parse(c.Body)
				for token, want := range c.Agents {
					rules := file.For(robots.Agent{Token: token, Dialect: robots.Google})
					for i, url := range c.URLs {
						checks++
						got := rules.Decide(conformance.Target(url))
						if got.Allowed == (want.Verdicts[i] == 'A') && (got.Allowed || got.Line == want.Lines[i]) {
							continue
						}
						if wrong++; wrong <= 10 {
							t.Errorf("%s, %s, %s: got %+v, want %c on line %d", c.Name, token, url, got, want.Verdicts[i], want.Lines[i])
						}
					}
				}
			}
			if wrong > 0 || checks != wantChecks {
				t.Errorf("%d of %d checks disagree; the set has %d", wrong, checks, wantChecks)
			}
		})
	}
}
