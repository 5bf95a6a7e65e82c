package engine_test

import (
	"slices"
	"strings"
	"testing"

	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
)

// Each failing case needs a query of its own.
const mostFailing = 6

// agreement checks that DuckDB computes expressions as package eval does.
type agreement struct {
	functiontest.Complaints
	engine *engine.Engine
	env    *function.Env
}

// check tries e on rows whose columns, numbered from 1, have these types.
func (a *agreement) check(e *tree.Expr, columnTypes []types.Type, cases []rows.Row) {
	layout := make([]tree.Column, len(columnTypes), len(columnTypes)+1)
	for i, t := range columnTypes {
		layout[i] = tree.Column{ID: tree.ColumnID(i + 1), Type: t}
	}
	compute, err := eval.Compile(e, layout, a.env)
	if err != nil {
		a.T.Fatal(err)
	}
	var passing, failing []rows.Row
	for i, row := range cases {
		row = append(slices.Clip(row), types.NewInt(int64(i)))
		if _, err := compute(row); err == nil {
			passing = append(passing, row)
		} else if !pgerr.Is(err, pgerr.FeatureNotSupported) {
			failing = append(failing, row)
		}
	}
	ordinal := tree.Column{ID: 100, Type: types.Int8}
	q := sortedBy(input(0, append(layout, ordinal)...), ordinal).Projected([]tree.Item{{ID: 101, Expr: e}})
	batches := slices.Collect(slices.Chunk(failing[:min(len(failing), mostFailing)], 1))
	for batches = append(batches, passing); len(batches) > 0; batches = batches[1:] {
		results, failure := collect(a.engine, a.env, q, map[int]engine.Input{0: inputOf(batches[0])})
		if failure != nil && len(batches[0]) > 1 {
			batches = slices.AppendSeq(batches, slices.Chunk(batches[0], 1))
			continue
		}
		for i, row := range batches[0] {
			v, err := compute(row)
			want, got := functiontest.OutcomeOf(e.Type, v, err, a.env.Types()), functiontest.OutcomeOf(e.Type, types.Null, failure, a.env.Types())
			if failure == nil {
				got = functiontest.OutcomeOf(e.Type, results[i][0], nil, a.env.Types())
			}
			if !got.Agrees(want) {
				a.Add("%s in %s = %s, want %s", a.describe(e, row), a.env.Zone.Name(), got, want)
			}
		}
	}
}

func (a *agreement) describe(e *tree.Expr, row rows.Row) string {
	v := e.Value
	if e.Op == tree.OpColumn {
		v = row[e.Column-1]
	}
	parts := []string{string(e.Op), e.Func, e.Type.String()}
	if len(e.Args) == 0 {
		parts[1] = functiontest.OutcomeOf(e.Type, v, nil, a.env.Types()).String()
	}
	for _, arg := range e.Args {
		parts = append(parts, a.describe(arg, row))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

var zones = []string{"UTC", "+05:30", "America/New_York"}

var columnTypes = []types.Type{
	types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.Decimal(4, 4), types.Decimal(9, 0),
	types.Decimal(10, 2), types.Decimal(20, 0), types.Decimal(38, 10), types.Text, types.Varchar, types.Bpchar, {Kind: types.KindBpchar, Sized: true, Size: 20},
	types.Name, types.Char, types.Bytea, types.UUID, types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval,
	types.JSON, types.JSONB, types.OID, types.ArrayOf(types.Int4), types.ArrayOf(types.Numeric),
}

func samples(t types.Type, env *function.Env) []types.Value {
	values, texts := []types.Value{types.Null}, functiontest.Samples(t)
	for _, text := range append(texts, "2147483647.5", "-2147483648.5", "32767.49", "0.5", "a ", "a\t") {
		if v, err := types.Parse(t, text, env.Types()); err == nil && text != functiontest.Null {
			values = append(values, v)
		}
	}
	return values
}

func TestCastsAgreeWithGo(t *testing.T) {
	e := open(t, engine.Config{NoShortPath: true})
	for _, from := range columnTypes {
		for _, to := range columnTypes {
			if types.CoercionOf(from, to) == types.NoCoercion {
				continue
			}
			for _, zone := range (functiontest.Suite{Zones: zones[1:]}).ZonesFor(&function.Function{Args: function.Of(from, to)}) {
				a := agreement{Complaints: functiontest.Complaints{T: t}, engine: e, env: functiontest.NewEnv(t, zone)}
				cast := tree.Cast(tree.Column{ID: 1, Type: from}.Ref(), to)
				a.check(cast, function.Of(from), slices.Collect(slices.Chunk(samples(from, a.env), 1)))
			}
		}
	}
}

func TestConstantsAndComparisonsAgreeWithGo(t *testing.T) {
	a := agreement{Complaints: functiontest.Complaints{T: t}, engine: open(t, engine.Config{NoShortPath: true}), env: functiontest.NewEnv(t, "UTC")}
	for _, left := range columnTypes {
		for _, v := range samples(left, a.env) {
			a.check(tree.Const(left, v), nil, []rows.Row{{}})
		}
		for _, right := range columnTypes {
			if !left.SameKind(right) || !left.Comparable() {
				continue
			}
			var pairs []rows.Row
			x, y := tree.Column{ID: 1, Type: left}.Ref(), tree.Column{ID: 2, Type: right}.Ref()
			list := []*tree.Expr{x}
			for i, w := range samples(right, a.env) {
				for _, v := range samples(left, a.env) {
					pairs = append(pairs, rows.Row{v, w})
				}
				if i%2 == 1 {
					list = append(list, tree.Const(right, w))
				}
			}
			for _, test := range []*tree.Expr{
				tree.Test(tree.OpEq, x, y), tree.Test(tree.OpLt, x, y), tree.Test(tree.OpNotDistinct, x, y), tree.Test(tree.OpGe, x, list[len(list)-1]),
				tree.Test(tree.OpIn, list...), tree.Test(tree.OpIn, append(list, tree.Null(right))...), tree.Test(tree.OpIn, append(list, y)...),
			} {
				a.check(test, function.Of(left, right), pairs)
			}
		}
	}
}
