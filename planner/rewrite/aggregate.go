package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/tree"
)

// Calls collects the primitive aggregates of one operator. It is a function.Builder.
type Calls struct {
	IDs *tree.IDs
	// Like gives each new call its DISTINCT, FILTER, ORDER BY and window.
	Like tree.GroupCall
	List []tree.GroupCall
}

// Aggregate adds an aggregate, as primitives, and gives its result.
func (c *Calls) Aggregate(name string, args ...*tree.Expr) *tree.Expr {
	f := builtin.Fitting(name, args)
	call := c.Like
	call.Column, call.Func, call.Args = tree.Column{Name: name, Type: f.ResultFor(args)}, f.Signature(), args
	return c.Add(call)
}

// Call applies a plain function.
func (c *Calls) Call(name string, args ...*tree.Expr) *tree.Expr { return builtin.Call(name, args...) }

// Add adds a call, as primitives that are not there yet, and gives its result.
func (c *Calls) Add(call tree.GroupCall) *tree.Expr {
	if a := AggregateOf(call); a != nil {
		if a.Expand != nil {
			c.Like = call
			return tree.Cast(a.Expand(c, call.Args, call.Type), call.Type)
		}
		call.Distinct = call.Distinct && !a.Idempotent
		if !a.Ordered && !a.WithinGroup {
			call.Order = nil
		}
	}
	if at := slices.IndexFunc(c.List, call.SameAs); at >= 0 && !slices.ContainsFunc(call.Args, isVolatile) {
		return c.List[at].Ref()
	}
	call.ID = c.IDs.Next()
	c.List = append(c.List, call)
	return call.Ref()
}

func isVolatile(e *tree.Expr) bool { return !builtin.Repeatable(e) }

// AggregateOf describes the aggregate that is called, or gives nil for a window function or GROUPING.
func AggregateOf(call tree.GroupCall) *function.Aggregate {
	if f := builtin.Lookup(call.Func); f != nil {
		return f.Aggregate
	}
	return nil
}

// expandAggregates computes each aggregate of r from primitives, in a projection above it.
func expandAggregates(r *tree.Rel, ids *tree.IDs) *tree.Rel {
	if len(r.Calls) == 0 {
		return r
	}
	output := r.Output()
	results, calls := tree.Pass(output[:len(output)-len(r.Calls)]), &Calls{IDs: ids}
	var once []tree.Item
	for _, call := range r.Calls {
		// Primitives share their arguments, so one that is costly or may vary is computed beforehand.
		if a := AggregateOf(call); a != nil && a.Expand != nil {
			call = call.MapExprs(func(e *tree.Expr) *tree.Expr {
				if !e.HasSubquery() && builtin.Repeatable(e) || call.Filter != nil && builtin.Repeatable(e) {
					return e
				}
				once = append(once, ids.Item("", e))
				return once[len(once)-1].Column().Ref()
			})
		}
		results = append(results, tree.Item{ID: call.ID, Name: call.Name, Expr: calls.Add(call)})
	}
	in := r.In()
	if len(once) > 0 {
		in = in.Projected(append(tree.Pass(in.Output()), once...))
	}
	expanded := r.Over(in)
	expanded.Calls = calls.List
	return expanded.Projected(results)
}

// keepOrderForAggregates has an aggregate such as array_agg take the rows of a sorted
// subquery in that order, as users rely on, by giving the call that order.
func keepOrderForAggregates(r *tree.Rel) *tree.Rel {
	wantsOrder := func(call tree.GroupCall) bool {
		a := AggregateOf(call)
		return a != nil && a.Ordered && !call.Distinct && len(call.Order) == 0
	}
	if r.Op != tree.Aggregate || !slices.ContainsFunc(r.Calls, wantsOrder) {
		return r
	}
	in, order := withSortKeys(r.In())
	r = r.Over(in)
	r.Calls = slices.Clone(r.Calls)
	for i, call := range r.Calls {
		if wantsOrder(call) {
			r.Calls[i].Order = order
		}
	}
	return r
}

// withSortKeys gives the order of r's rows, if they have one, and r with the columns that it is made of.
func withSortKeys(r *tree.Rel) (*tree.Rel, []tree.SortKey) {
	switch r.Op {
	case tree.Sort:
		return r, r.Order
	case tree.Join:
		if !IsLateral(r) {
			return r, nil
		}
		left, outer := withSortKeys(r.In())
		right, inner := withSortKeys(r.Inputs[1])
		return r.Over(left, right), slices.Concat(outer, inner)
	case tree.Filter, tree.Limit, tree.Project, tree.Expand:
	default:
		return r, nil
	}
	in, order := withSortKeys(r.In())
	r = r.Over(in)
	switch r.Op {
	case tree.Expand:
		order = append(slices.Clip(order), tree.SortKey{Expr: r.Columns[len(r.Columns)-1].Ref()})
		if in.Op != tree.Values && len(order) == 1 {
			order = nil
		}
	case tree.Project:
		r.Items = itemsWithKeys(r, order)
	}
	return r, order
}

// itemsWithKeys is the items of a projection, and after them the columns that an order of its input reads.
func itemsWithKeys(project *tree.Rel, order []tree.SortKey) []tree.Item {
	reads, has := tree.ColumnSet{}, tree.SetOf(project.Output())
	for _, key := range order {
		reads.AddReads(key.Expr)
	}
	missing := slices.DeleteFunc(slices.Clone(project.In().Output()), func(c tree.Column) bool { return has[c.ID] || !reads[c.ID] })
	return slices.Concat(project.Items, tree.Pass(missing))
}
