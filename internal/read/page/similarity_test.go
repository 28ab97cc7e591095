package page

import (
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/read/sketch"
)

// sample is a page's main text, with the sketch that a crawl stores.
type sample struct {
	words  []string
	sketch sketch.Sketch
}

func sampleOf(s *Scanner, body []byte) sample {
	return sample{strings.Fields(mainTextOf(s, body)), MainWords.Of(s.doc.Facts).Sketch}
}

// edited returns a copy in which up to 6% of the words are replaced. Copies then lie evenly on both sides of the threshold.
func (original sample) edited(s *Scanner, random *rand.Rand) sample {
	var body strings.Builder
	share := 0.06 * random.Float64()
	for _, word := range original.words {
		if random.Float64() < share {
			word = fmt.Sprint("w", random.IntN(1e6))
		}
		body.WriteString(html.EscapeString(word) + " ")
	}
	return sampleOf(s, []byte(body.String()))
}

// exactPairs compares the shingles themselves, and returns the pairs that are near-duplicates, the earlier first.
func exactPairs(samples []sample) map[[2]int]bool {
	holders, sizes, pairs := map[[sketch.ShingleWords]string][]int{}, make([]int, len(samples)), map[[2]int]bool{}
	for i, s := range samples {
		shared := make([]int, i)
		for at := 0; at+sketch.ShingleWords <= len(s.words); at++ {
			shingle := [sketch.ShingleWords]string(s.words[at:])
			earlier := holders[shingle]
			if len(earlier) > 0 && earlier[len(earlier)-1] == i {
				continue
			}
			for _, j := range earlier {
				shared[j]++
			}
			holders[shingle], sizes[i] = append(earlier, i), sizes[i]+1
		}
		for j, n := range shared {
			if float64(n) >= sketch.Threshold*float64(sizes[i]+sizes[j]-n) {
				pairs[[2]int{j, i}] = true
			}
		}
	}
	return pairs
}

func TestNearDuplicatesAgreeWithExactOverlap(t *testing.T) {
	var s Scanner
	var samples []sample
	for _, path := range manualPages(t) {
		if page := sampleOf(&s, readFile(t, path)); page.sketch != "" {
			samples = append(samples, page)
		}
	}
	// The manuals have many pages of one pattern, but no near-duplicates of their own.
	random := rand.New(rand.NewPCG(1, 2))
	for i, n := 0, len(samples); i < n; i += 3 {
		samples = append(samples, samples[i].edited(&s, random))
	}
	pairs := exactPairs(samples)
	var reported, right float64
	for i, original := range sketch.Cluster(len(samples), func(i int) sketch.Sketch { return samples[i].sketch }) {
		if original == sketch.Original {
			continue
		}
		if reported++; pairs[[2]int{int(original), i}] {
			right++
		}
	}
	precision, recall := right/reported, right/float64(len(pairs))
	t.Logf("%d pages, %d pairs: precision %.3f, recall %.3f", len(samples), len(pairs), precision, recall)
	if len(pairs) < 100 || precision < 0.9 || recall < 0.9 {
		t.Fail()
	}
}
