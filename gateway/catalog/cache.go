package catalog

import (
	"sync"

	"tributary/ledger"
)

// Cache lets sessions share a view's objects, which take milliseconds to number and which every result's description needs.
// It keeps those of the last view that it saw. The zero value is ready, and is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	view    *ledger.View
	objects map[name]func() *objects
}

// Share has a new snapshot use the same objects as others of its view and database.
func (c *Cache) Share(s *Snapshot) *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.view != s.view {
		c.view, c.objects = s.view, map[name]func() *objects{}
	}
	if shared := c.objects[s.database]; shared != nil {
		s.objects = shared
	}
	c.objects[s.database] = s.objects
	return s
}
