package crawler

import (
	"net/http"
	"sync"
	"time"

	"github.com/crawlvet/crawlvet/internal/app"
	"github.com/crawlvet/crawlvet/internal/crawl/engine"
	"github.com/crawlvet/crawlvet/weburl"
)

// Response is one answer of a server.
type Response struct {
	URL    string
	Status int
	Header http.Header
	// Body is the HTML of a page on the site, decompressed but in its own
	// encoding, and nil for anything else. It is only valid during the call.
	Body []byte
}

// Progress counts the URLs of a crawl under way, as far as they are stored.
type Progress struct {
	Fetched, Blocked, Failed, Queued int
	// Waiting has a few of the hosts that wait for more than our own rate.
	Waiting []Wait
}

// Wait says why a host gets no request for now, such as its Crawl-delay or a Retry-After.
type Wait struct {
	Host   string
	Until  time.Time
	Reason string
}

func (cfg Config) hooks() app.Hooks {
	hooks := app.Hooks{Log: cfg.Log}
	var oneAtATime sync.Mutex
	if cfg.OnPage != nil {
		hooks.OnResponse = func(u weburl.URL, status int, header http.Header, body []byte) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			cfg.OnPage(Response{u.String(), status, header, body})
		}
	}
	if cfg.OnProgress != nil {
		hooks.Progress = func(now engine.Progress) {
			progress := Progress{Fetched: now.Totals.Fetched, Blocked: now.Totals.Blocked, Failed: now.Totals.Failed, Queued: now.Totals.Queued}
			for _, wait := range now.Waiting {
				progress.Waiting = append(progress.Waiting, Wait{wait.Host, wait.Until, wait.Reason})
			}
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			cfg.OnProgress(progress)
		}
	}
	return hooks
}
