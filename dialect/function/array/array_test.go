package array_test

import (
	"os"
	"testing"

	"tributary/dialect/function"
	"tributary/dialect/function/array"
	"tributary/dialect/function/functiontest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAgreesWithPostgres(t *testing.T) {
	nested := []string{"{1,2}", "{{1,2}}", "{{1},{2}}", "{{{0,1},{2,3}}}", "[2:2][0:1]={{1,2}}", "{1.0,1.00}"}
	bounds := []string{"{}", "{0}", "{3}", "{2,3}", "{-1}", "{2,NULL}", "{{1}}", "{1,1,1,1,1,1,1}", "{2147483647}", functiontest.Null}
	functiontest.Check(t, functiontest.Suite{
		Entries:  array.Entries(),
		Messages: true,
		Extra:    map[string]functiontest.Args{"array_cat": {0: nested, 1: nested}, "@>": {0: nested, 1: nested}, "trim_array": {0: nested}},
		Only:     map[string]functiontest.Args{"array_fill": {0: {"7", functiontest.Null}, 1: bounds, 2: bounds}},
		Spelling: func(f *function.Function, args int) string {
			switch {
			case f.Name == "_pg_expandarray":
				return "information_schema._pg_expandarray($1)"
			case f.Name == "array_element" && args == 2:
				return "($1)[$2]"
			case f.Name == "array_element":
				return "($1)[$2][$3]"
			case f.Name == "array_slice" && args == 3:
				return "($1)[$2:$3]"
			}
			return ""
		},
	})
}
