package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// garbageFloor is how much garbage may gather before a collection, however small the live heap.
// Rows stream through a node that keeps few of them, so Go's default would collect hundreds of times a second.
const garbageFloor = 64 << 20

// paceCollector applies garbageFloor from now on, unless the user has tuned the collector.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

// pace runs again after each collection, which frees the object that it leaves behind.
func pace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

// growthPercent is the GOGC for a live heap. Go's least heap, 4 MB, grows with that percentage too.
func growthPercent(live uint64) int {
	return int(max(100, 100*garbageFloor/max(live, 4<<20)))
}
