package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// preferGCPercent sets the collector's pace, unless the user has with GOGC.
func preferGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// crawlMemory leaves room for SQLite's cache and the program itself within 300 MB.
const crawlMemory = 180 << 20

// spareHeap is the garbage that a small heap may gather between two collections.
const spareHeap = 12 << 20

// paceCollector collects a small heap less often, and keeps garbage from doubling
// a large one, until ctx ends. A fixed limit would make the collector run without
// pause once more than that is in use.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for tick := time.Tick(100 * time.Millisecond); ; {
		metrics.Read(inUse)
		live, stacks := inUse[0].Value.Uint64(), inUse[1].Value.Uint64()
		preferGCPercent(int(min(max(100*spareHeap/(live+1), 100), 400)))
		debug.SetMemoryLimit(int64(max(crawlMemory, live+min(live/2, crawlMemory)+stacks)))
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// auditMemory is the memory up to which an audit collects at leisure. Past it, garbage is held to an eighth.
const auditMemory = 145 << 20

// paceAuditCollector keeps garbage small beside a loaded crawl, until ctx ends. Most of
// that is links, which hold no pointers, so it is cheap to collect often.
func paceAuditCollector(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	preferGCPercent(200)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick := time.Tick(10 * time.Millisecond); ; {
		metrics.Read(live)
		const overhead = 16 << 20 // of the runtime, which the limit counts too
		inUse := live[0].Value.Uint64()
		debug.SetMemoryLimit(int64(max(auditMemory, inUse+inUse/8+overhead)))
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
