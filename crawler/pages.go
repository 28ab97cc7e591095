package crawler

import (
	"context"
	"errors"
	"iter"

	"github.com/crawlvet/crawlvet/internal/app"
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

// Pages reads every URL of the crawl stored at path, in the order of discovery.
// While a new run is unfinished, it gives the finished one before it.
func Pages(ctx context.Context, path string) iter.Seq2[Page, error] {
	return PagesOf(ctx, Source{Store: path})
}

// PagesOf is [Pages] for any name and run. It tells what the crawler did, so source.Agent plays no part.
func PagesOf(ctx context.Context, source Source) iter.Seq2[Page, error] {
	return sequence(func(visit func(Page) error) error {
		choice, err := source.choice()
		if err != nil {
			return err
		}
		return asFieldsOf("Source", useCases.Read(ctx, app.Source{Location: source.location(), Run: choice}, func(snapshot *store.Snapshot) error {
			return snapshot.EachBrief(func(row store.Brief) error {
				if row.IsSitemap {
					return nil
				}
				return visit(Page{row.URL.URL, State(row.State.String()), row.Reason, row.Line, row.Status, row.ContentType, row.Title})
			})
		}))
	})
}

var errEnough = errors.New("the loop ended")

// sequence makes an iterator of a scan. An error is its last element.
func sequence[T any](scan func(visit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := scan(func(element T) error {
			if !yield(element, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			var none T
			yield(none, err)
		}
	}
}
