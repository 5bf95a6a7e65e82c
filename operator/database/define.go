package database

import (
	"context"
	"reflect"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// Define creates a table or brings it in line with def. It costs microseconds if nothing differs.
// Names and indexes follow def. A column goes only once def lists it as dropped, and never narrows.
func (db *Database) Define(ctx context.Context, def *schema.Table) error {
	if def.Registered {
		return nil
	}
	if t := db.catalog.Load().tables[def.Generation]; t != nil && !db.unsure.Load() {
		if next, err := revised(t.Definition, def); err != nil || reflect.DeepEqual(next, t.Definition) {
			return err
		}
	}
	return db.alone(ctx, func(tx *transaction) error {
		if err := tx.follow(def, revised); err != nil {
			return err
		}
		return tx.reclaimNames()
	})
}

// Drop removes a table with its partitions and counters, if it is here. Of a registered table it removes only the entry in the books.
func (db *Database) Drop(ctx context.Context, g tree.Generation) error {
	return db.withoutCounters(ctx, g, func(tx *transaction) error {
		t := tx.catalog.tables[g]
		if t == nil {
			return nil
		}
		return tx.dropTable(t)
	})
}

// follow creates the table, or alters it to what merge makes of its stored definition and def.
func (tx *transaction) follow(def *schema.Table, merge func(stored, given *schema.Table) (*schema.Table, error)) error {
	if err := def.Changeable(); err != nil {
		return err
	}
	t := tx.catalog.tables[def.Generation]
	if t == nil {
		return tx.create(def)
	}
	next, err := merge(t.Definition, def)
	if err != nil || reflect.DeepEqual(next, t.Definition) {
		return err
	}
	return tx.alter(t, next)
}

func (tx *transaction) create(def *schema.Table) error {
	if err := validate(def, tx.traits.Dialect); err != nil {
		return err
	}
	t := &table{id: tx.newID(), Definition: def, Captured: tx.keep}
	for _, c := range def.Columns {
		t.Names = append(t.Names, columnName(c.Name, "", t.Names))
	}
	if err := tx.addSegment(t, &segment{}); err != nil {
		return err
	}
	return describe(tx, tableBook, t.id, t.generation(), t)
}

func (tx *transaction) alter(old *table, def *schema.Table) error {
	if err := validate(def, tx.traits.Dialect); err != nil {
		return err
	}
	t := &table{id: old.id, Definition: def, Captured: old.Captured}
	for _, s := range old.segments {
		s := *s
		if at := def.Position(s.Column); at >= 0 {
			s.ColumnName = def.Columns[at].Name
		}
		t.segments = append(t.segments, &s)
	}
	for _, s := range t.segments {
		err := tx.dropIndexes(old.Definition, t, s)
		if err == nil && t.Captured {
			err = tx.Capture(t.captured(s)) // it forgets the keys, whose columns may go
		}
		if err != nil {
			return err
		}
	}
	// A guard stays if it can, as PostgreSQL would wait for the table's readers to change it.
	if reflect.DeepEqual(old.Definition.Columns, def.Columns) {
		t.Names = old.Names
	} else if err := tx.reguarding(old, t, func() error { return tx.alterColumns(old, t) }); err != nil {
		return err
	}
	if err := tx.rekey(old, t); err != nil {
		return err
	}
	for _, s := range t.segments {
		if err := tx.renameSegment(t, s); err != nil {
			return err
		}
		if err := tx.finishSegment(t, s); err != nil {
			return err
		}
	}
	for _, key := range newKeys(old.Definition, def) {
		if err := tx.checkAcrossSegments(t, key); err != nil {
			return err
		}
	}
	tx.edit().tables[t.generation()] = t
	if err := describe(tx, tableBook, t.id, t.generation(), t); err != nil {
		return err
	}
	return tx.decide()
}

// alterColumns takes t's segments from old's columns to t's, and fills in t.Names.
func (tx *transaction) alterColumns(old, t *table) (err error) {
	inEach := func(change func(name string) error) {
		for _, s := range t.segments {
			if err == nil {
				err = change(s.Name)
			}
		}
	}
	columns := t.Definition.Columns
	t.Names = make([]string, len(columns))
	for i, c := range old.Definition.Columns {
		at := t.Definition.Position(c.ID)
		if at < 0 {
			tx.reshape(t)
			inEach(func(table string) error { return tx.DropColumn(table, old.Names[i]) })
			continue
		}
		if t.Names[at] = old.Names[i]; !c.Type.Equal(columns[at].Type) {
			tx.reshape(t)
			inEach(func(table string) error { return tx.RetypeColumn(table, old.column(i), columns[at].Type) })
		}
	}
	for range 2 { // where names are swapped, the first round only steps aside
		for i, current := range t.Names {
			if current == "" {
				continue
			}
			if t.Names[i] = columnName(columns[i].Name, current, t.Names); t.Names[i] != current {
				tx.reshape(t)
				inEach(func(table string) error { return tx.RenameColumn(table, current, t.Names[i]) })
			}
		}
	}
	for i, c := range columns {
		if t.Names[i] == "" {
			t.Names[i] = columnName(c.Name, "", t.Names)
			inEach(func(table string) error { return tx.AddColumn(table, t.column(i), c.Missing) })
		}
	}
	return err
}
