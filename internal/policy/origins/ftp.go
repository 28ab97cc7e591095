package origins

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/textproto"

	"github.com/jlaffaye/ftp"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/robots"
)

// retrieve puts an FTP outcome in HTTP's terms: 404 for no such file, 403 for
// no anonymous access, and an error for whatever settles nothing.
func (t *Transport) retrieve(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeoutCause(req.Context(), t.timeout, &fetch.TimeoutError{After: t.timeout})
	defer cancel() // which closes the connections
	body, err := t.download(ctx, req.URL.Hostname(), cmp.Or(req.URL.Port(), "21"), req.URL.Path)
	status := http.StatusOK
	reply, _ := errors.AsType[*textproto.Error](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, errNoFile):
		status = http.StatusNotFound
	case reply != nil && reply.Code == ftp.StatusNotLoggedIn:
		status = http.StatusForbidden
	default:
		return nil, fmt.Errorf("FTP: %w", err)
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body)), Request: req}, nil
}

var errNoFile = errors.New("no such file")

func (t *Transport) download(ctx context.Context, host, port, path string) ([]byte, error) {
	server, err := ftp.Dial(net.JoinHostPort(host, port), ftp.DialWithDisabledUTF8(true),
		ftp.DialWithDialFunc(func(network, address string) (net.Conn, error) {
			// The data connection too goes to the host by name, through the guard.
			_, port, _ := net.SplitHostPort(address)
			conn, err := t.base.DialContext(ctx, network, net.JoinHostPort(host, port))
			if err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { conn.Close() })
			return cappedConn{conn, io.LimitReader(conn, 2*robots.MaxSize)}, nil
		}))
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Quit() }()
	if err := server.Login("anonymous", "crawlvet@"); err != nil {
		return nil, err
	}
	file, err := server.Retr(path)
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code == ftp.StatusFileUnavailable {
		return nil, errNoFile
	} else if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(file, robots.MaxSize+1))
	if err != nil || len(body) > robots.MaxSize {
		return body, err
	}
	// Only the closing reply tells a whole file from a cut one.
	return body, file.Close()
}

// cappedConn bounds a reply that never ends.
type cappedConn struct {
	net.Conn
	capped io.Reader
}

func (c cappedConn) Read(buf []byte) (int, error) { return c.capped.Read(buf) }
