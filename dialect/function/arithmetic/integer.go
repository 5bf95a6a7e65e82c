package arithmetic

import (
	"math"
	"math/bits"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// integerOp computes in 64 bits, and tells whether the result fitted.
type integerOp func(a, b int64) (n int64, fits bool)

func integers() (entries []*entry) {
	widths := []types.Type{types.Int2, types.Int4, types.Int8}
	for i, a := range widths {
		for j, b := range widths {
			entries = append(entries, integerOperators(a, b, widths[max(i, j)])...)
		}
		entries = slices.Concat(entries, integerFunctions(a), bitOperators(a))
	}
	for _, t := range widths[1:] {
		entries = append(entries,
			&entry{Name: "gcd", Args: function.Of(t, t), Result: t, Eval: checked(t, gcd)},
			&entry{Name: "lcm", Args: function.Of(t, t), Result: t, Eval: checked(t, lcm)},
		)
	}
	return entries
}

func integerOperators(a, b, result types.Type) []*entry {
	args := function.Of(a, b)
	return []*entry{
		{Name: "+", Args: args, Result: result, Eval: checked(result, add), DuckDB: function.Always("$1 + $2")},
		{Name: "-", Args: args, Result: result, Eval: checked(result, subtract), DuckDB: function.Always("$1 - $2")},
		{Name: "*", Args: args, Result: result, Eval: checked(result, multiply), DuckDB: function.Always("$1 * $2")},
		{
			Name: "/", Args: args, Result: result, Eval: dividing(checked(result, divide)),
			DuckDB: division("$1 // $2", "$1 // $2"), SQLite: division("$1 / $2", ""),
		},
	}
}

func integerFunctions(t types.Type) []*entry {
	one := function.Of(t)
	negate := func(a, _ int64) (int64, bool) { return subtract(0, a) }
	abs := func(a, _ int64) (int64, bool) { return max(a, -a), a != math.MinInt64 }
	remainder := func(a, b int64) (int64, bool) { return a % b, true }
	return slices.Concat(
		[]*entry{unaryPlus(t), {Name: "-", Args: one, Result: t, Eval: checked(t, negate), DuckDB: function.Always("-($1)")}},
		named(entry{Args: one, Result: t, Eval: checked(t, abs), DuckDB: function.Always("abs($1)")}, "@", "abs"),
		named(entry{
			Args: function.Of(t, t), Result: t, Eval: dividing(checked(t, remainder)),
			// DuckDB takes the least integer modulo -1 for an overflow.
			DuckDB: division("$1 % $2", "$1 % CASE WHEN $2 = -1 THEN -($2) ELSE $2 END"), SQLite: division("$1 % $2", ""),
		}, "%", "mod"),
	)
}

func bitOperators(t types.Type) []*entry {
	width := 8 * int64(t.Length())
	// The processor takes a shift's count modulo the register's width, and PostgreSQL lets it.
	mask := max(width, 32) - 1
	operator := func(symbol string, args []types.Type, op func(a, b int64) int64, duckdb, sqlite string) *entry {
		return &entry{
			Name: symbol, Args: args, Result: t, Safe: true, DuckDB: function.Always(duckdb), SQLite: function.Always(sqlite),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return types.NewInt(op(args[0].Int(), args[len(args)-1].Int()) << (64 - width) >> (64 - width)), nil
			},
		}
	}
	pair, shift := function.Of(t, t), function.Of(t, types.Int4)
	return []*entry{
		operator("&", pair, func(a, b int64) int64 { return a & b }, "$1 & $2", "$1 & $2"),
		operator("|", pair, func(a, b int64) int64 { return a | b }, "$1 | $2", "$1 | $2"),
		operator("#", pair, func(a, b int64) int64 { return a ^ b }, "xor($1, $2)", ""),
		operator("~", function.Of(t), func(a, _ int64) int64 { return ^a }, "~($1)", "~($1)"),
		operator("<<", shift, func(a, b int64) int64 { return a << (b & mask) }, "", ""),
		operator(">>", shift, func(a, b int64) int64 { return a >> (b & mask) }, "", ""),
	}
}

// checked fails where the result type cannot hold what op gives. A lone argument is passed twice.
func checked(result types.Type, op integerOp) function.Eval {
	least, greatest := result.Range()
	return func(_ *function.Call, args []types.Value) (types.Value, error) {
		n, fits := op(args[0].Int(), args[len(args)-1].Int())
		if !fits || n < least || n > greatest {
			return types.Null, result.OutOfRange()
		}
		return types.NewInt(n), nil
	}
}

func dividing(eval function.Eval) function.Eval {
	return func(c *function.Call, args []types.Value) (types.Value, error) {
		if args[1].Int() == 0 {
			return types.Null, numeric.ErrDivisionByZero
		}
		return eval(c, args)
	}
}

// division is plain for a constant divisor that cannot make it fail. For any other it is general, if given, with a guard.
func division(plain, general string) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		if v, ok := constant(args[1]); ok && v.Int() != 0 && v.Int() != -1 {
			return plain
		}
		if general == "" {
			return ""
		}
		return guarded(general, zeroDivisor)
	}
}

func add(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) }

func subtract(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }

func multiply(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	signedHi := int64(hi) - a>>63&b - b>>63&a
	return int64(lo), signedHi == int64(lo)>>63
}

func divide(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 }

func gcd(a, b int64) (int64, bool) {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a), a != math.MinInt64
}

func lcm(a, b int64) (int64, bool) {
	if a == 0 || b == 0 {
		return 0, true
	}
	divisor, _ := gcd(a, b)
	n, fits := multiply(a/divisor, b)
	return max(n, -n), fits && n != math.MinInt64
}
