package database

import (
	"context"
	"maps"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// state is what the writer remembers of the books from one transaction to the next.
type state struct {
	catalog  *catalog
	author   author
	receipts receiptAges
	origins  origins
	kept     extent
	// latest is the last batch that this process made.
	latest batch.Mark
	// versioned is false only if the book of versions is empty.
	versioned bool
}

// transaction works on a copy of the state, which a commit makes the database's.
type transaction struct {
	store.Writer
	state
	traits store.Traits
	job    *job
	now    func() time.Time

	// edited says that catalog is this transaction's own copy.
	edited   bool
	reshaped []part
	records  []rows.Row
	written  int64

	// keep says that the log keeps the parts of this transaction's batches.
	keep bool
	// told says that keep has been set, and was read after that.
	told  bool
	parts []rows.Row
	// moved holds the slots of the origins that have changed.
	moved   map[int64]bool
	draft   draft
	doubles []double
	// unsettled lists the tables whose rows that are set aside have changed.
	unsettled []tree.Generation
}

func (db *Database) transact(ctx context.Context, work func(*transaction) error) error {
	tx := &transaction{state: db.state, traits: db.traits, now: db.now, told: db.following.told.Load(), keep: db.keep.Load()}
	committing := false
	db.effort.begin()
	defer db.effort.end()
	err := db.store.Write(ctx, func(w store.Writer) (err error) {
		defer pgerr.Recover(&err)
		tx.Writer = w
		// Half an origin's row numbers are more than any one transaction can use.
		if db.unsure.Load() || tx.author.row >= batch.MaxRows/2 {
			err = tx.readBooks(db.owner)
		}
		if err == nil {
			err = work(tx)
		}
		if err == nil {
			err = tx.saveLog()
		}
		if err == nil && tx.edited {
			err = saveHead(w, db.owner, tx.catalog)
		}
		if committing = err == nil; committing {
			db.reshapes.begin(tx.reshaped)
		}
		return err
	})
	if !committing {
		return err
	}
	if err == nil {
		db.state = tx.state
		db.catalog.Store(tx.catalog)
		db.publish(tx.moved != nil || db.unsure.Load())
	}
	db.unsure.Store(err != nil)
	db.reshapes.end(tx.reshaped)
	return err
}

func (tx *transaction) readBooks(owner string) (err error) {
	if err = claim(tx, owner); err != nil {
		return err
	}
	if tx.catalog, err = readCatalog(tx, nil); err != nil {
		return err
	}
	if tx.receipts, err = readReceiptAges(tx); err != nil {
		return err
	}
	if tx.origins, err = readOrigins(tx); err != nil {
		return err
	}
	if tx.kept, err = readExtent(tx, tx.kept.end); err != nil {
		return err
	}
	some, err := first(tx, versionBook, 1)
	if tx.versioned = len(some) > 0; err != nil {
		return err
	}
	tx.author, err = tx.newAuthor()
	return err
}

// edit gives the catalog to change.
func (tx *transaction) edit() *catalog {
	if c := tx.catalog; !tx.edited {
		tx.catalog, tx.edited = &catalog{version: c.version + 1, lastID: c.lastID, tables: maps.Clone(c.tables)}, true
	}
	return tx.catalog
}

func (tx *transaction) newID() int64 {
	c := tx.edit()
	c.lastID++
	return c.lastID
}

// reshape notes a change to a table that older snapshots may not survive.
func (tx *transaction) reshape(t *table) { tx.reshapePart(t, wholeTable) }

func (tx *transaction) reshapePart(t *table, segment int64) {
	if !tx.traits.StableSchema {
		tx.reshaped = append(tx.reshaped, part{t.generation(), segment})
	}
}

// each passes on a stream's chunks, and gives up between them if the job is cancelled.
func (tx *transaction) each(source rows.Source, visit func([]rows.Row) error) (count int64, err error) {
	if source == nil {
		return 0, nil
	}
	stream, err := source()
	if err != nil {
		return 0, err
	}
	err = rows.Each(stream, func(chunk []rows.Row) error {
		if err := tx.job.ctx.Err(); err != nil {
			return err
		}
		count += int64(len(chunk))
		return visit(chunk)
	})
	tx.written += count
	return count, err
}
