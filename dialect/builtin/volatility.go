package builtin

import (
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Volatility is the greatest of those of e's operations, in its subqueries too.
func Volatility(e *tree.Expr) function.Volatility {
	most := function.Immutable
	e.Walk(func(e *tree.Expr) bool {
		most = max(most, OwnVolatility(e))
		return true
	})
	return most
}

// Repeatable reports whether computing e twice for one row is the same as computing it once.
func Repeatable(e *tree.Expr) bool {
	return !e.Any(func(e *tree.Expr) bool {
		v := OwnVolatility(e)
		return v == function.Volatile || v == function.LocalVolatile
	})
}

// Portable reports whether a node that has no session can compute e.
func Portable(e *tree.Expr) bool { return Volatility(e) < function.Local }

// OwnVolatility is that of e's own operation. A cast that reads the catalog's names is Local.
func OwnVolatility(e *tree.Expr) function.Volatility {
	switch e.Op {
	case tree.OpCall:
		f := Lookup(e.Func)
		if f == nil {
			break
		}
		for i, arg := range e.Args {
			// A function that takes any type may print it.
			if namesObject(arg.Type) && !namesObject(f.Arg(i)) && f.Aggregate == nil {
				return max(f.Volatility, function.Local)
			}
		}
		return f.Volatility
	case tree.OpCast:
		if from := e.Args[0].Type; namesObject(from) && isString(e.Type) || isString(from) && namesObject(e.Type) {
			return function.Local
		}
	}
	return function.Immutable
}

func namesObject(t types.Type) bool {
	return t.Element().Is(types.KindRegclass, types.KindRegtype, types.KindRegproc, types.KindRegnamespace, types.KindRegrole)
}

func isString(t types.Type) bool {
	return t.Element().IsString()
}
