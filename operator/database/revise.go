package database

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// Definitions carry no revision number, and a statement may hold an older one than is stored.
// So what would lose data goes one way only: a column is dropped for good, and never narrows.

// extended is the stored definition with the columns that given adds or widens.
func extended(stored, given *schema.Table) (*schema.Table, error) {
	t := stored.Clone()
	for _, c := range given.Columns {
		at := t.Position(c.ID)
		switch {
		case slices.Contains(t.Dropped, c.ID):
		case at < 0:
			t.Columns = append(t.Columns, c)
		case schema.Widens(t.Columns[at].Type, c.Type):
			t.Columns[at].Type, t.Columns[at].Missing = c.Type, c.Missing
		case !c.Type.Equal(t.Columns[at].Type) && !schema.Widens(c.Type, t.Columns[at].Type):
			return nil, pgerr.New(pgerr.DatatypeMismatch, "column %q of table %q is stored as %s, which cannot become %s",
				c.Name, given.Name, t.Columns[at].Type, c.Type)
		}
	}
	return t, nil
}

// revised is given, with what the stored definition knows of columns and given does not.
func revised(stored, given *schema.Table) (*schema.Table, error) {
	known, err := extended(stored, given)
	if err != nil {
		return nil, err
	}
	t := given.Clone()
	for _, id := range stored.Dropped {
		if !slices.Contains(t.Dropped, id) {
			t.Dropped = append(t.Dropped, id)
		}
	}
	for _, c := range known.Columns {
		if at := t.Position(c.ID); at < 0 {
			t.Columns = append(t.Columns, c)
		} else if schema.Widens(t.Columns[at].Type, c.Type) {
			t.Columns[at] = c
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c schema.Column) bool { return slices.Contains(t.Dropped, c.ID) })
	t.Indexes = slices.DeleteFunc(t.Indexes, func(x schema.Index) bool { return slices.ContainsFunc(t.Dropped, x.Has) })
	return t, nil
}

// validate refuses a definition that the store cannot follow.
func validate(def *schema.Table, d render.Dialect) error {
	for _, c := range def.Columns {
		if !render.Storable(c.Type) {
			return pgerr.Unsupported("a column of type %s", c.Type)
		}
	}
	for _, x := range def.Indexes {
		for _, at := range def.Positions(x) {
			if at < 0 {
				return pgerr.New(pgerr.UndefinedColumn, "index %q names a column that table %q does not have", x.Name, def.Name)
			}
			switch c := def.Columns[at]; {
			case !c.Type.Comparable():
				return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, c.Type)
			case x.Unique && !schema.Keyable(c.Type) && !d.Equates(c.Type):
				return pgerr.Unsupported("in this store, a unique key on column %q of type %s", c.Name, c.Type).
					WithDetail("Equal values of that type can be stored in different ways.")
			}
		}
	}
	return nil
}

// altered reports whether a column is gone from after, or has another type there.
func altered(before, after *schema.Table, id tree.AttrID) bool {
	at := after.Position(id)
	return at < 0 || !after.Columns[at].Type.Equal(before.Columns[before.Position(id)].Type)
}
