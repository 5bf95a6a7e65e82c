package builtin

import (
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Call applies the named function to arguments that need no conversion. It is for
// trees that Tributary makes itself, so it panics if there is no such entry.
func Call(name string, args ...*tree.Expr) *tree.Expr { return Apply(Fitting(name, args), args) }

// Fitting finds the entry that takes these arguments as they are, and panics if there is none.
func Fitting(name string, args []*tree.Expr) *function.Function {
	given := tree.TypesOf(args)
	if f := Lookup(function.Signature(name, given...)); f != nil {
		return f
	}
	for _, f := range Named(name) {
		if fits(f, given) {
			return f
		}
	}
	panic("no function " + function.Signature(name, given...))
}

func fits(f *function.Function, given []types.Type) bool {
	if len(given) < len(f.Args) || len(given) > len(f.Args) && !f.Variadic {
		return false
	}
	for i, t := range given {
		declared := f.Arg(i)
		switch {
		case declared.SameKind(t), declared.Kind == types.KindAny:
		case !function.Polymorphic(declared), declared.Array && !t.Array, declared.Kind == types.KindAnyNonArray && t.Array:
			return false
		}
	}
	return true
}

// Apply makes the call of f on arguments that fit it.
func Apply(f *function.Function, args []*tree.Expr) *tree.Expr {
	return tree.Call(f.Signature(), f.ResultFor(args), args...)
}
