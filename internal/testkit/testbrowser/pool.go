package testbrowser

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/crawlvet/crawlvet/internal/crawl/render"
	"github.com/crawlvet/crawlvet/internal/testkit/testenv"
)

// RenderOptions names the browser that the product would pick, with the sandbox off
// only for root. It skips the test if there is none. CRAWLVET_TEST_BROWSER names another.
func RenderOptions(t testing.TB) render.Options {
	t.Helper()
	path, err := render.Find(os.Getenv("CRAWLVET_TEST_BROWSER"))
	if errors.Is(err, render.ErrNoBrowser) {
		testenv.Missing(t, "the program chromium-headless-shell")
	} else if err != nil {
		t.Fatal(err)
	}
	return render.Options{Browser: path, NoSandbox: os.Geteuid() == 0}
}

var loopback = &http.Transport{MaxIdleConnsPerHost: 16}

// Fetch is a render.Fetcher that sends every request to a server on loopback, and calls all others blocked.
func Fetch(ctx context.Context, request render.Request) render.Answer {
	sent, err := http.NewRequestWithContext(ctx, request.Method, request.URL, strings.NewReader(string(request.Body)))
	if err != nil || !strings.HasPrefix(request.URL, "http://127.") {
		return render.Answer{Outcome: render.Blocked}
	} else if request.Type.VerdictOnly() {
		return render.Answer{Outcome: render.Allowed}
	}
	if request.Header != nil {
		sent.Header = request.Header
	}
	response, err := loopback.RoundTrip(sent)
	if err != nil {
		return render.Answer{Outcome: render.Failed, Reason: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, render.MaxFileBytes+1))
	if err != nil {
		return render.Answer{Outcome: render.Failed, Reason: err.Error()}
	}
	return render.Answer{Outcome: render.Fetched, Status: response.StatusCode, Header: response.Header, Body: body}
}

// FetchPage gets a page from a server on loopback, to be rendered.
func FetchPage(ctx context.Context, url string) (render.Page, error) {
	answer := Fetch(ctx, render.Request{URL: url, Method: http.MethodGet})
	if answer.Outcome != render.Fetched {
		return render.Page{}, errors.New(url + ": " + string(answer.Outcome) + " " + answer.Reason)
	}
	return render.Page{URL: url, Status: answer.Status, Header: answer.Header, Body: answer.Body}, nil
}
