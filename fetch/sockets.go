package fetch

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// sockets keeps idle connections from using up files and memory. net/http bounds
// those of HTTP/1 only: over HTTP/2, one for each host seen would stay open.
type sockets struct {
	dial      func(ctx context.Context, network, address string) (net.Conn, error)
	closeIdle func()
	// spare is the number that may be open besides those that await an answer.
	spare          int64
	open, requests atomic.Int64
}

func (s *sockets) dialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if s.open.Load() > s.requests.Load()+s.spare {
		s.closeIdle()
	}
	conn, err := s.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	s.open.Add(1)
	return &socket{Conn: conn, closed: sync.OnceFunc(func() { s.open.Add(-1) })}, nil
}

type socket struct {
	net.Conn
	closed func()
}

func (s *socket) Close() error {
	defer s.closed()
	return s.Conn.Close()
}
