package main

import (
	"time"

	"tributary/internal/node"
)

// limits are the flags for what a node may spend on its clients.
type limits struct {
	MemoryLimit    size          `default:"2GiB" help:"The memory that the node stays under: large work spills to disk, waits or is refused."`
	MaxConnections int           `default:"1000" help:"The most connections on the wire protocol, and the most HTTP requests under way."`
	IdleTimeout    time.Duration `default:"8h" help:"How long a client may be silent before its connection is ended."`
}

func (l limits) ofNode() node.Limits {
	return node.Limits{Memory: int64(l.MemoryLimit), Connections: l.MaxConnections, Idle: l.IdleTimeout}
}
