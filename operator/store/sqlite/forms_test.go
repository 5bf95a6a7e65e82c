package sqlite_test

import (
	"slices"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/storetest"
)

// Each function's SQLite form gives what its Go code does, and is not claimed where that fails.
func TestForms(t *testing.T) {
	s, one, _ := beside(t, types.Int4)
	storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.Insert(one, []rows.Row{storetest.Ints(1, 1)}) }))
	reader, env, checked := snapshot(t, s), functiontest.NewEnv(t, "UTC"), 0
	complaints := functiontest.Complaints{T: t}
	for _, f := range builtin.All() {
		if f.SQLite == nil || f.Eval == nil {
			continue
		}
		for _, c := range slices.Concat(functiontest.Suite{}.Grids(t, f, env)...) {
			if e := builtin.Apply(f, c.Exprs(func(int) bool { return true })); render.Supports(s.Traits().Dialect, e, env.Zone) {
				if got, want := compute(reader, one, e, env), c.Outcome(); !got.Agrees(want) {
					complaints.Add("%s is %s in SQLite, want %s", c, got, want)
				}
				checked++
			}
		}
	}
	if checked == 0 {
		t.Fatal("no form was checked")
	}
}

func compute(r store.Reader, one store.Table, e *tree.Expr, env *function.Env) functiontest.Outcome {
	result, err := store.Collect(r, one.Scan().Projected([]tree.Item{{ID: 9, Expr: e}}))
	if err != nil {
		return functiontest.OutcomeOf(e.Type, types.Null, err, env.Types())
	}
	return functiontest.OutcomeOf(e.Type, result[0][0], nil, env.Types())
}
