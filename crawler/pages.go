package crawler

import (
	"context"
	"errors"
	"iter"

	"github.com/crawlvet/crawlvet/internal/store"
)

// State is what the crawler did with a URL.
type State string

// The states of a URL.
const (
	Fetched State = "fetched" // it answered, with any status
	Blocked State = "blocked" // robots.txt forbids it
	Failed  State = "failed"
	Queued  State = "queued"
	Skipped State = "skipped" // out of scope
)

// Page is one URL that a crawl met.
type Page struct {
	URL   string
	State State
	// Reason is the rule that blocked it, the error that failed it, or why it was skipped.
	Reason string
	Line   int // of the rule that blocked it

	Status      int // zero unless it answered
	ContentType string
	Title       string
}

var errEnough = errors.New("the loop ended")

// Pages reads every URL of the crawl stored at path, in the order of discovery.
// While a new crawl is unfinished, it gives the finished one before it.
func Pages(ctx context.Context, path string) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		if err := readPages(ctx, path, yield); err != nil && !errors.Is(err, errEnough) {
			yield(Page{}, err)
		}
	}
}

func readPages(ctx context.Context, path string, yield func(Page, error) bool) error {
	db, err := store.ReadFile(ctx, path)
	if err != nil {
		return err
	}
	defer db.Close()
	snapshot, err := db.Snapshot(ctx, "")
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return snapshot.EachBrief(func(row store.Brief) error {
		page := Page{row.URL.URL, State(row.State.String()), row.Reason, row.Line, row.Status, row.ContentType, row.Title}
		if !row.IsSitemap && !yield(page, nil) {
			return errEnough
		}
		return nil
	})
}
