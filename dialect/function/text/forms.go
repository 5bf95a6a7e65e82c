package text

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// withForms gives f templates that hold for any arguments. One that is empty gives none.
func withForms(f *function.Function, duckDB, sqlite string) *function.Function {
	if duckDB != "" {
		f.DuckDB = function.Always(duckDB)
	}
	if sqlite != "" {
		f.SQLite = function.Always(sqlite)
	}
	return f
}

// when is a form that holds for the arguments that pass a test.
func when(template string, holds func(args []*tree.Expr) bool) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		if holds(args) {
			return template
		}
		return ""
	}
}

func isConstant(e *tree.Expr) bool { return e.Op == tree.OpConst && !e.Value.IsNull() }

func isAtLeast(e *tree.Expr, least int64) bool { return isConstant(e) && e.Value.Int() >= least }
