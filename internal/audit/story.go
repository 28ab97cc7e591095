package audit

import "github.com/crawlvet/crawlvet/weburl"

// Story is all that a crawl knows about one URL, as `why` and a report's panel tell it.
type Story struct {
	URL   weburl.URL
	Lines []Line
}

// Line is one thing that is known. Those with one label follow each other.
type Line struct{ Label, Text string }
