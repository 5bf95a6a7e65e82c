package rewrite

import (
	"slices"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// GroupByOperands groups by the essence of each key, which makes the same groups, and computes the rest of the key once
// for each group. A dashboard's floor(extract(epoch from t) / 300) * 300 so costs each row a bigint and no numeric.
func GroupByOperands(r *tree.Rel, ids *tree.IDs) *tree.Rel {
	if r.Op != tree.Aggregate || len(r.Sets) > 0 || !slices.ContainsFunc(r.Items, func(key tree.Item) bool { return Essence(Unlabelled(key.Expr)) != key.Expr }) {
		return r
	}
	keys, results := slices.Clone(r.Items), tree.Pass(r.Output())
	for i, key := range keys {
		if IsLabel(key.Expr) {
			keys[i] = ids.Item(key.Name, Unlabelled(key.Expr))
			results[i].Expr = tree.Call(key.Expr.Func, key.Expr.Type, keys[i].Column().Ref(), key.Expr.Args[1], key.Expr.Args[2])
		} else if essence := Essence(key.Expr); essence != key.Expr {
			keys[i] = ids.Item(key.Name, essence)
			results[i].Expr = withEssence(key.Expr, keys[i].Column().Ref())
		}
	}
	return r.In().Grouped(keys, r.Calls).Projected(results)
}

// Essence is e without the outer steps that cannot fail and that keep values apart, in order, and NULL or not.
// So it groups and sorts as e does.
func Essence(e *tree.Expr) *tree.Expr {
	for at := decidingOperand(e); at >= 0; at = decidingOperand(e) {
		e = e.Args[at]
	}
	return e
}

func withEssence(e, essence *tree.Expr) *tree.Expr {
	at := decidingOperand(e)
	if at < 0 {
		return essence
	}
	step := *e
	step.Args = slices.Clone(e.Args)
	step.Args[at] = withEssence(e.Args[at], essence)
	return &step
}

// decidingOperand gives the position of the operand if e is such a step, or else -1. Arithmetic
// counts only on sized numerics: floats round, integers overflow, and a sized result is known to fit.
func decidingOperand(e *tree.Expr) int {
	if isFromUTC(e) {
		return 0
	}
	if !e.Type.Is(types.KindNumeric) {
		return -1
	}
	if e.Op == tree.OpCast && isExactCast(e.Args[0].Type, e.Type) {
		return 0
	}
	if e.Op != tree.OpCall || !e.Type.Sized || len(e.Args) != 2 {
		return -1
	}
	at := slices.IndexFunc(e.Args, func(arg *tree.Expr) bool { return arg.Op != tree.OpConst })
	if at < 0 {
		return -1
	}
	switch other := e.Args[1-at]; {
	case other.Op != tree.OpConst || other.Value.IsNull():
	case e.Func == "+(numeric,numeric)", e.Func == "-(numeric,numeric)" && at == 0,
		e.Func == "*(numeric,numeric)" && other.Value.Numeric().Sign() > 0:
		return at
	}
	return -1
}

// isExactCast reports whether a cast to a numeric neither rounds nor fails.
func isExactCast(from, to types.Type) bool {
	if !from.IsInteger() && !from.Is(types.KindNumeric) {
		return false
	}
	return !to.Sized || from.Scale <= to.Scale && types.SafeCast(from, to)
}
