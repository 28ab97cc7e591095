package engine

import (
	"bytes"
	"hash/maphash"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/crawlvet/crawlvet/internal/crawl/scope"
	"github.com/crawlvet/crawlvet/internal/read/page"
	"github.com/crawlvet/crawlvet/internal/store"
	"github.com/crawlvet/crawlvet/weburl"
)

const (
	targetsPerGeneration = 1 << 16
	textPerGeneration    = 8 << 20
	linksAtOnce          = 64
	maxCachedURL         = 1024 // with the base that it is resolved against
)

// target is a URL with what the scope makes of it alone. Apart from the store's
// own fields, it does not change.
type target struct {
	store.Target
	isWeb, onSite, excluded bool
	dated                   bool // it could be a calendar's step
	trap                    string
}

// targetCache remembers what references resolve to, since most of a page's
// links are also on the pages before it. It is read for every link, where the
// list of an LRU cache cost a tenth of a crawl; so it forgets in bulk what a whole
// generation has not asked for.
type targetCache struct {
	scope *scope.Scope
	seeds [2]maphash.Seed

	mu         sync.Mutex
	young, old map[targetKey]*target // nil for a reference that is no URL
	youngText  int
}

// targetKey is a hash of 128 bits under secret seeds, so no two collide in practice.
type targetKey [2]uint64

func newTargetCache(sc *scope.Scope) *targetCache {
	return &targetCache{scope: sc, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, young: map[targetKey]*target{}}
}

func (c *targetCache) keyOf(s string) targetKey {
	return targetKey{maphash.String(c.seeds[0], s), maphash.String(c.seeds[1], s)}
}

// keyWithin is the key of a reference that is resolved against what stem is the key of.
func (c *targetCache) keyWithin(stem targetKey, ref []byte) targetKey {
	// Crossed, or a stem and a reference that changed places would have one key.
	return targetKey{stem[1] + maphash.Bytes(c.seeds[0], ref), stem[0] - maphash.Bytes(c.seeds[1], ref)}
}

func (c *targetCache) get(key targetKey) (*target, bool) {
	c.mu.Lock()
	t, ok := c.young[key]
	if !ok {
		if t, ok = c.old[key]; ok {
			c.add(key, t)
		}
	}
	c.mu.Unlock()
	// The scope only grows, so only "off the site" can go stale.
	return t, ok && (t == nil || t.onSite || !c.scope.Contains(t.URL.Origin()))
}

func (c *targetCache) put(key targetKey, t *target) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(key, t)
}

func (c *targetCache) add(key targetKey, t *target) {
	if len(c.young) >= targetsPerGeneration || c.youngText >= textPerGeneration {
		c.old, c.young, c.youngText = c.young, map[targetKey]*target{}, 0
	}
	c.young[key] = t
	if t != nil {
		c.youngText += len(t.URL.String())
	}
}

func (c *targetCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.youngText = map[targetKey]*target{}, nil, 0
}

// targetOf is classify for a URL that many links will lead to.
func (c *targetCache) targetOf(u weburl.URL) *target {
	key := c.keyOf(u.String())
	t, ok := c.get(key)
	if !ok {
		t = c.classify(u)
		c.put(key, t)
	}
	return t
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

// resolver resolves the references of one page.
type resolver struct {
	cache    *targetCache
	base     weburl.URL
	encoding encoding.Encoding
	// The keys of the base's origin, and of the base up to its path's last slash.
	origin, folder targetKey
}

func newResolver(cache *targetCache, base weburl.URL, enc encoding.Encoding) resolver {
	folder := base.String()[:len(base.Origin())+strings.LastIndexByte(base.Path(), '/')+1]
	return resolver{cache, base, enc, cache.keyOf(base.Origin()), cache.keyOf(folder)}
}

// lookUp sets targets[i] to what the cache lately held for links[i], or to nil.
// Taken together, the look-ups wait for memory at the same time and not in turn.
func (r *resolver) lookUp(links []page.Link, targets *[linksAtOnce]*target) {
	var keys [linksAtOnce]targetKey
	for i := range links {
		keys[i], _ = r.key(links[i].Ref)
	}
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	for i := range links {
		targets[i] = r.cache.young[keys[i]]
	}
}

// key returns false, and a key that is never stored, for a reference that cannot be cached.
func (r *resolver) key(ref []byte) (targetKey, bool) {
	if i := bytes.IndexByte(ref, '#'); i > 0 && ref[i-1] > ' ' { // a space that came last would be trimmed
		ref = ref[:i]
	}
	stem, cacheable := r.stem(ref)
	if !cacheable {
		return targetKey{}, false
	}
	return r.cache.keyWithin(stem, ref), true
}

// resolve returns nil for a reference that is no URL to crawl, such as mailto:.
func (r *resolver) resolve(ref []byte) *target {
	key, cacheable := r.key(ref)
	if !cacheable {
		return r.resolveAnew(ref)
	}
	t, ok := r.cache.get(key)
	if !ok {
		t = r.resolveAnew(ref)
		r.cache.put(key, t)
	}
	return t
}

// stem is the key of as much of the base as the reference depends on. It reports
// false if that is all of it, or the page's encoding too.
func (r *resolver) stem(ref []byte) (targetKey, bool) {
	switch {
	case len(ref) == 0 || len(ref)+len(r.base.String()) > maxCachedURL || ref[0] <= ' ' || ref[0] == '?' || ref[0] == '#':
		return targetKey{}, false
	case r.encoding != nil && bytes.IndexByte(ref, '?') >= 0:
		return targetKey{}, false
	case ref[0] == '/' || bytes.HasPrefix(ref, []byte("https://")) || bytes.HasPrefix(ref, []byte("http://")):
		return r.origin, true
	}
	return r.folder, bytes.IndexByte(ref, ':') < 0 // "http:?q" is relative to the whole base
}

func (r *resolver) resolveAnew(ref []byte) *target {
	u, err := r.base.ResolveIn(string(ref), r.encoding)
	if err != nil {
		return nil
	}
	return r.cache.prepare(u)
}
