package arithmetic

import (
	"fmt"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// guard is a condition under which a DuckDB form fails.
type guard struct {
	when string
	err  error
}

// zeroDivisor guards a division. A NULL dividend gives NULL whatever the divisor is.
var zeroDivisor = guard{"$2 = 0 AND $1 IS NOT NULL", numeric.ErrDivisionByZero}

// guarded is a template that gives value unless a guard holds.
func guarded(value string, guards ...guard) string {
	if len(guards) == 0 {
		return value
	}
	var b strings.Builder
	b.WriteString("CASE")
	for _, g := range guards {
		err := pgerr.From(g.err)
		fmt.Fprintf(&b, " WHEN %s THEN fail('%s', '%s')", g.when, err.Code, err.Message)
	}
	return b.String() + " ELSE " + value + " END"
}

// constant gives the value of a constant that is not NULL, looking through casts among numbers.
func constant(e *tree.Expr) (types.Value, bool) {
	if e.Op == tree.OpCast && e.Args[0].Type.Category() == 'N' && !e.Args[0].Type.IsObjectID() {
		if v, ok := constant(e.Args[0]); ok {
			converted, err := types.Caster(e.Args[0].Type, e.Type, e.Explicit)(v, types.Context{})
			return converted, err == nil
		}
	}
	return e.Value, e.Op == tree.OpConst && !e.Value.IsNull()
}

// repeatable reports whether a form may write its arguments several times. Nested
// forms that did so without limit would make SQL of exponential length.
func repeatable(args []*tree.Expr) bool {
	const maxNesting = 3
	return nesting(args) <= maxNesting
}

func nesting(args []*tree.Expr) (deepest int) {
	for _, arg := range args {
		depth := nesting(arg.Args)
		if arg.Op == tree.OpCall {
			depth++
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// repeating is the form of a template that writes its arguments several times.
func repeating(template string) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		if !repeatable(args) {
			return ""
		}
		return template
	}
}
