package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

const maxTargets = 1664

// target is an entry of a select list.
type target struct {
	name string
	expr *tree.Expr
}

// selectList binds the targets, and gives the buckets of any increments() among them.
func (q *selection) selectList(n *pg.SelectStmt) (buckets []*tree.Expr) {
	for _, node := range n.TargetList {
		if call := node.GetResTarget().Val.GetFuncCall(); call != nil && functionName(call) == "increments" {
			buckets = append(buckets, q.increments(call))
		} else {
			if n == q.outer.naming && q.Extras.NameAt != nil {
				q.noteLabel(len(q.targets), node.GetResTarget())
			}
			q.targets = append(q.targets, q.targetsOf(selectList, node.GetResTarget())...)
		}
	}
	if q.width = len(q.targets); q.width > maxTargets {
		fail(nowhere, pgerr.TooManyColumns, "target lists can have at most %d entries", maxTargets)
	}
	return buckets
}

func (s *scope) targetsOf(c clause, n *pg.ResTarget) []target {
	s.clause = c
	columns, ok := s.expandStar(n.Val)
	if !ok {
		e := s.expr(n.Val)
		return []target{{cmp.Or(n.Name, s.resultName(n.Val)), e}}
	}
	targets := make([]target, len(columns))
	for i, c := range columns {
		targets[i] = target{c.name, c.expr}
	}
	return targets
}

// targetNamed finds the output column that a bare name or a number stands for, or gives -1.
func (q *selection) targetNamed(node *pg.Node, c clause) int {
	if n := node.GetAConst(); n != nil {
		if n.GetIval() == nil {
			fail(n.Location, pgerr.SyntaxError, "non-integer constant in %s", c.name)
		}
		position := int(n.GetIval().Ival)
		if position < 1 || position > q.width {
			fail(n.Location, pgerr.InvalidColumnReference, "%s position %d is not in select list", c.name, position)
		}
		return position - 1
	}
	name, ok := bareName(node)
	found := -1
	for i, t := range q.targets[:q.width] {
		switch {
		case !ok || t.name != name:
		case found < 0:
			found = i
		case !t.expr.Equal(q.targets[found].expr):
			fail(node.GetColumnRef().Location, pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, c.name, name)
		}
	}
	return found
}

// targetOf finds or adds the target that an ORDER BY or DISTINCT ON item stands for.
func (q *selection) targetOf(node *pg.Node, c clause) int {
	at := q.targetNamed(node, c)
	if at < 0 {
		at = q.targetFor(q.in(c, node))
	}
	q.settleTarget(at)
	// Targets that are the same expression are one, as far as DISTINCT's rules go.
	return q.targetFor(q.targets[at].expr)
}

func (q *selection) targetFor(e *tree.Expr) int {
	if at := slices.IndexFunc(q.targets, func(t target) bool { return t.expr.Equal(e) }); at >= 0 {
		return at
	}
	q.targets = append(q.targets, target{expr: e})
	return len(q.targets) - 1
}

func (q *selection) settleTarget(i int) *tree.Expr {
	q.targets[i].expr = q.typed(q.targets[i].expr)
	return q.targets[i].expr
}

func numbered(prefix string, i int) string { return prefix + strconv.Itoa(i+1) }

// resultName is the name that PostgreSQL gives a column that has none. The expression has been bound.
func (b *binder) resultName(node *pg.Node) string {
	if name, _ := b.nameOf(node); name != "" {
		return name
	}
	return "?column?"
}

// nameOf also says whether the name is firm; one that is not gives way to a cast's type.
func (b *binder) nameOf(node *pg.Node) (name string, firm bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return lastName(n.ColumnRef.Fields), true
	case *pg.Node_AIndirection:
		if name := lastName(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return b.nameOf(n.AIndirection.Arg)
	case *pg.Node_FuncCall:
		return lastName(n.FuncCall.Funcname), true
	case *pg.Node_TypeCast:
		if name, firm := b.nameOf(n.TypeCast.Arg); firm {
			return name, true
		}
		return lastName(n.TypeCast.TypeName.Names), false
	case *pg.Node_CaseExpr:
		if name, firm := b.nameOf(n.CaseExpr.Defresult); firm {
			return name, true
		}
		return "case", false
	case *pg.Node_CollateClause:
		return b.nameOf(n.CollateClause.Arg)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_SubLink:
		name = b.subqueryNames[n.SubLink]
		return name, name != ""
	case *pg.Node_SqlvalueFunction:
		return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")), true
	case *pg.Node_MinMaxExpr:
		return extremeName(n.MinMaxExpr), true
	case *pg.Node_GroupingFunc:
		return "grouping", true
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	}
	return "", false
}

func lastName(nodes []*pg.Node) string {
	for _, name := range slices.Backward(names(nodes)) {
		if name != "" {
			return name
		}
	}
	return ""
}
