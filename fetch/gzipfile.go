package fetch

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"

	"github.com/crawlvet/crawlvet/internal/wire"
)

// usualGzipRatio is more than archives and dumps shrink by. A bomb shrinks a thousandfold.
const usualGzipRatio = 20

// offerGzipFile lets colly open a gzip file, such as sitemap.xml.gz, as it does on its own
// transport. Other clients get the same bytes as ever. colly puts no limit on what it
// opens, so a file that would swell past both maxBody and the usual ratio is cut short.
func offerGzipFile(resp *http.Response, maxBody int64) {
	named := strings.HasSuffix(strings.ToLower(resp.Request.URL.Path), ".xml.gz")
	if !named && !strings.Contains(strings.ToLower(resp.Header.Get("Content-Type")), "gzip") {
		return
	}
	buffered := bufio.NewReader(resp.Body)
	var body io.Reader = buffered
	if wire.StartsWithGzip(buffered) {
		body, resp.Uncompressed = &gzipFile{source: source{r: buffered}, maxOpened: maxBody}, false
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{body, resp.Body}
}

// gzipFile passes a file on as it is, and opens it on the side to learn its size.
type gzipFile struct {
	source            source
	opener            *gzip.Reader
	opened, maxOpened int64
	err               error // that ended the opening
}

// source keeps what the opener has read, until it is passed on.
type source struct {
	r      io.Reader
	unread bytes.Buffer
	size   int64
	err    error
}

func (s *source) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	s.unread.Write(p[:n])
	s.size += int64(n)
	return n, s.err
}

func (f *gzipFile) Read(p []byte) (int, error) {
	for f.source.unread.Len() == 0 && f.err == nil {
		f.err = f.openMore()
	}
	switch {
	case f.opened > max(f.maxOpened, usualGzipRatio*f.source.size):
		return 0, ErrBodyTooLarge
	case f.source.unread.Len() > 0:
		return f.source.unread.Read(p)
	case f.source.err != nil:
		return 0, f.source.err
	}
	return f.source.r.Read(p) // what follows the gzip data, or a fault in it, is the caller's to judge
}

func (f *gzipFile) openMore() (err error) {
	if f.opener == nil {
		f.opener, err = gzip.NewReader(&f.source)
		return err
	}
	n, err := io.CopyN(io.Discard, f.opener, 32<<10)
	f.opened += n
	return err
}
