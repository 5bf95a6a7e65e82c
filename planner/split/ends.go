package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// Indexes says what an operator's indexes find quickly. Only speed rests on it.
type Indexes interface {
	// Sorts reports whether an index answers all the conditions, and gives the rows that pass in the order of a column.
	Sorts(scan *tree.Rel, conditions []*tree.Expr, column *tree.Expr) bool
	// Skips reports whether an index begins with the column key and then, unless it is nil, the column next, and
	// keys repeat enough for skipping from one to another to pay. Opposed says that just one of the two descends.
	Skips(scan *tree.Rel, conditions []*tree.Expr, key, next *tree.Expr) (opposed, ok bool)
}

// selected is a scan, and the conditions on its rows.
type selected struct {
	scan       *tree.Rel
	conditions []*tree.Expr
}

// byIndex places a First, or an Aggregate that needs only the rows at the ends of each group, over reads that
// take just those rows from an index: the ends of a group are among its ends in each segment. Or it gives nil.
func (l *localSplitter) byIndex(r *tree.Rel) *tree.Rel {
	if l.Indexes == nil || r.Op != tree.First && r.Op != tree.Aggregate || len(r.Sets) > 0 {
		return nil
	}
	lower, ok := lowered(r)
	if !ok {
		return nil
	}
	in := lower.In()
	from := selected{scan: in}
	if in.Op == tree.Filter {
		from = selected{in.In(), tree.Conjuncts(in.Where)}
	}
	if from.scan.Op != tree.Scan || l.Store.RowsOnly(from.scan.Table) {
		return nil
	}
	var ends *tree.Rel
	if r.Op == tree.Aggregate {
		ends = l.endsOfGroups(lower, from)
	} else if len(lower.Keys) == 1 {
		ends = l.skip(from, lower.Keys[0], lower.Order)
	}
	if ends == nil {
		return nil
	}
	return replaced(r, in, ends)
}

func isPlain(e *tree.Expr) bool { return !e.HasSubquery() && builtin.Repeatable(e) }

// replaced is a chain of operators with another foot.
func replaced(r, foot, with *tree.Rel) *tree.Rel {
	if r == foot {
		return with
	}
	return r.Over(replaced(r.In(), foot, with))
}

// greatest tells, of each aggregate that takes the row at one end of its last argument's order, which end.
var greatest = map[string]bool{
	"min": false, "first_pair": false, "value_at_min": false,
	"max": true, "last_pair": true, "value_at_max": true,
}

// endsOf lists the orders, all by one column, whose first rows are all that the calls need.
func endsOf(calls []tree.GroupCall) (orders []tree.SortKey, ok bool) {
	for _, call := range calls {
		f := builtin.Lookup(call.Func)
		if f == nil || call.Filter != nil || len(call.Order) > 0 || len(call.Args) == 0 {
			return nil, false
		}
		order := tree.SortKey{Expr: rewrite.Essence(call.Args[len(call.Args)-1])}
		if order.Descending, ok = greatest[f.Name]; !ok || len(orders) > 0 && !order.Expr.Equal(orders[0].Expr) {
			return nil, false
		}
		if !slices.ContainsFunc(orders, order.Equal) {
			orders = append(orders, order)
		}
	}
	return orders, true
}

// endsOfGroups may give a row twice, as both ends of its group, which makes no difference to such calls.
func (l *localSplitter) endsOfGroups(r *tree.Rel, from selected) *tree.Rel {
	orders, ok := endsOf(r.Calls)
	ungrouped := !slices.ContainsFunc(r.Items, func(key tree.Item) bool { return !isConstant(key.Expr) })
	if !ok || !ungrouped && len(r.Items) > 1 || ungrouped && len(orders) == 0 {
		return nil
	}
	end := func(order ...tree.SortKey) *tree.Rel {
		if ungrouped {
			return l.end(from, order[0])
		}
		return l.skip(from, r.Items[0].Expr, order)
	}
	// A group of constant keys needs some row, even if none has a value to be at an end.
	witnessed := ungrouped && len(r.Items) > 0
	if len(orders) < 2 && !witnessed {
		return end(orders...)
	}
	union := &tree.Rel{Op: tree.Union, Columns: from.scan.Columns}
	for _, order := range orders {
		arm := end(order)
		if arm == nil {
			return nil
		}
		union.Inputs = append(union.Inputs, l.renewed(arm))
	}
	if witnessed {
		union.Inputs = append(union.Inputs, l.renewed(l.limited(l.read(from.scan, from.conditions), nil, 1)))
	}
	return union
}

// renewed gives a read, perhaps under a filter, columns of its own.
func (l *localSplitter) renewed(r *tree.Rel) *tree.Rel {
	exchange := r
	if r.Op == tree.Filter {
		exchange = r.In()
	}
	read, own := l.reads[exchange.Ref], l.ids.Copy(r)
	renaming := tree.Definitions(tree.Rename(own.Output(), r.Output()))
	for i, e := range read.Conditions {
		read.Conditions[i] = e.Substitute(renaming)
	}
	return own
}

// end reads each segment's first row in an order, of those in which its column is not NULL.
func (l *localSplitter) end(from selected, order tree.SortKey) *tree.Rel {
	stays := func(e *tree.Expr) bool { return !l.computes(e, from.scan) }
	if order.Expr.Op != tree.OpColumn || !l.orders(order.Expr, from.scan) || slices.ContainsFunc(from.conditions, stays) ||
		!l.Indexes.Sorts(from.scan, from.conditions, order.Expr) {
		return nil
	}
	order.NullsFirst = order.Descending // as in an index
	read := l.read(from.scan, append(slices.Clip(from.conditions), tree.Not(tree.IsNull(order.Expr))))
	return l.limited(read, []tree.SortKey{order}, 1)
}
