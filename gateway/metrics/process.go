package metrics

import (
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/prometheus/procfs"

	"tributary/internal/release"
)

// Process is what a node was started with.
type Process struct {
	Started        time.Time
	MemoryLimit    int64
	MaxConnections int
}

func (n Node) process(p *page) {
	p.gauge("build_info", "Always 1. The labels say which program this is.", 1,
		label{"version", release.Number}, label{"revision", release.Commit()}, label{"goversion", runtime.Version()})
	p.gauge("start_time_seconds", "When the node started, in seconds since 1970.", float64(n.Process.Started.Unix()))
	p.gauge("goroutines", "Goroutines that exist.", float64(runtime.NumGoroutine()))
	p.gauge("memory_limit_bytes", "The value of --memory-limit.", float64(n.Process.MemoryLimit))
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	p.gauge("memory_heap_bytes", "The live heap at the last collection.", float64(heap[0].Value.Uint64()))

	self, err := procfs.Self()
	if err != nil {
		return // only Linux has /proc
	}
	if stat, err := self.Stat(); err == nil {
		p.gauge("memory_resident_bytes", "The process's resident memory, the engine's included.", float64(stat.ResidentMemory()))
		p.counter("cpu_seconds_total", "The processor time that the process has used.", stat.CPUTime())
	}
	if open, err := self.FileDescriptorsLen(); err == nil {
		p.gauge("open_fds", "Files and sockets that are open.", float64(open))
	}
}
