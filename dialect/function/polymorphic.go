package function

import (
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Polymorphic reports whether a declared type stands for whatever type a call gives it.
func Polymorphic(t types.Type) bool {
	return t.Kind == types.KindAnyElement || t.Kind == types.KindAnyNonArray || t.Kind == types.KindAnyCompatible
}

// Arg is the declared type of a call's argument i, which may be a variadic one.
func (f *Function) Arg(i int) types.Type { return f.Args[min(i, len(f.Args)-1)] }

// ResultFor is the type of a call of f on arguments that fit it.
func (f *Function) ResultFor(args []*tree.Expr) types.Type {
	if f.Refine != nil {
		return f.Refine(args)
	}
	return f.Resolve(f.Result, args)
}

// Resolve gives the type that a declared result or column has in a call on args.
func (f *Function) Resolve(declared types.Type, args []*tree.Expr) types.Type {
	if !Polymorphic(declared) {
		return declared
	}
	for i, arg := range args {
		if from := f.Arg(i); Polymorphic(from) && (from.Kind == types.KindAnyCompatible) == (declared.Kind == types.KindAnyCompatible) {
			actual := arg.Type.Bare()
			actual.Array = declared.Array || actual.Array && !from.Array
			return actual
		}
	}
	return declared
}
