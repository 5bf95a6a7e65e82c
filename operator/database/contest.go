package database

import (
	"cmp"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// Replicas that are cut off may each accept the same key. Between jobs no two visible rows share a key, and each
// row that is set aside shares one with a visible row that comes before it. Only one choice of visible rows
// is like that, so it depends on the live rows alone, and not on the order in which they came.

// admit stores whole rows that another replica has accepted. They may displace others, or be set aside themselves.
func (tx *transaction) admit(g tree.Generation, s *segment, whole []rows.Row) error {
	t := tx.catalog.tables[g]
	if len(t.Definition.Keys()) == 0 {
		return tx.Insert(t.physical(s), whole)
	}
	for chunk := range slices.Chunk(whole, rows.ChunkSize) {
		if err := tx.contest(t, s, slices.Clone(chunk)); err != nil {
			return err
		}
	}
	return nil
}

// compareRivals orders rows by origin and counter. One that another program has just inserted has no origin yet, and is first until it has.
func (tx *transaction) compareRivals(a, b rows.Row) int {
	p, m := tx.origins.of(identity(a))
	q, n := tx.origins.of(identity(b))
	return cmp.Or(cmp.Compare(p.name, q.name), cmp.Compare(m, n))
}

// holders finds, for each of a table's keys, the visible rows that have the values of some rows. It also spells those values.
func (t *table) holders(r store.Reader, whole []rows.Row, segments func(keyOf) []*segment) (held []map[string]match, spelt [][]string, _ error) {
	for _, x := range t.Definition.Keys() {
		k := t.key(x)
		values := pick(whole, k.positions)
		matches, err := k.find(r, values, segments(k))
		if err != nil {
			return nil, nil, err
		}
		names, found := k.spell(values), map[string]match{}
		for i, m := range matches {
			if m.row != nil {
				found[names[i]] = m
			}
		}
		held, spelt = append(held, found), append(spelt, names)
	}
	return held, spelt, nil
}

func (tx *transaction) contest(t *table, s *segment, newcomers []rows.Row) error {
	slices.SortFunc(newcomers, tx.compareRivals) // so none displaces another
	held, spelt, err := t.holders(tx, newcomers, func(k keyOf) []*segment { return append(k.rivals(s, t.segments), s) })
	if err != nil {
		return err
	}
	var visible, entries []rows.Row
	g, displaced, from := t.generation(), map[int64]bool{}, map[*segment][]int64{}
	for i, row := range newcomers {
		var rivals []match
		for n := range held {
			if m, taken := held[n][spelt[n][i]]; taken && !displaced[identity(m.row)] {
				rivals = append(rivals, m)
			}
		}
		if at := slices.IndexFunc(rivals, func(m match) bool { return tx.compareRivals(m.row, row) < 0 }); at >= 0 {
			entries = append(entries, asideEntry(g, s.key(), row, identity(rivals[at].row)))
			continue
		}
		for _, m := range rivals {
			if id := identity(m.row); !displaced[id] {
				displaced[id], from[m.segment] = true, append(from[m.segment], id)
				entries = append(entries, asideEntry(g, m.segment.key(), m.row, identity(row)))
			}
		}
		for n := range held {
			if name := spelt[n][i]; name != "" {
				held[n][name] = match{s, row}
			}
		}
		visible = append(visible, row)
	}
	if err := tx.setAside(g, entries); err != nil {
		return err
	}
	for holder, ids := range from {
		if _, err := tx.Delete(t.physical(holder), ids); err != nil {
			return err
		}
		if err := tx.vacated(g, ids); err != nil {
			return err
		}
	}
	if len(visible) == 0 {
		return nil
	}
	return tx.Insert(t.physical(s), visible)
}

// vacated notes that visible rows have gone or changed, so that the rows which they kept out are tried again.
func (tx *transaction) vacated(g tree.Generation, ids []int64) error {
	if !tx.contested(g) {
		return nil
	}
	entries, err := tx.Find(asideBook, []int{asideGeneration, asideWinner}, integerKeys(rows.Row{types.NewStr(string(g))}, ids))
	if err != nil {
		return err
	}
	return tx.reopen(g, entries)
}

// vacatedAll has all of a table's rows that are set aside tried again.
func (tx *transaction) vacatedAll(g tree.Generation) error {
	if !tx.contested(g) {
		return nil
	}
	return eachEntry(tx, tx.catalog.tables[g], func(entries []rows.Row) error { return tx.reopen(g, entries) })
}

func (tx *transaction) reopen(g tree.Generation, entries []rows.Row) error {
	for _, entry := range entries {
		entry[asideWinner] = types.NewInt(undecided)
		tx.unsettle(g)
	}
	return tx.rewriteAside(entries)
}

func (tx *transaction) unsettle(g tree.Generation) {
	if !slices.Contains(tx.unsettled, g) {
		tx.unsettled = append(tx.unsettled, g)
	}
}

// decide tries the undecided rows again. It ends, as a row is displaced only by one that comes before it.
func (tx *transaction) decide() error {
	for _, g := range tx.unsettled {
		for tx.contested(g) {
			entries, err := store.Collect(tx, someAside(g, asideWinner, tree.OpEq, undecided, rows.ChunkSize))
			if err != nil {
				return err
			}
			if len(entries) == 0 {
				break
			}
			if err := tx.retry(g, entries); err != nil {
				return err
			}
		}
		left, err := store.Collect(tx, someAside(g, asideWinner, tree.OpGt, undecided, 1))
		if err == nil && len(left) == 0 {
			err = tx.setContested(g, false)
		}
		if err != nil {
			return err
		}
	}
	tx.unsettled = nil
	return nil
}

func (tx *transaction) retry(g tree.Generation, entries []rows.Row) error {
	if _, err := tx.Delete(asideBook, identities(entries)); err != nil {
		return err
	}
	return byHome(tx.catalog.tables[g].Definition, entries, func(home partition.Key, whole []rows.Row) (err error) {
		t := tx.catalog.tables[g]
		s := t.segments[0]
		if at := t.Definition.Position(home.Column); at >= 0 {
			if s, err = tx.partition(g, t.Definition.Columns[at], home.Range); err != nil {
				return err
			}
		}
		return tx.admit(g, s, whole)
	})
}
