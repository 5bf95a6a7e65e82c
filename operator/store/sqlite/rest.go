package sqlite

import (
	"slices"
	"sync"

	"tributary/operator/store/sqlite/driver"
)

// openFiles has each *file as a key. It is the process's, as SQLite's memory is.
var openFiles sync.Map

// Rest gives the system the memory that SQLite keeps only to be quick. It may be called at any time.
func Rest() {
	for f := range openFiles.Range {
		f.(*file).closeIdle()
	}
	driver.EmptyCaches()
}

// closeIdle keeps one reader, so that the next query need not read the schema again.
func (f *file) closeIdle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.idle) > 1 {
		if !f.idle[0].spare {
			f.full--
		}
		_ = f.idle[0].close() // it has written nothing
		f.idle = slices.Delete(f.idle, 0, 1)
	}
}
