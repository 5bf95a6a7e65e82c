package explain

import (
	"cmp"
	"fmt"
	"strings"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/identifier"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/rewrite"
)

// longestList is how many members of an IN are shown.
const longestList = 10

func functionName(signature string) string {
	name, _, _ := strings.Cut(signature, "(")
	return name
}

func (p *printer) list(exprs []*tree.Expr) string { return joined(exprs, p.expr) }

func isOperatorCall(e *tree.Expr) bool {
	f := builtin.Lookup(e.Func)
	return f != nil && f.IsOperator()
}

// operand is e in parentheses if it has an operator of its own.
func (p *printer) operand(e *tree.Expr) string {
	switch e.Op {
	case tree.OpConst, tree.OpColumn, tree.OpCast, tree.OpCoalesce, tree.OpArray, tree.OpRow, tree.OpField, tree.OpScalar, tree.OpExists:
		return p.expr(e)
	case tree.OpCall:
		if !isOperatorCall(e) {
			return p.expr(e)
		}
	}
	return "(" + p.expr(e) + ")"
}

func (p *printer) expr(e *tree.Expr) string {
	switch e.Op {
	case tree.OpConst:
		return constant(e)
	case tree.OpColumn:
		return cmp.Or(p.names[e.Column], "outer")
	case tree.OpCall:
		return p.call(e)
	case tree.OpCast:
		return p.operand(e.Args[0]) + "::" + e.Type.String()
	case tree.OpAnd, tree.OpOr:
		return p.connective(e)
	case tree.OpNot:
		return "not " + p.operand(e.Args[0])
	case tree.OpIsNull:
		return p.operand(e.Args[0]) + " is null"
	case tree.OpNotDistinct:
		return p.operand(e.Args[0]) + " is not distinct from " + p.operand(e.Args[1])
	case tree.OpIn:
		members := p.list(e.Args[1:min(len(e.Args), longestList+1)])
		if more := len(e.Args) - 1 - longestList; more > 0 {
			members += fmt.Sprintf(" and %d more", more)
		}
		return p.operand(e.Args[0]) + " in (" + members + ")"
	case tree.OpCase:
		return p.branches(e)
	case tree.OpField:
		return "(" + p.expr(e.Args[0]) + ")." + e.Args[0].Type.Fields[e.Index].Name
	case tree.OpLet:
		p.names[e.Column] = "it"
		return p.operand(e.Args[1]) + " where it is " + p.operand(e.Args[0])
	case tree.OpAnyElement:
		p.names[e.Column] = "element"
		return p.operand(e.Args[1]) + " for any element of " + p.operand(e.Args[0])
	case tree.OpScalar:
		return p.subquery(e.Query)
	case tree.OpExists:
		return "exists " + p.subquery(e.Query)
	case tree.OpAnyRow:
		return fmt.Sprintf("%s %s any %s", p.operand(e.Args[0]), e.Test, p.subquery(e.Query))
	}
	if e.Op.IsComparison() {
		return fmt.Sprintf("%s %s %s", p.operand(e.Args[0]), e.Op, p.operand(e.Args[1]))
	}
	return fmt.Sprintf("%s(%s)", e.Op, p.list(e.Args))
}

func constant(e *tree.Expr) string {
	switch {
	case e.Value.IsNull():
		return "null"
	case e.Type.Is(types.KindBool):
		return fmt.Sprint(e.Value.Bool())
	}
	text := types.Format(e.Type, e.Value, types.Context{Zone: datetime.UTC})
	if e.Type.IsNumber() {
		return text
	}
	return identifier.QuoteLiteral(text)
}

func (p *printer) call(e *tree.Expr) string {
	name := functionName(e.Func)
	switch {
	case rewrite.IsLabel(e):
		return fmt.Sprintf("label(%s, one of %d)", p.expr(e.Args[0]), e.Args[1].Value.Len())
	case !isOperatorCall(e):
		return name + "(" + p.list(e.Args) + ")"
	case len(e.Args) == 1:
		return name + p.operand(e.Args[0])
	}
	return p.operand(e.Args[0]) + " " + name + " " + p.operand(e.Args[1])
}

func (p *printer) connective(e *tree.Expr) string {
	terms := make([]string, len(e.Args))
	for i, arg := range e.Args {
		if terms[i] = p.expr(arg); arg.Op == tree.OpAnd || arg.Op == tree.OpOr {
			terms[i] = "(" + terms[i] + ")"
		}
	}
	return strings.Join(terms, " "+string(e.Op)+" ")
}

func (p *printer) branches(e *tree.Expr) string {
	text := "case"
	for i := 0; i+1 < len(e.Args); i += 2 {
		text += " when " + p.expr(e.Args[i]) + " then " + p.expr(e.Args[i+1])
	}
	return text + " else " + p.expr(e.Args[len(e.Args)-1]) + " end"
}

func (p *printer) subquery(q *tree.Rel) string {
	p.subqueries, p.pending = p.subqueries+1, append(p.pending, q)
	return fmt.Sprintf("(subquery %d)", p.subqueries)
}
