package engine_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/builtin"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
)

// withoutDuckDB is an engine on which whatever leaves the short path fails with AdminShutdown.
func withoutDuckDB(t testing.TB, config engine.Config) *engine.Engine {
	e := open(t, config)
	e.Close()
	return e
}

func called(id tree.ColumnID, name string, args ...*tree.Expr) tree.GroupCall {
	f := builtin.Fitting(name, args)
	return tree.GroupCall{Column: tree.Column{ID: id, Type: f.ResultFor(args)}, Func: f.Signature(), Args: args}
}

func TestTheShortPathAgreesWithDuckDB(t *testing.T) {
	short, duck, env := withoutDuckDB(t, engine.Config{}), open(t, engine.Config{NoShortPath: true}), functiontest.NewEnv(t, "UTC")
	long := strings.Repeat("a", 20)
	columns := []tree.Column{{ID: 1, Type: types.Float8}, {ID: 2, Type: types.Bpchar}, {ID: 3, Type: types.Int4}, {ID: 4, Type: types.Int4}}
	samples := [][]types.Value{
		{types.Null, types.NewFloat(0), types.NewFloat(math.Copysign(0, -1)), types.NewFloat(math.NaN()), types.NewFloat(math.Inf(-1)), types.NewFloat(2)},
		{types.Null, types.NewStr(""), types.NewStr("a"), types.NewStr("a "), types.NewStr(long), types.NewStr(long + "b")},
		{types.Null, types.NewInt(math.MinInt32), types.NewInt(0), types.NewInt(math.MaxInt32)},
	}
	place := columns[3]
	rapid.Check(t, func(t *rapid.T) {
		all := rows.NewChunk(rapid.IntRange(0, 40).Draw(t, "rows"), len(columns))
		for n, row := range all {
			for i, values := range samples {
				row[i] = rapid.SampledFrom(values).Draw(t, "value")
			}
			row[3] = types.NewInt(int64(n))
		}
		var order []tree.SortKey
		for _, c := range append(rapid.Permutation(columns[:3]).Draw(t, "keys"), place) {
			order = append(order, tree.SortKey{Expr: c.Ref(), Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nulls")})
		}
		in, earliest := input(0, columns...), called(5, "min", place.Ref())
		groups := in.Grouped([]tree.Item{{ID: 8, Expr: order[0].Expr}, {ID: 9, Expr: order[1].Expr}},
			[]tree.GroupCall{earliest, called(6, "sum", columns[2].Ref()), called(7, "count", columns[0].Ref())})
		for _, q := range []*tree.Rel{
			in.Sorted(order),
			sortedBy(&tree.Rel{Op: tree.First, Inputs: []*tree.Rel{in}, Keys: []*tree.Expr{order[0].Expr}, Order: order}, place).Limited(tree.Int8(3), tree.Int8(1)),
			sortedBy(groups, earliest.Column).Projected(tree.Pass(groups.Output()[2:])),
		} {
			inputs := map[int]engine.Input{0: inputOf(all)}
			got, want := must(collect(short, env, q, inputs)), must(collect(duck, env, q, inputs))
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s gave %v, want %v", q.Op, got, want)
			}
		}
	})
}

func TestDuckDBTakesOverWhatIsTooLarge(t *testing.T) {
	n, env, config := bigint(1), functiontest.NewEnv(t, "UTC"), engine.Config{MemoryLimit: 64 << 20}
	short, whole := withoutDuckDB(t, config), open(t, config)
	wide := tree.Item{ID: 2, Expr: builtin.Call("repeat", tree.Cast(n.Ref(), types.Text), tree.Const(types.Int4, types.NewInt(1500)))}
	sorted := sortedBy(input(0, n), n)
	for name, c := range map[string]struct {
		q     *tree.Rel
		count int
	}{
		"many rows":           {sortedBy(input(0, n).Grouped(tree.Pass([]tree.Column{n}), nil), n), 20_000},
		"many bytes":          {sorted, 200_000},
		"bytes that are made": {sortedBy(input(0, n).Projected(append(tree.Pass([]tree.Column{n}), wide)), n), 3300},
	} {
		all := rows.NewChunk(c.count, 1)
		for i, row := range all {
			row[0] = types.NewInt(int64(c.count - 1 - i))
		}
		once := inputOf(all)
		once.Once = true
		inputs := map[int]engine.Input{0: once}
		if _, err := collect(short, env, c.q, inputs); !pgerr.Is(err, pgerr.AdminShutdown) {
			t.Errorf("%s stayed on the short path: %v", name, err)
		}
		got := must(collect(whole, env, c.q, inputs))
		slices.Reverse(got)
		if !slices.EqualFunc(got, all, func(a, b rows.Row) bool { return a[0] == b[0] }) {
			t.Errorf("%s: the %d rows are not the %d that went in", name, len(got), len(all))
		}
		if _, err := collect(short, env, sorted, map[int]engine.Input{0: inputOf(rows.NewChunk(50_000, 1))}); err != nil {
			t.Errorf("after %s, the allowance is not whole again: %v", name, err)
		}
	}
}
