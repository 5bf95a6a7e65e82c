package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"tributary/gateway/pgwire"
	"tributary/gateway/rest"
	"tributary/internal/ceiling"
	"tributary/internal/memory"
	"tributary/operator/store/sqlite"
)

// Limits are what a node may spend on its clients. Each that is zero has its default.
type Limits struct {
	// Memory is in bytes. Giving it also has the heap watched, which suits only a node that has the process to itself.
	Memory int64
	// Connections bounds those of the wire protocol, and apart from them the HTTP requests under way.
	Connections int
	Idle        time.Duration
}

func (l Limits) check() error {
	switch {
	case l.Memory != 0 && l.Memory < ceiling.LeastMemory:
		return fmt.Errorf("--memory-limit must be at least %dMiB", ceiling.LeastMemory>>20)
	case l.Connections < 0:
		return errors.New("--max-connections must not be negative")
	case l.Idle < 0:
		return errors.New("--idle-timeout must not be negative")
	}
	return nil
}

func (n *Node) budgetMemory() error {
	l := n.config.Limits
	if err := l.check(); err != nil {
		return err
	}
	n.memory = memory.New(cmp.Or(l.Memory, ceiling.DefaultMemory))
	if l.Memory != 0 {
		n.background(func(ctx context.Context) { n.memory.Watch(ctx, n.config.Log) })
	}
	return nil
}

// restWhenIdle acts on the whole process, as watching the heap does.
func (n *Node) restWhenIdle() {
	if n.config.Limits.Memory == 0 {
		return
	}
	n.background(func(ctx context.Context) {
		memory.Rest(ctx, func() {
			sqlite.Rest()
			n.gateway.Network.Engine.Rest()
		}, func() {
			if n.gateway.Network.Engine.Forget(); n.operator != nil {
				n.operator.ForgetDirectories(ctx)
			}
		})
	})
}

func (l Limits) ofWire() pgwire.Limits {
	return pgwire.Limits{Connections: cmp.Or(l.Connections, ceiling.DefaultConnections), Idle: cmp.Or(l.Idle, ceiling.DefaultIdle)}
}

func (n *Node) httpLimits() rest.Limits {
	l := n.config.Limits.ofWire()
	return rest.Limits{Requests: l.Connections, Idle: l.Idle, Memory: n.memory}
}
