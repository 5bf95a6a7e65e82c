package driver

import (
	"sync"
	_ "unsafe" // for linkname

	"modernc.org/memory"
)

// SQLite's allocator keeps freed memory of every size until it is trimmed, and libc has no call for that.

//go:linkname allocator modernc.org/libc.allocator
var allocator memory.Allocator

//go:linkname allocatorMu modernc.org/libc.allocatorMu
var allocatorMu sync.Mutex

func returnFreed() {
	allocatorMu.Lock()
	defer allocatorMu.Unlock()
	_ = allocator.Trim() // what it cannot unmap is only not returned
}
