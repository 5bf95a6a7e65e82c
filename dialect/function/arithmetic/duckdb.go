package arithmetic

import (
	"fmt"
	"strings"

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
