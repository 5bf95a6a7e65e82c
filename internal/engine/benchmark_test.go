package engine_test

import (
	"strconv"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
)

func BenchmarkGrouping(b *testing.B) {
	host, value := tree.Column{ID: 1, Type: types.Text}, tree.Column{ID: 2, Type: types.Float8}
	all := rows.NewChunk(500_000, 2)
	for i, row := range all {
		row[0], row[1] = types.NewStr("host_"+strconv.Itoa(i%200)), types.NewFloat(float64(i%1000)/8)
	}
	e, env := open(b, engine.Config{}), functiontest.NewEnv(b, "UTC")
	for _, c := range []struct {
		name, aggregate string
		arg             *tree.Expr
		rows            int
	}{
		{"small merge", "sum", value.Ref(), 400},
		{"max", "max", value.Ref(), len(all)},
		{"avg", "avg", value.Ref(), len(all)},
		{"stddev", "stddev", value.Ref(), len(all)},
		{"function in Go", "max", builtin.Call("reverse", host.Ref()), len(all)},
		{"unsized sum", "sum", tree.Cast(value.Ref(), types.Numeric), len(all)},
	} {
		call := builtin.Call(c.aggregate, c.arg)
		q := sortedBy(input(0, host, value).Grouped(tree.Pass([]tree.Column{host}),
			[]tree.GroupCall{{Column: tree.Column{ID: 3, Type: call.Type}, Func: call.Func, Args: call.Args}}), host)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := collect(e, env, q, map[int]engine.Input{0: inputOf(all[:c.rows])}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*c.rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
