package engine

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/text/encoding"

	"github.com/crawlvet/crawlvet/internal/scope"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	cachedTargets = 1 << 16
	maxCachedKey  = 512
)

// target is a URL with what the scope makes of it alone. Apart from the store's
// own fields, it does not change.
type target struct {
	store.Target
	isWeb, onSite, excluded bool
	dated                   bool // it holds four digits in a row
	trap                    string
}

// targetCache remembers what references resolve to, since most of a page's
// links are also on the pages before it.
type targetCache struct {
	scope *scope.Scope
	mu    sync.Mutex
	lru   *simplelru.LRU[string, *target] // nil for a reference that is no URL
}

func newTargetCache(sc *scope.Scope) *targetCache {
	lru, _ := simplelru.NewLRU[string, *target](cachedTargets, nil) // the only error is for a size below one
	return &targetCache{scope: sc, lru: lru}
}

func (c *targetCache) get(key string) (*target, bool) {
	c.mu.Lock()
	t, ok := c.lru.Get(key)
	c.mu.Unlock()
	// The scope only grows, so only "off the site" can go stale.
	return t, ok && (t == nil || t.onSite || !c.scope.Contains(t.URL.Origin()))
}

func (c *targetCache) put(key string, t *target) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lru.Add(key, t)
}

// prepare is classify after --drop-param.
func (c *targetCache) prepare(u weburl.URL) *target {
	if len(c.scope.DropParams) > 0 && c.scope.Contains(u.Origin()) {
		u = u.WithoutParams(c.scope.DropParams)
	}
	return c.classify(u)
}

func (c *targetCache) classify(u weburl.URL) *target {
	t := &target{Target: store.Target{URL: u}, isWeb: isWeb(u), onSite: c.scope.Contains(u.Origin())}
	if t.onSite {
		t.excluded, t.trap, t.dated = c.scope.Excludes(u.Target()), scope.Trap(u), scope.HasYear(u.Target())
	}
	return t
}

// fromBefore returns the target of each link of the crawl before.
func (c *targetCache) fromBefore(ctx context.Context, crawl *store.Crawl, links []store.Link) ([]*target, error) {
	key := func(id store.ID) string { return "#" + strconv.FormatInt(int64(id), 36) }
	targets := make([]*target, len(links))
	missing := map[store.ID]*target{}
	var ids []store.ID
	for i, link := range links {
		if t, ok := c.get(key(link.To)); ok {
			targets[i] = t
		} else if _, asked := missing[link.To]; !asked {
			missing[link.To], ids = nil, append(ids, link.To)
		}
	}
	if ids == nil {
		return targets, nil
	}
	err := crawl.URLsBefore(ctx, ids, func(id store.ID, u weburl.URL) {
		missing[id] = c.classify(u)
		c.put(key(id), missing[id])
	})
	for i, link := range links {
		if targets[i] == nil {
			targets[i] = missing[link.To]
		}
	}
	return targets, err
}

// resolver resolves the references of one page.
type resolver struct {
	cache    *targetCache
	base     weburl.URL
	folder   string // base, up to its path's last slash
	encoding encoding.Encoding
	key      *[]byte
}

func newResolver(cache *targetCache, base weburl.URL, enc encoding.Encoding, scratch *[]byte) resolver {
	folder := base.String()[:len(base.Origin())+strings.LastIndexByte(base.Path(), '/')+1]
	return resolver{cache, base, folder, enc, scratch}
}

// resolve returns nil for a reference that is no URL to crawl, such as mailto:.
func (r *resolver) resolve(ref []byte) *target {
	if i := bytes.IndexByte(ref, '#'); i >= 0 {
		ref = ref[:i+1] // the # stays, or a space before it would be trimmed
	}
	stem := r.stem(ref)
	if stem == "" || len(stem)+len(ref) > maxCachedKey {
		return r.resolveAnew(ref)
	}
	key := append(append(append((*r.key)[:0], stem...), ' '), ref...)
	*r.key = key
	t, ok := r.cache.get(unsafe.String(&key[0], len(key))) // a look-up keeps no key
	if !ok {
		t = r.resolveAnew(ref)
		r.cache.put(string(key), t)
	}
	return t
}

// stem is as much of the base as the reference depends on, or "" if that is all
// of it or the page's encoding too.
func (r *resolver) stem(ref []byte) string {
	switch {
	case len(ref) == 0 || ref[0] <= ' ' || ref[0] == '?' || ref[0] == '#':
		return ""
	case r.encoding != nil && bytes.IndexByte(ref, '?') >= 0:
		return ""
	case ref[0] == '/' || bytes.HasPrefix(ref, []byte("https://")) || bytes.HasPrefix(ref, []byte("http://")):
		return r.base.Origin()
	case bytes.IndexByte(ref, ':') >= 0: // "http:?q" is relative to the whole base
		return ""
	}
	return r.folder
}

func (r *resolver) resolveAnew(ref []byte) *target {
	u, err := r.base.ResolveIn(string(ref), r.encoding)
	if err != nil {
		return nil
	}
	return r.cache.prepare(u)
}

// copyCounter counts the URLs that differ only in the query and show the same
// content, as a session id in every link makes them.
type copyCounter struct {
	mu     sync.Mutex
	counts *simplelru.LRU[[2]uint64, int]
}

func newCopyCounter() *copyCounter {
	counts, _ := simplelru.NewLRU[[2]uint64, int](1<<14, nil) // the only error is for a size below one
	return &copyCounter{counts: counts}
}

func (c *copyCounter) add(u weburl.URL, content uint64) int {
	address, _, varies := strings.Cut(u.String(), "?")
	if before, _, found := strings.Cut(address, ";"); found { // ;jsessionid=
		address, varies = before, true
	}
	if !varies {
		return 1
	}
	key := [2]uint64{xxhash.Sum64String(address), content}
	c.mu.Lock()
	defer c.mu.Unlock()
	n, _ := c.counts.Get(key)
	c.counts.Add(key, n+1)
	return n + 1
}
