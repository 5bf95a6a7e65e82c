package memory

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	lookEvery = 20 * time.Millisecond
	// recountEvery is how often a tight heap is collected: nothing else would show that an idle one has shrunk.
	recountEvery = time.Second
)

// tight is the process's, as the heap is.
var tight atomic.Bool

// Tight reports whether the heap is near its share of the limit.
func Tight() bool { return tight.Load() }

// Watch holds the heap to its share until ctx ends. It suits only a node that has the process to itself.
func (b *Budget) Watch(ctx context.Context, log *slog.Logger) {
	if os.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(b.limit / 2))
	}
	defer tight.Store(false)
	tightAbove, shortAbove := b.limit/8*3, b.limit/8*5
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	var counted, logged time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		live := liveHeap()
		// The last collection may have counted statements that have since ended.
		if live > shortAbove || Tight() && time.Since(counted) > recountEvery {
			tight.Store(true)
			runtime.GC()
			live, counted = liveHeap(), time.Now()
		}
		if tight.Store(live > tightAbove); live <= shortAbove {
			continue
		}
		if b.declareShortage(); time.Since(logged) > time.Minute {
			logged = time.Now()
			log.Error("out of memory: the running statements were stopped", "heap", spell(live), "memory_limit", spell(b.limit))
		}
	}
}

func liveHeap() int64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int64(live[0].Value.Uint64())
}
