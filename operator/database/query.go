package database

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/store"
)

// Supports reports whether the store computes e exactly.
func (db *Database) Supports(e *tree.Expr, zone *datetime.Zone) bool {
	return render.Supports(db.traits.Dialect, e, zone)
}

// SupportsCall reports whether the store computes an aggregate exactly.
func (db *Database) SupportsCall(call tree.GroupCall, zone *datetime.Zone) bool {
	return render.SupportsCall(db.traits.Dialect, call, zone)
}

// CanRun reports whether Snapshot.Run takes q. Beyond its expressions, that depends on its shape, group keys, sort keys and limits.
func (db *Database) CanRun(q *tree.Rel, zone *datetime.Zone) bool {
	_, err := render.Select(db.traits.Dialect, q, zone)
	return err == nil
}

// Run computes q over one segment, and also gives the SQL that ran. The tree is a Scan under any of Filter, Aggregate, Sort and
// Limit in that order, or under Filter and First, with Projects anywhere.
// An attribute that is not stored, such as AttrCluster, reads as its Missing.
func (s *Snapshot) Run(segment Segment, q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	t, q, err := s.locate(segment, q)
	if err != nil {
		return nil, "", err
	}
	stream, sql, err := s.query(t, q, zone)
	if doubt := s.vouch(t, err, t.segment(segment.ID)); doubt != nil {
		if err == nil {
			stream.Close()
		}
		return nil, "", doubt
	}
	return stream, sql, nil
}

// AsStored is a Scan with the types that its columns have here, or nil if none of them is narrower than it says.
// One is until the transaction that widens it has committed. A Lax table's Scan is given as it is.
func (s *Snapshot) AsStored(scan *tree.Rel) (stored *tree.Rel) {
	t := s.catalog.tables[scan.Table.Generation]
	if t == nil {
		return nil
	}
	if s.Lax(t.generation()) {
		return scan
	}
	for i, attr := range scan.Attrs {
		if at := t.Definition.Position(attr.ID); at >= 0 && schema.Widens(t.Definition.Columns[at].Type, scan.Columns[i].Type) {
			if stored == nil {
				stored = &tree.Rel{Op: tree.Scan, Table: scan.Table, Attrs: scan.Attrs, Columns: slices.Clone(scan.Columns)}
			}
			stored.Columns[i].Type = t.Definition.Columns[at].Type
		}
	}
	return stored
}

// locate turns q's Scan into one of the segment's physical table.
func (s *Snapshot) locate(segment Segment, q *tree.Rel) (*table, *tree.Rel, error) {
	if len(q.Inputs) == 1 {
		t, in, err := s.locate(segment, q.In())
		return t, q.Over(in), err
	}
	if q.Op != tree.Scan {
		return nil, nil, pgerr.Unsupported("running %s in the store", q.Op)
	}
	t := s.catalog.tables[q.Table.Generation]
	if t == nil || t.segment(segment.ID) == nil {
		return nil, nil, pgerr.New(pgerr.UndefinedTable, "%q is no part of table %q here", segment.Name, q.Table.Name)
	}
	scan, err := t.scan(t.segment(segment.ID), q)
	return t, scan, err
}

func (t *table) scan(s *segment, logical *tree.Rel) (*tree.Rel, error) {
	scan, items := &tree.Rel{Op: tree.Scan, Table: &tree.TableRef{Name: s.Name}}, tree.Pass(logical.Columns)
	for i, attr := range logical.Attrs {
		c, at := logical.Columns[i], t.Definition.Position(attr.ID)
		stored := store.Column{Name: store.RowColumn, Type: c.Type}
		switch {
		case at >= 0:
			stored = t.column(at)
		case attr.ID == tree.AttrRow:
			if err := t.Definition.Changeable(); err != nil {
				return nil, err
			}
		case attr.ID == tree.AttrSegment:
			items[i].Expr = tree.Int8(s.id)
			continue
		case slices.Contains(t.Definition.Dropped, attr.ID):
			return nil, errRedefined(t)
		default:
			items[i].Expr = tree.Const(c.Type, attr.Missing)
			continue
		}
		if !stored.Type.Equal(c.Type) && !schema.Widens(stored.Type, c.Type) {
			return nil, errRedefined(t)
		}
		read := tree.Column{ID: c.ID, Type: stored.Type}
		scan.Columns, scan.Attrs = append(scan.Columns, read), append(scan.Attrs, tree.Attr{ID: tree.AttrID(stored.Name)})
		items[i].Expr = tree.Cast(read.Ref(), c.Type)
	}
	return scan.Projected(items), nil
}
