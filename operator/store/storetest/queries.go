package storetest

import (
	"bytes"
	"math"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// agree checks those of exprs that the store claims against package eval, which is itself
// checked against PostgreSQL, over every row of t. It gives their number.
func (f fixture) agree(t store.Table, exprs ...*tree.Expr) int {
	f.Helper()
	scan, stored := t.Scan(), f.contents(t)
	ids, want := tree.IDsAfter(scan), make([]rows.Row, len(stored))
	var items []tree.Item
	for _, e := range exprs {
		if !render.Supports(f.store.Traits().Dialect, e, datetime.UTC) {
			continue
		}
		compute, err := eval.Compile(e, scan.Columns, &function.Env{Context: f.Context(), Zone: datetime.UTC})
		Must(f, err)
		for i, row := range stored {
			v, err := compute(row)
			Must(f, err)
			want[i] = append(want[i], v)
		}
		items = append(items, ids.Item("", e))
	}
	Same(f, "computed over "+t.Name, f.query(inOrder(scan).Projected(items)), want)
	return len(items)
}

func testComparisons(f fixture) {
	d := f.store.Traits().Dialect
	f.eachSample(func(t types.Type, values []types.Value) {
		table := f.create("comparisons of "+t.String(), []store.Column{{Name: "v", Type: t}}, column(values))
		scan := table.Scan()
		v, id := scan.Columns[0].Ref(), scan.Columns[1].Ref()
		exprs := []*tree.Expr{tree.IsNull(v)}
		// Enough constants that SQLite's later ones are literals.
		for range 2 {
			for i, value := range values {
				c := tree.Const(t, value)
				exprs = append(exprs, c, tree.Coalesce(v, c), tree.Test(tree.OpIn, v, c, tree.Const(t, values[i/2])))
				for _, op := range []tree.Op{tree.OpEq, tree.OpNe, tree.OpLt, tree.OpGe, tree.OpNotDistinct} {
					exprs = append(exprs, tree.Test(op, v, c), tree.Test(op, c, tree.Coalesce(v, tree.Const(t, values[1]))))
				}
			}
		}
		if claimed := f.agree(table, exprs...); d.Orders(t) && claimed != len(exprs) {
			f.Fatalf("%s: the store computes %d of %d comparisons", t, claimed, len(exprs))
		}
		if !d.Orders(t) {
			return
		}
		want := f.contents(table)
		slices.SortStableFunc(want, func(a, b rows.Row) int {
			return bytes.Compare(types.AppendKey(nil, t, a[0]), types.AppendKey(nil, t, b[0]))
		})
		Same(f, "ascending "+t.String(), f.query(scan.Sorted([]tree.SortKey{{Expr: v}, {Expr: id}})), want)
		slices.Reverse(want)
		down := []tree.SortKey{{Expr: v, Descending: true, NullsFirst: true}, {Expr: id, Descending: true}}
		Same(f, "descending "+t.String(), f.query(scan.Sorted(down)), want)
	})
	for _, t := range []types.Type{types.Int8, types.Float8, types.Text, types.Timestamptz, types.UUID} {
		if !d.Orders(t) {
			f.Errorf("the store does not order %s", t)
		}
	}
}

func testExpressions(f fixture) {
	padded, str := sized(types.KindBpchar, 2), types.NewStr
	var values []rows.Row
	for _, a := range []types.Value{types.NewBool(true), types.NewBool(false), types.Null} {
		for _, b := range []types.Value{types.NewBool(true), types.NewBool(false), types.Null} {
			values = append(values, rows.Row{a, b, str("a "), str("a ")})
		}
	}
	table := f.create("logic", []store.Column{
		{Name: "a", Type: types.Bool}, {Name: "b", Type: types.Bool}, {Name: "c", Type: padded}, {Name: "s", Type: types.Text},
	}, values)
	refs := tree.Refs(table.Scan().Columns)
	a, b, c, s := refs[0], refs[1], refs[2], refs[3]
	isA, bound := tree.Test(tree.OpEq, c, tree.Const(types.Bpchar, str("a"))), tree.Column{ID: 99, Type: types.Bool}
	exprs := []*tree.Expr{
		tree.And(a, b, tree.Not(tree.IsNull(s))), tree.Or(a, tree.Not(b)), tree.Not(tree.Test(tree.OpIn, a, b, tree.Bool(false))), isA,
		{Op: tree.OpCase, Type: types.Text, Args: []*tree.Expr{a, tree.Text("a"), b, s, tree.Null(types.Text)}},
		tree.Test(tree.OpEq, tree.If(isA, s, s), tree.Text("a")), // char(n)'s blindness to spaces must not spread
		tree.Test(tree.OpLt, tree.Text("B"), tree.Text("a")),
		{Op: tree.OpLet, Type: types.Bool, Column: bound.ID, Args: []*tree.Expr{tree.Or(a, b), tree.And(bound.Ref(), tree.Not(bound.Ref()))}},
	}
	if claimed := f.agree(table, exprs...); claimed != len(exprs) {
		f.Fatalf("the store computes %d of %d expressions", claimed, len(exprs))
	}
}

func testCasts(f fixture) {
	claimed := 0
	one := f.numbers("one", 1)
	f.eachSample(func(from types.Type, values []types.Value) {
		var exprs []*tree.Expr
		for _, s := range samples {
			for _, explicit := range []bool{false, true} {
				cast := types.Caster(from, s.t, explicit)
				for _, v := range values[:len(values)-1] {
					if cast == nil || from.Array {
						break
					}
					if _, err := cast(v, inUTC); err == nil {
						exprs = append(exprs, &tree.Expr{Op: tree.OpCast, Type: s.t, Explicit: explicit, Args: []*tree.Expr{tree.Const(from, v)}})
					}
				}
			}
		}
		claimed += f.agree(one, exprs...)
	})
	if claimed == 0 {
		f.Fatal("the store computes no cast")
	}
	berlin, err := datetime.LoadZone("Europe/Berlin")
	Must(f, err)
	if render.Supports(f.store.Traits().Dialect, tree.Cast(tree.Const(types.Timestamp, types.NewInt(0)), types.Timestamptz), berlin) {
		f.Fatal("the store claims a cast that depends on the session's zone")
	}
}

func call(id tree.ColumnID, name string, args ...*tree.Expr) tree.GroupCall {
	entry := builtin.Fitting(name, args)
	return tree.GroupCall{Column: tree.Column{ID: id, Type: entry.ResultFor(args)}, Func: entry.Signature(), Args: args}
}

func testShapes(f fixture) {
	scan := f.numbers("shapes", 5).Scan()
	n := scan.Columns[0].Ref()
	small, none := tree.Item{ID: 10, Expr: tree.Test(tree.OpLt, n, tree.Int8(3))}, scan.Filtered(tree.Bool(false))
	seven, count := tree.Item{ID: 11, Expr: tree.Int8(7)}, call(12, "count")
	byCount := []tree.SortKey{{Expr: seven.Column().Ref()}, {Expr: count.Ref(), Descending: true}}
	for name, test := range map[string]struct {
		q    *tree.Rel
		want []rows.Row
	}{
		"no columns":        {scan.Filtered(small.Expr).Projected(nil), []rows.Row{{}, {}}},
		"offset alone":      {inOrder(scan).Limited(nil, tree.Int8(4)), []rows.Row{Ints(5, 5)}},
		"null limit":        {inOrder(scan).Limited(tree.Null(types.Int8), tree.Int8(4)), []rows.Row{Ints(5, 5)}},
		"limit zero":        {scan.Limited(tree.Int8(0), nil), nil},
		"count of none":     {none.Grouped(nil, []tree.GroupCall{count}), []rows.Row{Ints(0)}},
		"total of no calls": {none.Grouped(nil, nil), []rows.Row{{}}},
		"total not shown":   {scan.Grouped(nil, []tree.GroupCall{count}).Projected([]tree.Item{seven}), []rows.Row{Ints(7)}},
		"constant key":      {none.Grouped([]tree.Item{seven}, []tree.GroupCall{count}), nil},
		"every clause": {
			scan.Filtered(tree.Test(tree.OpNe, n, tree.Int8(1))).Projected([]tree.Item{small, seven}).
				Grouped(tree.Pass([]tree.Column{small.Column(), seven.Column()}), []tree.GroupCall{count}).Sorted(byCount).Limited(tree.Int8(1), nil),
			[]rows.Row{Ints(0, 7, 3)},
		},
	} {
		Same(f, name, f.query(test.q), test.want)
	}
	first := scan.Limited(tree.Int8(1), nil)
	for _, q := range []*tree.Rel{
		first.Filtered(small.Expr), first.Sorted([]tree.SortKey{{Expr: n}}), first.Grouped(nil, nil), first.Limited(tree.Int8(1), nil),
		scan.Limited(tree.Int8(-1), nil), scan.Joined(tree.InnerJoin, scan, nil), scan.Projected([]tree.Item{{ID: 9, Expr: count.Ref()}}),
	} {
		_, err := store.Collect(f.snapshot(), q)
		_ = Refused(f, err, pgerr.FeatureNotSupported)
	}
}

func testAggregates(f fixture) {
	float, big := types.NewFloat, types.NewInt(math.MaxInt32)
	scan := f.create("aggregates", []store.Column{{Name: "max", Type: types.Int4}, {Name: "f", Type: types.Float8}, {Name: "s", Type: types.Text}},
		[]rows.Row{
			{big, float(1.5), types.NewStr("a")}, {big, float(math.NaN()), types.NewStr("B")},
			{types.NewInt(1), float(-2), types.Null}, {types.Null, types.Null, types.NewStr("a")},
		}).Scan()
	refs := tree.Refs(scan.Columns)
	n, x, s := refs[0], refs[1], refs[2]
	distinct, filtered := call(20, "count", s), call(21, "sum", n)
	distinct.Distinct, filtered.Filter = true, tree.IsNull(s)
	q := scan.Grouped(nil, []tree.GroupCall{
		call(10, "count", n), call(11, "sum", n), call(12, "min", s), call(13, "min", x), distinct, filtered, call(14, "max", x), call(15, "sum", x),
	})
	got := f.query(q)[0]
	Same(f, "aggregates", []rows.Row{got[:6]}, []rows.Row{{types.NewInt(3), types.NewInt(2*math.MaxInt32 + 1), types.NewStr("B"), float(-2), types.NewInt(2), types.NewInt(1)}})
	if !math.IsNaN(got[6].Float()) || !math.IsNaN(got[7].Float()) {
		f.Fatalf("the max and the sum with a NaN are %v and %v", got[6].Float(), got[7].Float())
	}
	for _, sign := range []float64{1, -1} {
		huge := tree.Const(types.Float8, float(sign*math.MaxFloat64))
		_, err := store.Collect(f.snapshot(), scan.Grouped(nil, []tree.GroupCall{call(10, "sum", huge)}))
		_ = Refused(f, err, pgerr.NumericValueOutOfRange)
	}
}

func testLargeExpressions(f fixture) {
	table := f.numbers("large", 3)
	n := table.Scan().Columns[0].Ref()
	list, terms, deep := []*tree.Expr{n}, []*tree.Expr(nil), tree.IsNull(n)
	for i := range int64(40_000) {
		list = append(list, tree.Int8(2*i))
	}
	for _, c := range list[1:2000] {
		terms, deep = append(terms, tree.Test(tree.OpEq, n, c)), tree.Not(deep)
	}
	if claimed := f.agree(table, tree.Test(tree.OpIn, list...), tree.Or(terms...), deep); claimed != 2 {
		f.Fatalf("the store computes %d expressions, want the two wide ones and not the deep one", claimed)
	}
}
