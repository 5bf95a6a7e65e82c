package database

import (
	"encoding/json"
	"math"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// The columns of the book of rows that are set aside. Each keeps its own identity there.
const (
	asideGeneration = iota
	asideWinner
	asideHome
	asideValues
	asideIdentity
)

// undecided is the winner of a row that is to be tried again before its job ends.
const undecided = 0

var (
	asideBook  = book("conflicts", text("generation"), integer("winner"), text("partition"), binary("packed"))
	asideIndex = store.Index{Name: asideBook.Name + "_winner",
		Columns: []store.IndexColumn{{Name: "generation", Type: types.Text}, {Name: "winner", Type: types.Int8}}}
)

// asideEntry describes a whole row that belongs in home. Its winner is a visible row that has one of its keys, and comes before it.
func asideEntry(g tree.Generation, home partition.Key, whole rows.Row, winner int64) rows.Row {
	place, _ := json.Marshal(home) // strings and integers
	packed := rows.AppendPacked(nil, []rows.Row{whole[:len(whole)-1]})
	return rows.Row{types.NewStr(string(g)), types.NewInt(winner), types.NewStr(string(place)), types.NewStr(string(packed)), whole[len(whole)-1]}
}

func readAside(def *schema.Table, entry rows.Row) (home partition.Key, whole rows.Row, _ error) {
	values, err := rows.Unpack([]byte(entry[asideValues].Str()))
	if err != nil || len(values) != 1 || len(values[0]) != len(def.Columns) || json.Unmarshal([]byte(entry[asideHome].Str()), &home) != nil {
		return home, nil, damaged(asideBook, identity(entry))
	}
	return home, append(slices.Clip(values[0]), entry[asideIdentity]), nil
}

// byHome gives visit the rows of some entries, those of one partition at a time.
func byHome(def *schema.Table, entries []rows.Row, visit func(home partition.Key, whole []rows.Row) error) error {
	var homes []partition.Key
	grouped := map[partition.Key][]rows.Row{}
	for _, entry := range entries {
		home, whole, err := readAside(def, entry)
		if err != nil {
			return err
		}
		if grouped[home] == nil {
			homes = append(homes, home)
		}
		grouped[home] = append(grouped[home], whole)
	}
	for _, home := range homes {
		if err := visit(home, grouped[home]); err != nil {
			return err
		}
	}
	return nil
}

// someAside reads at most limit of a table's entries whose column compares so with n.
func someAside(g tree.Generation, column int, operator tree.Op, n, limit int64) *tree.Rel {
	scan := asideBook.Scan()
	ofTable := tree.Test(tree.OpEq, scan.Columns[asideGeneration].Ref(), tree.Const(types.Text, types.NewStr(string(g))))
	q := scan.Filtered(ofTable, tree.Test(operator, scan.Columns[column].Ref(), tree.Int8(n)))
	if column == asideIdentity {
		q = q.Sorted([]tree.SortKey{{Expr: scan.Columns[column].Ref()}})
	}
	return q.Limited(tree.Int8(limit), nil)
}

// eachEntry visits a table's entries by their identities. No query is running during a visit, which may therefore change the book.
func eachEntry(r store.Reader, t *table, visit func(entries []rows.Row) error) error {
	for after := int64(math.MinInt64); t.Contested; {
		entries, err := store.Collect(r, someAside(t.generation(), asideIdentity, tree.OpGt, after, rows.ChunkSize))
		if err != nil || len(entries) == 0 {
			return err
		}
		after = identity(entries[len(entries)-1])
		if err := visit(entries); err != nil {
			return err
		}
	}
	return nil
}

// eachAside visits the live rows of a table that are in none of its segments. The home of a base table's is zero.
func eachAside(r store.Reader, t *table, visit func(home partition.Key, whole []rows.Row) error) error {
	return eachEntry(r, t, func(entries []rows.Row) error { return byHome(t.Definition, entries, visit) })
}

// setAside stores entries of one table.
func (tx *transaction) setAside(g tree.Generation, entries []rows.Row) error {
	if len(entries) == 0 {
		return nil
	}
	if err := tx.setContested(g, true); err != nil {
		return err
	}
	tx.unsettle(g)
	return tx.Insert(asideBook, entries)
}

// takeAside removes those of a table's rows that are set aside, and gives their identities.
func (tx *transaction) takeAside(g tree.Generation, ids []int64) ([]int64, error) {
	entries, err := tx.findAside(g, ids)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	tx.unsettle(g)
	_, err = tx.Delete(bare(asideBook.Name), identities(entries))
	return identities(entries), err
}

// dropAside removes the rows that are set aside from what this writer is about to drop or clear, and adds them to gone.
func (tx *transaction) dropAside(t *table, target batch.Target, gone *batch.Set) error {
	return eachAside(tx, t, func(home partition.Key, whole []rows.Row) error {
		if !target.Truncated && !target.Discarded && !slices.Contains(target.Partitions, home) {
			return nil
		}
		taken, err := tx.takeAside(t.generation(), identities(whole))
		for _, id := range taken {
			gone.Add(id)
		}
		return err
	})
}

func (tx *transaction) findAside(g tree.Generation, ids []int64) ([]rows.Row, error) {
	if !tx.contested(g) {
		return nil, nil
	}
	entries, err := tx.Find(asideBook, []int{asideIdentity}, integerKeys(nil, ids))
	return slices.DeleteFunc(entries, func(entry rows.Row) bool { return entry[asideGeneration].Str() != string(g) }), err
}

// integerKeys makes a key of each distinct number, after the values that all begin with.
func integerKeys(prefix rows.Row, numbers []int64) (keys []rows.Row) {
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		keys = append(keys, append(slices.Clip(prefix), types.NewInt(n)))
	}
	return keys
}

// rewriteAside puts entries in the place of those with their identities.
func (tx *transaction) rewriteAside(entries []rows.Row) error {
	if len(entries) == 0 {
		return nil
	}
	if _, err := tx.Delete(asideBook, identities(entries)); err != nil {
		return err
	}
	return tx.Insert(asideBook, entries)
}

func (tx *transaction) contested(g tree.Generation) bool {
	t := tx.catalog.tables[g]
	return t != nil && t.Contested
}

func (tx *transaction) setContested(g tree.Generation, contested bool) error {
	if tx.contested(g) == contested {
		return nil
	}
	t := tx.catalog.tables[g].clone()
	t.Contested, tx.edit().tables[g] = contested, t
	return describe(tx, tableBook, t.id, g, t)
}
