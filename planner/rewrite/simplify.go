package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// simplified is e, whose arguments are folded, in the form that is cheapest to compute and easiest to recognise.
func (f *Folder) simplified(e *tree.Expr) *tree.Expr {
	switch first := e.Args[0]; {
	case e.Op == tree.OpNot && first.Op == tree.OpNot:
		return first.Args[0]
	case e.Op == tree.OpNot && first.Op.IsComparison():
		return tree.Test(first.Op.Negated(), first.Args...)
	case e.Op.IsComparison() && first.Op == tree.OpConst:
		return f.simplified(tree.Test(e.Op.Mirrored(), e.Args[1], first))
	case isFromUTC(first) && (e.Op.IsComparison() || e.Op == tree.OpIn || e.Op == tree.OpIsNull) && allConstant(e.Args[1:]):
		return f.simplified(e.MapArgs(func(arg *tree.Expr) *tree.Expr {
			if arg == first {
				return first.Args[0]
			}
			return tree.Const(types.Timestamp, arg.Value)
		}))
	case e.Op.IsComparison(), e.Op == tree.OpIn, e.Op == tree.OpNotDistinct:
		return f.withoutWidening(e.MapArgs(sized))
	case e.Op == tree.OpField && first.Op == tree.OpRow:
		return first.Args[e.Index]
	case e.Op == tree.OpCast && isUnsizing(first):
		cast := *e
		cast.Args = first.Args
		return &cast
	case e.Op == tree.OpCall:
		return sizedCall(epochBucket(e))
	}
	return e
}

// isFromUTC reports whether e is a timestamp taken as UTC, which changes only its type.
func isFromUTC(e *tree.Expr) bool { return calls(e, "from_utc") }

func allConstant(list []*tree.Expr) bool {
	return !slices.ContainsFunc(list, func(e *tree.Expr) bool { return e.Op != tree.OpConst })
}

// withoutWidening compares a column with constants in the column's own type, where they all
// fit it exactly, so that an index can be used.
func (f *Folder) withoutWidening(e *tree.Expr) *tree.Expr {
	left := e.Args[0]
	if left.Op != tree.OpCast || !f.widens(left.Args[0].Type, left.Type) {
		return e
	}
	args := []*tree.Expr{left.Args[0]}
	for _, arg := range e.Args[1:] {
		if arg.Op != tree.OpConst {
			return e
		}
		t := args[0].Type.Bare()
		narrow, err := eval.Constant(tree.Cast(arg, t), f.Env)
		if err != nil {
			return e
		}
		back, err := eval.Constant(tree.Cast(tree.Const(t, narrow), arg.Type), f.Env)
		if err != nil || back != arg.Value {
			return e
		}
		args = append(args, tree.Const(t, narrow))
	}
	return tree.Test(e.Op, args...)
}

// widens reports whether a cast keeps values apart and in order.
func (f *Folder) widens(from, to types.Type) bool {
	_, fixedZone := f.Env.Zone.Fixed()
	switch {
	case !to.Equal(to.Bare()):
		return from.IsInteger() && to.Is(types.KindNumeric) && types.SafeCast(from, to)
	case from.IsInteger():
		return to.IsInteger() && types.SafeCast(from, to) || to.Is(types.KindNumeric)
	case from.Is(types.KindDate, types.KindTimestamp):
		return to.Is(types.KindTimestamp) || to.Is(types.KindTimestamptz) && fixedZone
	}
	return from.Is(types.KindVarchar) && to.Is(types.KindText) || from.Is(types.KindFloat4) && to.Is(types.KindFloat8)
}

func isUnsizing(e *tree.Expr) bool {
	return e.Op == tree.OpCast && e.Type.Equal(types.Numeric) && e.Args[0].Type.Is(types.KindNumeric)
}

// sized is a numeric with its digits known, if they can be: the engine computes those natively.
func sized(e *tree.Expr) *tree.Expr {
	switch {
	case isUnsizing(e):
		return e.Args[0]
	case e.Op == tree.OpConst && e.Type.Equal(types.Numeric):
		return tree.Constant(e.Type, e.Value)
	}
	return e
}

// sizedCall computes a call on sized numerics where it can, and gives the result its old type.
func sizedCall(e *tree.Expr) *tree.Expr {
	f := builtin.Lookup(e.Func)
	if f == nil || f.Eval == nil || !slices.ContainsFunc(f.Args, types.Numeric.Equal) {
		return e
	}
	if narrowed := e.MapArgs(sized); narrowed != e {
		return tree.Cast(builtin.Apply(f, narrowed.Args), e.Type)
	}
	return e
}

const microsPerSecond = 1_000_000

// epochBucket computes floor(extract(epoch from t) / width), a dashboard's bucket, in whole
// microseconds. PostgreSQL's quotient has more digits than it takes to give the same floor.
func epochBucket(e *tree.Expr) *tree.Expr {
	if e.Func != "floor(numeric)" {
		return e
	}
	quotient := sized(e.Args[0])
	if quotient.Func != "/(numeric,numeric)" || quotient.Args[1].Op != tree.OpConst {
		return e
	}
	epoch := sized(quotient.Args[0])
	if epoch.Func != "extract(text,timestamptz)" && epoch.Func != "extract(text,timestamp)" || epoch.Args[0].Value.Str() != "epoch" {
		return e
	}
	micros, err := quotient.Args[1].Value.Numeric().Mul(numeric.FromInt(microsPerSecond))
	width, ok := micros.Int64()
	if err != nil || !ok || width <= 0 || micros.Cmp(numeric.FromInt(width)) != 0 {
		return e
	}
	const bigintDigits = 19
	bucket := builtin.Call("epoch_bucket", epoch.Args[1], tree.Int8(width))
	return tree.Cast(tree.Cast(bucket, types.Decimal(bigintDigits, 0)), e.Type)
}
