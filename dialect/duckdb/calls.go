package duckdb

import (
	"slices"
	"strings"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/function/aggregate"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// callList gathers the select list of an Aggregate or a Window, whose arguments have been staged.
type callList struct {
	*renderer
	// inputOrder is what an aggregate that minds the order of rows goes by, if it has none of its own.
	inputOrder []string
	items      []string
	// computed are the calls that DuckDB makes, and results the columns that are worked out from them afterwards.
	computed []computedCall
	results  []tree.Item
}

type computedCall struct {
	tree.GroupCall
	over string
}

// parts is the function.Builder for the aggregates that one call is made of.
type parts struct {
	list  *callList
	whole tree.GroupCall
	over  string
}

func (p parts) Call(name string, args ...*tree.Expr) *tree.Expr { return builtin.Call(name, args...) }

func (p parts) Aggregate(name string, args ...*tree.Expr) *tree.Expr {
	f, c := builtin.Fitting(name, args), p.whole
	c.Column, c.Func, c.Args = tree.Column{ID: p.list.ids.Next(), Type: f.ResultFor(args)}, f.Signature(), args
	return p.list.value(c, p.over)
}

// add computes c as its column, with over as its OVER clause.
func (l *callList) add(c tree.GroupCall, over string) {
	c.Over = nil
	if e := l.value(c, over); e.Op != tree.OpColumn || e.Column != c.ID {
		l.results = append(l.results, tree.Item{ID: c.ID, Expr: tree.Cast(e, c.Type)})
	}
}

// finished adds the results to the relation that selects the items.
func (l *callList) finished(in relation) relation {
	return l.extended(in, each(l.results, func(i tree.Item) string { return item(l.expr(i.Expr), i.ID) })...)
}

func (l *callList) value(c tree.GroupCall, over string) *tree.Expr {
	f, err := eval.Entry(c.Func)
	if !l.ok(err) {
		return c.Ref()
	}
	if f.Aggregate != nil {
		c.Distinct = c.Distinct && !f.Aggregate.Idempotent
		if b := (parts{l, c, over}); f.Aggregate.Expand != nil {
			return f.Aggregate.Expand(b, c.Args, c.Type)
		} else if !c.Distinct {
			if e := aggregate.InParts(b, f, c.Args); e != nil {
				return e
			}
		}
	}
	for _, known := range l.computed {
		if known.over == over && known.SameAs(c) {
			return known.Ref()
		}
	}
	l.computed = append(l.computed, computedCall{c, over})
	l.items = append(l.items, item(l.write(f, c, over), c.ID))
	return c.Ref()
}

func (l *callList) write(f *function.Function, c tree.GroupCall, over string) string {
	counts, template := f.Name == "count", ""
	if f.DuckDB != nil && (!c.Distinct || counts || !slices.ContainsFunc(c.Args, func(e *tree.Expr) bool { return !ordered(e.Type) })) {
		template = f.DuckDB(c.Args, c.Type, l.env.Zone)
	}
	if template == "" {
		return l.accumulated(f, c, over)
	}
	sql := fill(template, func(sign byte, i int) string {
		switch {
		case sign == '#' || counts && c.Distinct:
			return l.key(c.Args[i])
		case function.Polymorphic(f.Result) && f.Arg(i).Equal(f.Result):
			return l.as(c.Args[i], c.Type)
		}
		return l.expr(c.Args[i])
	})
	if c.Distinct {
		sql = strings.Replace(sql, "(", "(DISTINCT ", 1)
	}
	if f.Aggregate != nil && f.Aggregate.Ordered {
		sql = strings.TrimSuffix(sql, ")") + l.orderOf(f, c) + ")"
	}
	if sql += l.filter(c.Filter) + over; counts && over != "" {
		sql = "greatest(" + sql + ", 0)" // DuckDB counts a frame that ends before it starts as less than nothing
	}
	return typed(sql, c.Type)
}

// orderOf is a call's ORDER BY. As in PostgreSQL, DISTINCT sorts by the arguments.
func (l *callList) orderOf(f *function.Function, c tree.GroupCall) string {
	terms := l.sortTerms(c.Order)
	if c.Distinct {
		terms = append(terms, l.sortTerms(each(c.Args, func(e *tree.Expr) tree.SortKey { return tree.SortKey{Expr: e} }))...)
	} else if f.Aggregate.Ordered && !f.Aggregate.WithinGroup {
		terms = append(terms, l.inputOrder...)
	}
	return clause("ORDER BY", terms)
}

func (l *callList) filter(condition *tree.Expr) string {
	if condition == nil {
		return ""
	}
	return " FILTER (WHERE " + l.expr(condition) + ")"
}

// accumulated has DuckDB list each group's arguments, and a site hand them to the entry's Accumulator.
func (l *callList) accumulated(f *function.Function, c tree.GroupCall, over string) string {
	conditions := tree.Conjuncts(c.Filter)
	for _, arg := range c.Args {
		if !f.SeesNull {
			conditions = append(conditions, tree.Not(tree.IsNull(arg)))
		}
	}
	list := "list(" + l.expr(recordOf(c.Args)) + l.orderOf(f, c) + ")" + l.filter(tree.And(conditions...)) + over
	env, argTypes := l.env, tree.TypesOf(c.Args)
	record := types.RecordOf(each(argTypes, func(t types.Type) types.Field { return types.Field{Type: t} }))
	return l.site(&Site{Params: []Physical{{Storage: PackedList}}, Result: PhysicalOf(c.Type), Fold: func(records []types.Value) (types.Value, error) {
		state := f.Aggregate.Start(&function.Call{Env: env, Args: argTypes, Result: c.Type})
		if c.Distinct {
			compare := types.Comparer(record)
			records = slices.CompactFunc(slices.Clone(records), func(a, b types.Value) bool { return compare(a, b) == 0 })
		}
		args := make([]types.Value, len(argTypes))
		for _, packed := range records {
			for i, v := range packed.All() {
				args[i] = v
			}
			if err := state.Add(args); err != nil {
				return types.Null, err
			}
		}
		return state.Result()
	}}, []string{list})
}
