package cluster

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/argon2"

	"github.com/crawlvet/crawlvet/fetch"
	"github.com/crawlvet/crawlvet/internal/wire"
)

// Secrets are what a process knows and the database never does.
type Secrets struct {
	Header http.Header
	Proxy  *url.URL
	// Cookies are those that the process's own crawl starts with.
	Cookies []*http.Cookie
}

// access is how a crawl reaches sites, but for its secrets.
type access struct {
	Timeout       time.Duration `json:"timeout"`
	MaxBody       int64         `json:"max_body"`
	HeaderOrigins []string      `json:"header_origins,omitempty"` // empty for a crawl with no credentials
	PrivateHosts  []string      `json:"private_hosts,omitempty"`
	AllowPrivate  bool          `json:"allow_private,omitempty"`
	Resolve       []fetch.Route `json:"resolve,omitempty"`
	Trust         wire.Trust    `json:"trust,omitzero"`
	Cookies       bool          `json:"cookies,omitempty"`
	Proxied       bool          `json:"proxied,omitempty"`
}

func accessOf(opts fetch.Options, policy wire.Trust) access {
	a := access{
		Timeout: opts.Timeout, MaxBody: opts.MaxBody, PrivateHosts: opts.PrivateHosts, AllowPrivate: opts.AllowPrivate,
		Resolve: opts.Resolve, Trust: policy, Cookies: opts.Cookies, Proxied: opts.Proxy != nil,
	}
	if len(opts.Header) > 0 {
		a.HeaderOrigins = slices.Compact(slices.Sorted(slices.Values(opts.HeaderOrigins)))
	}
	return a
}

func (a access) signsIn() bool { return len(a.HeaderOrigins) > 0 }

// keyring proves that this process has the secrets that a crawl was given.
type keyring struct {
	Secrets
	salt []byte
	// jar stands for this process's cookies, which no other has.
	jar                       string
	withHeader, withoutHeader func() []byte
}

func newKeyring(secrets Secrets, salt string) *keyring {
	k := &keyring{Secrets: secrets, salt: []byte(salt), jar: rand.Text()}
	k.withHeader = sync.OnceValue(func() []byte { return k.derive(k.Header) })
	k.withoutHeader = sync.OnceValue(func() []byte { return k.derive(nil) })
	return k
}

// derive is slow on purpose: what is stored lets a reader of the database test a guess.
func (k *keyring) derive(header http.Header) []byte {
	if len(header) == 0 && k.Proxy == nil {
		return k.salt
	}
	// Maps print in order of key. The costs are RFC 9106's, for little memory.
	return argon2.IDKey(fmt.Appendf(nil, "%q %v", header, k.Proxy), k.salt, 3, 64<<10, 4, 32)
}

func (k *keyring) key(a access) []byte {
	key := k.withoutHeader
	if a.signsIn() {
		key = k.withHeader
	}
	if a.Cookies {
		return sign(key(), k.jar)
	}
	return key()
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// sealed is an access as it is stored. The proof covers all of it, so that a
// changed row cannot send a worker's credentials to another place.
type sealed struct {
	text  string
	proof []byte
}

func (k *keyring) seal(a access) (sealed, error) {
	text, err := json.Marshal(a)
	return sealed{string(text), sign(k.key(a), string(text))}, err
}

// unfitError says why this process may not work on a crawl.
type unfitError struct{ error }

// open returns the network of a crawl, and a key that other crawls have only if
// a site would show them the same robots.txt.
func (k *keyring) open(s sealed) (opts fetch.Options, robotsKey []byte, err error) {
	var a access
	if err := json.Unmarshal([]byte(s.text), &a); err != nil {
		return opts, nil, err
	}
	if why := k.lacks(a, s); why != "" {
		return opts, nil, unfitError{errors.New(why)}
	}
	opts = fetch.Options{
		Timeout: a.Timeout, MaxBody: a.MaxBody, PrivateHosts: a.PrivateHosts, AllowPrivate: a.AllowPrivate,
		Resolve: a.Resolve, Cookies: a.Cookies, Proxy: k.Proxy,
	}
	if a.Cookies {
		opts.HeldCookies = k.Cookies
	}
	if a.signsIn() {
		opts.Header, opts.HeaderOrigins = k.Header, a.HeaderOrigins
	}
	opts.TLS, err = a.Trust.Config()
	route, routeErr := json.Marshal(access{HeaderOrigins: a.HeaderOrigins, Resolve: a.Resolve, Trust: a.Trust})
	return opts, sign(k.key(a), "robots.txt "+string(route)), cmp.Or(err, routeErr)
}

func (k *keyring) lacks(a access, s sealed) string {
	switch {
	case a.signsIn() && len(k.Header) == 0:
		return "it needs credentials: set $CRAWLVET_USER or $CRAWLVET_HEADER as the crawl command had them"
	case a.Proxied && k.Proxy == nil:
		return "it uses a proxy: set $CRAWLVET_PROXY as the crawl command had it"
	case !a.Proxied && k.Proxy != nil:
		return "it uses no proxy, and this process does"
	case hmac.Equal(sign(k.key(a), s.text), s.proof):
		return ""
	case a.Cookies:
		return "it keeps cookies, which only its own crawl command holds"
	}
	return "its credentials or proxy differ from this process's"
}
