package faults

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
)

// maxStoredText is more than any one fact of a row needs.
const maxStoredText = 16 << 10

// storeBreaches finds the URLs that are lost, stranded, recorded twice or recorded wrongly.
func (s *Site) storeBreaches(snapshot *store.Snapshot) (all []string) {
	rows := map[string]store.Brief{}
	counted := store.Totals{Roots: snapshot.Totals.Roots}
	byState := map[store.State]*int{store.Fetched: &counted.Fetched, store.Blocked: &counted.Blocked, store.Failed: &counted.Failed}
	err := snapshot.EachBrief(func(row store.Brief) error {
		counted.URLs++
		_, twice := rows[row.URL.URL]
		switch {
		case row.State == store.Queued:
			all = append(all, row.URL.URL+": stranded in the queue")
		case row.State == store.Fetched && row.Status == 0:
			all = append(all, row.URL.URL+": fetched, but with no response")
		case len(row.Reason) > maxStoredText:
			all = append(all, fmt.Sprintf("%s: its reason has %d bytes", row.URL.URL, len(row.Reason)))
		case row.IsSitemap:
		case twice:
			all = append(all, row.URL.URL+": recorded twice")
		default:
			if rows[row.URL.URL] = row; byState[row.State] != nil {
				*byState[row.State]++
			}
		}
		return nil
	})
	if err == nil { // this also proves that every link leads to a row
		err = snapshot.EachResponse(func(id store.ID, r *store.Response, _ []store.Edge) error {
			if size := len(r.ContentType) + len(page.Language.Of(r.Facts)); size > maxStoredText {
				all = append(all, fmt.Sprintf("URL %d: %d bytes of its headers are stored", id, size))
			}
			return nil
		})
	}
	if err != nil {
		return append(all, err.Error())
	}
	if snapshot.Status != store.Complete || counted != snapshot.Totals {
		all = append(all, fmt.Sprintf("the crawl is %v with the totals %+v, and its rows add up to %+v", snapshot.Status, snapshot.Totals, counted))
	}
	for _, h := range s.hosts {
		all = append(all, h.rowBreaches(rows)...)
	}
	return all
}

// rowBreaches walks the host's tree of pages as far as the crawl should have.
func (h *Host) rowBreaches(rows map[string]store.Brief) []string {
	log, b := h.Log(), &breaches{host: h}
	requested := map[string]bool{}
	var answers []*Robots
	for _, r := range log {
		if requested[r.Target] = true; r.Robots != nil && r.Robots.Status == 0 {
			answers = append(answers, r.Robots)
		}
	}
	expect := func(path string, state store.State) bool {
		row, found := rows[h.URL(path)]
		switch {
		case !found:
			b.add(path, "has no row")
		case row.State == store.Blocked && slices.ContainsFunc(answers, func(r *Robots) bool { return !r.allows(path) }):
		case row.State != state:
			b.add(path, "is %v (%.200s), want %v", row.State, row.Reason, state)
		case state == store.Fetched && !requested[path]:
			b.add(path, "is fetched, but was never requested")
		}
		return found && row.State == store.Fetched
	}
	if len(answers) == 0 {
		expect("/", store.Failed)
		return b.list
	}
	reached := make([]bool, h.Pages)
	for n := range reached {
		if path := PagePath(n); n == 0 || reached[h.parent(n)] {
			reached[n] = expect(path, store.Fetched)
			if row := rows[h.URL(path)]; reached[n] && (row.Status != http.StatusOK || row.Title != pageTitle(n)) {
				b.add(path, "is recorded with the status %d and the title %q", row.Status, row.Title)
			}
		}
	}
	if reached[0] {
		expect(privatePrefix+"0", store.Blocked)
		for _, fault := range h.Faults {
			expect(fault.Path, fault.Ends)
		}
	}
	return b.list
}

// ListFile returns the path of a list of the site's seeds, for -i. Unlike a seed
// given as an argument, a listed host may not keep a crawl waiting.
func (s *Site) ListFile() string {
	return writeFile(s.t, "seeds.txt", []byte(strings.Join(s.Seeds(), "\n")))
}
