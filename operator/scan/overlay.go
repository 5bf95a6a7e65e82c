package scan

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/writeset"
	"tributary/planner/plan"
)

// withPlaces is a read's query with two more columns, which say where each row lies.
func withPlaces(read *plan.Read) *tree.Rel {
	place := tree.IDsAfter(read.Query).Renew([]tree.Column{{Type: types.Int8}, {Type: types.Int8}})
	return read.Query.Rewrite(func(r *tree.Rel) *tree.Rel {
		wider := *r
		switch r.Op {
		case tree.Scan:
			wider.Columns = slices.Concat(r.Columns, place)
			wider.Attrs = slices.Concat(r.Attrs, []tree.Attr{{ID: tree.AttrSegment}, {ID: tree.AttrRow}})
		case tree.Project:
			wider.Items = slices.Concat(r.Items, tree.Pass(place))
		}
		return &wider
	})
}

// withoutRemoved takes the rows of withPlaces back to those of the read, less what the transaction has removed.
func withoutRemoved(stored rows.Reader, writes *writeset.Table) rows.Reader {
	return rows.Map(stored, func(chunk []rows.Row) ([]rows.Row, error) {
		kept := make([]rows.Row, 0, len(chunk))
		for _, row := range chunk {
			if width := len(row) - 2; writes.Shows(writeset.PlaceOf(row)) {
				kept = append(kept, row[:width:width])
			}
		}
		return kept, nil
	})
}

// added runs a read on the rows that the transaction has added.
func (s Site) added(read *plan.Read, writes *writeset.Table) (rows.Reader, error) {
	columns := make([]schema.Column, len(read.Scan.Columns))
	for i, c := range read.Scan.Columns {
		columns[i] = schema.Column{ID: read.Scan.Attrs[i].ID, Type: c.Type, Missing: read.Scan.Attrs[i].Missing}
	}
	return eval.Stream(overInput(read), s.Env, func(int) (rows.Reader, error) {
		// Without the index, a loop that updates its own rows one by one would be quadratic.
		if key, values := equalities(read, columns); len(key) > 0 {
			found, complete, err := writes.Finder(key, columns).Find(values, rows.ChunkSize)
			if complete || err != nil {
				return rows.Of(found...), err
			}
		}
		return writes.Added(columns), nil
	})
}

// equalities lists the columns that a read's conditions pin to constants, and those constants.
func equalities(read *plan.Read, columns []schema.Column) (key []schema.Column, values rows.Row) {
	conditions := tree.Conjuncts(tree.And(read.Conditions...))
	for i, c := range read.Scan.Columns {
		if id := columns[i].ID; id == tree.AttrSegment || id == tree.AttrRow {
			continue
		}
		for _, e := range conditions {
			if constant := pinned(e, c.ID); constant != nil {
				column := columns[i]
				if column.Type.IsInteger() {
					column.Type = types.Int8
				}
				key, values = append(key, column), append(values, constant.Value)
				break
			}
		}
	}
	return key, values
}

// pinned gives the constant that e says a column equals, or nil.
func pinned(e *tree.Expr, column tree.ColumnID) *tree.Expr {
	if e.Op != tree.OpEq {
		return nil
	}
	for i, side := range e.Args {
		if side.Op == tree.OpCast && keepsValue(side.Args[0].Type, side.Type) {
			side = side.Args[0]
		}
		if other := e.Args[1-i]; side.Op == tree.OpColumn && side.Column == column && other.Op == tree.OpConst {
			return other
		}
	}
	return nil
}

func keepsValue(from, to types.Type) bool {
	return from.IsInteger() && to.IsInteger() || from.Is(types.KindVarchar) && to.Is(types.KindText)
}
