// Package memory shares out a node's memory limit, and keeps the node under it in three steps.
// Large requests take turns. Once the heap is Tight, what can go to disk does, and no more is kept for later.
// If the heap still outgrows its share, the statements that are running fail.
package memory

import (
	"context"
	"sync"

	"github.com/dustin/go-humanize"

	"tributary/dialect/pgerr"
)

// Budget is one node's memory. A nil Budget limits nothing.
type Budget struct {
	limit int64
	// Each has its own room, as a message holds on to one while its statement waits for the other.
	messages, statements room

	mu sync.Mutex
	// shortage ends, and is replaced, whenever the heap has outgrown its share.
	shortage context.Context
	declare  context.CancelFunc
}

// New shares out a limit in bytes.
func New(limit int64) *Budget {
	b := &Budget{limit: limit, messages: room{size: limit / 8}, statements: room{size: limit / 2}}
	b.shortage, b.declare = context.WithCancel(context.Background())
	return b
}

// Engine is the share for joins, groups and sorts, which lies outside the heap.
func (b *Budget) Engine() int64 { return b.limit / 4 }

// ForMessage waits until a message of this size may be read into memory.
func (b *Budget) ForMessage(ctx context.Context, size int64) (release func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	// Its values are copied out of it.
	return b.take(ctx, &b.messages, 2*size, "message")
}

// ForStatement waits until there is memory to plan a statement that needs about so much.
func (b *Budget) ForStatement(ctx context.Context, bytes int64) (release func(), err error) {
	if b == nil {
		return func() {}, nil
	}
	return b.take(ctx, &b.statements, bytes, "statement")
}

// MayKeep refuses to keep one more thing for a client while the heap is tight.
func (b *Budget) MayKeep(what string) error {
	if b == nil || !Tight() {
		return nil
	}
	return b.refusal("there is no room for another %s", what)
}

// OnShortage has stop called, with the reason, if the heap outgrows its share before forget is called.
func (b *Budget) OnShortage(stop func(error)) (forget func() bool) {
	if b == nil {
		return func() bool { return true }
	}
	b.mu.Lock()
	shortage := b.shortage
	b.mu.Unlock()
	return context.AfterFunc(shortage, func() { stop(b.refusal("the statements that were running needed more than the node has")) })
}

func (b *Budget) declareShortage() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.declare()
	b.shortage, b.declare = context.WithCancel(context.Background())
}

func (b *Budget) refusal(format string, args ...any) error {
	return pgerr.New(pgerr.OutOfMemory, "out of memory: "+format, args...).
		WithDetail("The node's --memory-limit is %s.", spell(b.limit))
}

func spell(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
