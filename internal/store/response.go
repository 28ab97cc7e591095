package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/read/sitemap"
)

const responseColumns = "status, etag, last_modified, content_type, size, micros, marks, " +
	"title, description, h1, language, hash, text_bytes, lead, scripts, rare"

// The bits of the column marks.
const (
	truncatedMark = 1 << iota
	unchangedMark
	htmlMark
)

// rareFacts are those that most responses lack. They share one column of JSON.
type rareFacts struct {
	Directives   []page.Directive  `json:"directives,omitempty"`
	Challenge    string            `json:"challenge,omitempty"`
	Cookie       string            `json:"cookie,omitempty"`
	BadLocation  string            `json:"bad_location,omitempty"`
	Problems     []sitemap.Problem `json:"problems,omitempty"`
	BadCanonical string            `json:"bad_canonical,omitempty"`
}

func (w *write) saveResponses(results []*Result) {
	if w.err != nil {
		return
	}
	args := make(values, 0, 19*len(results))
	for _, result := range results {
		r := result.Response
		rare := ""
		if len(r.Directives)+len(r.Challenge)+len(r.Cookie)+len(r.BadLocation)+len(r.Problems)+len(r.BadCanonical) > 0 {
			rare = toJSON(w.txn, rareFacts{r.Directives, r.Challenge, r.Cookie, r.BadLocation, r.Problems, r.BadCanonical})
		}
		marks := bit(r.Truncated)*truncatedMark | bit(r.Unchanged)*unchangedMark | bit(r.HTML)*htmlMark
		args = append(args, int64(result.Job.ID),
			int64(r.Status), text(r.ETag), text(r.LastModified), text(r.ContentType), r.Size, r.Elapsed.Microseconds(), marks,
			text(r.Title), text(r.Description), text(r.H1), text(r.Language), int64(r.Hash), int64(r.TextBytes), text(r.Lead), int64(r.Scripts),
			rare, result.Links.pack(), result.Links.labels)
	}
	// The primary key is what makes recording exactly once.
	w.insert("@responses (id, "+responseColumns+", links, labels)", args)
}

// responseRow receives responseColumns.
type responseRow struct {
	Response
	status, micros, marks, hash, textBytes, scripts int64
	rare                                            string
}

func (r *responseRow) places() values {
	return values{&r.status, &r.ETag, &r.LastModified, &r.ContentType, &r.Size, &r.micros, &r.marks,
		&r.Title, &r.Description, &r.H1, &r.Language, &r.hash, &r.textBytes, &r.Lead, &r.scripts, &r.rare}
}

func (r *responseRow) decode(t *txn) *Response {
	response := r.Response
	response.Status, response.TextBytes, response.Scripts = int(r.status), int(r.textBytes), int(r.scripts)
	response.Elapsed, response.Hash = time.Duration(r.micros)*time.Microsecond, uint64(r.hash)
	response.Truncated, response.Unchanged, response.HTML = r.marks&truncatedMark != 0, r.marks&unchangedMark != 0, r.marks&htmlMark != 0
	if r.rare != "" {
		var rare rareFacts
		t.fail(json.Unmarshal([]byte(r.rare), &rare))
		response.Directives, response.Challenge, response.Cookie = rare.Directives, rare.Challenge, rare.Cookie
		response.BadLocation, response.Problems, response.BadCanonical = rare.BadLocation, rare.Problems, rare.BadCanonical
	}
	return &response
}

// response reads the response of a URL that has one, with its links in full.
func (t *txn) response(id ID) (response *Response, links []Link) {
	var row responseRow
	var packed, labels sql.RawBytes
	t.each("SELECT "+responseColumns+", links, labels FROM @responses WHERE id = ?", values{int64(id)},
		append(row.places(), &packed, &labels), func() {
			response, links = row.decode(t), PackedLinks(packed).Append(nil)
			t.fail(label(links, labels))
		})
	if response == nil {
		t.fail(fmt.Errorf("URL %d has no stored response", id))
	}
	return response, links
}
