package database

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// An idle replica looks for other programs' writes every followPeriod. A table whose adoption has failed is left alone for stallPeriod.
const followPeriod, stallPeriod = 250 * time.Millisecond, 10 * time.Second

// following is how the database keeps up with other programs.
type following struct {
	// told is set once it is known whether there are replicas. Until then triggers stay as the last process left them.
	told  atomic.Bool
	start sync.Once
	timer sync.WaitGroup
	// stalls is the writer's alone.
	stalls map[tree.Generation]stall
}

type stall struct {
	cause error
	until time.Time
}

// errStalled has a transaction begin again, without the table that failed.
var errStalled = errors.New("other programs' writes to a table could not be adopted")

var (
	anyCaptured    = bare(store.CapturedBook.Name).Scan().Limited(tree.Int8(1), nil)
	newestCaptured = func() *tree.Rel {
		scan := store.CapturedBook.Scan()
		args := []*tree.Expr{scan.Columns[capturedIdentity].Ref()}
		newest := tree.GroupCall{Column: tree.Column{ID: tree.IDsAfter(scan).Next(), Type: types.Int8},
			Func: builtin.Fitting("max", args).Signature(), Args: args}
		return scan.Grouped(tree.Pass(scan.Columns[:1]), []tree.GroupCall{newest})
	}()
)

// followOthers starts the timer, unless there is nothing to capture and nothing to release.
func (db *Database) followOthers(keep bool) {
	f := &db.following
	if f.told.Store(true); !keep && db.catalog.Load().unready(false) == nil {
		return
	}
	f.start.Do(func() {
		f.timer.Go(func() {
			for ticks := time.Tick(followPeriod); ; {
				select {
				case <-ticks:
					_ = db.Adopt(db.life) // the next tick tries again, and a failing store shows in every other call
				case <-db.life.Done():
					return
				}
			}
		})
	})
}

// unready lists the tables whose capture must begin, or end.
func (c *catalog) unready(keep bool) (tables []*table) {
	for _, t := range c.tables {
		if t.Captured != keep && !t.Definition.Registered {
			tables = append(tables, t)
		}
	}
	return tables
}

// Adopt puts in the log what other programs have committed so far. It writes nothing if there is nothing.
// An error about one table leaves the others adopted.
func (db *Database) Adopt(ctx context.Context) error {
	if keep := db.keep.Load(); db.catalog.Load().unready(keep) == nil {
		if waiting, err := db.hasCaptured(ctx, keep); !waiting {
			return err
		}
	}
	var stalled error
	err := db.shared(ctx, func(tx *transaction) error {
		stalled = nil
		for g, s := range db.following.stalls {
			if t := tx.catalog.tables[g]; t != nil && time.Now().Before(s.until) {
				stalled = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "other programs' writes to table %q are not replicating: %s", t.Definition.Name, pgerr.From(s.cause).Message)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return stalled
}

func (db *Database) hasCaptured(ctx context.Context, keep bool) (bool, error) {
	if !keep {
		return false, nil
	}
	r, err := db.store.Snapshot(ctx)
	if err != nil {
		return false, err
	}
	defer r.Close()
	some, err := store.Collect(r, anyCaptured)
	return len(some) > 0, err
}

// catchUp begins every transaction, so that its own writes come after those that other programs have committed.
func (f *following) catchUp(tx *transaction) error {
	if !tx.told {
		return nil
	}
	for _, t := range tx.catalog.unready(tx.keep) {
		if err := f.try(t, func() error { return tx.setCaptured(t, tx.keep) }); err != nil {
			return err
		}
	}
	if !tx.keep {
		return tx.decide()
	}
	waiting, err := store.Collect(tx, newestCaptured)
	if err != nil || len(waiting) == 0 {
		return errors.Join(err, tx.decide())
	}
	tables := slices.Collect(maps.Values(tx.catalog.tables))
	for _, row := range waiting {
		if at := slices.IndexFunc(tables, func(t *table) bool { return t.id == row[0].Int() }); at >= 0 {
			err = f.try(tables[at], func() error { return tx.adopt(tables[at], row[1].Int()) })
		} else {
			err = tx.forgetCaptured(row[0].Int())
		}
		if err != nil {
			return err
		}
	}
	return tx.decide()
}

// try keeps a table that another program has locked or broken from holding up all writes.
func (f *following) try(t *table, work func() error) error {
	if time.Now().Before(f.stalls[t.generation()].until) {
		return nil
	}
	err := work()
	if err == nil {
		return nil
	}
	// These classes are of the connection, the disk and cancelling, which are no fault of the table's.
	for _, class := range []string{"08", "53", "57", "58"} {
		if strings.HasPrefix(string(pgerr.From(err).Code), class) {
			return err
		}
	}
	if f.stalls == nil {
		f.stalls = map[tree.Generation]stall{}
	}
	f.stalls[t.generation()] = stall{err, time.Now().Add(stallPeriod)}
	return errStalled
}
