package database

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// newKeys lists the keys of def that old's rows have not been held to.
func newKeys(old, def *schema.Table) []index {
	return slices.DeleteFunc(def.Keys(), func(key index) bool {
		return slices.ContainsFunc(old.Indexes, func(x index) bool { return sameShape(x, key) && !touched(x, old, def) })
	})
}

// rekey makes a table's rows fit for the keys of t, whose columns they have already. Duplicates are looked for only once an index has met one.
func (tx *transaction) rekey(old, t *table) error {
	if err := tx.reviseAside(old, t); err != nil {
		return err
	}
	if tx.job.careful && (tx.keep || old.Captured || old.Contested) {
		for _, key := range newKeys(old.Definition, t.Definition) {
			if err := tx.clearWayFor(t, key); err != nil {
				return err
			}
		}
	}
	t.Contested = tx.contested(t.generation())
	return nil
}

// reviseAside lays out the rows that are set aside for a table's next definition, under which all are tried again.
func (tx *transaction) reviseAside(old, t *table) error {
	conform := Conformer(old.Definition, t.Definition)
	return eachEntry(tx, old, func(entries []rows.Row) error {
		for i, entry := range entries {
			home, whole, err := readAside(old.Definition, entry)
			if err != nil {
				return err
			}
			revised, err := conform([]rows.Row{whole})
			if err != nil {
				return err
			}
			entries[i] = asideEntry(t.generation(), home, revised[0], undecided)
		}
		tx.unsettle(t.generation())
		return tx.rewriteAside(entries)
	})
}

// clearWayFor sets aside, undecided, all rows that share a value of a new key. The network checked the
// key before it was published, so they come from a replica that was cut off, and the key cannot be refused.
func (tx *transaction) clearWayFor(t *table, x index) error {
	k, scaffolds := t.key(x), []string{}
	for _, s := range t.segments {
		name, err := tx.createIndex(t, s, index{Name: x.Name, Columns: x.Columns})
		if err != nil {
			return err
		}
		scaffolds = append(scaffolds, name)
	}
	shared := make([][]int64, len(t.segments))
	for i, s := range t.segments {
		err := tx.eachOf(k.values(s), func(keys []rows.Row) error {
			ids, err := k.sharing(tx, s, keys)
			shared[i] = append(shared[i], ids...)
			return err
		})
		if err != nil {
			return err
		}
	}
	for i, s := range t.segments {
		if err := tx.DropIndex(scaffolds[i]); err != nil {
			return err
		}
		if err := tx.withdraw(t, s, shared[i]); err != nil {
			return err
		}
	}
	return nil
}

// sharing gives the identities of those rows of s that have one of keys in common with another row of the table.
func (k keyOf) sharing(r store.Reader, s *segment, keys []rows.Row) (ids []int64, _ error) {
	count := map[string]int{}
	var distinct, own []rows.Row
	for i, name := range k.spell(keys) {
		if _, seen := count[name]; !seen && name != "" {
			count[name], distinct = 0, append(distinct, keys[i])
		}
	}
	spans := spansOf(distinct, len(k.positions))
	for _, holder := range append(k.rivals(s, k.segments), s) {
		found, err := k.findIn(r, holder, distinct, spans)
		if err != nil {
			return nil, err
		}
		for _, name := range k.spell(pick(found, k.positions)) {
			count[name]++
		}
		own = found
	}
	for i, name := range k.spell(pick(own, k.positions)) {
		if id := identity(own[i]); count[name] > 1 && id < store.ForeignRows {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// withdraw sets visible rows aside, undecided.
func (tx *transaction) withdraw(t *table, s *segment, ids []int64) error {
	for chunk := range slices.Chunk(ids, rows.ChunkSize) {
		whole, err := tx.Delete(t.physical(s), chunk)
		if err != nil {
			return err
		}
		for i, row := range whole {
			whole[i] = asideEntry(t.generation(), s.key(), row, undecided)
		}
		if err := tx.setAside(t.generation(), whole); err != nil {
			return err
		}
		if err := tx.vacated(t.generation(), chunk); err != nil {
			return err
		}
	}
	return nil
}

// withdrawShared sets aside, undecided, those of a segment's rows that have a key of a row in another segment.
func (tx *transaction) withdrawShared(t *table, s *segment, among *batch.Set) error {
	for ids := range among.Chunks(rows.ChunkSize) {
		whole, err := tx.Salvage(t.physical(s), ids)
		if err != nil {
			return err
		}
		held, spelt, err := t.holders(tx, whole, func(k keyOf) []*segment { return k.rivals(s, t.segments) })
		if err != nil {
			return err
		}
		var shared []int64
		for n := range held {
			for i, name := range spelt[n] {
				if _, taken := held[n][name]; taken {
					shared = append(shared, identity(whole[i]))
				}
			}
		}
		if err := tx.withdraw(t, s, shared); err != nil {
			return err
		}
	}
	return nil
}
