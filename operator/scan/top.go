package scan

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// farthestOffset bounds the OFFSET of a top.
const farthestOffset = 100_000

// top is a Limit of rows that are sorted first by a key that never falls as one column of a table rises, and each
// of which is made only of stored rows that have its key. So the stored rows of the first keys give the first rows.
type top struct {
	// count is the Limit's, and wanted adds its offset.
	count, wanted int64
	// order's expression is the key, and reads only column.
	order  tree.SortKey
	column tree.Column
	// foot is scan under a filter by conditions, if there are any.
	foot, scan *tree.Rel
	conditions []*tree.Expr
	// perKey says that a key gives at most one row, and thinned that rows are grouped or dropped above foot.
	perKey, thinned bool
}

// topOf recognises a top whose rows are few enough to keep in memory, or gives nil.
func topOf(limit *tree.Rel, zone *datetime.Zone) *top {
	count, offset := rowCount(limit.Count), int64(0)
	if limit.Offset != nil {
		offset = rowCount(limit.Offset)
	}
	r := limit.In()
	for r.Op == tree.Project {
		r = r.In()
	}
	if count <= 0 || count > rows.ChunkSize || offset < 0 || offset > farthestOffset || r.Op != tree.Sort || len(r.Order) == 0 {
		return nil
	}
	t := &top{count: count, wanted: count + offset, order: r.Order[0]}
	for r = r.In(); r.Op != tree.Scan && (r.Op != tree.Filter || r.In().Op != tree.Scan); r = r.In() {
		if !t.descend(r, zone) {
			return nil
		}
	}
	if t.foot, t.scan = r, r; r.Op == tree.Filter {
		t.scan, t.conditions = r.In(), tree.Conjuncts(r.Where)
	}
	steps := risingSteps(t.order.Expr, zone)
	at := slices.IndexFunc(t.scan.Columns, func(c tree.Column) bool { return c.Ref().Equal(steps[len(steps)-1]) })
	if at < 0 || !limit.AllExprsBelow(isRepeatable) {
		return nil
	}
	t.column = t.scan.Columns[at]
	if !t.column.Type.IsInteger() && !t.column.Type.IsCalendar() {
		return nil
	}
	return t
}

// rowCount is the value of a constant count, or negative.
func rowCount(e *tree.Expr) int64 {
	if e == nil || e.Op != tree.OpConst || e.Value.IsNull() {
		return -1
	}
	return e.Value.Int()
}

// isRepeatable reports whether e gives the same on each attempt, and needs no other rows.
func isRepeatable(e *tree.Expr) bool { return builtin.Repeatable(e) && !e.HasSubquery() }

// descend restates the key in terms of r's input, unless r makes a row of rows that differ in it.
func (t *top) descend(r *tree.Rel, zone *datetime.Zone) (ok bool) {
	var keys []*tree.Expr
	switch r.Op {
	case tree.Project:
		t.order.Expr, ok = rewrite.Beneath(t.order.Expr, r.Items)
		return ok
	case tree.Filter:
		t.thinned = true
		return true
	case tree.First:
		keys = r.Keys
	case tree.Aggregate:
		keys = tree.Refs(r.Output()[:len(r.Items)])
	}
	isKey := func(e *tree.Expr) bool { return slices.ContainsFunc(keys, e.Equal) }
	if len(r.Sets) > 0 || !slices.ContainsFunc(risingSteps(t.order.Expr, zone), isKey) {
		return false
	}
	t.perKey, t.thinned = t.perKey || len(keys) == 1, true
	t.order.Expr, ok = rewrite.Beneath(t.order.Expr, r.Items)
	return ok
}

// risingSteps lists e, the operand with which it rises, that one's, and so on.
func risingSteps(e *tree.Expr, zone *datetime.Zone) (steps []*tree.Expr) {
	for ; e != nil; e = builtin.RisesWith(e, zone) {
		steps = append(steps, e)
	}
	return steps
}

// within is q, in which t lies, reading only the rows that pass one more condition.
func (t *top) within(q *tree.Rel, condition *tree.Expr) *tree.Rel {
	if q == t.foot {
		return t.scan.Filtered(append(slices.Clip(t.conditions), condition)...)
	}
	return q.MapInputs(func(in *tree.Rel) *tree.Rel { return t.within(in, condition) })
}
