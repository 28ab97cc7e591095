package fetch

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/crawlvet/crawlvet/internal/version"
)

// Defaults for the zero values of [Options] and [Limits].
const (
	DefaultAgent          = "crawlvet"
	DefaultUserAgent      = DefaultAgent + "/" + version.Number + " (+https://github.com/crawlvet/crawlvet)"
	DefaultTimeout        = 30 * time.Second
	DefaultMaxBody        = 64 << 20
	DefaultRate           = 5
	DefaultRatePerAddress = 50
	DefaultConns          = 2
	DefaultMaxWait        = 2 * time.Minute
)

// Unlimited, as a rate, lifts our own limit. What a site asks for still applies.
const Unlimited = -1

// Options say how requests reach the network. The zero value is safe: it
// refuses private addresses, keeps no cookies and uses no proxy.
type Options struct {
	// UserAgent is sent with every request, whatever the request itself says. If it
	// is empty, a [Transport] keeps a request's own User-Agent that names [Config.Agent].
	UserAgent string
	// Timeout bounds a request and the reading of its body. It starts when the
	// request is sent, after any wait for the host's turn.
	Timeout time.Duration
	// MaxBody is the number of bytes, after decompression, past which reading a
	// body fails with [ErrBodyTooLarge].
	MaxBody int64
	// NoKeepAlive closes each connection after one request. Set it to ask very
	// many hosts once each: otherwise net/http keeps some memory for every host.
	NoKeepAlive bool

	// Header is added to requests for HeaderOrigins and their https twins, and
	// to no others. It is the place for credentials.
	Header        http.Header
	HeaderOrigins []string
	// Cookies keeps the cookies that sites set, in memory.
	Cookies bool
	// HeldCookies are those to start with, and imply Cookies. Each needs a Domain: with a leading
	// dot its subdomains get it too. It is sent where that, its Path and Secure say, until it Expires.
	HeldCookies []*http.Cookie

	// PrivateHosts are the host names or addresses, with no port, that may be
	// private, loopback or link-local. AllowPrivate lifts the guard for all.
	PrivateHosts []string
	AllowPrivate bool

	// Proxy carries every request. It resolves names itself, so the guard then
	// sees only literal addresses and "localhost".
	Proxy *url.URL
	// Resolve sends some hosts to fixed addresses, which may be private.
	Resolve []Route
	// TLS holds extra authorities and the like.
	TLS *tls.Config

	// LookupIP and Dial replace the system's resolver and dialer. Dial is only
	// given addresses that passed the guard.
	LookupIP func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial     func(ctx context.Context, network, address string) (net.Conn, error)
}

// Route sends the connections for one host name and port to an address.
type Route struct {
	Host string
	Port uint16
	Addr netip.Addr
}

// Limits are our own bounds on the load that a server gets. Zero values mean
// the defaults. Crawl-delay, Retry-After and back-off apply on top of them.
type Limits struct {
	// Rate is the requests a second for each host name, or [Unlimited].
	Rate float64
	// Conns is the requests in flight for each host name.
	Conns int
	// RatePerAddress is the requests a second for all names that resolve to one
	// address. Zero means DefaultRatePerAddress or Rate, whichever is higher.
	RatePerAddress float64
}

// WithDefaults returns the limits with each zero value replaced by what it means.
func (l Limits) WithDefaults() Limits {
	if l.Rate == 0 {
		l.Rate = DefaultRate
	}
	if l.Conns <= 0 {
		l.Conns = DefaultConns
	}
	switch {
	case l.RatePerAddress != 0:
	case l.Rate < 0:
		l.RatePerAddress = Unlimited
	default:
		l.RatePerAddress = max(l.Rate, DefaultRatePerAddress)
	}
	return l
}
