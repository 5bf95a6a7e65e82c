package database

import (
	"cmp"
	"context"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

// versionWidth is how many values of a version follow a row in a piece.
const versionWidth = 3

// Seen says how far a database has got with each origin. Unlike a vector it tells which rows it has had.
type Seen map[batch.Origin]Reach

// Reach is an origin's last batch, and the highest counter that it had used by then.
type Reach struct {
	Sequence int64 `json:"sequence"`
	Rows     int64 `json:"rows"`
}

// Vector leaves out the counters.
func (s Seen) Vector() batch.Vector {
	v := make(batch.Vector, len(s))
	for name, reach := range s {
		v[name] = reach.Sequence
	}
	return v
}

func (all origins) seen() Seen {
	seen := Seen{}
	for _, o := range all.bySlot {
		if o.sequence > 0 {
			seen[o.name] = Reach{o.sequence, o.row}
		}
	}
	return seen
}

// Seen is what to ask a peer's Export for. It does not read the store.
func (db *Database) Seen(ctx context.Context) (Seen, error) {
	return db.progress.Load().origins.seen(), ctx.Err()
}

// exportHead begins a snapshot. The identities in the other pieces have the sender's slots.
type exportHead struct {
	// Assumes is the vector for which it was made.
	Assumes batch.Vector           `json:"assumes"`
	Seen    Seen                   `json:"seen"`
	Slots   map[batch.Origin]int64 `json:"slots"`
	// Tables lists the segments of each stored table.
	Tables map[tree.Generation][]partition.Key `json:"tables"`
}

// export is a snapshot on its way out.
type export struct {
	*Snapshot
	pieceWriter
	origins origins
	have    Seen
	// updated marks the rows whose version the receiver has not seen.
	updated *marks
}

// Export sends what Merge needs to bring a replica that has seen at least have up to one state of this database, whose vector
// it gives. Writes go on meanwhile. In PostgreSQL, one that alters a table or drops a partition can make it fail with 40001.
func (db *Database) Export(ctx context.Context, have Seen, send func(part []byte) error) (batch.Vector, error) {
	// Writes that have been captured can follow in the log, so one table's need not hold up the snapshot.
	if err := db.Adopt(ctx); err != nil && db.catalog.Load().unready(db.keep.Load()) != nil {
		return nil, err
	}
	s, all, err := db.settled(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	e := export{Snapshot: s, pieceWriter: pieceWriter{send: send}, origins: all, have: have, updated: newMarks("")}
	defer e.updated.close()
	if err := e.all(); err != nil {
		return nil, err
	}
	return all.vector(), nil
}

func (e *export) all() error {
	head := exportHead{Assumes: e.have.Vector(), Seen: e.origins.seen(), Slots: e.origins.slots, Tables: map[tree.Generation][]partition.Key{}}
	tables := e.catalog.replicated()
	for _, t := range tables {
		for _, s := range t.segments {
			head.Tables[t.generation()] = append(head.Tables[t.generation()], s.key())
		}
	}
	if err := writeJSON(&e.pieceWriter, pieceHead, head); err != nil {
		return err
	}
	err := eachChunk(e.reader, versionBook.Scan(), func(chunk []rows.Row) error {
		for _, row := range chunk {
			if !head.Assumes.Has(e.origins.versionOf(row).Mark) {
				e.updated.add(identity(row))
			}
		}
		return nil
	})
	for _, t := range tables {
		if err == nil {
			err = e.table(t)
		}
	}
	if err = cmp.Or(err, e.updated.err); err != nil {
		return err
	}
	return e.write(pieceEnd, nil)
}

func (e *export) table(t *table) error {
	for _, s := range t.segments {
		if err := e.segment(t, s); err != nil {
			return err
		}
	}
	err := eachAside(e.reader, t, func(home partition.Key, whole []rows.Row) error {
		if err := e.live(whole); err != nil || !slices.ContainsFunc(whole, e.wanted) {
			return err
		}
		if err := e.target(t, home); err != nil {
			return err
		}
		return e.rows(whole)
	})
	if err != nil {
		return err
	}
	return e.receipts(t)
}

// segment reads values only if it has rows that the receiver lacks.
func (e *export) segment(t *table, s *segment) error {
	some := false
	err := e.eachIn(t, s, bare(s.Name), func(ids []rows.Row) error {
		some = some || slices.ContainsFunc(ids, e.wanted)
		return e.live(ids)
	})
	if err != nil || !some {
		return err
	}
	if err := e.target(t, s.key()); err != nil {
		return err
	}
	return e.eachIn(t, s, t.physical(s), e.rows)
}

func (e *export) target(t *table, home partition.Key) error {
	return writeJSON(&e.pieceWriter, pieceTarget, batch.Target{Generation: t.generation(), Columns: columnsOf(t.Definition), Partitioning: home.Rule()})
}

func (e *export) wanted(row rows.Row) bool {
	o, counter := e.origins.of(identity(row))
	return counter > e.have[o.name].Rows || e.updated.has(identity(row))
}

func (e *export) live(chunk []rows.Row) error {
	var runs []rows.Row
	for _, id := range slices.Sorted(slices.Values(identities(chunk))) {
		if last := len(runs) - 1; last >= 0 && runs[last][1].Int() == id-1 {
			runs[last][1] = types.NewInt(id)
		} else {
			runs = append(runs, rows.Row{types.NewInt(id), types.NewInt(id)})
		}
	}
	return e.writeRows(pieceLive, runs)
}

// rows sends those that are wanted. The version of a row that the receiver has not seen is unseen too, so it is marked.
func (e *export) rows(whole []rows.Row) error {
	var sent, updated []rows.Row
	byID := map[int64]rows.Row{}
	for _, row := range whole {
		if !e.wanted(row) {
			continue
		}
		sent = append(sent, append(append(make(rows.Row, 0, len(row)+versionWidth), row...), types.Null, types.Null, types.Null))
		if id := identity(row); e.updated.has(id) {
			byID[id], updated = sent[len(sent)-1][len(row):], append(updated, rows.Row{types.NewInt(id)})
		}
	}
	if len(updated) > 0 {
		versions, err := e.reader.Find(versionBook, []int{len(versionBook.Columns)}, updated)
		if err != nil {
			return err
		}
		for _, v := range versions {
			copy(byID[identity(v)], v[1:])
		}
	}
	return e.writeRows(pieceRows, sent)
}

// receipts sends those of the origins in which the receiver is behind.
func (e *export) receipts(t *table) error {
	if err := e.target(t, partition.Key{}); err != nil {
		return err
	}
	scan := receiptBook.Scan()
	ofTable := tree.Test(tree.OpEq, scan.Columns[receiptGeneration].Ref(), tree.Const(types.Text, types.NewStr(string(t.generation()))))
	return eachChunk(e.reader, scan.Filtered(ofTable), func(chunk []rows.Row) error {
		return e.writeRows(pieceReceipts, slices.DeleteFunc(chunk, func(row rows.Row) bool {
			name := batch.Origin(row[receiptOrigin].Str())
			return e.have[name].Sequence >= e.origins.named(name).sequence
		}))
	})
}
