package duckdb

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

const (
	// What lies deeper in an expression runs in Go, since DuckDB's parser recurses.
	deepest = 60
	// Longer SQL is not written twice, or nesting would double it at each level.
	longestRepeated = 600
)

// placeholder also matches string literals, so that a $1 inside one is passed over.
var placeholder = regexp.MustCompile(`'[^']*'|[$#][0-9]+`)

// expr gives SQL of e's physical type that can be an operand as it is.
func (r *renderer) expr(e *tree.Expr) string {
	r.depth++
	defer func() { r.depth-- }()
	switch {
	case e.Op == tree.OpColumn:
		return r.column(e.Column)
	case e.Op == tree.OpConst:
		return r.constant(e)
	case e.Query != nil:
		return r.subquery(e)
	case r.depth > deepest && !bindsForSubquery(e):
		return r.inGo(e)
	}
	switch e.Op {
	case tree.OpCall, tree.OpCast:
		return r.applied(e)
	case tree.OpEq, tree.OpNe, tree.OpLt, tree.OpLe, tree.OpGt, tree.OpGe, tree.OpNotDistinct, tree.OpIn:
		if len(e.Args) <= longestList || e.HasSubquery() {
			return r.comparison(e)
		}
	case tree.OpAnd, tree.OpOr:
		return r.connective(e)
	case tree.OpNot:
		return "(NOT " + r.expr(e.Args[0]) + ")"
	case tree.OpIsNull:
		return "(" + r.expr(e.Args[0]) + " IS NULL)"
	case tree.OpCase:
		return r.choice(e)
	case tree.OpCoalesce:
		return "coalesce(" + commas(each(e.Args, func(arg *tree.Expr) string { return r.as(arg, e.Type) })) + ")"
	case tree.OpLet:
		return r.let(e)
	case tree.OpAnyElement:
		if bindsForSubquery(e) {
			r.ok(pgerr.Unsupported("a subquery that reads the element of ANY or ALL"))
			return ""
		}
	}
	return r.inGo(e)
}

// native reports whether DuckDB computes e's own operation.
func (r *renderer) native(e *tree.Expr) bool {
	switch e.Op {
	case tree.OpCall, tree.OpCast:
		return r.template(e) != ""
	case tree.OpAnd, tree.OpOr, tree.OpNot, tree.OpIsNull, tree.OpCase, tree.OpCoalesce:
		return true
	}
	return (e.Op.IsComparison() || e.Op == tree.OpNotDistinct || e.Op == tree.OpIn) && len(e.Args) <= longestList && alike(e.Args) != nil
}

// longestList is the most members of an IN that DuckDB is given: planning one costs it as much as Go takes for hundreds of rows.
const longestList = 500

func (r *renderer) column(id tree.ColumnID) string {
	if sql, ok := r.aliases[id]; ok {
		return sql
	}
	return columnName(id)
}

// alias makes an expression that stands for SQL which is already written.
func (r *renderer) alias(sql string, t types.Type) *tree.Expr {
	c := tree.Column{ID: r.ids.Next(), Type: t}
	r.aliases[c.ID] = sql
	return c.Ref()
}

// as writes e in the physical type of t.
func (r *renderer) as(e *tree.Expr, t types.Type) string {
	if PhysicalOf(e.Type) != PhysicalOf(t) {
		e = tree.Cast(e, t)
	}
	return r.expr(e)
}

func (r *renderer) template(e *tree.Expr) string {
	if opaque(e.Type) {
		return ""
	}
	if e.Op == tree.OpCast {
		return castForm(e.Args[0].Type, e.Type, r.env.Zone)
	}
	if f := builtin.Lookup(e.Func); f != nil && f.DuckDB != nil && f.Volatility == function.Immutable {
		return f.DuckDB(e.Args, e.Type, r.env.Zone)
	}
	return ""
}

// applied writes a call or a cast. In a cast's template, $2 is the same cast in Go.
func (r *renderer) applied(e *tree.Expr) string {
	template := r.template(e)
	if template == "" {
		return r.inGo(e)
	}
	written, repeatable := make([]string, len(e.Args)), true
	inGo := func() string {
		c := *e
		c.Args = slices.Clone(e.Args)
		for i, sql := range written {
			if sql != "" && c.Args[i].Op != tree.OpConst {
				c.Args[i] = r.alias(sql, c.Args[i].Type)
			}
		}
		return r.inGo(&c)
	}
	sql := fill(template, func(_ byte, i int) string {
		switch {
		case i == len(e.Args):
			return inGo()
		case written[i] == "":
			written[i] = r.expr(e.Args[i])
		default:
			repeatable = repeatable && canRepeat(e.Args[i], written[i])
		}
		return written[i]
	})
	if !repeatable {
		return inGo()
	}
	return typed(sql, e.Type)
}

func canRepeat(e *tree.Expr, sql string) bool { return len(sql) <= longestRepeated && !volatile(e) }

// fill replaces each placeholder by what arg gives for its sign and its position from 0.
func fill(template string, arg func(sign byte, i int) string) string {
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		if match[0] == '\'' {
			return match
		}
		n, _ := strconv.Atoi(match[1:]) // the pattern admits only digits
		return arg(match[0], n-1)
	})
}

// connective writes AND or OR. DuckDB may compute every operand, so one that can fail waits for those before it.
func (r *renderer) connective(e *tree.Expr) string {
	terms, word, decided := each(e.Args, r.expr), " AND ", " IS FALSE THEN false"
	if e.Op == tree.OpOr {
		word, decided = " OR ", " IS TRUE THEN true"
	}
	whole := "(" + strings.Join(terms, word) + ")"
	last := len(terms) - 1
	for last > 0 && !eval.Fallible(e.Args[last]) {
		last--
	}
	if last == 0 {
		return whole
	}
	sql := "CASE"
	for i, term := range terms[:last] {
		if !canRepeat(e.Args[i], term) || last > deepest {
			return r.inGo(e)
		}
		sql += " WHEN " + term + decided
	}
	return "(" + sql + " ELSE " + whole + " END)"
}

func (r *renderer) choice(e *tree.Expr) string {
	if len(e.Args) == 1 {
		return r.as(e.Args[0], e.Type)
	}
	parts, args := []string{"(CASE"}, e.Args
	for ; len(args) > 1; args = args[2:] {
		parts = append(parts, "WHEN", r.expr(args[0]), "THEN", r.as(args[1], e.Type))
	}
	return strings.Join(append(parts, "ELSE", r.as(args[0], e.Type), "END)"), " ")
}

// let writes a short value out wherever it is used, and otherwise leaves the binding to Go.
func (r *renderer) let(e *tree.Expr) string {
	value := r.expr(e.Args[0])
	repeatable := canRepeat(e.Args[0], value) && !e.Args[0].HasSubquery() && !opaque(e.Args[0].Type)
	if !repeatable && !bindsForSubquery(e) {
		c := *e
		c.Args = []*tree.Expr{r.alias(value, e.Args[0].Type), e.Args[1]}
		return r.inGo(&c)
	}
	if e.Args[0].Any(isVolatile) {
		r.ok(pgerr.Unsupported("comparing a volatile expression with several subqueries"))
	}
	r.aliases[e.Column] = value
	defer delete(r.aliases, e.Column)
	return r.as(e.Args[1], e.Type)
}
