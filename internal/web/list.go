package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/crawlvet/crawlvet/internal/plain"
	"github.com/crawlvet/crawlvet/internal/read/urllist"
)

// An uploaded list stays on the server, so that a keystroke need not send it again.
const (
	keptLists   = 4
	maxListURLs = 1_000_000
	maxUnpacked = 512 << 20
)

// entry is one URL to judge.
type entry struct {
	Text     string // as given
	Origin   string // empty for a path
	Target   string
	Weight   float64
	Weighted bool
	Problem  string // why it is not a URL
}

type urlList struct {
	entries []entry
	traffic string // the word for what the weights measure, or empty if there are none
	notes   []string
}

// urlInput names the URLs that the user gave: typed, uploaded, or both.
type urlInput struct {
	URLs string `json:"urls"`
	List string `json:"list"`
}

func newEntry(row *urllist.Row) entry {
	e := entry{Text: strings.Clone(row.Text), Weight: row.Weight, Weighted: row.Weighted}
	if row.Err != nil {
		e.Problem = plain.Sentence(row.Problem())
		return e
	}
	// A URL is most often given just as it is prepared, and then one copy serves.
	prepared := e.Text
	if row.URL.String() != prepared {
		prepared = strings.Clone(row.URL.String())
	}
	e.Target = prepared[len(prepared)-len(row.URL.Target()):]
	if !row.NoOrigin {
		e.Origin = prepared[:len(row.URL.Origin())]
	}
	return e
}

// readList reads any kind of URL list. A URL that repeats is one entry, with its traffic summed.
func readList(name string, r io.Reader, options urllist.Options) (*urlList, error) {
	list, places := &urlList{}, map[string]int{}
	options.Paths, options.MaxBytes = true, maxUnpacked
	options.Note = func(note string) {
		list.notes = append(list.notes, plain.Sentence(strings.TrimPrefix(note, name+": ")))
	}
	stats, err := urllist.Read(name, r, options, func(row *urllist.Row) error {
		if i, seen := places[row.Text]; seen {
			list.entries[i].Weight += row.Weight
			list.entries[i].Weighted = list.entries[i].Weighted || row.Weighted
			return nil
		}
		if len(list.entries) == maxListURLs {
			return errors.New("the page takes at most 1,000,000 URLs: use 'crawlvet check -i' for more")
		}
		e := newEntry(row)
		places[e.Text] = len(list.entries)
		list.entries = append(list.entries, e)
		return nil
	})
	list.traffic = stats.Traffic
	list.notes = append(list.notes, plain.Sentence(stats.String()))
	if repeats := stats.Valid + stats.Invalid - len(list.entries); repeats > 0 {
		list.notes = append(list.notes, plain.Count(repeats, "repeat")+" merged.")
	}
	return list, err
}

// typedList reads the box of URLs. Each line counts, so that a slip shows as
// invalid and is not skipped as a heading, unless the text is a pasted table.
func typedList(text string) (*urlList, error) {
	list := &urlList{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		row := urllist.Argument(line, urllist.Options{Paths: true})
		if row.Err != nil && len(list.entries) == 0 && strings.ContainsAny(line, "\t,;<\"") || len(list.entries) == maxListURLs {
			if table, err := readList("the pasted text", strings.NewReader(text), urllist.Options{}); !errors.Is(err, urllist.ErrNoURLs) {
				return table, err
			}
		}
		list.entries = append(list.entries, newEntry(&row))
	}
	return list, nil
}

// urls returns the typed URLs followed by the uploaded ones.
func (s *server) urls(in urlInput) (*urlList, error) {
	list, err := typedList(in.URLs)
	if err != nil || in.List == "" {
		return list, err
	}
	uploaded, kept := s.lists.Get(in.List)
	if !kept {
		return nil, errors.New("the server no longer holds the URL list: remove it, or open it again")
	}
	list.traffic = cmp.Or(uploaded.traffic, list.traffic)
	if len(list.entries) == 0 {
		list.entries = uploaded.entries
	} else {
		list.entries = slices.Concat(list.entries, uploaded.entries)
	}
	return list, nil
}

type listAnswer struct {
	ID    string   `json:"id"`
	Notes []string `json:"notes"`
}

func (s *server) addList(r *http.Request) (listAnswer, error) {
	query := r.URL.Query()
	name := cmp.Or(query.Get("name"), "the list")
	list, err := readList(name, r.Body, urllist.Options{Column: query.Get("column"), Sheet: query.Get("sheet"), Weight: query.Get("weight")})
	if err != nil {
		return listAnswer{}, err
	}
	id := rand.Text()
	s.lists.Add(id, list)
	return listAnswer{id, list.notes}, nil
}
