package database

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

// merger joins a peer's snapshot with the database.
type merger struct {
	*arrival
	tx          *transaction
	definitions Definitions
	// before is what the database had seen, and ahead says that the sender has not seen all of that.
	before Seen
	ahead  bool

	// target is that of the pieces at hand.
	target  batch.Target
	changed map[tree.Generation]bool
	rows    int64
}

// Merge reads the parts of a peer's Export up to its last, and then joins them with the database in one commit: it removes the rows
// that the peer has had and lacks, adds those that it has never had itself, and takes the later of two versions. If anything fails,
// nothing changes. The parts wait in tempDir, so that no writer waits for them.
func (db *Database) Merge(ctx context.Context, definitions Definitions, next func() ([]byte, error), tempDir string) (applied Applied, err error) {
	a := newArrival(tempDir)
	defer a.close()
	if err := a.receive(ctx, pieceReader{next: next}); err != nil {
		return Applied{}, err
	}
	err = db.alone(ctx, func(tx *transaction) (err error) {
		m := merger{arrival: a, tx: tx, definitions: definitions, before: tx.origins.seen(), changed: map[tree.Generation]bool{}}
		applied, err = m.merge()
		return err
	})
	if err != nil {
		return Applied{}, err
	}
	return applied, nil
}

func (m *merger) merge() (applied Applied, _ error) {
	tx, own, theirs := m.tx, m.before.Vector(), m.Seen.Vector()
	if !own.Covers(m.Assumes) {
		return applied, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "a replica's snapshot was made for a database that had more than this one has")
	}
	if applied.Batches, m.ahead = own.Lacks(theirs), !theirs.Covers(own); applied.Batches == 0 {
		return applied, nil
	}
	if err := m.advance(); err != nil {
		return applied, err
	}
	for _, t := range tx.catalog.replicated() {
		if err := m.remove(t); err != nil {
			return applied, err
		}
	}
	if _, err := tx.each(m.pieces.Open, m.take); err != nil {
		return applied, err
	}
	for _, g := range slices.Sorted(maps.Keys(m.changed)) {
		if tx.catalog.tables[g] == nil {
			applied.Discarded = append(applied.Discarded, g)
		} else {
			applied.Tables = append(applied.Tables, g)
		}
	}
	applied.Rows = m.rows
	return applied, tx.removeDoubles()
}

// advance takes the greater vector. The log cannot give what it gains so.
func (m *merger) advance() error {
	for _, name := range slices.Sorted(maps.Keys(m.Seen)) {
		o, err := m.tx.enroll(name)
		if err != nil {
			return err
		}
		if reach := m.Seen[name]; reach.Sequence > o.sequence {
			o.sequence, o.floor, o.row = reach.Sequence, reach.Sequence, reach.Rows
			m.tx.setOrigin(o)
		}
	}
	return nil
}

// remove also drops the partitions, or the table, that it empties and the sender lacks. So it does a partition
// that was empty before, which would otherwise outlive its drop and take a place among those that retention keeps.
func (m *merger) remove(t *table) error {
	var gone batch.Set
	target := batch.Target{Generation: t.generation()}
	sift := func(home partition.Key, chunk []rows.Row) error {
		before := gone.Len()
		for _, row := range chunk {
			if o, counter := m.tx.origins.of(identity(row)); m.removed(o.name, counter) {
				gone.Add(identity(row))
			}
		}
		if gone.Len() > before && !slices.Contains(target.Near, home) {
			if target.Near = append(target.Near, home); !slices.Contains(m.Tables[target.Generation], home) {
				target.Partitions = append(target.Partitions, home)
			}
		}
		return cmp.Or(m.live.err, m.tx.job.ctx.Err())
	}
	for _, s := range t.segments {
		held := 0
		err := eachChunk(m.tx, bare(s.Name).Scan(), func(ids []rows.Row) error {
			held += len(ids)
			return sift(s.key(), ids)
		})
		if err != nil {
			return err
		}
		if theirs := m.Tables[target.Generation]; held == 0 && theirs != nil && !slices.Contains(theirs, s.key()) {
			target.Near, target.Partitions = append(target.Near, s.key()), append(target.Partitions, s.key())
		}
	}
	if err := eachAside(m.tx, t, sift); err != nil || gone.Len() == 0 && len(target.Partitions) == 0 {
		return err
	}
	removed, err := m.tx.removeRows(target, &gone)
	m.rows, m.changed[target.Generation] = m.rows+removed, true
	if err != nil || m.Tables[target.Generation] != nil {
		return err
	}
	return m.tx.dropIfEmpty(m.tx.catalog.tables[target.Generation])
}

func (m *merger) take(pieces []rows.Row) (err error) {
	for _, piece := range pieces {
		switch kind, body := pieceKind(piece[0].Int()), []byte(piece[1].Str()); kind {
		case pieceTarget:
			// An empty table that we lack may be one that we discarded after the sender last heard from us.
			if m.target, err = readJSON[batch.Target](body); err == nil && !m.ahead && m.tx.catalog.tables[m.target.Generation] == nil {
				_, err = m.prepare()
			}
		case pieceRows:
			err = m.takeRows(body)
		case pieceReceipts:
			err = m.takeReceipts(body)
		default:
			err = errDamagedSnapshot
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// prepare reports false if the target's table has been dropped.
func (m *merger) prepare() (bool, error) {
	live, err := m.tx.prepare(m.definitions, m.target)
	if live {
		m.changed[m.target.Generation] = true
	}
	return live, err
}

// takeRows asks again what is new, as the database may have advanced since it asked for the snapshot.
func (m *merger) takeRows(body []byte) error {
	tx, width := m.tx, len(m.target.Columns)+1
	chunk, err := readRows(body, width+versionWidth)
	if err != nil {
		return err
	}
	var added, updated []rows.Row
	var updates []version
	versions := map[int64]version{}
	for _, row := range chunk {
		whole, v := row[:width], version{batch.Stamp(row[width].Int()), batch.Mark{Origin: m.names[row[width+1].Int()], Sequence: row[width+2].Int()}}
		slot, counter := batch.SplitRowID(identity(whole))
		name := m.names[slot]
		whole[width-1] = types.NewInt(batch.RowID(tx.origins.slots[name], counter))
		switch {
		case counter > m.Seen[name].Rows:
			return errDamagedSnapshot
		case counter > m.before[name].Rows:
			if added = append(added, whole); v.Sequence > 0 {
				versions[identity(whole)] = v
			}
		case v.Sequence > m.before[v.Origin].Sequence:
			updated, updates = append(updated, whole), append(updates, v)
		}
		if v.stamp > tx.author.stamp {
			tx.author.stamp = tx.author.stamp.Seeing(v.stamp, tx.now())
		}
	}
	if len(added) == 0 && (len(updated) == 0 || tx.catalog.tables[m.target.Generation] == nil) {
		return nil
	}
	if live, err := m.prepare(); !live {
		return err
	}
	replaced, err := tx.updateRows(m.target, updated, updates)
	if m.rows += replaced + int64(len(added)); err != nil {
		return err
	}
	if err := tx.saveVersions(tx.catalog.tables[m.target.Generation], identities(added), versions); err != nil {
		return err
	}
	return tx.addRows(m.target, added)
}

func (m *merger) takeReceipts(body []byte) error {
	chunk, err := readRows(body, receiptIdentity+1)
	if err != nil {
		return err
	}
	if live, err := m.prepare(); !live {
		return err
	}
	for _, row := range chunk {
		if err := m.tx.mergeReceipt(m.target.Generation, portable(answerOf(row))); err != nil {
			return err
		}
	}
	return nil
}
