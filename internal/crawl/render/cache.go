package render

import (
	"bytes"
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps scripts and styles whatever their headers say, as Google does.
// Refusals and passing failures are not kept.
type cache struct {
	mu       sync.Mutex
	answers  *simplelru.LRU[cacheKey, Answer]
	room     int
	underWay map[cacheKey]chan struct{}
}

// cacheKey has the Origin header, since a server's CORS headers depend on it.
type cacheKey struct{ url, origin string }

func newCache(size int) *cache {
	c := &cache{room: size, underWay: map[cacheKey]chan struct{}{}}
	c.answers, _ = simplelru.NewLRU(math.MaxInt, func(key cacheKey, a Answer) { c.room += cost(key, a) })
	return c
}

func cost(key cacheKey, a Answer) int {
	const overhead = 1 << 10
	size := overhead + len(key.url) + len(a.Body)
	for _, values := range a.Header {
		for _, value := range values {
			size += len(value)
		}
	}
	return size
}

// around returns a Fetcher that asks fetch for no file twice, nor for one that another page is fetching.
func (c *cache) around(fetch Fetcher) Fetcher {
	return func(ctx context.Context, request Request) Answer {
		if request.Type != Script && request.Type != Style {
			return fetch(ctx, request)
		}
		key := cacheKey{request.URL, request.Header.Get("Origin")}
		for {
			c.mu.Lock()
			answer, kept := c.answers.Get(key)
			done, underWay := c.underWay[key]
			if !kept && !underWay {
				c.underWay[key] = make(chan struct{})
			}
			c.mu.Unlock()

			if kept {
				return answer
			} else if !underWay {
				return c.finish(key, fetch(ctx, request))
			}
			select {
			case <-done:
			case <-ctx.Done():
				return Answer{Outcome: Failed, Reason: ctx.Err().Error()}
			}
		}
	}
}

// finish keeps an answer if it will last, and wakes those who wait for it.
func (c *cache) finish(key cacheKey, answer Answer) Answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.underWay[key])
	delete(c.underWay, key)
	if answer.Outcome != Fetched || isPassing(answer.Status) {
		return answer
	}
	// A cookie would pass from the page that fetched the file to every other.
	answer.Header = answer.Header.Clone()
	answer.Header.Del("Set-Cookie")
	answer.Body = bytes.Clone(answer.Body[:min(len(answer.Body), MaxFileBytes+1)])
	c.answers.Add(key, answer)
	c.room -= cost(key, answer)
	for c.room < 0 {
		c.answers.RemoveOldest()
	}
	return answer
}
