package render_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
)

// origin has no server: a site answers for it in memory.
const origin = "https://shop.test"

// startPool returns a pool of one tab, unless change says otherwise.
func startPool(t *testing.T, change ...func(*render.Options)) *render.Pool {
	t.Helper()
	options := testbrowser.RenderOptions(t)
	options.Tabs = 1
	for _, c := range change {
		c(&options)
	}
	pool, err := render.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

// site is a Fetcher that answers from a table and keeps what it was asked.
type site struct {
	files map[string]render.Answer // by URL, or by path for origin
	mu    sync.Mutex
	asked []render.Request
}

func file(contentType, body string, headers ...string) render.Answer {
	header := http.Header{"Content-Type": {contentType}}
	for pair := range slices.Chunk(headers, 2) {
		header.Add(pair[0], pair[1])
	}
	return render.Answer{Outcome: render.Fetched, Status: http.StatusOK, Header: header, Body: []byte(body)}
}

func script(body string, headers ...string) render.Answer {
	return file("text/javascript", body, headers...)
}

func status(code int, headers ...string) render.Answer {
	answer := file("text/plain", "", headers...)
	answer.Status = code
	return answer
}

func (s *site) fetch(_ context.Context, request render.Request) render.Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, request)
	if answer, found := s.files[strings.TrimPrefix(request.URL, origin)]; found {
		return answer
	} else if request.Type.VerdictOnly() {
		return render.Answer{Outcome: render.Allowed}
	}
	return status(http.StatusNotFound)
}

func (s *site) requestsFor(path string) []render.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.asked), func(r render.Request) bool { return strings.TrimPrefix(r.URL, origin) != path })
}

// withSay gives a page say(text), which adds a paragraph.
func withSay(body string) []byte {
	return []byte(`<!doctype html><meta name="viewport" content="width=device-width"><body><script>
		const say = text => document.body.append(Object.assign(document.createElement('p'), {textContent: text}));
		</script>` + body)
}

func renderPage(t *testing.T, pool *render.Pool, page render.Page, fetch render.Fetcher) *render.Result {
	t.Helper()
	result, err := pool.Render(t.Context(), page, fetch)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (s *site) render(t *testing.T, pool *render.Pool, body string) *render.Result {
	t.Helper()
	return renderPage(t, pool, render.Page{URL: origin + "/page", Body: withSay(body)}, s.fetch)
}

// said returns the text of the page's paragraphs.
func said(result *render.Result) (texts []string) {
	for _, part := range strings.Split(string(result.HTML), "<p>")[1:] {
		text, _, _ := strings.Cut(part, "</p>")
		texts = append(texts, text)
	}
	return texts
}

// wantSaid checks that a render is complete, and has these paragraphs in any order.
func wantSaid(t *testing.T, result *render.Result, want ...string) {
	t.Helper()
	got := said(result)
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || result.Incomplete != nil {
		t.Errorf("the page says %q, want %q\nincomplete: %v\nerrors: %v\nresources: %q", got, want, result.Incomplete, result.Errors, listed(result))
	}
}

func wantCause(t *testing.T, result *render.Result, want render.Cause) {
	t.Helper()
	if result.Incomplete == nil || result.Incomplete.Cause != want {
		t.Errorf("incomplete: %v, want %s", result.Incomplete, want)
	}
}

// listed gives each resource as "URL type outcome".
func listed(result *render.Result) (lines []string) {
	for _, r := range result.Resources {
		lines = append(lines, fmt.Sprint(strings.TrimPrefix(r.URL, origin), " ", r.Type, " ", r.Outcome))
	}
	return lines
}
