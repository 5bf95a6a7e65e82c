package render

import (
	"slices"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// The bounds on one expression, which keep a statement inside the stores' own limits.
const (
	maxDepth     = 40
	maxArguments = 100
	maxFloats    = 1000 // SQLite takes them only as parameters
	maxLength    = 1 << 20
)

type renderer struct {
	dialect       Dialect
	zone          *datetime.Zone
	statement     *Statement
	columns       map[tree.ColumnID]string
	depth, floats int
	// open lets a column that nothing defined stand for a stored one.
	open    bool
	refused bool
}

func newRenderer(d Dialect, zone *datetime.Zone) *renderer {
	return &renderer{dialect: d, zone: zone, statement: &Statement{}, columns: map[tree.ColumnID]string{}}
}

// Supports reports whether d computes e exactly, given its columns.
func Supports(d Dialect, e *tree.Expr, zone *datetime.Zone) bool {
	r := newRenderer(d, zone)
	r.open = true
	r.whole(e)
	return !r.refused
}

// Storable reports whether a column can have the type t.
func Storable(t types.Type) bool {
	return t.Element().Is(types.KindBool, types.KindInt2, types.KindInt4, types.KindInt8, types.KindFloat4, types.KindFloat8,
		types.KindNumeric, types.KindText, types.KindVarchar, types.KindBpchar, types.KindBytea, types.KindDate, types.KindTime,
		types.KindTimestamp, types.KindTimestamptz, types.KindInterval, types.KindUUID, types.KindJSON, types.KindJSONB)
}

// require refuses the whole rendering unless the condition holds, and reports whether it still stands.
func (r *renderer) require(condition bool) bool {
	r.refused = r.refused || !condition
	return !r.refused
}

// whole renders an expression that is not part of another, and so has the bounds to itself.
func (r *renderer) whole(e *tree.Expr) string {
	r.floats = 0
	return r.expr(e)
}

func (r *renderer) wholes(exprs []*tree.Expr) []string { return each(exprs, r.whole) }

func each(exprs []*tree.Expr, write func(*tree.Expr) string) []string {
	terms := make([]string, len(exprs))
	for i, e := range exprs {
		terms[i] = write(e)
	}
	return terms
}

// expr gives SQL that can be an operand as it is.
func (r *renderer) expr(e *tree.Expr) string {
	if !r.require(r.depth < maxDepth && Storable(e.Type)) {
		return ""
	}
	r.depth++
	sql := r.operation(e)
	r.depth--
	if !r.require(len(sql) <= maxLength) {
		return ""
	}
	return sql
}

func (r *renderer) operation(e *tree.Expr) string {
	switch e.Op {
	case tree.OpColumn:
		if sql, defined := r.columns[e.Column]; defined {
			return sql
		}
		r.require(r.open)
		return "t.column"
	case tree.OpConst:
		if e.Type.IsFloat() {
			r.floats++
		}
		r.require(r.floats <= maxFloats)
		return r.dialect.Constant(r.statement, e.Type, e.Value)
	case tree.OpLet:
		r.columns[e.Column] = r.expr(e.Args[0])
		return r.expr(e.Args[1])
	case tree.OpCall:
		return r.call(e)
	case tree.OpCast:
		return r.dialect.Computed(r.fill(r.dialect.Cast(e, r.zone), e.Args), e.Type)
	}
	args := each(e.Args, r.expr)
	switch e.Op {
	case tree.OpEq, tree.OpNe:
		r.require(r.equates(e.Args))
		return "(" + args[0] + " " + string(e.Op) + " " + args[1] + ")"
	case tree.OpLt, tree.OpLe, tree.OpGt, tree.OpGe:
		r.require(r.dialect.Orders(e.Args[0].Type))
		return "(" + args[0] + " " + string(e.Op) + " " + args[1] + ")"
	case tree.OpNotDistinct:
		r.require(r.equates(e.Args))
		return "(" + args[0] + " IS NOT DISTINCT FROM " + args[1] + ")"
	case tree.OpIn:
		r.require(len(args) > 1 && r.equates(e.Args))
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))"
	case tree.OpAnd:
		return connect(" AND ", args)
	case tree.OpOr:
		return connect(" OR ", args)
	case tree.OpNot:
		return "(NOT " + args[0] + ")"
	case tree.OpIsNull:
		return "(" + args[0] + " IS NULL)"
	case tree.OpCase:
		return r.dialect.Computed(choice(args), e.Type)
	case tree.OpCoalesce:
		r.require(len(args) <= maxArguments)
		if len(args) == 1 {
			return args[0]
		}
		return r.dialect.Computed("coalesce("+strings.Join(args, ", ")+")", e.Type)
	}
	r.require(false)
	return ""
}

func (r *renderer) equates(sides []*tree.Expr) bool {
	t := sides[0].Type
	return r.dialect.Orders(t) ||
		r.dialect.Equates(t) && !slices.ContainsFunc(sides, func(e *tree.Expr) bool { return !e.Type.Equal(t) })
}

// connect joins terms in a balanced tree, since SQLite counts each link of a chain as a level.
func connect(operator string, terms []string) string {
	switch len(terms) {
	case 0:
		return "(1 = 1)"
	case 1:
		return terms[0]
	}
	half := (len(terms) + 1) / 2
	return "(" + connect(operator, terms[:half]) + operator + connect(operator, terms[half:]) + ")"
}

func choice(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	parts := []string{"CASE"}
	for ; len(args) > 1; args = args[2:] {
		parts = append(parts, "WHEN", args[0], "THEN", args[1])
	}
	return strings.Join(append(parts, "ELSE", args[0], "END"), " ")
}
