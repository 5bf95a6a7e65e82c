package scan

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
	"tributary/operator/columnar"
	"tributary/planner/plan"
)

// A read seeks in copies while that costs less than mostSought values, a row group counting as rowsPerGroup rows. Beyond that the engine is quicker.
const mostSought, rowsPerGroup = 60_000, 150

// seek selects from each of a segment's held copies the rows of the keys that a read asks for. It gives nil if they are too many or not known.
func (s Site) seek(read *plan.Read, t *Table, held []*columnar.Copy, d *division) (selections []*columnar.Selection) {
	j, all := newJudge(read.Scan, s.Env.Zone), tree.And(read.Conditions...)
	var bounded tree.AttrID
	var bounds *columnar.Bounds
	j.bounds = func(id tree.AttrID) *columnar.Bounds {
		if id != bounded {
			return nil
		}
		return bounds
	}
	mayMatter := func(column tree.AttrID, b *columnar.Bounds) bool {
		bounded, bounds = column, b
		return j.outcomes(all)&mayBeTrue != 0
	}
	for _, c := range held {
		if len(c.Order) == 0 || d.soughtCost > mostSought {
			return nil
		}
		keys, known := keysOf(read, c.Order[0])
		if !known {
			return nil
		}
		selection := t.Copies.Seek(c, keys, mayMatter)
		if selection == nil {
			return nil
		}
		d.soughtCost += (selection.Rows + rowsPerGroup*selection.Groups()) * int64(len(read.Scan.Columns))
		selections = append(selections, selection)
	}
	if d.soughtCost > mostSought {
		return nil
	}
	return selections
}

// keysOf lists constants, one of which an attribute equals in each row that matters to a read.
func keysOf(read *plan.Read, attr tree.AttrID) (keys []types.Value, known bool) {
	at := slices.IndexFunc(read.Scan.Attrs, func(a tree.Attr) bool { return a.ID == attr })
	if at < 0 {
		return nil, false
	}
	var add func(e *tree.Expr) bool
	add = func(e *tree.Expr) bool {
		switch e.Op {
		case tree.OpOr:
			return !slices.ContainsFunc(e.Args, func(term *tree.Expr) bool { return !add(term) })
		case tree.OpIn:
			return !slices.ContainsFunc(e.Args[1:], func(item *tree.Expr) bool { return !add(tree.Test(tree.OpEq, e.Args[0], item)) })
		}
		constant := pinned(e, read.Scan.Columns[at].ID)
		if constant != nil {
			keys = append(keys, constant.Value)
		}
		return constant != nil
	}
	for _, e := range read.Conditions {
		if keys = nil; add(e) {
			return keys, true
		}
	}
	return nil, false
}

// sought runs a read on selected rows of copies.
func (s Site) sought(read *plan.Read, selections []*columnar.Selection) (rows.Reader, error) {
	sources := make([]rows.Source, len(selections))
	for i, selection := range selections {
		sources[i] = func() (rows.Reader, error) { return selection.Read(read.Scan), nil }
	}
	return s.Engine.Run(s.Env, overInput(read), map[int]engine.Input{0: {Open: func() (rows.Reader, error) { return rows.Concat(sources...), nil }}})
}

// overInput is a read's query with the input 0 in place of its Scan.
func overInput(read *plan.Read) *tree.Rel {
	return read.Query.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op == tree.Scan {
			return &tree.Rel{Op: tree.Input, Columns: r.Columns}
		}
		return r
	})
}
