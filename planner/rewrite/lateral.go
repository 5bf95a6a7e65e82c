package rewrite

import (
	"slices"

	"tributary/dialect/tree"
)

// IsLateral reports whether the right side of a join reads the left.
func IsLateral(join *tree.Rel) bool {
	return join.Inputs[1].Outer().Meets(tree.SetOf(join.In().Output()))
}

// withoutLateral computes a lateral side that reads no table, such as unnest(t.tags), on the left
// side's rows themselves. That needs no join, and keeps the rows of each set together and in order.
func withoutLateral(r *tree.Rel) *tree.Rel {
	if r.Op != tree.Join || r.Join != tree.InnerJoin || !readsNoTable(r.Inputs[1]) || !IsLateral(r) {
		return r
	}
	return grafted(r.Inputs[1], r.In()).Filtered(r.Where)
}

func readsNoTable(r *tree.Rel) bool {
	if r.Op == tree.Project || r.Op == tree.Filter || r.Op == tree.Expand {
		return readsNoTable(r.In())
	}
	return r.Op == tree.Values && len(r.Rows) == 1 && len(r.Columns) == 0
}

// grafted is r with left in the place of its one empty row, and with left's columns before its own.
func grafted(r, left *tree.Rel) *tree.Rel {
	if r.Op == tree.Values {
		return left
	}
	if r = r.Over(grafted(r.In(), left)); r.Op == tree.Project {
		r.Items = slices.Concat(tree.Pass(left.Output()), r.Items)
	}
	return r
}

// keepOrderOfSets has a sort leave the rows that a set-returning call made of one row in their order, as users expect.
func keepOrderOfSets(r *tree.Rel) *tree.Rel {
	if r.Op != tree.Sort {
		return r
	}
	in, ordinals := withOrdinals(r.In())
	if len(ordinals) == 0 {
		return r
	}
	return in.Sorted(slices.Concat(r.Order, ordinals)).Projected(tree.Pass(r.Output()))
}

// withOrdinals gives the columns that number the rows of r's sets, and r with them.
func withOrdinals(r *tree.Rel) (*tree.Rel, []tree.SortKey) {
	if r.Op != tree.Project && r.Op != tree.Filter && r.Op != tree.Expand {
		return r, nil
	}
	in, ordinals := withOrdinals(r.In())
	switch r = r.Over(in); r.Op {
	case tree.Project:
		r.Items = itemsWithKeys(r, ordinals)
	case tree.Expand:
		ordinals = append(ordinals, tree.SortKey{Expr: r.Columns[len(r.Columns)-1].Ref()})
	}
	return r, ordinals
}
