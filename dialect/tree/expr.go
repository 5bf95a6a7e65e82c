package tree

import (
	"strings"

	"tributary/dialect/types"
)

// ColumnID names a column within one statement.
type ColumnID int32

// Op says what an expression does, and which of its fields count.
type Op string

// The operations. The two sides of a comparison have the same kind.
const (
	OpConst  Op = "const"  // Value
	OpColumn Op = "column" // Column
	OpParam  Op = "param"  // Index, from 0; replaced by a constant before planning
	OpCall   Op = "call"   // Func(Args…)
	OpCast   Op = "cast"   // Args[0] to Type; Explicit lets a string be cut short

	OpEq          Op = "="
	OpNe          Op = "<>"
	OpLt          Op = "<"
	OpLe          Op = "<="
	OpGt          Op = ">"
	OpGe          Op = ">="
	OpNotDistinct Op = "not distinct"
	OpIn          Op = "in" // Args[0] among Args[1:]

	OpAnd      Op = "and" // two or more Args
	OpOr       Op = "or"
	OpNot      Op = "not"
	OpIsNull   Op = "is null"
	OpCase     Op = "case" // condition, result, …, else
	OpCoalesce Op = "coalesce"

	OpArray Op = "array" // ARRAY[Args…]
	OpRow   Op = "row"   // ROW(Args…)
	OpField Op = "field" // field Index of the record Args[0]

	OpLet        Op = "let"         // Args[1], with Column standing for one evaluation of Args[0]
	OpAnyElement Op = "any element" // the OR of Args[1] over each element, as Column, of the array Args[0]

	OpScalar Op = "scalar"  // the one value of Query
	OpExists Op = "exists"  // whether Query has a row
	OpAnyRow Op = "any row" // the OR, over the values of Query, of the comparison Test with Args[0]
)

// Expr is a scalar expression.
type Expr struct {
	Op       Op          `json:"op"`
	Type     types.Type  `json:"type"`
	Args     []*Expr     `json:"args,omitempty"`
	Value    types.Value `json:"value,omitzero"`
	Column   ColumnID    `json:"column,omitempty"`
	Index    int         `json:"index,omitempty"`
	Func     string      `json:"func,omitempty"` // a signature, such as "+(int4,int4)"
	Explicit bool        `json:"explicit,omitempty"`
	Test     Op          `json:"test,omitempty"`
	Query    *Rel        `json:"query,omitempty"`
	// Pos is where the expression stands in the statement's text, counting bytes from 1.
	Pos int `json:"-"`
}

// Const is a constant.
func Const(t types.Type, v types.Value) *Expr { return &Expr{Op: OpConst, Type: t, Value: v} }

// Constant is a constant whose type, if it is a plain numeric, is narrowed to fit its value.
func Constant(t types.Type, v types.Value) *Expr {
	if t.Is(types.KindNumeric) && !t.Sized && !v.IsNull() {
		n := v.Numeric()
		digits := strings.TrimLeft(strings.Replace(n.String(), ".", "", 1), "-0")
		t = types.Decimal(int32(len(digits)), n.Scale())
	}
	return Const(t, v)
}

// Null is the NULL of a type.
func Null(t types.Type) *Expr { return Const(t, types.Null) }

// Bool is a boolean constant.
func Bool(b bool) *Expr { return Const(types.Bool, types.NewBool(b)) }

// Int8 is a bigint constant.
func Int8(n int64) *Expr { return Const(types.Int8, types.NewInt(n)) }

// Text is a text constant.
func Text(s string) *Expr { return Const(types.Text, types.NewStr(s)) }

// Call applies the function with that signature.
func Call(signature string, result types.Type, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: result, Func: signature, Args: args}
}

// Cast converts e to t, unless it has that type.
func Cast(e *Expr, t types.Type) *Expr {
	if e.Type.Equal(t) {
		return e
	}
	return &Expr{Op: OpCast, Type: t, Args: []*Expr{e}, Pos: e.Pos}
}

// Test is a boolean operation, such as a comparison.
func Test(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Type: types.Bool, Args: args} }

// Not negates e.
func Not(e *Expr) *Expr { return Test(OpNot, e) }

// IsNull tests e itself, and not the fields of a record.
func IsNull(e *Expr) *Expr { return Test(OpIsNull, e) }

// And joins conditions; of none it is true.
func And(terms ...*Expr) *Expr { return connect(OpAnd, terms) }

// Or joins conditions; of none it is false.
func Or(terms ...*Expr) *Expr { return connect(OpOr, terms) }

func connect(op Op, terms []*Expr) *Expr {
	var flat []*Expr
	for _, term := range terms {
		if term.Op == op {
			flat = append(flat, term.Args...)
		} else {
			flat = append(flat, term)
		}
	}
	switch len(flat) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return flat[0]
	}
	return Test(op, flat...)
}

// If is a CASE with one condition. Both results have the same type.
func If(condition, then, otherwise *Expr) *Expr {
	return &Expr{Op: OpCase, Type: then.Type, Args: []*Expr{condition, then, otherwise}}
}

// Coalesce is the first of its arguments that is not NULL. They have the same type.
func Coalesce(args ...*Expr) *Expr { return &Expr{Op: OpCoalesce, Type: args[0].Type, Args: args} }

// Scalar is the one value of a query that has one column.
func Scalar(q *Rel) *Expr { return &Expr{Op: OpScalar, Type: q.Output()[0].Type, Query: q} }

// Exists tests whether q has a row.
func Exists(q *Rel) *Expr { return &Expr{Op: OpExists, Type: types.Bool, Query: q} }

// Conjuncts lists the conditions that must all hold for e to. It takes nil as true.
func Conjuncts(e *Expr) []*Expr {
	switch {
	case e == nil || e.IsTrue():
		return nil
	case e.Op == OpAnd:
		return e.Args
	}
	return []*Expr{e}
}

// IsTrue reports whether e is the constant true.
func (e *Expr) IsTrue() bool { return e.Op == OpConst && e.Value.Bool() }

// IsComparison reports whether op is one of = <> < <= > >=.
func (op Op) IsComparison() bool {
	return op == OpEq || op == OpNe || op == OpLt || op == OpLe || op == OpGt || op == OpGe
}

// Holds reports whether a comparison is true of two values whose order is as cmp.Compare gives it.
func (op Op) Holds(order int) bool {
	switch {
	case order < 0:
		return op == OpLt || op == OpLe || op == OpNe
	case order > 0:
		return op == OpGt || op == OpGe || op == OpNe
	}
	return op == OpEq || op == OpLe || op == OpGe
}

var (
	mirrors   = map[Op]Op{OpEq: OpEq, OpNe: OpNe, OpLt: OpGt, OpLe: OpGe, OpGt: OpLt, OpGe: OpLe}
	negations = map[Op]Op{OpEq: OpNe, OpNe: OpEq, OpLt: OpGe, OpLe: OpGt, OpGt: OpLe, OpGe: OpLt}
)

// Mirrored is the comparison that holds with its sides swapped.
func (op Op) Mirrored() Op { return mirrors[op] }

// Negated is the comparison that holds where op is false.
func (op Op) Negated() Op { return negations[op] }
