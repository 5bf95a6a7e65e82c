// Package formtest checks that a family's DuckDB forms mean what its Go code does. It runs
// package functiontest's grids through the engine, with arguments as columns and as constants.
//
// A query is costly and one error ends it, so the cases that succeed share a query
// and those that fail are sampled.
package formtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
)

// The bounds on what is tried of one grid.
const (
	maxMixedCalls    = 40 // calls with both columns and constants
	maxConstantCalls = 4
	maxFailures      = 8 // for each error of the call on columns alone; the other calls get one
)

// call is one expression, and the cases that supply its columns.
type call struct {
	expr  *tree.Expr
	cases []functiontest.Case
}

// Check tests each entry that has Eval and a DuckDB form, in a subtest named by its signature.
func Check(t *testing.T, s functiontest.Suite) {
	e, err := engine.Open(engine.Config{TempDir: t.TempDir(), NoShortPath: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for _, f := range s.Entries {
		if f.Eval == nil || f.DuckDB == nil || f.Volatility != function.Immutable {
			continue
		}
		t.Run(f.Signature(), func(t *testing.T) {
			c := checker{Complaints: functiontest.Complaints{T: t}, engine: e}
			for _, zone := range s.ZonesFor(f) {
				for _, grid := range s.Grids(t, f, functiontest.NewEnv(t, zone)) {
					c.check(callsOf(grid))
				}
			}
		})
	}
}

// callsOf groups a grid's cases by their constants, and keeps a sample of the groups that have a form.
func callsOf(grid []functiontest.Case) []call {
	groups := map[string]*call{}
	for _, one := range grid {
		texts := one.Texts()
		for _, args := range one.Shapes() {
			key := ""
			for i, arg := range args {
				if arg.Op == tree.OpConst {
					key += fmt.Sprintf("%d%q", i, texts[i])
				}
			}
			if groups[key] == nil {
				groups[key] = &call{expr: builtin.Apply(one.Entry, args)}
			}
			groups[key].cases = append(groups[key].cases, one)
		}
	}
	keys := slices.Sorted(maps.Keys(groups))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	var calls []call
	room := map[bool]int{true: maxMixedCalls, false: maxConstantCalls}
	for _, key := range keys {
		e, one := groups[key].expr, groups[key].cases[0]
		mixed := slices.ContainsFunc(e.Args, isColumn)
		if (key == "" || room[mixed] > 0) && one.Entry.DuckDB(e.Args, e.Type, one.Env.Zone) != "" {
			calls = append(calls, *groups[key])
			room[mixed]--
		}
	}
	return calls
}

func isColumn(e *tree.Expr) bool { return e.Op == tree.OpColumn }

func isConstant(e *tree.Expr) bool { return e.Op == tree.OpConst }

type checker struct {
	functiontest.Complaints
	engine *engine.Engine
}

func (c *checker) check(calls []call) {
	var succeeding []call
	for _, whole := range calls {
		good, failing := call{expr: whole.expr}, map[pgerr.Code][]functiontest.Case{}
		for _, one := range whole.cases {
			if err := one.Outcome().Err; err != nil {
				failing[err.Code] = append(failing[err.Code], one)
			} else {
				good.cases = append(good.cases, one)
			}
		}
		if good.cases != nil {
			succeeding = append(succeeding, good)
		}
		for _, cases := range failing {
			count := min(len(cases), maxFailures)
			if slices.ContainsFunc(whole.expr.Args, isConstant) {
				count = 1
			}
			for i := range count {
				c.compare([]call{{whole.expr, cases[i*len(cases)/count:][:1]}})
			}
		}
	}
	if succeeding != nil {
		c.compare(succeeding)
	}
}

// compare runs the calls in one query. If that fails, it splits them to find the cases to blame.
func (c *checker) compare(calls []call) {
	results, err := c.run(calls)
	switch cases := calls[0].cases; {
	case err != nil && len(calls) > 1:
		c.compare(calls[:len(calls)/2])
		c.compare(calls[len(calls)/2:])
		return
	case err != nil && len(cases) > 1:
		c.compare([]call{{calls[0].expr, cases[:len(cases)/2]}})
		c.compare([]call{{calls[0].expr, cases[len(cases)/2:]}})
		return
	}
	for i, group := range calls {
		for _, one := range group.cases {
			e, v := group.expr, types.Null
			if err == nil {
				v, results = results[0][i], results[1:]
			}
			if got, want := functiontest.OutcomeOf(e.Type, v, err, one.Env.Types()), one.Outcome(); !got.Agrees(want) {
				c.Add("%s = %s, but %s gives %s", one, want, one.Entry.DuckDB(e.Args, e.Type, one.Env.Zone), got)
			}
		}
	}
}

// run gives a row for each case, in which the column of the case's own call has its result.
func (c *checker) run(calls []call) ([]rows.Row, error) {
	var ids tree.IDs
	var input []rows.Row
	first, source := calls[0].cases[0], &tree.Rel{Op: tree.Input}
	for _, t := range slices.Concat(first.Types, []types.Type{types.Int8, types.Int8}) {
		source.Columns = append(source.Columns, tree.Column{ID: ids.Next(), Type: t})
	}
	owner, position := source.Columns[len(first.Types)].Ref(), source.Columns[len(first.Types)+1].Ref()
	items := make([]tree.Item, len(calls))
	for i, group := range calls {
		e := group.expr
		if len(calls) > 1 {
			e = tree.If(tree.Test(tree.OpEq, owner, tree.Int8(int64(i))), e, tree.Null(e.Type))
		}
		items[i] = ids.Item("", e)
		for _, one := range group.cases {
			input = append(input, append(slices.Clone(one.Args), types.NewInt(int64(i)), types.NewInt(int64(len(input)))))
		}
	}
	// The sort is also what keeps the engine from computing the query without DuckDB.
	q := source.Sorted([]tree.SortKey{{Expr: position}}).Projected(items)
	result, err := c.engine.Run(first.Env, q, map[int]engine.Input{0: {Open: func() (rows.Reader, error) { return rows.Of(input...), nil }}})
	if err != nil {
		return nil, err
	}
	return rows.Collect(result)
}
