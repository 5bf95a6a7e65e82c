package deparse

import (
	"strings"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Some spellings are bound to the same tree as another. They are printed as the more usual of the two.

// truthTest prints IS NOT DISTINCT FROM a boolean constant as IS TRUE or IS FALSE.
func (p printer) truthTest(e *tree.Expr, verb string) (phrase, bool) {
	truth := e.Args[1]
	if truth.Op != tree.OpConst || !truth.Type.Is(types.KindBool) || truth.Value.IsNull() {
		return phrase{}, false
	}
	return phrase{p.within(e.Args[0], atom) + verb + strings.ToUpper(p.whole(truth)), operation}, true
}

// isNullIf recognizes the parts of CASE WHEN x = y THEN NULL ELSE x END.
func isNullIf(args []*tree.Expr) bool {
	if len(args) != 3 || args[0].Op != tree.OpEq {
		return false
	}
	null := args[1]
	if null.Op == tree.OpCast {
		null = null.Args[0]
	}
	return null.Op == tree.OpConst && null.Value.IsNull() && unwidened(args[0].Args[0]).Equal(args[2])
}

// asWritten prints an argument of a function that has syntax of its own, where PostgreSQL hides implicit casts.
func (p printer) asWritten(e *tree.Expr) string {
	for e.Op == tree.OpCast && !e.Explicit && clock(e) == "" {
		e = e.Args[0]
	}
	return p.whole(e)
}
