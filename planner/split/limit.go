package split

import (
	"math"
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// limiter is the gateway's or an operator's way to have each fragment give only its first rows.
type limiter interface {
	// limited gives r with at most count rows from each fragment, or r itself if it is of no kind that it can limit.
	limited(r *tree.Rel, order []tree.SortKey, count int64) *tree.Rel
}

// limit asks each fragment for as many rows as the limit and the offset come to: the first rows of all are among them.
func limit(r *tree.Rel, l limiter) *tree.Rel {
	count, ok := constantCount(r.Count)
	if r.Offset != nil && ok {
		var offset int64
		offset, ok = constantCount(r.Offset)
		ok, count = ok && count <= math.MaxInt64-offset, count+offset
	}
	if !ok {
		return r
	}
	return r.Over(firstRows(r.In(), nil, count, l))
}

// firstRows rewrites r, of which only the first rows in an order matter.
func firstRows(r *tree.Rel, order []tree.SortKey, count int64, l limiter) *tree.Rel {
	switch r.Op {
	case tree.Sort:
		if order == nil {
			order = r.Order
		}
		return r.Over(firstRows(r.In(), order, count, l))
	case tree.Project:
		if lower, ok := orderBeneath(order, r.Items); ok {
			return r.Over(firstRows(r.In(), lower, count, l))
		}
	case tree.Union:
		return r.MapInputs(func(arm *tree.Rel) *tree.Rel {
			if lower, ok := orderBeneath(order, tree.Rename(arm.Output(), r.Columns)); ok {
				return firstRows(arm, lower, count, l)
			}
			return arm
		})
	case tree.Aggregate:
		if lower, ok := orderOfPartials(r, order); ok {
			return r.Over(l.limited(r.In(), lower, count))
		}
	default:
		return l.limited(r, order, count)
	}
	return r
}

func orderBeneath(order []tree.SortKey, items []tree.Item) ([]tree.SortKey, bool) {
	lower := slices.Clone(order)
	for i, key := range order {
		var ok bool
		if lower[i].Expr, ok = rewrite.Beneath(key.Expr, items); !ok {
			return nil, false
		}
	}
	return lower, true
}

// orderOfPartials lets the partial groups under a merge be limited. That is sound when the order is
// by all the keys and nothing else: a group among the first of all is among the first wherever it has rows.
func orderOfPartials(merge *tree.Rel, order []tree.SortKey) ([]tree.SortKey, bool) {
	in := merge.In()
	if in.Op != tree.Exchange || in.In().Op != tree.Aggregate || len(merge.Sets)+len(in.In().Sets) > 0 || len(merge.Items) == 0 {
		return nil, false
	}
	lower, ok := orderBeneath(order, merge.Items)
	if !ok {
		return nil, false
	}
	for i, key := range lower {
		if e := key.Expr; e.Op == tree.OpCast && e.Type.Equal(e.Args[0].Type.Bare()) { // which changes no value
			lower[i].Expr = e.Args[0]
		}
		lower[i].Expr = rewrite.Essence(lower[i].Expr)
	}
	keys := tree.Refs(in.In().Output()[:len(in.In().Items)])
	sorts := func(e *tree.Expr) bool {
		return slices.ContainsFunc(lower, func(key tree.SortKey) bool { return key.Expr.Equal(e) })
	}
	merges := func(e *tree.Expr) bool {
		return slices.ContainsFunc(merge.Items, func(item tree.Item) bool { return item.Expr.Equal(e) })
	}
	sameKeys := len(keys) == len(merge.Items) && !slices.ContainsFunc(keys, func(e *tree.Expr) bool { return !merges(e) })
	onlyKeys := !slices.ContainsFunc(lower, func(key tree.SortKey) bool { return !slices.ContainsFunc(keys, key.Expr.Equal) })
	// A group that has no calls is whole as soon as one fragment sends it.
	allKeys := len(merge.Calls) == 0 || !slices.ContainsFunc(keys, func(e *tree.Expr) bool { return !sorts(e) })
	return lower, sameKeys && onlyKeys && allKeys
}

func (s *splitter) limited(r *tree.Rel, order []tree.SortKey, count int64) *tree.Rel {
	if moved, ok := s.moved(&tree.Rel{Op: tree.Sort, Inputs: []*tree.Rel{r}, Order: order}); ok {
		return r.Over(r.In().Sorted(moved.Order).Limited(tree.Int8(count), nil))
	}
	// The first row that passes a correlated filter is the first of those that agree on what the filter reads.
	keys, ok := s.correlated(r)
	if !ok || count != 1 || len(keys) == 0 || slices.ContainsFunc(order, func(key tree.SortKey) bool { return eval.Fallible(key.Expr) }) {
		return r
	}
	first := &tree.Rel{Op: tree.First, Inputs: r.Inputs, Order: order}
	for _, key := range keys {
		first.Keys = append(first.Keys, key.Expr)
	}
	if moved, ok := s.moved(first); ok {
		return r.Over(sink(moved, r.In()))
	}
	return r
}
