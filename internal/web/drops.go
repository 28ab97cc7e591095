package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/crawlvet/crawlvet/internal/app/folder"
	"github.com/crawlvet/crawlvet/internal/audit/migration"
	"github.com/crawlvet/crawlvet/internal/output/table"
	"github.com/crawlvet/crawlvet/internal/plain"
)

// maxDrop is room for months of a large site's logs. They go to disk, not to memory.
const maxDrop = 16 << 30

// drop reads a form whose first part is a [folder.Drop] in JSON, and whose others are files. It answers with the ID of a task.
func (s *server) drop(r *http.Request) (string, error) {
	var drop folder.Drop
	if err := readDrop(r, &drop); err != nil {
		drop.Discard()
		return "", err
	}
	id, err := s.Folder.Take(r.Context(), &drop, s.Crawls.Forget)
	return id, inFormsWords(err)
}

func readDrop(r *http.Request, drop *folder.Drop) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	for isFirst := true; ; isFirst = false {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case isFirst:
			err = json.NewDecoder(io.LimitReader(part, maxRequest)).Decode(drop)
		default:
			err = drop.Add(part.FileName(), part)
		}
		if err != nil {
			return err
		}
	}
}

type redirectedRequest struct {
	ID    string      `json:"id"`
	Query table.Query `json:"query"`
}

func (s *server) redirected(_ *http.Request, in redirectedRequest) (table.Page, error) {
	rows, err := s.Folder.Redirected(in.ID)
	page, _ := table.Answer(rows, redirectFields(), in.Query)
	return page, err
}

func redirectFields() []table.Field[migration.Row] {
	type row = migration.Row
	var results []table.Option
	for _, result := range migration.Results() {
		tone := map[migration.Result]string{migration.OK: "good", migration.Unknown: "none"}[result]
		if result.IsFault() {
			tone = "bad"
		}
		results = append(results, table.Option{Value: string(result), Tone: tone})
	}
	ofFinal := func(column table.Column, value func(*row) string) table.Field[row] {
		return field(column, func(r *row) string {
			if r.Final == nil || column.Key == "status" && r.Final.Status() == 0 {
				return ""
			}
			return value(r)
		})
	}
	return []table.Field[row]{
		field(table.Column{Key: "url", Name: "Old URL", Kind: table.URL}, func(r *row) string { return shownURL(r.URL) }),
		field(table.Column{Key: "result", Name: "Result", Kind: table.Choice, Choices: results}, func(r *row) string { return string(r.Result) }),
		field(table.Column{Key: "expected", Name: "Expected", Kind: table.URL, Hidden: true}, func(r *row) string { return shownURL(r.Expected) }),
		ofFinal(table.Column{Key: "final_url", Name: "Ends at", Kind: table.URL}, func(r *row) string { return shownURL(r.Final.Address) }),
		ofFinal(table.Column{Key: "status", Name: "Status", Kind: table.Number}, func(r *row) string { return table.Figure(r.Final.Status()) }),
		ofFinal(table.Column{Key: "hops", Name: "Hops", Kind: table.Number}, func(r *row) string { return table.Figure(r.Hops) }),
		field(table.Column{Key: "reason", Name: "Reason", Kind: table.Text}, func(r *row) string { return plain.Text(r.Reason) }),
	}
}
