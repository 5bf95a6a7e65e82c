package aggregate

import (
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// end is one end of an order: sign is that of a comparison that a better value wins.
type end struct {
	extreme, bookend string
	sign             int
}

var ends = []end{{"min", "first", -1}, {"max", "last", 1}}

func extremes() []*function.Function {
	var entries []*function.Function
	for _, t := range function.Of(types.Int2, types.Int4, types.Int8, types.OID, types.Float4, types.Float8, types.Numeric, types.Text,
		types.Bpchar, types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval, types.ArrayOf(types.AnyElement)) {
		for _, e := range ends {
			entries = append(entries, extreme(e, t))
		}
		if difference, ok := differenceOf(t); ok {
			entries = append(entries, expanded("range", function.Of(t), difference, spread))
		}
	}
	return entries
}

func extreme(e end, t types.Type) *function.Function {
	plain := e.extreme + "($1)"
	f := &function.Function{Name: e.extreme, Args: function.Of(t), Result: t, Refine: ownType, Safe: true,
		SQLite: function.Always(plain), Postgres: function.Always(plain),
		DuckDB: formBy(func(t types.Type) string {
			if t.Array || t.Is(types.KindBpchar, types.KindInterval) || t.Is(types.KindNumeric) && !t.Sized {
				return "arg_" + e.extreme + "($1, #1)"
			}
			return plain
		}),
	}
	f.Aggregate = &function.Aggregate{Idempotent: true, Merge: mergeBy(e.extreme), Start: func(c *function.Call) function.Accumulator {
		compare := types.Comparer(c.Args[0])
		return &reducer{combine: func(best, next types.Value) (types.Value, error) {
			if compare(next, best)*e.sign >= 0 {
				return next, nil
			}
			return best, nil
		}}
	}}
	return f
}

// differenceOf is the type of one value of t less another.
func differenceOf(t types.Type) (types.Type, bool) {
	switch {
	case t.Is(types.KindDate):
		return types.Int4, true
	case t.Is(types.KindTime, types.KindTimestamp, types.KindTimestamptz, types.KindInterval):
		return types.Interval, true
	}
	return t, t.IsNumber()
}

func spread(b function.Builder, args []*tree.Expr, result types.Type) *tree.Expr {
	return tree.Cast(b.Call("-", b.Aggregate("max", args...), b.Aggregate("min", args...)), result)
}

// bookends are first(value, time) and last(value, time). They skip rows without a time, and
// may give NULL. Their partial result is the pair, so that it can be merged.
func bookends() []*function.Function {
	var entries []*function.Function
	for _, e := range ends {
		args, pairName := function.Of(types.AnyElement, types.Any), e.bookend+"_pair"
		begin := func(c *function.Call) function.Accumulator { return &bookend{sign: e.sign, order: c.Args[1]} }
		whole := expanded(e.bookend, args, types.AnyElement, func(b function.Builder, args []*tree.Expr, _ types.Type) *tree.Expr {
			return field(b.Aggregate(pairName, args...), 0)
		})
		whole.Refine, whole.SeesNull = ownType, true
		entries = append(entries, whole, &function.Function{
			Name: pairName, Args: args, Result: types.Record, Refine: pairType, SeesNull: true, Internal: true,
			Aggregate: &function.Aggregate{Idempotent: true, Start: begin, Merge: func(b function.Builder, pair *tree.Expr) *tree.Expr {
				return b.Aggregate(pairName, field(pair, 0), field(pair, 1))
			}},
		}, &function.Function{
			Name: "value_at_" + e.extreme, Args: args, Result: types.AnyElement, Refine: ownType, SeesNull: true, Internal: true,
			DuckDB: function.Always("arg_" + e.extreme + "_null($1, #2)"),
			Aggregate: &function.Aggregate{Idempotent: true, Start: func(c *function.Call) function.Accumulator {
				return finisher{begin(c), func(pair types.Value) (types.Value, error) { return pair.Fields()[0], nil }}
			}},
		})
	}
	return entries
}

func pairType(args []*tree.Expr) types.Type {
	return types.RecordOf([]types.Field{{Name: "value", Type: ownType(args)}, {Name: "time", Type: ownType(args[1:])}})
}

func field(record *tree.Expr, i int) *tree.Expr {
	return &tree.Expr{Op: tree.OpField, Type: record.Type.Fields[i].Type, Index: i, Args: []*tree.Expr{record}}
}

func pairInParts(b function.Builder, name string, args []*tree.Expr) *tree.Expr {
	return &tree.Expr{Op: tree.OpRow, Type: pairType(args), Args: []*tree.Expr{b.Aggregate(name, args...), b.Aggregate(name, args[1], args[1])}}
}

type bookend struct {
	sign        int
	order       types.Type
	value, time types.Value
}

func (b *bookend) Add(args []types.Value) error {
	if !b.order.Comparable() {
		return pgerr.New(pgerr.UndefinedFunction, "could not identify an ordering operator for type %s", b.order)
	}
	if !args[1].IsNull() && (b.time.IsNull() || types.Compare(b.order, args[1], b.time)*b.sign > 0) {
		b.value, b.time = args[0], args[1]
	}
	return nil
}

func (b *bookend) Result() (types.Value, error) {
	return types.NewRecord([]types.Value{b.value, b.time}), nil
}
