// Package scan computes a fetch's query on an operator. It splits the query into
// reads and the rest, runs each read on those segments of its table that can hold a
// row that matters, in the store or on columnar copies, lays the transaction's own writes over them, and gives the
// engine the rest. It also finds rows by their keys, in the same state.
package scan

import (
	"maps"

	"tributary/dialect/duckdb"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/operator/columnar"
	"tributary/operator/database"
	"tributary/operator/writeset"
	"tributary/planner/split"
)

// Stored is a statement's snapshot of what is committed.
type Stored interface {
	// Table gives nil for a table of which this cluster has no rows.
	Table(t *tree.TableRef) (*Table, error)
}

// Table is one table in a snapshot.
type Table struct {
	Database *database.Database
	Snapshot *database.Snapshot
	Segments []database.Segment
	// Copies is nil if the database has none.
	Copies *columnar.Copies
}

// Site is where, and in what state, a statement reads.
type Site struct {
	Cluster, Node string
	Engine        *engine.Engine
	Env           *function.Env
	Stored        Stored
	Writes        *writeset.Set
}

// Inputs are the rows that a query carried, by Ref.
type Inputs struct {
	All map[int]engine.Input
	// Small holds again those that are few enough to become constants.
	Small map[int][]rows.Row
}

// ReadsTables reports whether q has a Scan.
func ReadsTables(q *tree.Rel) bool {
	return q.Any(func(r *tree.Rel) bool { return r.Op == tree.Scan })
}

// Run computes q. The write set must not change while the result is open.
func (s Site) Run(q *tree.Rel, carried Inputs, account *Account) (rows.Reader, error) {
	if rest, arms := split.ByArms(q); len(arms) > 0 {
		return s.runByArms(rest, arms, carried, account)
	}
	q, answer, err := s.stopEarly(q, account)
	if answer != nil || err != nil {
		return answer, err
	}
	return s.run(q, carried, account)
}

// run computes q as it stands.
func (s Site) run(q *tree.Rel, carried Inputs, account *Account) (rows.Reader, error) {
	var held []*columnar.Copy
	release := func() {
		for _, c := range held {
			c.Release()
		}
	}
	result, err := s.start(q, carried, account, &held)
	if err != nil || len(held) == 0 {
		release()
		return result, err
	}
	return checked(result, held, release, func() (rows.Reader, error) {
		account.Reset()
		return s.start(q, carried, account, nil)
	}), nil
}

// start plans q and begins it. It adds the copies that it reads to held, and reads none if that is nil.
func (s Site) start(q *tree.Rel, carried Inputs, account *Account, held *[]*columnar.Copy) (rows.Reader, error) {
	inputs := carried.All
	if ReadsTables(q) {
		store, err := s.storeOf(q)
		if err != nil {
			return nil, err
		}
		local, err := split.Locally(q, split.Site{Cluster: s.Cluster, Node: s.Node, Store: store, Indexes: indexes{store}, Env: s.Env, Small: carried.Small})
		if err != nil {
			return nil, err
		}
		inputs = make(map[int]engine.Input, len(inputs)+len(local.Reads))
		maps.Copy(inputs, carried.All)
		if q, err = s.supply(local, store.tables, inputs, account, held); err != nil {
			return nil, err
		}
	}
	if account.Detailed && account.engineSQL == "" && !eval.Streams(q) {
		if rendered, err := duckdb.Render(q, s.Env, engine.FilesOf(inputs), 0); err == nil { // Run reports a failure
			account.engineSQL = rendered.SQL
		}
	}
	return s.Engine.Run(s.Env, q, inputs)
}

// table is what is left of a stored table after the transaction's truncation of it, or nil.
func (s Site) table(ref *tree.TableRef) (*Table, error) {
	if writes := s.Writes.Table(ref.Generation); writes != nil && writes.Truncated() {
		return nil, nil
	}
	return s.Stored.Table(ref)
}

func (s Site) storeOf(q *tree.Rel) (store *abilities, err error) {
	store = &abilities{zone: s.Env.Zone, writes: s.Writes, tables: map[tree.Generation]*Table{}}
	q.Walk(func(r *tree.Rel) {
		switch {
		case r.Op != tree.Scan || err != nil:
		case r.Table == nil || r.Table.Generation == "" || len(r.Attrs) != len(r.Columns):
			err = pgerr.New(pgerr.ProtocolViolation, "malformed query: a scan does not name a table and its columns")
		default:
			var t *Table
			if t, err = s.table(r.Table); t != nil {
				store.db, store.tables[r.Table.Generation] = t.Database, t
				store.widening = store.widening || !t.Snapshot.Lax(r.Table.Generation) && t.Snapshot.AsStored(r) != nil
			}
		}
	})
	return store, err
}
