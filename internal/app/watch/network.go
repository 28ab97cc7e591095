package watch

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"syscall"
	"time"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	// mostWitnesses is how many other sites are asked whether the network works.
	mostWitnesses = 3
	knockTimeout  = 5 * time.Second
)

func (s *site) network() fetch.Options {
	if s.w.Transport != nil {
		return s.w.Transport.Options
	}
	access, err := s.Access(s.Secrets)
	if err != nil { // a file of authorities has gone, which the probe reports
		return fetch.Options{}
	}
	return access.Options
}

// base reaches u, which the user named, as the site's requests would.
func (s *site) base(u weburl.URL) (*fetch.Base, error) {
	options := s.network()
	options.Proxy, options.PrivateHosts = nil, []string{u.Hostname()}
	return fetch.NewBase(options)
}

func (s *site) hostIsGone(ctx context.Context, u weburl.URL) bool {
	base, err := s.base(u)
	return err == nil && s.network().Proxy == nil && fetch.IsNoSuchHost(base.CheckHost(ctx, u))
}

func noHostNamed(u weburl.URL) string { return "there is no host named " + u.Hostname() }

// knock opens a connection and closes it. It returns nil for a host that answers, even to refuse.
func (s *site) knock(ctx context.Context, server *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, knockTimeout)
	defer cancel()
	usualPorts := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	address := net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), usualPorts[server.Scheme]))
	u, err := weburl.Parse("http://" + address)
	if err != nil {
		return err
	}
	base, err := s.base(u)
	if err != nil {
		return err
	}
	conn, err := base.DialContext(ctx, "tcp", address)
	if err == nil {
		conn.Close()
	}
	return err
}

func answers(knockErr error) bool {
	return knockErr == nil || errors.Is(knockErr, syscall.ECONNREFUSED) || errors.Is(knockErr, syscall.ECONNRESET)
}

// isOffline tells whether a site's silence is our own network's fault. It asks no third
// party: the witnesses are the receivers of the site's alerts, and other watched sites.
func (s *site) isOffline(ctx context.Context) bool {
	if proxy := s.network().Proxy; proxy != nil {
		return s.knock(ctx, proxy) != nil
	}
	own := s.server()
	ownErr := s.knock(ctx, own)
	if answers(ownErr) {
		return false
	}
	witnesses := s.witnesses(own)
	knocks := make(chan error, len(witnesses))
	for _, witness := range witnesses {
		go func() { knocks <- s.knock(ctx, witness) }()
	}
	offline := isLocalFailure(ownErr)
	for range witnesses {
		err := <-knocks
		if answers(err) {
			return false
		}
		// A site on the same server went down with this one, and says nothing about our network.
		offline = offline || dialled(err) != dialled(ownErr)
	}
	return offline
}

func (s *site) server() *url.URL {
	u, _ := url.Parse(s.origin) // a prepared origin
	return u
}

func (s *site) witnesses(own *url.URL) (servers []*url.URL) {
	isLocal := func(u *url.URL) bool { return u.Hostname() == "localhost" || wire.IsLoopbackLiteral(u.Hostname()) }
	for _, other := range s.w.sites {
		if server := other.server(); server.Hostname() != own.Hostname() && other.Proxy == "" && len(servers) < mostWitnesses {
			servers = append(servers, server)
		}
	}
	for _, c := range s.couriers {
		servers = append(servers, c.Server())
	}
	// This machine answers with no network at all.
	return slices.DeleteFunc(servers, func(server *url.URL) bool { return isLocal(server) && !isLocal(own) })
}

// isLocalFailure reports that there is no route, or no resolver.
func isLocalFailure(err error) bool {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return isLookup && !lookup.IsNotFound || errors.Is(err, syscall.ENETUNREACH) || errors.Is(err, syscall.ENETDOWN)
}

// dialled returns the IP address that a connection failed to reach, or "" if the name gave none.
func dialled(err error) string {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Addr != nil {
		host, _, _ := net.SplitHostPort(failed.Addr.String())
		return host
	}
	return ""
}
