package database

import (
	"context"
	"maps"
	"math"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// reserveAhead is how many numbers beyond those asked for are made durable at once. A crash skips them.
// A bulk load reserves for reserveCalls more calls like its own, so that it seldom waits for a commit.
const reserveAhead, reserveCalls = 1024, 16

type counterName struct {
	generation tree.Generation
	column     tree.AttrID
}

// counter may hand out the numbers from next up to limit, which is the one in the books.
type counter struct{ id, next, limit int64 }

type counters struct {
	mu   sync.Mutex
	open map[counterName]counter
	// set is what CounterSet gives, once that is known.
	set string
}

// Reserve takes count numbers, which count from 1, from a column's durable counter and gives the first.
func (db *Database) Reserve(ctx context.Context, g tree.Generation, column tree.AttrID, count int64) (int64, error) {
	db.counters.mu.Lock()
	defer db.counters.mu.Unlock()
	name := counterName{g, column}
	known, open := db.counters.open[name]
	c := known
	if !open || count < 0 || count > c.limit-c.next {
		err := db.shared(ctx, func(tx *transaction) (err error) {
			if c = known; !open {
				if c, err = tx.readCounter(name); err != nil {
					return err
				}
			}
			ahead := max(reserveAhead, reserveCalls*min(count, rows.ChunkSize))
			if count < 0 || count > math.MaxInt64-ahead-c.next {
				return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, "a serial column has no %d numbers left", count)
			}
			c.limit = c.next + count + ahead
			return tx.saveCounter(name, c.id, c.limit)
		})
		if err != nil {
			return 0, err
		}
	}
	if db.counters.open == nil {
		db.counters.open = map[counterName]counter{}
	}
	c.next += count
	db.counters.open[name] = c
	return c.next - count, nil
}

// RestartCounters makes a table's counters begin at 1 again.
func (db *Database) RestartCounters(ctx context.Context, g tree.Generation) error {
	return db.withoutCounters(ctx, g, func(*transaction) error { return nil })
}

// withoutCounters removes a table's counters, in one transaction with other work.
func (db *Database) withoutCounters(ctx context.Context, g tree.Generation, work func(*transaction) error) error {
	db.counters.mu.Lock()
	defer db.counters.mu.Unlock()
	maps.DeleteFunc(db.counters.open, func(name counterName, _ counter) bool { return name.generation == g })
	return db.alone(ctx, func(tx *transaction) error {
		if err := erase(tx, counterBook, g); err != nil {
			return err
		}
		return work(tx)
	})
}

// returnReserved gives back the numbers that were not used, so that a restart leaves no gap.
func (db *Database) returnReserved(ctx context.Context) error {
	db.counters.mu.Lock()
	defer db.counters.mu.Unlock()
	open := db.counters.open
	if db.counters.open = nil; len(open) == 0 {
		return nil
	}
	return db.alone(ctx, func(tx *transaction) error {
		for name, c := range open {
			if err := tx.saveCounter(name, c.id, c.next); err != nil {
				return err
			}
		}
		return nil
	})
}

func (name counterName) key() rows.Row {
	return rows.Row{types.NewStr(string(name.generation)), types.NewStr(string(name.column))}
}

func (tx *transaction) readCounter(name counterName) (counter, error) {
	found, err := tx.Find(counterBook, []int{0, 1}, []rows.Row{name.key()})
	if len(found) == 0 {
		return counter{id: tx.newID(), next: 1}, err
	}
	return counter{id: identity(found[0]), next: found[0][2].Int()}, err
}

func (tx *transaction) saveCounter(name counterName, id, next int64) error {
	return tx.Put(counterBook, append(name.key(), types.NewInt(next), types.NewInt(id)))
}
