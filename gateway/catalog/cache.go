package catalog

import (
	"sync"

	"tributary/gateway/computed"
	"tributary/ledger"
)

// Cache lets sessions share a view's objects, which take milliseconds to number and which every result's description needs.
// It keeps those of the last view that it saw. The zero value is ready, and is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	view    *ledger.View
	objects map[name]shared
}

type shared struct {
	computed *computed.Set
	objects  func() *objects
}

// Share has a new snapshot use the same objects as others of its view and database.
func (c *Cache) Share(s *Snapshot) *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.view != s.view {
		c.view, c.objects = s.view, map[name]shared{}
	}
	if known, ok := c.objects[s.database]; ok && known.computed == s.computed {
		s.objects = known.objects
	}
	c.objects[s.database] = shared{s.computed, s.objects}
	return s
}
