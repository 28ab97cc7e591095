package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/crawlvet/crawlvet/robots"
	"github.com/crawlvet/crawlvet/robotscache"
)

// ErrBodyTooLarge ends the reading of a body that is longer than [Options.MaxBody].
var ErrBodyTooLarge = errors.New("the body is larger than the limit")

// ErrProxyLogin is the proxy's own 407, which says nothing about the site.
var ErrProxyLogin = errors.New("the proxy wants another name and password (407); check --proxy")

// BlockedError reports a request that robots.txt forbids. It was not sent.
type BlockedError struct {
	URL      string
	Decision robots.Decision
}

func (e *BlockedError) Error() string {
	return fmt.Sprintf("%s is blocked by line %d of robots.txt (%s)", e.URL, e.Decision.Line, e.Decision.Rule)
}

// DeferredError reports a request that may not be sent yet. It was not sent,
// and it is not forbidden: try again at Until.
type DeferredError struct {
	Host   string
	Until  time.Time
	Reason string
	// Err is the network error that keeps robots.txt unreachable, if there is one.
	Err error
}

func (e *DeferredError) Error() string {
	return fmt.Sprintf("%s is deferred until %s: %s", e.Host, e.Until.Format(time.DateTime), e.Reason)
}

// Is makes a deferred robots.txt request count as not sent.
func (e *DeferredError) Is(target error) bool { return target == robotscache.ErrNotSent }

func (e *DeferredError) Unwrap() error { return e.Err }

// RefusedError reports a host that the address guard keeps requests from.
type RefusedError struct {
	Host string
	Addr netip.Addr
}

func (e *RefusedError) Error() string {
	where := e.Host + " is a private address"
	if e.Host != e.Addr.String() {
		where = fmt.Sprintf("%s is at the private address %s", e.Host, e.Addr)
	}
	return where + ", which is refused without --allow-private"
}

// TimeoutError reports a request that took longer than [Options.Timeout].
type TimeoutError struct{ After time.Duration }

func (e *TimeoutError) Error() string { return fmt.Sprintf("timed out after %v", e.After) }

// Timeout is what [net/url.Error.Timeout] asks.
func (e *TimeoutError) Timeout() bool { return true }

func (e *TimeoutError) Unwrap() error { return context.DeadlineExceeded }

func isRefused(err error) bool {
	_, refused := errors.AsType[*RefusedError](err)
	return refused
}

// IsNoSuchHost reports whether err says that a host name does not exist.
func IsNoSuchHost(err error) bool {
	dns, ok := errors.AsType[*net.DNSError](err)
	return ok && dns.IsNotFound
}

// IsBadCertificate reports whether err says that a server's certificate is not trusted.
func IsBadCertificate(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

// IsNotTLS reports whether err says that an https URL leads to a server that speaks no TLS.
func IsNotTLS(err error) bool {
	_, ok := errors.AsType[tls.RecordHeaderError](err)
	return ok
}

// IsFinal reports whether trying again soon would only give err again.
func IsFinal(err error) bool {
	return isRefused(err) || IsNoSuchHost(err) || IsBadCertificate(err) || IsNotTLS(err) ||
		errors.Is(err, errOldTLS) || errors.Is(err, ErrProxyLogin)
}
