package database

import (
	"cmp"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// versionBook has a row, under the same identity, for each live row that has been updated. A sole operator keeps it
// too, as it cannot know that no copy of its disk will ever meet it again.
var versionBook = book("versions", integer("table_id"), integer("stamp"), integer("origin_slot"), integer("sequence"))

// version is the update that gave a row its values. That of a row which was only inserted is zero.
type version struct {
	stamp batch.Stamp
	batch.Mark
}

func (v version) after(other version) bool {
	return cmp.Or(cmp.Compare(v.stamp, other.stamp), cmp.Compare(v.Origin, other.Origin), cmp.Compare(v.Sequence, other.Sequence)) > 0
}

// versionOf reads a row of the book.
func (all origins) versionOf(row rows.Row) version {
	o, _ := all.of(batch.RowID(row[2].Int(), 0))
	return version{batch.Stamp(row[1].Int()), batch.Mark{Origin: o.name, Sequence: row[3].Int()}}
}

// takeVersions removes the versions of some rows from the book, and gives them.
func (tx *transaction) takeVersions(ids []int64) (map[int64]version, error) {
	if !tx.versioned || len(ids) == 0 {
		return map[int64]version{}, nil
	}
	found, err := tx.Delete(versionBook, ids)
	versions := make(map[int64]version, len(found))
	for _, row := range found {
		versions[identity(row)] = tx.origins.versionOf(row)
	}
	return versions, err
}

// saveVersions enters those of ids that have one of versions, whose origins are enrolled. They have none in the book.
func (tx *transaction) saveVersions(t *table, ids []int64, versions map[int64]version) error {
	chunk := make([]rows.Row, 0, len(ids))
	for _, id := range ids {
		if v, has := versions[id]; has {
			chunk = append(chunk, rows.Row{types.NewInt(t.id), types.NewInt(int64(v.stamp)), types.NewInt(tx.origins.slots[v.Origin]),
				types.NewInt(v.Sequence), types.NewInt(id)})
		}
	}
	if len(chunk) == 0 {
		return nil
	}
	tx.versioned = true
	return tx.Insert(versionBook, chunk)
}

// nextVersions gives rows that the draft updates versions which are after their last, whatever the clocks say.
func (tx *transaction) nextVersions(t *table, ids []int64) ([]batch.Stamp, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	versions, err := tx.takeVersions(ids)
	if err != nil {
		return nil, err
	}
	stamps, a := make([]batch.Stamp, len(ids)), tx.author
	for i, id := range ids {
		stamps[i] = max(a.stamp, versions[id].stamp+1)
		versions[id] = version{stamps[i], batch.Mark{Origin: a.origin, Sequence: a.sequence}}
	}
	return stamps, tx.saveVersions(t, ids, versions)
}

// versionsOf is the tree that reads a table's rows of the book.
func versionsOf(t *table) *tree.Rel {
	scan := versionBook.Scan()
	return scan.Filtered(tree.Test(tree.OpEq, scan.Columns[0].Ref(), tree.Int8(t.id)))
}

// forgetVersions removes the versions of rows that are gone for good.
func (tx *transaction) forgetVersions(gone *batch.Set) error {
	if !tx.versioned {
		return nil
	}
	for ids := range gone.Chunks(rows.ChunkSize) {
		if _, err := tx.Delete(bare(versionBook.Name), ids); err != nil {
			return err
		}
	}
	return nil
}

// updatedRows gives the identities of a table's rows that have a version.
func (tx *transaction) updatedRows(t *table) (*batch.Set, error) {
	updated := new(batch.Set)
	if !tx.versioned {
		return updated, nil
	}
	return updated, tx.gather(versionsOf(t), updated)
}

// updateRows replaces the live rows that have the identities of some whole rows of the target's columns, where versions has a
// later one for them. It gives how many it replaced.
func (tx *transaction) updateRows(target batch.Target, whole []rows.Row, versions []version) (int64, error) {
	t := tx.catalog.tables[target.Generation]
	if t == nil {
		return 0, nil
	}
	ids := identities(whole)
	current, err := tx.takeVersions(ids)
	if err != nil {
		return 0, err
	}
	var absent batch.Set
	for i, id := range ids {
		if versions[i].after(current[id]) {
			absent.Add(id)
		}
	}
	if err := tx.takeRows(t, target.Near, &absent); err != nil {
		return 0, err
	}
	var winners []rows.Row
	for i, id := range ids {
		if versions[i].after(current[id]) && !absent.Has(id) {
			winners, current[id] = append(winners, whole[i]), versions[i]
		}
	}
	if err := tx.saveVersions(t, ids, current); err != nil {
		return 0, err
	}
	return int64(len(winners)), tx.addRows(target, winners)
}

// bare is a table without its columns, to read or delete by identity alone.
func bare(name string) store.Table { return store.Table{Name: name} }
