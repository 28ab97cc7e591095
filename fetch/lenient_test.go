package fetch_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/testkit/testbrowser"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/robotscache"
	"github.com/crawlvet/crawlvet/weburl"
)

// serveRaw gives every request on a listener these bytes, in writes of at most
// piece. It returns the count of requests.
func serveRaw(t *testing.T, listener net.Listener, answer string, piece int) *atomic.Int32 {
	var requests atomic.Int32
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			t.Cleanup(func() { conn.Close() }) // a browser opens spare connections
			go func() {
				defer conn.Close()
				if _, err := http.ReadRequest(bufio.NewReader(conn)); err != nil {
					return
				}
				requests.Add(1)
				for rest := answer; rest != ""; rest = rest[min(piece, len(rest)):] {
					_, _ = io.WriteString(conn, rest[:min(piece, len(rest))])
				}
			}()
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return &requests
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// rawSite returns the URL of a site that has one answer.
func rawSite(t *testing.T, answer string, piece int) (string, *atomic.Int32) {
	listener := listen(t)
	return "http://" + listener.Addr().String() + "/", serveRaw(t, listener, answer, piece)
}

const (
	atOnce   = 1 << 20
	okLine   = "HTTP/1.1 200 OK\r\n"
	okHTML   = okLine + "Content-Type: text/html; charset=utf-8\r\n"
	russian  = `<title>Привет</title><a href="/мир?q=мир">x</a>`
	in1251   = "<title>\xcf\xf0\xe8\xe2\xe5\xf2</title><a href=\"/\xec\xe8\xf0?q=\xec\xe8\xf0\">x</a>"
	meta1251 = `<meta charset="windows-1251">`
)

func sized(head, body string) string {
	return fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(body), body)
}

func chunked(head, body string) string {
	return fmt.Sprintf("%s\r\n%x\r\n%s\r\n0\r\n\r\n", head, len(body), body)
}

type oddAnswer struct {
	raw    string
	defect wire.Defects
}

// oddFramings are answers with this body that Chromium reads.
func oddFramings(body string) map[string]oddAnswer {
	const inChunks = "Transfer-Encoding: chunked\r\n"
	coded := func(coding, data string) string { return sized(okHTML+"Content-Encoding: "+coding+"\r\n", data) }
	zipped, deflated := compress("gzip", body), compress("deflate", body)
	withStatus := func(line string) string { return sized(line+strings.TrimPrefix(okHTML, okLine), body) }
	return map[string]oddAnswer{
		"well formed":                 {sized(okHTML, body), 0},
		"bare line feeds":             {strings.ReplaceAll(okHTML, "\r", "") + "\n" + body, 0},
		"folded line":                 {sized(okLine+"Content-Type: text/html;\r\n charset=utf-8\r\n", body), 0},
		"chunked with a length":       {chunked(okHTML+inChunks+"Content-Length: 3\r\n", body), 0},
		"zlib":                        {coded("deflate", deflated), 0},
		"space before an extension":   {fmt.Sprintf("%s\r\n%x  ;a=b c\r\n%s\r\n0 ;d\r\n\r\n", okHTML+inChunks, len(body), body), 0},
		"padded chunk size":           {fmt.Sprintf("%s\r\n%x   \r\n%s\r\n0 \r\n\r\n", okHTML+inChunks, len(body), body), 0},
		"chunked twice":               {chunked(okHTML+inChunks+inChunks, body), wire.BadTransferEncoding},
		"chunked, chunked":            {chunked(okHTML+"Transfer-Encoding: chunked, Chunked\r\n", body), wire.BadTransferEncoding},
		"identity":                    {sized(okHTML+"Transfer-Encoding: identity\r\n", body), wire.BadTransferEncoding},
		"untrue gzip, chunked":        {chunked(okHTML+"Transfer-Encoding: gzip, chunked\r\n", body), wire.BadTransferEncoding},
		"chunks with bare line feeds": {fmt.Sprintf("%s\r\n%x\n%s\n0\n\n", okHTML+inChunks, len(body), body), wire.BadChunkLine},
		"chunked in HTTP/1.0":         {withStatus("HTTP/1.0 200 OK\r\n" + inChunks), wire.BadTransferEncoding},
		"no colon":                    {sized(okHTML+"Powered by magic\r\n", body), wire.BadHeaderLine},
		"second status line":          {sized(okLine+okHTML, body), wire.BadHeaderLine},
		"no name":                     {sized(okHTML+": x\r\n", body), wire.BadHeaderLine},
		"odd name":                    {sized(okHTML+"X(é): x\r\n", body), wire.BadHeaderLine},
		"control character":           {sized(okHTML+"X: a\x01b\r\n", body), wire.BadHeaderLine},
		"space before the colon":      {sized(okLine+"Content-Type : text/html; charset=utf-8\r\n", body), wire.BadHeaderLine},
		"indented first line":         {withStatus(okLine + " X: y\r\n"), wire.BadHeaderLine},
		"after early hints":           {"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + sized(okHTML+"oops\r\n", body), wire.BadHeaderLine},
		"blank line first":            {withStatus("\r\n" + okLine), wire.BadStatusLine},
		"lower-case status":           {withStatus("http/1.1 200 ok\r\n"), wire.BadStatusLine},
		"HTTP/2 as text":              {withStatus("HTTP/2 200\r\n"), wire.BadStatusLine},
		"length as a list":            {fmt.Sprintf("%sContent-Length: %d, %[2]d\r\n\r\n%s", okHTML, len(body), body), wire.BadContentLength},
		"length in words":             {okHTML + "Content-Length: 12 bytes\r\n\r\n" + body, wire.BadContentLength},
		"negative length":             {okHTML + "Content-Length: -1\r\n\r\n" + body, wire.BadContentLength},
		"comment after gzip":          {coded("gzip", zipped+"<!-- served from the cache -->"), wire.TrailingBytes},
		"line feed after gzip":        {coded("gzip", zipped+"\n"), wire.TrailingBytes},
		"comment after Brotli":        {coded("br", compress("br", body)+"<!-- cached -->"), wire.TrailingBytes},
		"raw deflate":                 {coded("deflate", deflated[2:len(deflated)-4]), wire.RawDeflate},
		"wrong checksum":              {coded("gzip", zipped[:len(zipped)-8]+"12345678"), wire.WrongChecksum},
	}
}

// oddEncodings are pages that Chromium shows with the title Привет.
func oddEncodings() map[string]oddAnswer {
	typed := func(contentType, body string) string { return sized(okLine+"Content-Type: "+contentType+"\r\n", body) }
	long := "<head><script>/*" + strings.Repeat("x", 3000) + "<meta charset=koi8-r>*/</script>"
	const xml1251 = `<?xml version="1.0" encoding="windows-1251"?>`
	const xhtml = `<html xmlns="http://www.w3.org/1999/xhtml">`
	return map[string]oddAnswer{
		"meta":                   {typed("text/html", meta1251+in1251), 0},
		"late meta":              {typed("text/html", long+meta1251+in1251), wire.LateCharset},
		"late http-equiv":        {typed("text/html", long+`<META HTTP-EQUIV=Content-Type CONTENT="text/html; CHARSET=cp1251">`+in1251), wire.LateCharset},
		"late UTF-8, one stray":  {typed("text/html", long+"<meta charset=utf-8>"+russian+"\xa9 2026"), wire.LateCharset | wire.InvalidUTF8},
		"UTF-8, one stray":       {typed("text/html; charset=utf-8", "\xa9"+russian), wire.InvalidUTF8},
		"two metas":              {typed("text/html", meta1251+"<meta charset=utf-8>"+in1251), 0},
		"repeated attribute":     {typed("text/html", "<meta charset=utf-8 charset=cp1251>"+in1251), 0},
		"unknown label first":    {typed("text/html; charset=none", "<meta charset=bogus>"+meta1251+in1251), 0},
		"meta in a comment":      {typed("text/html", "<!-- <meta charset=koi8-r> -->"+meta1251+in1251), 0},
		"meta says UTF-16":       {typed("text/html", "<meta charset=utf-16>"+russian), 0},
		"mark beats header":      {typed("text/html; charset=cp1251", "\ufeff"+russian), 0},
		"XML declaration":        {typed("text/html", xml1251+in1251), wire.CharsetInXMLOnly},
		"meta beats XML":         {typed("text/html", xml1251+"<meta charset=utf-8>"+russian), 0},
		"XHTML":                  {typed("application/xhtml+xml", xml1251+xhtml+in1251+"</html>"), 0},
		"XHTML ignores meta":     {typed("application/xhtml+xml", xhtml+`<meta charset="cp1251"/>`+russian+"</html>"), 0},
		"same charset twice":     {typed("text/html; charset=cp1251; charset=cp1251", in1251), 0},
		"two charsets":           {typed("text/html; charset=cp1251; charset=utf-8", in1251), wire.ConflictingContentType},
		"no semicolon":           {typed("text/html charset=koi8-r", meta1251+in1251), 0},
		"comment after the type": {typed("text/html(page); charset=cp1251", in1251), 0},
		"bad parameter":          {typed(`text/html;; level; charset="cp1251";`, in1251), 0},
		"two types in a line":    {typed("text/html; charset=utf-8, text/html; charset=cp1251", in1251), wire.ConflictingContentType},
		"charset on one line":    {typed("text/html; charset=cp1251\r\nContent-Type: text/html", in1251), 0},
		"two Content-Types":      {typed("application/octet-stream\r\nContent-Type: text/html; charset=cp1251", in1251), wire.ConflictingContentType},
	}
}

// brokenFramings are answers that cannot be trusted to be whole.
func brokenFramings(body string) map[string]string {
	zipped, deflated := compress("gzip", body), compress("deflate", body)
	whole := chunked(okHTML+"Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n", body)
	afterGzip := sized(okHTML+"Content-Encoding: gzip\r\n", zipped+"<!-- cached -->")
	return map[string]string{
		"no last chunk":          strings.TrimSuffix(whole, "0\r\n\r\n"),
		"space in a chunk size":  strings.TrimSuffix(whole, "0\r\n\r\n") + "0 5\r\n\r\n",
		"short of its length":    okHTML + "oops\r\nContent-Length: 999, 999\r\n\r\n" + body,
		"two lengths":            sized(okHTML+"Content-Length: 3\r\n", body),
		"NUL in the head":        sized(okHTML+"X: \x00\r\n", body),
		"not gzip":               sized(okHTML+"Content-Encoding: gzip\r\n", body),
		"cut in the stray bytes": afterGzip[:len(afterGzip)-3],
		"cut head":               okHTML + "oops\r\nX: y",
		"cut gzip":               sized(okHTML+"Content-Encoding: gzip\r\n", zipped[:len(zipped)-12]),
		"cut gzip trailer":       sized(okHTML+"Content-Encoding: gzip\r\n", zipped[:len(zipped)-4]),
		"cut second gzip stream": sized(okHTML+"Content-Encoding: gzip\r\n", zipped+zipped[:1]),
		"cut raw deflate":        sized(okHTML+"Content-Encoding: deflate\r\n", deflated[2:len(deflated)-12]),
	}
}

// reading is what a client makes of a page.
type reading struct{ Title, Link string }

func loopbackBase(t *testing.T, opts fetch.Options) *fetch.Base {
	opts.PrivateHosts = []string{"127.0.0.1"}
	base, err := fetch.NewBase(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(base.CloseIdleConnections)
	return base
}

func readPage(base *fetch.Base, url string) (reading, wire.Defects, error) {
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	resp, err := base.RoundTrip(req)
	if err != nil {
		return reading{}, 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return reading{}, 0, err
	}
	doc := new(page.Scanner).Scan(resp.Header, body)
	if !page.IsHTML(resp.Header.Get("Content-Type")) || len(doc.Links) == 0 {
		return reading{}, 0, errors.New("not read as a page with a link")
	}
	address, _ := weburl.Parse(url)
	link, err := address.ResolveIn(string(doc.Links[0].Ref), doc.Encoding)
	return reading{page.Title.Of(doc.Facts), link.String()}, wire.DefectsOf(resp) | page.Defects.Of(doc.Facts), err
}

func TestWeReadWhatChromiumReads(t *testing.T) {
	browser, base := testbrowser.Start(t), loopbackBase(t, fetch.Options{})
	for _, answers := range []map[string]oddAnswer{oddFramings(russian), oddEncodings()} {
		for name, answer := range answers {
			t.Run(name, func(t *testing.T) {
				url, _ := rawSite(t, answer.raw, atOnce)
				want := testbrowser.Eval[reading](browser.Open(t, url), "({Title: document.title, Link: document.querySelector('a')?.href})")
				got, defects, err := readPage(base, url)
				if err != nil || got != want || want.Title != "Привет" || defects != answer.defect {
					t.Errorf("we read %+v with the defects %b (%v); Chromium reads %+v", got, defects, err, want)
				}
			})
		}
	}
}

func TestOddAnswerIsReadInPiecesWithOneRequest(t *testing.T) {
	base := loopbackBase(t, fetch.Options{})
	for name, answer := range oddFramings(russian) {
		url, requests := rawSite(t, answer.raw, 1)
		if got, defects, err := readPage(base, url); err != nil || got.Title != "Привет" || defects != answer.defect || requests.Load() != 1 {
			t.Errorf("%s: %+v with the defects %b after %d requests: %v", name, got, defects, requests.Load(), err)
		}
	}
}

func TestEachAnswerOnAKeptConnectionIsRepairedAlone(t *testing.T) {
	listener := listen(t)
	defer listener.Close()
	// The body looks like a head, and must pass untouched.
	const body = "HTTP/1.1 200 OK\r\noops\r\n\r\n" + russian
	answers := []oddAnswer{oddFramings(body)["chunked twice"], oddFramings(body)["chunks with bare line feeds"], oddFramings(body)["well formed"], oddFramings(body)["no colon"]}
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for _, answer := range answers {
			_, _ = http.ReadRequest(bufio.NewReader(conn))
			_, _ = io.WriteString(conn, answer.raw)
		}
	}()
	client := http.Client{Transport: loopbackBase(t, fetch.Options{})}
	for _, answer := range answers {
		resp, err := client.Get("http://" + listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(resp.Body)
		if resp.Body.Close(); err != nil || string(got) != body || wire.DefectsOf(resp) != answer.defect {
			t.Errorf("%q with the defects %b: %v", got, wire.DefectsOf(resp), err)
		}
	}
}

// Chromium guesses at these, so they cannot be held to it.
func TestUndeclaredEncodings(t *testing.T) {
	for body, defect := range map[string]wire.Defects{
		russian + "\xa9 2026": wire.InvalidUTF8,
		"<p>" + strings.Repeat("x", 2000) + "<p>" + meta1251 + in1251:  wire.LateCharset,
		"<p>" + strings.Repeat("x", 2000) + "<p>" + meta1251 + russian: 0,
	} {
		url, _ := rawSite(t, sized(okLine+"Content-Type: text/html\r\n", body), atOnce)
		if got, defects, err := readPage(loopbackBase(t, fetch.Options{}), url); err != nil || got.Title != "Привет" || defects != defect {
			t.Errorf("%q: %+v with the defects %b: %v", body[len(body)-60:], got, defects, err)
		}
	}
}

func TestOddRobotsTxtIsObeyedUnlessItMayBeCut(t *testing.T) {
	const rules = "User-agent: *\nAllow: /open\nDisallow: /closed\n"
	base := loopbackBase(t, fetch.Options{})
	read := func(raw string) *robotscache.Result {
		url, _ := rawSite(t, raw, atOnce)
		address, _ := weburl.Parse(url + "robots.txt")
		result, err := robotscache.Fetch(t.Context(), base, address, robotscache.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	whole, broken := oddFramings(rules), brokenFramings(rules)
	whole["true gzip, chunked"] = oddAnswer{raw: chunked(okHTML+"Transfer-Encoding: gzip, chunked\r\n", compress("gzip", rules))}
	broken["wrong checksum"] = whole["wrong checksum"].raw
	delete(whole, "wrong checksum")
	for name, answer := range whole {
		if result := read(answer.raw); result.File == nil || result.File.Source() != rules {
			t.Errorf("%s: %s", name, result.Describe())
		}
	}
	for name, raw := range broken {
		if result := read(raw); result.File != nil {
			t.Errorf("%s: %s", name, result.Describe())
		}
	}
}

func TestBytesPastTheEndSpoilNoLaterAnswer(t *testing.T) {
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, in, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		for err := error(nil); err == nil; _, err = http.ReadRequest(in.Reader) {
			requests.Add(1)
			_, _ = io.WriteString(conn, sized(okHTML, russian)+"\n<!-- served from the cache -->")
		}
	}))
	defer site.Close()
	base := loopbackBase(t, fetch.Options{})
	for i := range int32(100) {
		if got, defects, err := readPage(base, site.URL); err != nil || got.Title != "Привет" || defects != wire.BytesPastTheEnd || requests.Load() != i+1 {
			t.Fatalf("answer %d: %+v with the defects %b after %d requests: %v", i+1, got, defects, requests.Load(), err)
		}
	}
}
