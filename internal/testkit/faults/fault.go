package faults

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/crawlvet/crawlvet/internal/store"
)

// Fault is one way in which the paths with some prefix misbehave.
type Fault struct {
	Path string
	// Serve answers a request for a target that has been asked for tries times before.
	Serve func(w http.ResponseWriter, r *http.Request, tries int)
	// RetryAfter is sent with the first answer for each target.
	RetryAfter time.Duration
	// Ends is the state in which a crawl must leave Path itself.
	Ends store.State
}

// Stalls are the faults that only a time-out ends.
func Stalls() []Fault {
	return []Fault{
		{Path: "/slow-headers", Ends: store.Failed, Serve: func(_ http.ResponseWriter, r *http.Request, _ int) { sleep(r, time.Hour) }},
		{Path: "/dripped-headers", Ends: store.Failed, Serve: raw("HTTP/1.1 200 OK\r\n", "X-More: yes\r\n")},
		{Path: "/dripped-body", Ends: store.Failed, Serve: Drip(0)},
		{Path: "/switches-protocol", Ends: store.Failed, Serve: raw(
			"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: other\r\nContent-Type: text/html\r\n\r\n", " ")},
		{Path: "/bomb-of-nothing", Ends: store.Failed, Serve: encoded("gzip, gzip, gzip", sync.OnceValue(bombOfNothing))},
	}
}

// Breaks are the faults of the connection and of HTTP.
func Breaks() []Fault {
	const ok = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	return []Fault{
		{Path: "/reset-always", Ends: store.Failed, Serve: reset},
		{Path: "/reset-once", Ends: store.Fetched, Serve: once(reset)},
		{Path: "/cut-chunk", Ends: store.Failed, Serve: raw(ok+"Transfer-Encoding: chunked\r\n\r\nff\r\n<a href=/cut", "")},
		{Path: "/cut-body-once", Ends: store.Fetched, Serve: once(raw(ok+"Content-Length: 999\r\n\r\n<a href=/cut", ""))},
		{Path: "/cut-gzip", Ends: store.Failed, Serve: encoded("gzip", func() []byte { return gzipped([]byte("<p>some text"))[:15] })},
		{Path: "/not-http", Ends: store.Failed, Serve: raw(strings.Repeat("\x00\xff", 100_000)+"\r\n\r\n", "")},
		{Path: "/status-zero", Ends: store.Failed, Serve: raw("HTTP/1.1 000 None\r\nContent-Length: 0\r\n\r\n", "")},
		{Path: "/headers-past-the-limit", Ends: store.Failed, Serve: raw(ok+"X-Pad: "+strings.Repeat("x", 2<<20)+"\r\n\r\n", "")},
		{Path: "/too-many-requests", Ends: store.Fetched, RetryAfter: time.Second, Serve: once(status(http.StatusTooManyRequests))},
		{Path: "/server-error", Ends: store.Fetched, Serve: status(http.StatusInternalServerError)},
	}
}

// Floods are the faults of size.
func Floods() []Fault {
	spaces := func(compressor func(io.Writer) io.WriteCloser) func() []byte {
		return sync.OnceValue(func() []byte { return compress(compressor, bytes.Repeat([]byte{' '}, 1<<20), 400) })
	}
	return []Fault{
		{Path: "/endless-page", Ends: store.Fetched, Serve: endless("text/html")},
		{Path: "/endless-audio", Ends: store.Fetched, Serve: endless("audio/mpeg")},
		{Path: "/gzip-bomb", Ends: store.Fetched, Serve: encoded("gzip", sync.OnceValue(func() []byte {
			return bytes.Repeat(gzipped(bytes.Repeat([]byte{' '}, 1<<20)), 1000)
		}))},
		{Path: "/brotli-bomb", Ends: store.Fetched, Serve: encoded("br", spaces(func(w io.Writer) io.WriteCloser {
			return brotli.NewWriterLevel(w, brotli.BestSpeed)
		}))},
		{Path: "/zstd-bomb", Ends: store.Fetched, Serve: encoded("zstd", spaces(func(w io.Writer) io.WriteCloser {
			z, _ := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest)) // the options are valid
			return z
		}))},
		{Path: "/huge-headers", Ends: store.Fetched, Serve: hugeHeaders},
		{Path: "/deep-nesting", Ends: store.Fetched, Serve: func(w http.ResponseWriter, _ *http.Request, _ int) {
			fmt.Fprint(w, strings.Repeat("<div><svg><template>", 100_000))
		}},
		ManyLinks("/many-links", "", 100_000),
	}
}

// Traps are the faults that would make a crawl endless.
func Traps() []Fault {
	redirect := func(next func(path string) string) func(http.ResponseWriter, *http.Request, int) {
		return func(w http.ResponseWriter, r *http.Request, _ int) {
			http.Redirect(w, r, next(r.URL.Path), http.StatusFound)
		}
	}
	return []Fault{
		{Path: "/calendar/", Ends: store.Fetched, Serve: calendar},
		{Path: "/growing/", Ends: store.Fetched, Serve: func(w http.ResponseWriter, _ *http.Request, _ int) {
			fmt.Fprint(w, `<a href="left/">left</a><a href="right/">right</a>`)
		}},
		{Path: "/redirect-chain/", Ends: store.Fetched, Serve: redirect(func(path string) string { return path + "x" })},
		{Path: "/redirect-loop", Ends: store.Fetched, Serve: redirect(func(path string) string { return path })},
		{Path: "/redirect-to-forbidden", Ends: store.Fetched, Serve: redirect(func(string) string { return privatePrefix + "moved" })},
	}
}

// ManyLinks is a page with n links, each to another URL that robots.txt
// forbids. pad lengthens them all, at no cost to the page.
func ManyLinks(path, pad string, n int) Fault {
	return Fault{Path: path, Ends: store.Fetched, Serve: func(w http.ResponseWriter, _ *http.Request, _ int) {
		page := fmt.Appendf(nil, `<base href="%s%s/">`, privatePrefix, pad)
		for i := range n {
			page = append(strconv.AppendInt(append(page, "<a href="...), int64(i), 36), '>')
		}
		_, _ = w.Write(page)
	}}
}

// Drip sends that many bytes of a page at once, and the rest slowly for ever.
func Drip(first int) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, r *http.Request, _ int) {
		for chunk := bytes.Repeat([]byte{' '}, first+1); sleep(r, 50*time.Millisecond); chunk = chunk[:1] {
			_, _ = w.Write(chunk)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

// raw answers with text and no help from net/http, then drips more, if any, for ever.
func raw(text, more string) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, _ *http.Request, _ int) {
		conn := hijack(w)
		defer conn.Close()
		for _, err := io.WriteString(conn, text); err == nil && more != ""; _, err = io.WriteString(conn, more) {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func hijack(w http.ResponseWriter) net.Conn {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // HTTP/2, where this resets the stream
	}
	return conn
}

func reset(w http.ResponseWriter, _ *http.Request, _ int) {
	conn := hijack(w)
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	conn.Close()
}

func once(misbehave func(http.ResponseWriter, *http.Request, int)) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, r *http.Request, tries int) {
		if tries == 0 {
			misbehave(w, r, tries)
		}
	}
}

func status(code int) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(code) }
}

func endless(contentType string) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, _ *http.Request, _ int) {
		w.Header().Set("Content-Type", contentType)
		chunk := bytes.Repeat([]byte{' '}, 64<<10)
		for err := error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	}
}

func hugeHeaders(w http.ResponseWriter, _ *http.Request, _ int) {
	long := strings.Repeat("x", 150_000)
	w.Header().Set("Content-Type", "text/html; note="+long)
	for _, name := range []string{"Etag", "Last-Modified", "Content-Language", "X-Robots-Tag"} {
		w.Header().Set(name, long)
	}
}

func calendar(w http.ResponseWriter, r *http.Request, _ int) {
	month, err := time.Parse("/calendar/2006-01", r.URL.Path)
	if err != nil {
		month = time.Date(time.Now().Year()+9, time.December, 1, 0, 0, 0, 0, time.UTC)
	}
	fmt.Fprintf(w, `<h1>%s</h1><a href="%s">next</a>`, month.Format("January 2006"), month.AddDate(0, 1, 0).Format("2006-01"))
}

func encoded(coding string, body func() []byte) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, _ *http.Request, _ int) {
		w.Header().Set("Content-Encoding", coding)
		_, _ = w.Write(body())
	}
}

func compress(compressor func(io.Writer) io.WriteCloser, content []byte, times int) []byte {
	var packed bytes.Buffer
	w := compressor(&packed)
	for range times {
		_, _ = w.Write(content) // a buffer takes all
	}
	w.Close()
	return packed.Bytes()
}

func gzipped(content []byte) []byte {
	return compress(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }, content, 1)
}

// bombOfNothing is a few kilobytes that open into gigabytes of empty gzip
// streams: endless work that never gives a byte to count against a limit.
func bombOfNothing() []byte {
	return gzipped(bytes.Repeat(gzipped(bytes.Repeat(gzipped(nil), 50_000)), 1000))
}
