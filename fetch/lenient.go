package fetch

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"

	"github.com/crawlvet/crawlvet/internal/wire"
)

// lenientConn is an HTTP/1 connection that repairs the head of each response
// before net/http parses it, so an odd answer costs no second request. Bodies,
// and heads that need no repair, pass through with no copy.
type lenientConn struct {
	net.Conn
	tls *tls.ConnectionState // after the first handshake; nil for plain HTTP
	// awaited is set from a request's start to the first byte of its answer.
	awaited atomic.Pointer[headWatch]

	// Only Read uses these.
	unread  []byte     // to be handed out first
	raw     []byte     // received, and not yet looked at
	interim *headWatch // whose final head is still to come
	err     error      // to be returned once raw and unread are gone
}

// headWatch collects what the connection finds in one request's answer.
type headWatch struct {
	trace   httptrace.ClientTrace
	conn    *lenientConn
	defects atomic.Uint32
}

// watch returns a context whose request tells its connection that a head is next.
func (w *headWatch) watch(ctx context.Context) context.Context {
	w.trace.GotConn = func(info httptrace.GotConnInfo) {
		if w.conn, _ = info.Conn.(*lenientConn); w.conn != nil {
			w.conn.awaited.Store(w)
		}
	}
	return httptrace.WithClientTrace(ctx, &w.trace)
}

// finish gives resp the TLS state that the wrapping hid from net/http, and
// returns the defects of the head and the connection.
func (w *headWatch) finish(resp *http.Response) wire.Defects {
	if w.conn != nil && w.conn.tls != nil {
		resp.TLS = w.conn.tls
	}
	found := wire.Defects(w.defects.Load())
	if resp.TLS != nil && slices.Contains(rsaKeyExchange, resp.TLS.CipherSuite) {
		found |= wire.RSAKeyExchange
	}
	return found
}

func (b *Base) dialPlain(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := b.sockets.dialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &lenientConn{Conn: conn}, nil
}

func (c *lenientConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 && c.interim != nil {
		c.readHead(c.interim)
	}
	if len(c.unread) == 0 && c.err == nil {
		n, err := c.Conn.Read(p)
		// net/http is already reading an idle connection when a request takes it, so look only now.
		if n == 0 || c.awaited.Load() == nil {
			return n, err
		}
		w := c.awaited.Swap(nil)
		if c.renegotiated() {
			w.defects.Or(uint32(wire.Renegotiation))
		}
		if isPlainHead(p[:n]) {
			return n, err
		}
		c.raw, c.err = slices.Clone(p[:n]), err
		c.readHead(w)
	}
	n := copy(p, c.unread)
	if c.unread = c.unread[n:]; len(c.unread) == 0 {
		c.unread = nil
	}
	if n > 0 {
		return n, nil
	}
	return 0, c.err
}

// readHead receives one whole head, and moves it to unread, repaired. What is no
// head, too long or cut short goes there as it is, for net/http to refuse.
func (c *lenientConn) readHead(w *headWatch) {
	c.interim = nil
	start, end := c.receiveHead()
	if end < 0 {
		c.unread, c.raw = c.raw, nil
		return
	}
	head, found, interim := repairHead(c.raw[start:end])
	if start > 0 {
		found |= wire.BadStatusLine
	}
	w.defects.Or(uint32(found))
	if interim {
		c.unread, c.raw, c.interim = head, c.raw[end:], w
	} else {
		c.unread, c.raw = slices.Concat(head, c.raw[end:]), nil
	}
}

// receiveHead reads until raw holds a head. end is -1 if it never will.
func (c *lenientConn) receiveHead() (start, end int) {
	for searched := 0; ; {
		start, more := statusStart(c.raw)
		if start >= 0 {
			if end := headEnd(c.raw, max(start, searched)); end >= 0 {
				return start, end
			}
			searched = len(c.raw) - len("\n\r")
		}
		if start < 0 && !more || c.err != nil || len(c.raw) > maxHeaderBytes {
			return 0, -1
		}
		c.raw = slices.Grow(c.raw, 4096)
		var n int
		n, c.err = c.Conn.Read(c.raw[len(c.raw):cap(c.raw)])
		c.raw = c.raw[:len(c.raw)+n]
	}
}
