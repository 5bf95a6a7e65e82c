// Package serial gives out the numbers of serial columns.
//
// A node claims blocks of a column's values in the ledger, so no two operators
// share one. A durable counter beside the rows says how far through its blocks the node is.
// Blocks are claimed for one set of counters, so a database that was wiped or restored takes fresh ones.
package serial

import (
	"context"
	"errors"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/database"
)

// Counters are those of one table on one node. They are safe for concurrent use.
type Counters struct {
	Node   string
	Ledger *ledger.Ledger
	// Publish applies changes, and levels the ledger with the live nodes.
	Publish  func(context.Context, ...ledger.Change) error
	Database *database.Database

	// mu keeps a block from being used between its claim and its announcement.
	mu sync.Mutex
}

// Draw puts a column's next numbers in dst.
func (c *Counters) Draw(ctx context.Context, t *schema.Table, id tree.AttrID, dst []int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	first, err := c.Database.Reserve(ctx, t.Generation, id, int64(len(dst)))
	if err != nil {
		return err
	}
	return c.numbers(ctx, t, id, first, dst)
}

// Peek puts in dst the numbers that a column would give after used others, had it started again. No counter moves.
func (c *Counters) Peek(ctx context.Context, t *schema.Table, id tree.AttrID, used int64, dst []int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.numbers(ctx, t, id, used+1, dst)
}

// Restart makes each column go on as if it had given out only so many numbers.
func (c *Counters) Restart(ctx context.Context, g tree.Generation, used map[tree.AttrID]int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.Database.RestartCounters(ctx, g); err != nil {
		return err
	}
	for id, count := range used {
		if _, err := c.Database.Reserve(ctx, g, id, count); err != nil {
			return err
		}
	}
	return nil
}

// numbers puts in dst the values that the counts from first on stand for, and claims blocks until there are enough.
func (c *Counters) numbers(ctx context.Context, t *schema.Table, id tree.AttrID, first int64, dst []int64) error {
	set, err := c.Database.CounterSet(ctx)
	if err != nil {
		return err
	}
	holder := c.Node + "/" + set
	for !fill(dst, first, c.Ledger.View().Blocks(t.Generation, id, holder)) {
		// A claim's rivals must be heard of before it is used, whatever becomes of this statement.
		if err := errors.Join(c.Publish(context.WithoutCancel(ctx), ledger.ClaimBlock(t, id, holder)), ctx.Err()); err != nil {
			return err
		}
		if c.Ledger.View().Dropped(t.Generation) {
			return pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, t.Name)
		}
	}
	return nil
}

func fill(dst []int64, first int64, blocks []ledger.Block) (enough bool) {
	skip := first - 1
	for _, b := range blocks {
		size := b.Last - b.First + 1
		for ; skip < size && len(dst) > 0; skip++ {
			dst[0], dst = b.First+skip, dst[1:]
		}
		skip -= size
	}
	return len(dst) == 0
}
