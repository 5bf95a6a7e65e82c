package aggregate_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/function/aggregate"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const null = functiontest.Null

// datasets are columns of values. One is tried for each type that reads all of its texts.
var datasets = [][]string{
	{}, {null, null}, {"3"}, {"3", "3", "3"}, {"1", null, "-2", "2", "7", "7", "100", null, "0"},
	{"1.5", "-0.25", "12.125", "1.5", "3"}, {"1700000001", "1700000002", "1700000003"},
	{"9223372036854775807", "9223372036854775806", "-9223372036854775808", "5"},
	{"1e30", "0.000000000000000000000000000001", "-1.75"}, {"1", "NaN", "2"}, {"Infinity", "1", "2"}, {"Infinity"}, {"-Infinity", "1", "Infinity"},
	{"t", null, "f", "t"}, {"t", "t"}, {"b", "", "é", null, "B", "b"}, {"2026-03-01", "1969-07-20", null, "2026-03-01"}, {"12:00", "00:00:01", "23:15"},
	{"1 day", "-3 hours", null, "2 months 1 second"}, {"178000000 years", "178000000 years"}, {"{1,2}", "{0,NULL}", "{1,2}"}, {"{1}", "{1,2}", null}, {"{}"},
}

func actualTypes(declared types.Type) []types.Type {
	switch {
	case declared.Array:
		return function.Of(types.ArrayOf(types.Int4))
	case function.Polymorphic(declared) || declared.Is(types.KindAny):
		return function.Of(types.Int4, types.Text, types.Numeric)
	case declared.Is(types.KindNumeric):
		return function.Of(declared, types.Decimal(9, 3), types.Decimal(35, 3))
	}
	return function.Of(declared)
}

// trial is one aggregate over one dataset. Its rows hold the arguments, and then an ordinal.
type trial struct {
	*testing.T
	env    *function.Env
	call   tree.GroupCall
	layout []tree.Column
	rows   []rows.Row
	texts  []string
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newTrial gives nil if the dataset is not of type t. Another argument is the dataset reversed, or a fraction.
func newTrial(t *testing.T, f *function.Function, actual types.Type, dataset []string) *trial {
	tr := &trial{T: t, texts: dataset, env: functiontest.NewEnv(t, "UTC"), rows: rows.NewChunk(len(dataset), len(f.Args)+1)}
	for j, declared := range f.Args {
		texts, columnType := slices.Clone(dataset), actual
		if j < len(f.Args)-1 {
			slices.Reverse(texts)
		}
		if f.Aggregate.WithinGroup && j < len(f.Args)-1 {
			fraction := map[bool]string{false: "0.3", true: "{0,0.5,NULL,0.9,1}"}[declared.Array]
			texts, columnType = slices.Repeat([]string{fraction}, len(texts)), declared
		}
		tr.layout = append(tr.layout, tree.Column{ID: tree.ColumnID(j + 1), Type: columnType})
		for i, text := range texts {
			var err error
			if text == null {
				continue
			}
			if tr.rows[i][j], err = types.Parse(columnType, text, tr.env.Types()); err != nil {
				return nil
			}
		}
	}
	args := tree.Refs(tr.layout)
	tr.call = tree.GroupCall{Column: tree.Column{ID: 10, Type: f.ResultFor(args)}, Func: f.Signature(), Args: args}
	tr.layout = append(tr.layout, tree.Column{ID: 9, Type: types.Int8})
	for i, row := range tr.rows {
		row[len(args)] = types.NewInt(int64(i))
	}
	if f.Aggregate.WithinGroup {
		last := len(args) - 1
		tr.call.Order = []tree.SortKey{{Expr: args[last]}}
		key := func(row rows.Row) []byte { return types.AppendKey(nil, actual, row[last]) }
		slices.SortFunc(tr.rows, func(a, b rows.Row) int { return slices.Compare(key(a), key(b)) })
	}
	return tr
}

// from writes rows as PostgreSQL's table of c1, c2, …, in which c9 is the ordinal.
func (tr *trial) from(all []rows.Row) string {
	var lines, names []string
	for _, row := range append(rows.NewChunk(1, len(tr.layout)), all...) {
		items := make([]string, len(row))
		for j, c := range tr.layout {
			items[j] = tr.literal(c.Type, row[j])
		}
		lines = append(lines, "("+strings.Join(items, ", ")+")")
	}
	for _, c := range tr.layout {
		names = append(names, fmt.Sprintf("c%d", c.ID))
	}
	return "(values " + strings.Join(lines, ", ") + " offset 1) t(" + strings.Join(names, ", ") + ")"
}

// typeName avoids "character", which as a cast means a length of 1.
func typeName(t types.Type) string { return strings.Replace(t.String(), "character", "bpchar", 1) }

func (tr *trial) literal(t types.Type, v types.Value) string {
	name := typeName(t)
	if v.IsNull() {
		return "null::" + name
	}
	return "'" + types.Format(t, v, tr.env.Types()) + "'::" + name
}

// spelling is how PostgreSQL computes the call, though it has no first, last or range.
func (tr *trial) spelling(f *function.Function) string {
	switch {
	case f.Name == "range":
		return "max(c1) - min(c1)"
	case f.Name == "first", f.Name == "last":
		return "(array_agg(c1 order by c2 " + map[string]string{"last": "desc"}[f.Name] + ", c9) filter (where c2 is not null))[1]"
	case f.Aggregate.WithinGroup && len(f.Args) == 1:
		return "mode() within group (order by c1)"
	case f.Aggregate.WithinGroup && len(tr.rows) > 0:
		return f.Name + "(" + tr.literal(f.Args[0], tr.rows[0][0]) + ") within group (order by c2)"
	case f.Aggregate.WithinGroup:
		return f.Name + "(null::" + f.Args[0].String() + ") within group (order by c2)"
	}
	return f.Name + "(" + []string{"*", "c1", "c1, c2"}[len(f.Args)] + ")"
}

// builder is a function.Builder that computes each primitive at once, and gives it as a constant.
type builder struct {
	primitive func(f *function.Function, args []*tree.Expr) (types.Value, error)
	err       error
}

func (b *builder) Call(name string, args ...*tree.Expr) *tree.Expr {
	return builtin.Call(name, args...)
}

func (b *builder) Aggregate(name string, args ...*tree.Expr) *tree.Expr {
	f := builtin.Fitting(name, args)
	if f.Aggregate.Expand != nil {
		return f.Aggregate.Expand(b, args, f.ResultFor(args))
	}
	v, err := b.primitive(f, args)
	if b.err == nil {
		b.err = err
	}
	return tree.Const(f.ResultFor(args), v)
}

func (b *builder) result(e *tree.Expr, want types.Type, env *function.Env) (types.Value, error) {
	if !e.Type.Equal(want) {
		return types.Null, fmt.Errorf("the result's type is %s, not %s", e.Type, want)
	}
	if b.err != nil {
		return types.Null, b.err
	}
	return eval.Constant(e, env)
}

func (tr *trial) accumulate(f *function.Function, args []*tree.Expr, layout []tree.Column, all []rows.Row) (types.Value, error) {
	state := f.Aggregate.Start(&function.Call{Env: tr.env, Args: tree.TypesOf(args), Result: f.ResultFor(args)})
	for _, row := range all {
		var values []types.Value
		for _, arg := range args {
			values = append(values, must(must(eval.Compile(arg, layout, tr.env))(row)))
		}
		if f.SeesNull || !slices.Contains(values, types.Null) {
			if err := state.Add(values); err != nil {
				return types.Null, err
			}
		}
	}
	return state.Result()
}

// merged computes a primitive as a tree of merges, some of no rows, whose leaves leaf computes.
func (tr *trial) merged(f *function.Function, args []*tree.Expr, all []rows.Row, levels int, leaf func([]rows.Row) (types.Value, error)) (types.Value, error) {
	if levels == 0 || f.Aggregate.Merge == nil {
		return leaf(all)
	}
	var partials []rows.Row
	for _, part := range [][]rows.Row{all[:len(all)/2], nil, all[len(all)/2:]}[:3*min(len(all), 1)] {
		v, err := tr.merged(f, args, part, levels-1, leaf)
		if err != nil {
			return types.Null, err
		}
		partials = append(partials, rows.Row{v})
	}
	partial := tree.Column{ID: 1, Type: f.ResultFor(args)}
	b := &builder{primitive: func(merge *function.Function, args []*tree.Expr) (types.Value, error) {
		return tr.accumulate(merge, args, []tree.Column{partial}, partials)
	}}
	return b.result(f.Aggregate.Merge(b, partial.Ref()), partial.Type, tr.env)
}

func (tr *trial) inPostgres(oracle *functiontest.Oracle, f *function.Function, args []*tree.Expr, all []rows.Row) (types.Value, error) {
	if f.Postgres == nil {
		return tr.accumulate(f, args, tr.layout, all)
	}
	sql := f.Postgres(args, f.ResultFor(args), tr.env.Zone)
	for i, arg := range args {
		for id := range arg.Reads() {
			sql = strings.ReplaceAll(sql, "$"+strconv.Itoa(i+1), fmt.Sprintf("c%d::%s", id, typeName(arg.Type)))
		}
	}
	got := oracle.Ask(functiontest.Query{SQL: "select " + sql + " from " + tr.from(all)})[0]
	if got.Err != nil {
		return types.Null, got.Err
	} else if got.Values[0] == null {
		return types.Null, nil
	}
	return types.Parse(f.ResultFor(args), got.Values[0], tr.env.Types())
}

func (tr *trial) inDuckDB(e *engine.Engine) (types.Value, error) {
	q := (&tree.Rel{Op: tree.Input, Columns: tr.layout}).Grouped(nil, []tree.GroupCall{tr.call})
	result, err := rows.Collect(must(e.Run(tr.env, q, map[int]engine.Input{0: {Open: func() (rows.Reader, error) { return rows.Of(tr.rows...), nil }}})))
	if err != nil {
		return types.Null, err
	}
	return result[0][0], nil
}

func (tr *trial) expect(way string, want functiontest.Outcome, v types.Value, err error) {
	got := functiontest.OutcomeOf(tr.call.Type, v, err, tr.env.Types())
	if got.Agrees(want) {
		return
	}
	if tr.call.Type.IsFloat() && err == nil && want.Err == nil && !v.IsNull() {
		tolerance := map[types.Kind]float64{types.KindFloat4: 1e-6, types.KindFloat8: 1e-12}[tr.call.Type.Kind]
		if x, err := strconv.ParseFloat(want.Values[0], 64); err == nil && math.Abs(v.Float()-x) < tolerance*max(math.Abs(x), 1) {
			return
		}
	}
	tr.Errorf("%s over %q %s = %s, want %s", tr.call.Func, tr.texts, way, got, want)
}

func TestAgreesWithPostgres(t *testing.T) {
	oracle, e := functiontest.NewOracle(t, "UTC"), must(engine.Open(engine.Config{TempDir: t.TempDir(), NoShortPath: true}))
	defer e.Close()
	for _, f := range aggregate.Entries() {
		if f.Aggregate == nil || f.Internal {
			continue
		}
		for _, actual := range actualTypes(slices.Concat(function.Of(types.Int4), f.Args)[len(f.Args)]) {
			for _, dataset := range datasets {
				if tr := newTrial(t, f, actual, dataset); tr != nil {
					tr.check(f, oracle, e)
				}
			}
		}
	}
}

func (tr *trial) check(f *function.Function, oracle *functiontest.Oracle, e *engine.Engine) {
	want := oracle.Ask(functiontest.Query{SQL: "select " + tr.spelling(f) + " from " + tr.from(tr.rows)})[0]
	if want.Err == nil && want.OIDs[0] != tr.call.Type.OID() {
		tr.Errorf("%s gives %s, and in PostgreSQL the type %d", tr.call.Func, tr.call.Type, want.OIDs[0])
	}
	for way, levels := range map[string]int{"accumulated": 0, "merged twice": 2, "in a PostgreSQL store": 0} {
		b := &builder{primitive: func(f *function.Function, args []*tree.Expr) (types.Value, error) {
			return tr.merged(f, args, tr.rows, levels, func(part []rows.Row) (types.Value, error) {
				if strings.HasSuffix(way, "store") {
					return tr.inPostgres(oracle, f, args, part)
				}
				return tr.accumulate(f, args, tr.layout, part)
			})
		}}
		v, err := b.result(b.Aggregate(f.Name, tr.call.Args...), tr.call.Type, tr.env)
		tr.expect(way, want, v, err)
	}
	v, err := tr.inDuckDB(e)
	tr.expect("in DuckDB", want, v, err)
}
