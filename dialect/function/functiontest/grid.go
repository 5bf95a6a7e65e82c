package functiontest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

const (
	// maxCases bounds one grid. A larger one is sampled, always in the same way.
	maxCases = 1000
	// maxRows bounds what is read of a set.
	maxRows = 100
)

var (
	// standIns are the types tried for a polymorphic argument.
	standIns = []types.Type{types.Int4, types.Text, types.Numeric, types.Float8, types.Timestamptz}
	// sizedNumerics are tried for numeric arguments, as Refine and the forms depend on them.
	sizedNumerics = []types.Type{types.Decimal(10, 2), types.Decimal(18, 0), types.Decimal(38, 10), types.Decimal(4, 4)}
)

// Case is one call of an entry.
type Case struct {
	Entry *function.Function
	Env   *function.Env
	Types []types.Type
	Args  []types.Value
}

// Texts gives the arguments as PostgreSQL prints them.
func (c Case) Texts() []string {
	texts := make([]string, len(c.Args))
	for i, v := range c.Args {
		texts[i] = show(c.Types[i], v, c.Env.Types())
	}
	return texts
}

func (c Case) String() string {
	return fmt.Sprintf("%s%s of %v in %s", c.Entry.Name, quoted(c.Texts()), c.Types, c.Env.Zone.Name())
}

// Exprs gives the arguments as columns numbered from 1, but as constants where asked,
// a numeric then having the size of its own digits.
func (c Case) Exprs(constant func(position int) bool) []*tree.Expr {
	exprs := make([]*tree.Expr, len(c.Args))
	for i, t := range c.Types {
		if !constant(i) {
			exprs[i] = tree.Column{ID: tree.ColumnID(i + 1), Type: t}.Ref()
			continue
		}
		if x := c.Args[i].Numeric(); t.Equal(types.Numeric) && !function.Polymorphic(c.Entry.Arg(i)) {
			t = types.Decimal(x.Digits(), x.Scale())
		}
		exprs[i] = tree.Const(t, c.Args[i])
	}
	return exprs
}

// Shapes lists the ways to choose which arguments are constants: none, all, all but the first, and all but the last.
func (c Case) Shapes() [][]*tree.Expr {
	shapes := [][]*tree.Expr{c.Exprs(func(int) bool { return false }), c.Exprs(func(int) bool { return true })}
	if last := len(c.Args) - 1; last > 0 {
		shapes = append(shapes, c.Exprs(func(i int) bool { return i > 0 }), c.Exprs(func(i int) bool { return i < last }))
	}
	return shapes
}

// columns gives the types of what the call returns.
func (c Case) columns(args []*tree.Expr) []types.Type {
	if len(c.Entry.Columns) < 2 {
		return []types.Type{c.Entry.ResultFor(args)}
	}
	columns := make([]types.Type, len(c.Entry.Columns))
	for i, column := range c.Entry.Columns {
		columns[i] = c.Entry.Resolve(column.Type, args)
	}
	return columns
}

// run computes the call as an evaluator would.
func (c Case) run(call *function.Call) (values []types.Value, err error) {
	defer pgerr.Recover(&err)
	skipped := !c.Entry.SeesNull && slices.Contains(c.Args, types.Null)
	switch {
	case skipped && c.Entry.Eval != nil:
		return []types.Value{types.Null}, nil
	case skipped:
		return nil, nil
	case c.Entry.Eval != nil:
		v, err := c.Entry.Eval(call, slices.Clone(c.Args))
		return []types.Value{v}, err
	}
	for row, err := range c.Entry.Rows(call, slices.Clone(c.Args)) {
		if values = append(values, row...); err != nil || len(values) == maxRows*len(row) {
			return values, err
		}
	}
	return values, nil
}

// Outcome computes the call with the entry's Go code.
func (c Case) Outcome() Outcome {
	args := c.Shapes()[0]
	values, err := c.run(&function.Call{Env: c.Env, Args: c.Types, Result: c.Entry.ResultFor(args)})
	return c.outcome(values, err, c.columns(args))
}

func (c Case) outcome(values []types.Value, err error, columns []types.Type) (o Outcome) {
	if err != nil {
		return Outcome{Err: pgerr.From(err)}
	}
	for i, v := range values {
		o.Values = append(o.Values, show(columns[i%len(columns)], v, c.Env.Types()))
	}
	return o
}

// Grids gives an entry's cases: one list for each choice of actual argument types.
func (s Suite) Grids(t testing.TB, f *function.Function, env *function.Env) (grids [][]Case) {
	for _, actual := range actualTypes(f) {
		axes, size := make([][]types.Value, len(actual)), 1
		for i := range axes {
			axes[i] = s.axis(t, f, i, actual[i], env)
			size = min(size*len(axes[i]), maxCases+1)
		}
		random := rand.New(rand.NewPCG(1, 2))
		grid := make([]Case, min(size, maxCases))
		for n := range grid {
			grid[n] = Case{Entry: f, Env: env, Types: actual, Args: make([]types.Value, len(axes))}
			rest := n
			for i, axis := range slices.Backward(axes) {
				if size > maxCases {
					rest = random.Int()
				}
				grid[n].Args[i], rest = axis[rest%len(axis)], rest/len(axis)
			}
		}
		if size > 0 {
			grids = append(grids, grid)
		}
	}
	return grids
}

func (s Suite) axis(t testing.TB, f *function.Function, position int, actual types.Type, env *function.Env) (values []types.Value) {
	pick := func(all map[string]Args) []string {
		if args, ok := all[f.Signature()]; ok {
			return args[position]
		}
		return all[f.Name][position]
	}
	texts := pick(s.Only)
	if texts == nil {
		texts = Samples(actual)
	}
	fit := types.Caster(actual.Bare(), actual, false)
	for _, text := range slices.Concat(texts, pick(s.Extra)) {
		v, err := types.Null, error(nil)
		if text != Null {
			if v, err = types.Parse(actual.Bare(), text, env.Types()); err == nil {
				v, err = fit(v, env.Types())
			}
		}
		if err == nil && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	if len(values) == 0 && !actual.Sized && !function.Polymorphic(f.Arg(position)) {
		t.Errorf("%s: no sample of argument %d is a %s", f.Signature(), position, actual)
	}
	return values
}

func actualTypes(f *function.Function) (choices [][]types.Type) {
	add := func(count int, actual func(position int, declared types.Type) types.Type) {
		choice := make([]types.Type, count)
		for i := range choice {
			choice[i] = actual(i, f.Arg(i))
		}
		if !slices.ContainsFunc(choices, func(c []types.Type) bool { return slices.EqualFunc(c, choice, types.Type.Equal) }) {
			choices = append(choices, choice)
		}
	}
	counts := []int{len(f.Args)}
	if f.Variadic {
		counts = append(counts, len(f.Args)+1)
	}
	for _, count := range counts {
		for _, standIn := range standIns {
			add(count, func(_ int, declared types.Type) types.Type { return standFor(declared, standIn) })
		}
	}
	if f.Refine != nil || f.DuckDB != nil {
		for first := range sizedNumerics {
			for step := range 2 {
				add(counts[len(counts)-1], func(i int, declared types.Type) types.Type {
					if declared.Is(types.KindNumeric, types.KindAnyCompatible) {
						return sizedNumerics[(first+i*step)%len(sizedNumerics)]
					}
					return standFor(declared, standIns[0])
				})
			}
		}
	}
	return choices
}

func standFor(declared, standIn types.Type) types.Type {
	if !function.Polymorphic(declared) && declared.Kind != types.KindAny {
		return declared
	}
	standIn.Array = declared.Array
	return standIn
}
