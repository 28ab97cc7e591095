package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/internal/testkit/testpg"
)

func TestAHitCountsAsOftenAsOneFileHasIt(t *testing.T) {
	db := testpg.OpenStore(t)
	defer db.Close()
	hit := func(n int) store.BotHit {
		return store.BotHit{Fingerprint: uint64(n), Time: time.Unix(1e9, 0), Bot: "Googlebot", URL: fmt.Sprint("http://a.test/", n), Status: 200}
	}
	// read imports files of hits, and counts the copies of hit 0 and all hits. The import then ends with failure.
	read := func(failure error, files ...[]int) (counts [2]int) {
		t.Helper()
		err := db.ImportHits(t.Context(), "", false, func(in *store.HitImport) (json.RawMessage, error) {
			for _, file := range files {
				for _, n := range file {
					if err := in.Add(hit(n)); err != nil {
						return nil, err
					}
				}
				in.NextFile()
			}
			return json.RawMessage("{}"), errors.Join(failure, in.Each(func(h *store.BotHit, copies int) {
				if counts[1] += copies; h.URL == hit(0).URL {
					counts[0] = copies
				}
			}))
		})
		if !errors.Is(err, failure) {
			t.Fatal(err)
		}
		return counts
	}
	long := []int{0, 0}
	for n := range 3000 { // so that the copies of hit 0 lie in several batches
		long = append(long, n+1)
	}
	long = append(long, 0)
	for _, step := range []struct {
		name      string
		got, want [2]int
	}{
		{"once", read(nil, long), [2]int{3, 3003}},
		{"twice more", read(nil, long, long), [2]int{3, 3003}},
		{"an overlap", read(nil, []int{0, 1, 5000}), [2]int{3, 3004}},
		{"within an import that fails", read(errors.New("cut"), []int{0, 0, 0, 0, 6000}), [2]int{4, 3006}},
		{"after it", read(nil), [2]int{3, 3004}},
	} {
		if step.got != step.want {
			t.Errorf("%s: %v, want %v", step.name, step.got, step.want)
		}
	}
}
