package engine_test

import (
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"

	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) {
	code := pgtest.Main(m)
	if err := goleak.Find(); code == 0 && err != nil {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

func open(t testing.TB, config engine.Config) *engine.Engine {
	config.TempDir = t.TempDir()
	e, err := engine.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func inputOf(all []rows.Row) engine.Input {
	return engine.Input{Open: func() (rows.Reader, error) { return rows.Of(all...), nil }, Rows: int64(len(all))}
}

func input(ref int, columns ...tree.Column) *tree.Rel {
	return &tree.Rel{Op: tree.Input, Ref: ref, Columns: columns}
}

func sortedBy(r *tree.Rel, c tree.Column) *tree.Rel { return r.Sorted([]tree.SortKey{{Expr: c.Ref()}}) }

func collect(e *engine.Engine, env *function.Env, q *tree.Rel, inputs map[int]engine.Input) ([]rows.Row, error) {
	result, err := e.Run(env, q, inputs)
	if err != nil {
		return nil, err
	}
	return rows.Collect(result)
}
