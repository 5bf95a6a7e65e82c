package database

import (
	"context"
	"crypto/rand"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// setNameLength gives 60 random bits.
const setNameLength = 12

// CounterSet names the database's counters. It lies among them, in a row with no generation, so a database
// that has lost them has another name, and does not count again through the serial blocks that they had.
func (db *Database) CounterSet(ctx context.Context) (string, error) {
	db.counters.mu.Lock()
	defer db.counters.mu.Unlock()
	if db.counters.set != "" {
		return db.counters.set, nil
	}
	var set string
	err := db.shared(ctx, func(tx *transaction) error {
		found, err := tx.Find(counterBook, []int{0}, []rows.Row{{types.NewStr("")}})
		if err != nil {
			return err
		}
		if len(found) > 0 {
			set = found[0][1].Str()
			return nil
		}
		set = rand.Text()[:setNameLength]
		return tx.saveCounter(counterName{column: tree.AttrID(set)}, 0, 0)
	})
	if err == nil {
		db.counters.set = set
	}
	return set, err
}

// ForgetCounters removes all counters, and their name, from a database that was restored: they have given out more than they say.
func (db *Database) ForgetCounters(ctx context.Context) error {
	db.counters.mu.Lock()
	defer db.counters.mu.Unlock()
	db.counters.open, db.counters.set = nil, ""
	return db.alone(ctx, func(tx *transaction) error {
		all, err := store.Collect(tx, counterBook.Scan())
		if err == nil && len(all) > 0 {
			_, err = tx.Delete(counterBook, identities(all))
		}
		return err
	})
}
