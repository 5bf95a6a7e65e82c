package eval_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Package engine's tests compare what expressions and streams compute with PostgreSQL.

var (
	env     = &function.Env{Zone: datetime.UTC}
	yes, no = tree.Bool(true), tree.Bool(false)
	unknown = tree.Null(types.Bool)
	failing = tree.Test(tree.OpEq, builtin.Call("/", tree.Int8(1), tree.Int8(0)), tree.Int8(1))
)

func TestLogicIsLazyAndThreeValued(t *testing.T) {
	variable := tree.Column{ID: 1, Type: types.Bool}
	bind := func(op tree.Op, value, body *tree.Expr) *tree.Expr {
		return &tree.Expr{Op: op, Type: types.Bool, Column: variable.ID, Args: []*tree.Expr{value, body}}
	}
	array := func(elements ...*tree.Expr) *tree.Expr {
		return &tree.Expr{Op: tree.OpArray, Type: types.ArrayOf(types.Bool), Args: elements}
	}
	for i, c := range []struct{ e, want *tree.Expr }{
		{tree.And(unknown, no, failing), no},
		{tree.And(yes, unknown), unknown},
		{tree.Or(unknown, yes, failing), yes},
		{tree.Or(unknown, no), unknown},
		{tree.Not(unknown), unknown},
		{tree.If(unknown, failing, yes), yes},
		{tree.Coalesce(unknown, no, failing), no},
		{tree.Test(tree.OpNotDistinct, unknown, unknown), yes},
		{tree.Test(tree.OpIn, yes, no, unknown), unknown},
		{tree.Test(tree.OpIn, yes, no, no, no, no, unknown), unknown},
		{tree.Test(tree.OpIn, yes, no, no, no, yes, unknown), yes},
		{bind(tree.OpLet, no, tree.Or(variable.Ref(), tree.Not(variable.Ref()))), yes},
		{bind(tree.OpAnyElement, array(), failing), no},
		{bind(tree.OpAnyElement, array(no, unknown), variable.Ref()), unknown},
		{bind(tree.OpAnyElement, array(unknown, yes), variable.Ref()), yes},
	} {
		if got, err := eval.Constant(c.e, env); err != nil || got != c.want.Value {
			t.Errorf("case %d gave %v and %v, want %v", i, got, err, c.want.Value)
		}
	}
}

func TestRefusals(t *testing.T) {
	for code, e := range map[pgerr.Code]*tree.Expr{
		pgerr.DivisionByZero:    tree.And(unknown, failing),
		pgerr.UndefinedFunction: tree.Call("from_a_later_release()", types.Bool),
		pgerr.InternalError:     tree.Column{ID: 7, Type: types.Bool}.Ref(),
	} {
		if _, err := eval.Constant(e, env); !pgerr.Is(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
}

func TestLongValuesHeedAStopAndAreBounded(t *testing.T) {
	long := tree.Text(strings.Repeat("x", 1<<20))
	array := func(count int) *tree.Expr {
		return &tree.Expr{Op: tree.OpArray, Type: types.ArrayOf(types.Text), Args: slices.Repeat([]*tree.Expr{long}, count)}
	}
	if _, err := eval.Constant(array(257), env); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("an array of 257 MiB gives %v", err)
	}
	ctx, stop := context.WithCancelCause(t.Context())
	stop(pgerr.New(pgerr.OutOfMemory, "out of memory"))
	for _, e := range []*tree.Expr{builtin.Call("reverse", long), tree.Cast(long, types.Bytea), array(2)} {
		if _, err := eval.Constant(e, env); err != nil {
			t.Errorf("%s: %v", e.Op, err)
		}
		if _, err := eval.Constant(e, &function.Env{Context: ctx, Zone: datetime.UTC}); !pgerr.Is(err, pgerr.OutOfMemory) {
			t.Errorf("%s in a stopped statement gives %v", e.Op, err)
		}
	}
}

func TestALimitOpensNoInputThatItDoesNotNeed(t *testing.T) {
	columns := []tree.Column{{ID: 1, Type: types.Int8}}
	both := &tree.Rel{Op: tree.Union, Columns: columns, Inputs: []*tree.Rel{{Op: tree.Input, Columns: columns}, {Op: tree.Input, Ref: 1, Columns: columns}}}
	result, err := eval.Stream(both.Limited(tree.Int8(2), tree.Int8(1)), env, func(ref int) (rows.Reader, error) {
		if ref != 0 {
			t.Error("the second input was opened")
		}
		return rows.Of(rows.NewChunk(3, 1)...), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := rows.Collect(result); err != nil || len(got) != 2 {
		t.Errorf("got %d rows and %v, want 2", len(got), err)
	}
}
