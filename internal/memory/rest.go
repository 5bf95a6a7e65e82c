package memory

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// A process is idle once it has allocated less than quietBytes in each of quietLooks looks. Heartbeats,
// gossip and a scrape of the metrics stay below that, and some tens of queries do not.
const (
	restLookEvery = 5 * time.Second
	quietLooks    = 2
	quietBytes    = 4 << 20

	// restAbove is the resident size below which caches are left warm.
	restAbove = 64_000_000
	// restPause follows a rest that left the process larger than that, as it holds that much for its clients or its ledger.
	restPause = 30 * time.Second
)

// Rest gives memory back to the system whenever the process is idle, until ctx ends.
// It calls free to empty caches and allocators, and forget, for what is slow to compute again, only once that has not been enough.
func Rest(ctx context.Context, free, forget func()) {
	// Much of the program has been read only to load and initialise it.
	unmapProgram(false)
	ticker := time.NewTicker(restLookEvery)
	defer ticker.Stop()
	looks, resting := idleness{allocated: allocated()}, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch idle := looks.idle(allocated()); {
		case resting && looks.busy:
			resting = false
			unmapProgram(false)
		case idle && !lean():
			if resting {
				forget()
			}
			free()
			runtime.GC() // a sync.Pool keeps its contents through one collection
			debug.FreeOSMemory()
			resting = true
			unmapProgram(true)
			looks.rested(lean())
		}
	}
}

// idleness counts quiet looks.
type idleness struct {
	allocated uint64
	quiet     int
	// busy says that the last look was not quiet.
	busy bool
}

// idle takes a look, at the bytes that have ever been allocated.
func (i *idleness) idle(allocated uint64) bool {
	i.busy = allocated-i.allocated >= quietBytes
	if i.quiet++; i.busy {
		i.quiet = 0
	}
	i.allocated = allocated
	return i.quiet >= quietLooks
}

func (i *idleness) rested(lean bool) {
	if i.quiet = 0; !lean {
		i.quiet = quietLooks - int(restPause/restLookEvery)
	}
}

func lean() bool {
	size, known := resident()
	return known && size <= restAbove
}

func allocated() uint64 {
	total := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(total)
	return total[0].Value.Uint64()
}
