package text

import (
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// maxFormPattern keeps a pattern well within what other engines take, in length and in recursion.
const maxFormPattern = 1000

// constantPattern gives a pattern that is known, short, and cannot raise an error.
func constantPattern(e *tree.Expr) (pattern string, ok bool) {
	pattern = e.Value.Str()
	backslashes := len(pattern) - len(strings.TrimRight(pattern, `\`))
	return pattern, isConstant(e) && len(pattern) <= maxFormPattern && backslashes%2 == 0
}

func (op likeOperator) not() string {
	if op.negated {
		return " NOT"
	}
	return ""
}

func (op likeOperator) inDuckDB(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
	pattern, ok := constantPattern(args[1])
	// Unless a pattern is only literals and %, DuckDB backtracks at each % that is not at its end.
	backtracks := strings.ContainsAny(pattern, `_\`) && strings.Count(strings.TrimRight(pattern, "%"), "%") > 1
	if !ok || backtracks {
		return ""
	}
	form := "$1" + op.not() + " LIKE $2"
	if op.folded {
		form = "lower($1)" + op.not() + " LIKE lower($2)"
	}
	if strings.Contains(pattern, `\`) {
		form += ` ESCAPE '\'`
	}
	return form
}

// inSQLite uses GLOB, as SQLite's LIKE ignores case.
func (op likeOperator) inSQLite(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
	pattern, ok := constantPattern(args[1])
	// A dollar sign would be taken for an argument, and SQLite reads these three characters as one.
	if !ok || strings.ContainsAny(pattern, "$\uFFFD\uFFFE\uFFFF") {
		return ""
	}
	return "$1" + op.not() + " GLOB '" + toGlob.Replace(pattern) + "'"
}

var toGlob = strings.NewReplacer(
	`\\`, `\`, `\%`, "%", `\_`, "_", `\`, "",
	"%", "*", "_", "?", "*", "[*]", "?", "[?]", "[", "[[]", "'", "''",
)
