package functiontest

import (
	"os"
	"testing"

	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestFindsFaults(t *testing.T) {
	oracle := NewOracle(t, "UTC")
	for want, spoil := range map[string]func(*function.Function){
		"":              func(*function.Function) {},
		`want ("2.5")`:  func(f *function.Function) { f.Name = "-" },
		"has the types": func(f *function.Function) { f.Name = "scale" },
		"Postgres form": func(f *function.Function) { f.Postgres = function.Always("abs($1)") },
		"which is no numeric(5,2)": func(f *function.Function) {
			f.Refine = func([]*tree.Expr) types.Type { return types.Decimal(5, 2) }
		},
		"is called safe": func(f *function.Function) { f.SeesNull, f.Eval = true, failOnNull },
	} {
		f := &function.Function{
			Name: "+", Args: function.Of(types.Numeric), Result: types.Numeric, Safe: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) { return args[0], nil },
		}
		spoil(f)
		r := &Recorder{TB: t}
		c := checker{Complaints: Complaints{T: r}, utc: oracle}
		c.checkGrid(c.Grids(t, f, NewEnv(t, "UTC"))[0], oracle)
		r.Expect(want)
	}
}

func failOnNull(_ *function.Call, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, types.ErrFloatOverflow
	}
	return args[0], nil
}
