package database

import (
	"context"
	"slices"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/store"
)

// Register enters another program's table in the books, as one segment without indexes. It never touches the table.
func (db *Database) Register(ctx context.Context, def *schema.Table) error {
	return db.alone(ctx, func(tx *transaction) error {
		if tx.catalog.tables[def.Generation] != nil {
			return nil
		}
		s := &segment{id: tx.newID(), Name: def.Name}
		t := &table{id: tx.newID(), Definition: def, segments: []*segment{s}}
		for _, c := range def.Columns {
			t.Names = append(t.Names, c.Name)
		}
		tx.edit().tables[def.Generation] = t
		if err := describe(tx, segmentBook, s.id, def.Generation, s); err != nil {
			return err
		}
		return describe(tx, tableBook, t.id, def.Generation, t)
	})
}

// Foreign describes a table that another program made.
func (s *Snapshot) Foreign(name string) (*store.Description, error) {
	ours := strings.HasPrefix(strings.ToLower(name), store.OwnPrefix)
	for made := range s.catalog.made() {
		ours = ours || made == name || s.lax && strings.EqualFold(made, name)
	}
	if ours {
		return nil, pgerr.New(pgerr.WrongObjectType, "the store's table %q was made by Tributary, and cannot be registered", name)
	}
	found, err := s.reader.Describe(name)
	if found == nil && err == nil {
		err = pgerr.New(pgerr.UndefinedTable, "the store has no table %q", name)
	}
	return found, err
}

// Lax reports whether a table's values may have any spelling or type, so that the store can only hand them over.
func (s *Snapshot) Lax(g tree.Generation) bool {
	t := s.catalog.tables[g]
	return s.lax && t != nil && t.Definition.Registered
}

// IntegerKeys lists the integer columns that begin a key of a Lax table, and none of any other.
func (s *Snapshot) IntegerKeys(g tree.Generation) (columns []tree.AttrID) {
	if !s.Lax(g) {
		return nil
	}
	def := s.catalog.tables[g].Definition
	for _, key := range def.Keys() {
		if c := def.Columns[def.Positions(key)[0]]; c.Type.IsInteger() {
			columns = append(columns, c.ID)
		}
	}
	return columns
}

// CheckRegistered fails if the store's table no longer has the columns with which it was registered. It may have more.
func (s *Snapshot) CheckRegistered(def *schema.Table) error {
	changed := func(format string, args ...any) error {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "registered table %q has changed in the store", def.Name).
			WithDetail(format, args...).WithHint("DROP TABLE unpublishes it and keeps its rows. Then register it again.")
	}
	found, err := s.reader.Describe(def.Name)
	if err != nil {
		return err
	}
	if found == nil {
		return changed("It is not there any more.")
	}
	for _, c := range def.Columns {
		switch at := slices.IndexFunc(found.Columns, func(d store.DescribedColumn) bool { return d.Name == c.Name }); {
		case at < 0:
			return changed("Column %q is not there any more.", c.Name)
		case !found.Columns[at].Known || !found.Columns[at].Type.Equal(c.Type):
			return changed("Column %q was %s, and is now %s.", c.Name, c.Type, found.Columns[at].Declared)
		case c.NotNull && !found.Columns[at].NotNull:
			return changed("Column %q may now be NULL.", c.Name)
		}
	}
	return nil
}

func (s *Snapshot) query(t *table, q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	if !t.Definition.Registered {
		return s.reader.Query(q, zone)
	}
	if err := s.CheckRegistered(t.Definition); err != nil {
		return nil, "", err
	}
	return s.reader.QueryForeign(q, zone)
}
