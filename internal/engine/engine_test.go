package engine_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

func bigint(id tree.ColumnID) tree.Column { return tree.Column{ID: id, Type: types.Int8} }

// counter is an input of the numbers below a limit, and counts its readers. It is built on iter.Pull, as a store's may be.
type counter struct {
	limit          int64
	opened, closed atomic.Int64
}

func (c *counter) open() (rows.Reader, error) {
	c.opened.Add(1)
	next, stop := iter.Pull(func(yield func([]rows.Row) bool) {
		for n := int64(0); n < c.limit; {
			chunk := rows.NewChunk(int(min(c.limit-n, 3000)), 1)
			for _, row := range chunk {
				row[0] = types.NewInt(n)
				n++
			}
			if !yield(chunk) {
				return
			}
		}
	})
	return rows.Func(func() ([]rows.Row, error) {
		if chunk, ok := next(); ok {
			return chunk, nil
		}
		return nil, io.EOF
	}, func() {
		stop()
		c.closed.Add(1)
	}), nil
}

func counted(r *tree.Rel) *tree.Rel {
	return r.Grouped(nil, []tree.GroupCall{{Column: bigint(99), Func: "count()"}})
}

// throughDuckDB is r with one more column, which streams but which package eval cannot compute.
func throughDuckDB(r *tree.Rel) *tree.Rel {
	return r.Joined(tree.InnerJoin, tree.OneRow().Projected([]tree.Item{{ID: 98, Expr: tree.Int8(0)}}), tree.Bool(true))
}

func expectCount(t *testing.T, e *engine.Engine, q *tree.Rel, in engine.Input, want int64) {
	t.Helper()
	got, err := collect(e, functiontest.NewEnv(t, "UTC"), counted(q), map[int]engine.Input{0: in})
	if err != nil || got[0][0].Int() != want {
		t.Errorf("counted %v and %v, want %d", got, err, want)
	}
}

func eachPath(t *testing.T, test func(*testing.T, *engine.Engine)) {
	t.Run("with the short path", func(t *testing.T) { test(t, open(t, engine.Config{})) })
	t.Run("without it", func(t *testing.T) { test(t, open(t, engine.Config{NoShortPath: true})) })
}

func TestAnInputIsOpenedOnceIfItMustBe(t *testing.T) {
	a, b, step := bigint(1), bigint(2), bigint(3)
	next := builtin.Call("+", step.Ref(), tree.Int8(1))
	again := (&tree.Rel{Op: tree.Shared, Ref: 1, Columns: []tree.Column{step}}).
		Joined(tree.InnerJoin, input(0, a), tree.And(tree.Test(tree.OpEq, a.Ref(), next), tree.Test(tree.OpLt, a.Ref(), tree.Int8(4))))
	eachPath(t, func(t *testing.T, e *engine.Engine) {
		for want, q := range map[int64]*tree.Rel{
			5000:  input(0, a).Joined(tree.InnerJoin, input(0, b), tree.Test(tree.OpEq, a.Ref(), b.Ref())),
			10000: {Op: tree.Union, Columns: []tree.Column{step}, Inputs: []*tree.Rel{input(0, a), input(0, b)}},
			4: {Op: tree.Recursive, Ref: 1, All: true, Columns: []tree.Column{bigint(4)}, Inputs: []*tree.Rel{
				tree.OneRow().Projected([]tree.Item{{ID: 5, Expr: tree.Int8(0)}}), again.Projected(tree.Pass([]tree.Column{a}))}},
		} {
			for _, once := range []bool{true, false} {
				c := &counter{limit: 5000}
				expectCount(t, e, q, engine.Input{Open: c.open, Once: once}, want)
				if opened := c.opened.Load(); once && opened != 1 || opened != c.closed.Load() {
					t.Errorf("the input of %d rows was opened %d times and closed %d", want, opened, c.closed.Load())
				}
			}
		}
	})
}

func TestRunsNestAndOverlap(t *testing.T) {
	eachPath(t, func(t *testing.T, e *engine.Engine) {
		env := functiontest.NewEnv(t, "UTC")
		var callers sync.WaitGroup
		for range 8 {
			in := engine.Input{Open: (&counter{limit: 20000}).open}
			for _, q := range []*tree.Rel{sortedBy(input(0, bigint(1)), bigint(1)), throughDuckDB(input(0, bigint(1))).Projected(tree.Pass([]tree.Column{bigint(1)}))} {
				inputs := map[int]engine.Input{0: in}
				in = engine.Input{Once: true, Open: func() (rows.Reader, error) { return e.Run(env, q, inputs) }}
			}
			callers.Go(func() { expectCount(t, e, input(0, bigint(1)), in, 20000) })
		}
		callers.Wait()
	})
}

func TestResultsStreamAndCloseTheirInputs(t *testing.T) {
	eachPath(t, func(t *testing.T, e *engine.Engine) {
		for _, q := range []*tree.Rel{input(0, bigint(1)), throughDuckDB(input(0, bigint(1)))} {
			endless := &counter{limit: 1 << 62}
			result, err := e.Run(functiontest.NewEnv(t, "UTC"), q, map[int]engine.Input{0: {Open: endless.open, Once: true, Rows: 1 << 20}})
			if err == nil {
				_, err = result.Next()
				result.Close()
				result.Close()
			}
			if err != nil || endless.closed.Load() != 1 {
				t.Errorf("got %v, and the input was closed %d times", err, endless.closed.Load())
			}
		}
	})
}

func TestAnInputsFailureComesBackWhole(t *testing.T) {
	failure := pgerr.New(pgerr.CannotConnectNow, "cluster \"a\"\nis away").WithHint("wait")
	eachPath(t, func(t *testing.T, e *engine.Engine) {
		for _, q := range []*tree.Rel{input(0, bigint(1)), throughDuckDB(input(0, bigint(1))), counted(input(0, bigint(1)))} {
			run := func(last rows.Source) error {
				in := engine.Input{Rows: 1 << 20, Open: func() (rows.Reader, error) { return rows.Concat((&counter{limit: 200_000}).open, last), nil }}
				_, err := collect(e, functiontest.NewEnv(t, "UTC"), q, map[int]engine.Input{0: in})
				return err
			}
			if err := run(func() (rows.Reader, error) { return nil, failure }); !errors.Is(err, failure) {
				t.Errorf("got %v, want %v", err, failure)
			}
			if err := run(func() (rows.Reader, error) { panic("a fault") }); !pgerr.Is(err, pgerr.InternalError) {
				t.Errorf("a panic gave %v, want an internal error", err)
			}
		}
	})
}

func TestCancel(t *testing.T) {
	eachPath(t, func(t *testing.T, e *engine.Engine) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		// The statement is cancelled as its input ends, after which DuckDB would work on alone for ever.
		in := engine.Input{Open: func() (rows.Reader, error) {
			return rows.Concat((&counter{limit: 1}).open, func() (rows.Reader, error) {
				return rows.Func(func() ([]rows.Row, error) { return nil, io.EOF }, cancel), nil
			}), nil
		}}
		endless := &tree.Rel{Op: tree.Recursive, Ref: 1, All: true, Columns: []tree.Column{bigint(3)},
			Inputs: []*tree.Rel{input(0, bigint(1)), {Op: tree.Shared, Ref: 1, Columns: []tree.Column{bigint(2)}}}}
		env := &function.Env{Context: ctx, Zone: functiontest.NewEnv(t, "UTC").Zone}
		if _, err := collect(e, env, counted(endless), map[int]engine.Input{0: in}); !pgerr.Is(err, pgerr.QueryCanceled) {
			t.Errorf("got %v, want 57014", err)
		}
		expectCount(t, e, input(0, bigint(1)), engine.Input{Open: (&counter{limit: 3}).open}, 3)
	})
}

func TestMemoryLimit(t *testing.T) {
	e, n := open(t, engine.Config{MemoryLimit: 24 << 20}), bigint(1)
	in := map[int]engine.Input{0: {Open: (&counter{limit: 2_000_000}).open}}
	env := functiontest.NewEnv(t, "UTC")
	wide := input(0, n).Projected([]tree.Item{{ID: 1, Expr: n.Ref()}, {ID: 2, Expr: builtin.Call("-", n.Ref())}})

	result, err := e.Run(env, sortedBy(wide, bigint(2)), in)
	next := int64(2_000_000)
	if err == nil {
		err = rows.Each(result, func(chunk []rows.Row) error {
			for _, row := range chunk {
				if next--; row[0].Int() != next {
					return errors.New("a row is out of order")
				}
			}
			return nil
		})
	}
	if err != nil || next != 0 {
		t.Errorf("a sort that must spill ended at %d with %v", next, err)
	}

	listed := tree.GroupCall{Column: tree.Column{ID: 3, Type: types.ArrayOf(types.Int8)}, Func: "array_agg(anynonarray)", Args: []*tree.Expr{n.Ref()}}
	if _, err := collect(e, env, input(0, n).Grouped(nil, []tree.GroupCall{listed}), in); !pgerr.Is(err, pgerr.OutOfMemory) {
		t.Errorf("an aggregate that cannot spill gave %v, want 53200", err)
	}
}

func TestValuesThatOutgrowTheLimitFailOnlyTheirQuery(t *testing.T) {
	e, env := open(t, engine.Config{MemoryLimit: 24 << 20, NoShortPath: true}), functiontest.NewEnv(t, "UTC")
	text := tree.Column{ID: 1, Type: types.Text}
	long := slices.Repeat([]rows.Row{{types.NewStr(strings.Repeat("x", 1<<20))}}, 32)
	if _, err := collect(e, env, sortedBy(input(0, text), text), map[int]engine.Input{0: inputOf(long)}); !pgerr.Is(err, pgerr.OutOfMemory) {
		t.Errorf("got %v, want 53200", err)
	}
	expectCount(t, e, input(0, bigint(1)), engine.Input{Open: (&counter{limit: 3}).open}, 3)
}

func TestAResultOutlivesItsEngine(t *testing.T) {
	e, env := open(t, engine.Config{NoShortPath: true}), functiontest.NewEnv(t, "UTC")
	result, err := e.Run(env, counted(tree.OneRow()), nil)
	if err != nil {
		t.Fatal(err)
	}
	e.Close()
	if got, err := rows.Collect(result); err != nil || len(got) != 1 {
		t.Errorf("got %v and %v, want one row", got, err)
	}
	if _, err := e.Run(env, counted(tree.OneRow()), nil); !pgerr.Is(err, pgerr.AdminShutdown) {
		t.Errorf("a closed engine gave %v, want 57P01", err)
	}
}

func TestRestingSparesQueriesUnderWayAndToCome(t *testing.T) {
	e, numbers := open(t, engine.Config{NoShortPath: true}), engine.Input{Open: (&counter{limit: 10_000}).open}
	for _, rest := range []func(){e.Rest, e.Forget} {
		rest()
		result, err := e.Run(functiontest.NewEnv(t, "UTC"), throughDuckDB(input(0, bigint(1))), map[int]engine.Input{0: numbers})
		if err != nil {
			t.Fatal(err)
		}
		rest()
		if got, err := rows.Collect(result); err != nil || len(got) != 10_000 {
			t.Errorf("got %d rows and %v", len(got), err)
		}
	}
	e.Forget()
	expectCount(t, e, input(0, bigint(1)), numbers, 10_000)
}
