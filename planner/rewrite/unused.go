package rewrite

import (
	"maps"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
)

// DropUnused removes the columns and calls that q's result does not depend on.
func DropUnused(q *tree.Rel) *tree.Rel {
	p := pruner{needed: tree.ColumnSet{}}
	return p.exactly(q, q.Output())
}

// pruner works downwards, so that needed holds what the operators above have read.
type pruner struct{ needed tree.ColumnSet }

// exactly is r with these of its columns and no others.
func (p pruner) exactly(r *tree.Rel, columns []tree.Column) *tree.Rel {
	maps.Copy(p.needed, tree.SetOf(columns))
	r = p.prune(r)
	if slices.EqualFunc(r.Output(), columns, func(a, b tree.Column) bool { return a.ID == b.ID && a.Name == b.Name }) {
		return r
	}
	return r.Projected(tree.Pass(columns))
}

// pick keeps the elements of list that stand at the positions.
func pick[T any](list []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = list[position]
	}
	return picked
}

func (p pruner) positions(columns []tree.Column) (positions []int) {
	for i, c := range columns {
		if p.needed[c.ID] {
			positions = append(positions, i)
		}
	}
	return positions
}

func (p pruner) prune(r *tree.Rel) *tree.Rel {
	c := *r
	switch r.Op {
	case tree.With:
		return p.commonTable(r)
	case tree.Exchange:
		columns := r.Output()
		return r.Over(p.exactly(r.In(), pick(columns, p.positions(columns))))
	case tree.Union, tree.Intersect, tree.Except, tree.Recursive:
		if r.Op != tree.Union {
			maps.Copy(p.needed, tree.SetOf(r.Columns))
		}
		kept := p.positions(r.Columns)
		c.Columns = pick(r.Columns, kept)
		return c.MapInputs(func(in *tree.Rel) *tree.Rel { return p.exactly(in, pick(in.Output(), kept)) })
	case tree.Scan:
		kept := p.positions(r.Columns)
		c.Columns, c.Attrs = pick(r.Columns, kept), pick(r.Attrs, kept)
	case tree.Values:
		if kept := p.positions(r.Columns); len(kept) < len(r.Columns) {
			c.Columns, c.Rows = pick(r.Columns, kept), nil
			for _, row := range r.Rows {
				c.Rows = append(c.Rows, pick(row, kept))
			}
		}
	case tree.Project:
		c.Items = slices.DeleteFunc(slices.Clone(r.Items), func(item tree.Item) bool { return !p.needed[item.ID] && builtin.Repeatable(item.Expr) })
	case tree.Aggregate, tree.Window:
		c.Calls = slices.DeleteFunc(slices.Clone(r.Calls), func(call tree.GroupCall) bool { return !p.needed[call.ID] })
		switch {
		case len(c.Calls) > 0 || len(c.Items) > 0:
		case r.Op == tree.Window:
			return p.prune(r.In())
		case len(r.Sets) <= 1:
			return tree.OneRow()
		}
	}
	pruned := c.MapExprs(p.expr)
	inputs := slices.Clone(r.Inputs)
	for i, in := range slices.Backward(inputs) { // the right side of a join may read the left
		inputs[i] = p.prune(in)
	}
	return pruned.Over(inputs...)
}

func (p pruner) expr(e *tree.Expr) *tree.Expr {
	e = e.MapArgs(p.expr)
	switch e.Op {
	case tree.OpColumn:
		p.needed[e.Column] = true
	case tree.OpExists:
		return e.WithQuery(p.exactly(e.Query, nil))
	case tree.OpScalar, tree.OpAnyRow:
		return e.WithQuery(p.exactly(e.Query, e.Query.Output()))
	}
	return e
}

// commonTable keeps the columns that any use reads.
func (p pruner) commonTable(r *tree.Rel) *tree.Rel {
	body := p.prune(r.Inputs[1])
	var kept []int
	ReplaceShared(body, r.Ref, func(use *tree.Rel) *tree.Rel {
		kept = append(kept, p.positions(use.Columns)...)
		return use
	})
	slices.Sort(kept)
	kept = slices.Compact(kept)
	body = ReplaceShared(body, r.Ref, func(use *tree.Rel) *tree.Rel {
		narrow := &tree.Rel{Op: tree.Shared, Ref: use.Ref, Columns: pick(use.Columns, kept)}
		// A use that gave a set operation its columns by position must gain none.
		return narrow.Projected(tree.Pass(pick(use.Columns, p.positions(use.Columns))))
	})
	return r.Over(p.exactly(r.In(), pick(r.In().Output(), kept)), body)
}
