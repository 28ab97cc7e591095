package cluster

import (
	"context"
	"database/sql"
	"net/netip"
	"time"
)

// keepConnection is how long the address book keeps its connection with nothing to book.
const keepConnection = time.Second

// addressBook gives each request its moment at its address, for all workers together.
// A row of addresses holds the first moment that is free. The requests that come
// while one statement runs share the next, so a busy worker sends few.
type addressBook struct {
	db       *DB
	requests chan *addressRequest
	// conn is kept, or each request would queue for one behind commits that wait for a crawl's lock.
	conn *sql.Conn
}

type addressRequest struct {
	addr string
	gap  time.Duration

	done chan struct{}
	at   time.Time
	err  error
}

func newAddressBook(db *DB) *addressBook {
	return &addressBook{db: db, requests: make(chan *addressRequest)}
}

// Book takes the first free moment of an address, and the gap after it.
func (b *addressBook) Book(ctx context.Context, addr netip.Addr, gap time.Duration) (time.Time, error) {
	r := &addressRequest{addr: addr.String(), gap: gap, done: make(chan struct{})}
	select {
	case b.requests <- r:
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
	select {
	case <-r.done:
		return r.at, r.err
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
}

// serve answers Book until ctx ends.
func (b *addressBook) serve(ctx context.Context) {
	defer b.disconnect()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(keepConnection):
			b.disconnect()
		case first := <-b.requests:
			b.answer(ctx, b.withOthers(first))
		}
	}
}

func (b *addressBook) withOthers(first *addressRequest) []*addressRequest {
	requests := []*addressRequest{first}
	for {
		select {
		case r := <-b.requests:
			requests = append(requests, r)
		default:
			return requests
		}
	}
}

func (b *addressBook) answer(ctx context.Context, requests []*addressRequest) {
	spans := map[string]time.Duration{}
	for _, r := range requests {
		spans[r.addr] += r.gap
	}
	free, err := b.take(ctx, spans)
	if err != nil {
		b.disconnect()
	}
	for _, r := range requests {
		r.at, r.err = free[r.addr], err
		free[r.addr] = r.at.Add(r.gap)
		close(r.done)
	}
}

// take books a span of time at each address, and returns when each begins. It is one
// statement, so a worker that stalls holds no lock, and its order rules out deadlocks.
func (b *addressBook) take(ctx context.Context, spans map[string]time.Duration) (starts map[string]time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, b.db.lease)
	defer cancel()
	starts = map[string]time.Time{}
	if b.conn == nil {
		if b.conn, err = b.db.sql.Conn(ctx); err != nil {
			return starts, err
		}
	}
	var addrs []string
	var seconds []float64
	for addr, span := range spans {
		addrs, seconds = append(addrs, addr), append(seconds, span.Seconds())
	}
	rows, err := b.conn.QueryContext(ctx, `INSERT INTO addresses AS a (address, span, free)
		SELECT address, make_interval(secs => seconds), clock_timestamp() + make_interval(secs => seconds)
			FROM unnest($1::text[], $2::float8[]) wanted (address, seconds) ORDER BY address
		ON CONFLICT (address) DO UPDATE SET span = excluded.span, free = GREATEST(a.free, clock_timestamp()) + excluded.span
		RETURNING address, EXTRACT(epoch FROM free - span - clock_timestamp())::float8`, addrs, seconds)
	if err != nil {
		return starts, err
	}
	defer rows.Close()
	for rows.Next() {
		var addr string
		var wait float64
		if err := rows.Scan(&addr, &wait); err != nil {
			return starts, err
		}
		starts[addr] = time.Now().Add(time.Duration(wait * float64(time.Second)))
	}
	return starts, rows.Err()
}

func (b *addressBook) disconnect() {
	if b.conn != nil {
		b.conn.Close()
		b.conn = nil
	}
}
