package functiontest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// recorder keeps a test's failures instead of failing it.
type recorder struct {
	testing.TB
	log strings.Builder
}

func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(&r.log, format+"\n", args...) }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...) }
func (r *recorder) FailNow()                          {}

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
		r := &recorder{TB: t}
		c := checker{Complaints: Complaints{T: r}, utc: oracle}
		c.checkGrid(c.Grids(t, f, NewEnv(t, "UTC"))[0], oracle)
		if got := r.log.String(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("the report should have %q, and is:\n%s", want, got)
		}
	}
}

func failOnNull(_ *function.Call, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, types.ErrFloatOverflow
	}
	return args[0], nil
}
