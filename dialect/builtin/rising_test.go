package builtin_test

import (
	"slices"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Lord Howe's clocks change by half an hour, St John's went back over midnight, and Apia skipped a day.
var zones = []string{"UTC", "Europe/Berlin", "Australia/Lord_Howe", "America/St_Johns", "Pacific/Apia"}

var changes = []string{
	"2026-03-29 01:00Z", "2026-10-25 01:00Z", "1893-03-31 23:06:32Z", "2026-04-04 15:00Z", "2026-10-03 15:30Z",
	"2006-10-29 02:31Z", "2011-12-30 10:00Z", "2026-03-29 02:30Z", "2026-03-30 00:00Z",
}

func parsed(env *function.Env, t types.Type, texts []string) (values []types.Value) {
	for _, text := range texts {
		if v, err := types.Parser(t)(text, env.Types()); err == nil && text != functiontest.Null {
			values = append(values, v)
		}
	}
	return values
}

// ascending gives a type's samples in order, with times on both sides of the changes of clocks.
func ascending(env *function.Env, t types.Type) []types.Value {
	values := parsed(env, t, functiontest.Samples(t))
	if t.Is(types.KindTimestamp, types.KindTimestamptz) {
		for _, change := range parsed(env, t, changes) {
			for _, by := range []int64{0, 1, 1200 * datetime.Second, 2400 * datetime.Second, datetime.Day} {
				values = append(values, types.NewInt(change.Int()-by), types.NewInt(change.Int()+by))
			}
		}
	}
	slices.SortFunc(values, types.Comparer(t))
	return values
}

func constants(env *function.Env, t types.Type) (list []*tree.Expr) {
	texts := []string{"-2", "0", "0.3", "7", "NaN", "Infinity"}
	switch {
	case t.Is(types.KindText):
		texts = []string{"second", "minute", "hour", "day", "week", "year", "epoch", "UTC", "America/St_Johns"}
	case t.Is(types.KindInterval):
		texts = []string{"25 min", "1 day", "1 month"}
	case t.IsCalendar():
		texts = []string{"2001-02-03 04:05"}
	}
	for _, v := range append(parsed(env, t, texts), types.Null) {
		list = append(list, tree.Const(t, v))
	}
	return list
}

// checkRises reports whether e is said to rise with its column, and fails the test if it then does not.
func checkRises(t *testing.T, env *function.Env, e *tree.Expr, column tree.Column, values []types.Value) bool {
	if builtin.RisesWith(e, env.Zone) == nil {
		return false
	}
	compute, err := eval.Compile(e, []tree.Column{column}, env)
	if err != nil {
		t.Fatal(err)
	}
	if v, err := compute(rows.Row{types.Null}); err != nil || !v.IsNull() {
		t.Errorf("%s gives %v, %v for NULL", e.Func, v, err)
	}
	last := types.Null
	for _, v := range values {
		result, err := compute(rows.Row{v})
		if err != nil {
			continue
		}
		if result.IsNull() || !last.IsNull() && types.Compare(e.Type, result, last) < 0 {
			t.Errorf("%s %s to %s falls or is NULL at %s in %s", e.Op, e.Func, e.Type, types.Format(column.Type, v, env.Types()), env.Zone.Name())
			break
		}
		last = result
	}
	return true
}

func TestWhatIsSaidToRiseDoes(t *testing.T) {
	for _, zone := range zones {
		env := functiontest.NewEnv(t, zone)
		for _, f := range builtin.All() {
			if f.Rises == nil {
				continue
			}
			for at, arg := range f.Args {
				column := tree.Column{ID: 1, Type: arg}
				values := ascending(env, arg)
				var try func(args []*tree.Expr)
				try = func(args []*tree.Expr) {
					switch len(args) {
					case len(f.Args):
						checkRises(t, env, builtin.Apply(f, args), column, values)
					case at:
						try(append(args, column.Ref()))
					default:
						for _, constant := range constants(env, f.Args[len(args)]) {
							try(append(args, constant))
						}
					}
				}
				try(nil)
			}
		}
		for _, family := range [][]types.Type{
			{types.Int2, types.Int8, types.Float4, types.Float8, types.Numeric, types.Decimal(12, 2)},
			{types.Date, types.Timestamp, types.Timestamptz},
		} {
			for _, from := range family {
				for _, to := range family {
					column := tree.Column{ID: 1, Type: from}
					checkRises(t, env, tree.Cast(column.Ref(), to), column, ascending(env, from))
				}
			}
		}
	}
}

func TestTruncationRisesUnlessClocksGoBackOverAStart(t *testing.T) {
	column := tree.Column{ID: 1, Type: types.Timestamptz}
	for _, c := range []struct {
		zone, unit string
		rises      bool
	}{
		{"UTC", "minute", true}, {"Europe/Berlin", "hour", true}, {"America/New_York", "day", true},
		{"America/St_Johns", "day", false},
	} {
		env := functiontest.NewEnv(t, c.zone)
		e := builtin.Call("date_trunc", tree.Text(c.unit), column.Ref())
		if got := checkRises(t, env, e, column, ascending(env, column.Type)); got != c.rises {
			t.Errorf("%s in %s rises: %v", c.unit, c.zone, got)
		}
	}
}
