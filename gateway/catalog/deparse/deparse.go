// Package deparse prints defaults and checks from their typed trees, in the words and with the
// parentheses of PostgreSQL's pg_get_expr, which schema tools compare and parse.
package deparse

import (
	"strings"
	"unicode"

	"tributary/dialect/identifier"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Style says how to print. Pretty leaves out the parentheses that precedence makes plain.
type Style struct {
	Context types.Context
	Pretty  bool
}

// Default prints a column's default, without the conversion to the column's type.
func Default(e *tree.Expr, style Style) string {
	least := quantified
	for e.Op == tree.OpCast && !e.Explicit && clock(e) == "" && types.CoercionOf(e.Args[0].Type, e.Type) >= types.Assignment {
		if e.Type.Sized || !e.Type.SameKind(e.Args[0].Type) {
			least = atom // the cast's parentheses stay
		}
		e = e.Args[0]
	}
	return printer{style, map[tree.ColumnID]phrase{}}.within(e, least)
}

// Expr prints an expression whose column n is called columns[n-1].
func Expr(e *tree.Expr, columns []string, style Style) string {
	p := printer{Style: style, columns: map[tree.ColumnID]phrase{}}
	for i, name := range columns {
		p.columns[tree.ColumnID(i+1)] = phrase{identifier.Quote(name), atom}
	}
	return p.whole(e)
}

// level is how tightly a phrase holds together.
type level int

const (
	quantified level = iota // ANY and ALL, which always get parentheses
	or
	and
	not
	operation
	sum
	product
	atom
)

type phrase struct {
	text  string
	level level
}

type printer struct {
	Style
	columns map[tree.ColumnID]phrase
}

// whole prints e where nothing could bind to a part of it.
func (p printer) whole(e *tree.Expr) string { return p.within(e, quantified) }

// within prints e in a place that needs at least a level.
func (p printer) within(e *tree.Expr, least level) string {
	found := p.phrase(e)
	if found.level < least || !p.Pretty && found.level != atom {
		return "(" + found.text + ")"
	}
	return found.text
}

func (p printer) joined(list []*tree.Expr, separator string, least level) string {
	parts := make([]string, len(list))
	for i, e := range list {
		parts[i] = p.within(e, least)
	}
	return strings.Join(parts, separator)
}

func (p printer) list(args []*tree.Expr) string { return p.joined(args, ", ", quantified) }

func (p printer) phrase(e *tree.Expr) phrase {
	switch e.Op {
	case tree.OpConst:
		return phrase{constant(e, p.Context), atom}
	case tree.OpColumn:
		return p.columns[e.Column]
	case tree.OpLet:
		p.columns[e.Column] = p.phrase(e.Args[0])
		return p.phrase(e.Args[1])
	case tree.OpCast:
		return p.cast(e)
	case tree.OpCall:
		return p.call(e)
	case tree.OpAnd:
		return phrase{p.joined(e.Args, " AND ", and), and}
	case tree.OpOr:
		return phrase{p.joined(e.Args, " OR ", or), or}
	case tree.OpNot:
		return p.negation(e.Args[0])
	case tree.OpIsNull:
		return phrase{p.within(e.Args[0], atom) + " IS NULL", operation}
	case tree.OpNotDistinct:
		if test, ok := p.truthTest(e, " IS "); ok {
			return test
		}
		return phrase{"NOT " + p.within(tree.Not(e), not), not}
	case tree.OpIn:
		return p.membership(e, "= ANY")
	case tree.OpAnyElement:
		p.columns[e.Column] = phrase{"ANY (" + p.whole(e.Args[0]) + ")", atom}
		return phrase{p.phrase(e.Args[1]).text, quantified}
	case tree.OpCase:
		if isNullIf(e.Args) {
			return phrase{"NULLIF(" + p.whole(e.Args[2]) + ", " + p.whole(unwidened(e.Args[0].Args[1])) + ")", atom}
		}
		return phrase{p.conditional(e.Args), atom}
	case tree.OpCoalesce:
		return phrase{"COALESCE(" + p.list(e.Args) + ")", atom}
	case tree.OpArray:
		if len(e.Args) == 0 {
			return phrase{"ARRAY[]::" + e.Type.CastName(), atom}
		}
		return phrase{"ARRAY[" + p.list(e.Args) + "]", atom}
	case tree.OpRow:
		return phrase{"ROW(" + p.list(e.Args) + ")", atom}
	case tree.OpField:
		return phrase{"(" + p.whole(e.Args[0]) + ")." + identifier.Quote(e.Args[0].Type.Fields[e.Index].Name), atom}
	}
	return p.comparison(string(e.Op), e.Args)
}

func (p printer) comparison(operator string, args []*tree.Expr) phrase {
	return phrase{p.within(unwidened(args[0]), atom) + " " + operator + " " + p.within(unwidened(args[1]), atom), operation}
}

func (p printer) negation(e *tree.Expr) phrase {
	switch e.Op {
	case tree.OpIsNull:
		return phrase{p.within(e.Args[0], atom) + " IS NOT NULL", operation}
	case tree.OpNotDistinct:
		if test, ok := p.truthTest(e, " IS NOT "); ok {
			return test
		}
		return p.comparison("IS DISTINCT FROM", e.Args)
	case tree.OpAnyElement:
		if test := e.Args[1]; test.Op == tree.OpEq {
			p.columns[e.Column] = phrase{"ALL (" + p.whole(e.Args[0]) + ")", atom}
			return phrase{p.comparison(string(tree.OpNe), test.Args).text, quantified}
		}
	case tree.OpIn:
		return p.membership(e, "<> ALL")
	}
	return phrase{"NOT " + p.within(e, and+1), not}
}

// membership prints IN as the comparison with an array that PostgreSQL makes of it.
func (p printer) membership(e *tree.Expr, test string) phrase {
	array := &tree.Expr{Op: tree.OpArray, Type: types.ArrayOf(e.Args[1].Type.Bare())}
	compared := array.Type
	for _, member := range e.Args[1:] {
		if member = unwidened(member); member.Op == tree.OpCast && member.Args[0].Type.Is(types.KindVarchar) {
			member, array.Type = member.Args[0], types.ArrayOf(types.Varchar)
		}
		array.Args = append(array.Args, member)
	}
	return phrase{p.within(unwidened(e.Args[0]), atom) + " " + test + " (" + p.whole(tree.Cast(array, compared)) + ")", quantified}
}

func (p printer) conditional(args []*tree.Expr) string {
	text := "\nCASE"
	for ; len(args) > 1; args = args[2:] {
		text += "\n    WHEN " + p.whole(args[0]) + " THEN " + p.whole(args[1])
	}
	return text + "\n    ELSE " + p.whole(args[0]) + "\nEND"
}

var arithmeticLevels = map[string]level{"+": sum, "-": sum, "*": product, "/": product, "%": product}

func (p printer) call(e *tree.Expr) phrase {
	name, _, _ := strings.Cut(e.Func, "(")
	own, isArithmetic := arithmeticLevels[name]
	switch {
	case clock(e) != "":
		return phrase{clock(e), atom}
	case name == "array_element":
		return phrase{p.within(e.Args[0], atom) + "[" + p.joined(e.Args[1:], "][", quantified) + "]", atom}
	case name == "extract" && e.Args[0].Op == tree.OpConst:
		return phrase{"EXTRACT(" + e.Args[0].Value.Str() + " FROM " + p.asWritten(e.Args[1]) + ")", atom}
	case name == "position":
		return phrase{"POSITION((" + p.asWritten(e.Args[1]) + ") IN (" + p.asWritten(e.Args[0]) + "))", atom}
	case name == "btrim" && len(e.Args) == 1:
		return phrase{"TRIM(BOTH FROM " + p.asWritten(e.Args[0]) + ")", atom}
	case name == "current_user":
		return phrase{"CURRENT_USER", atom}
	case name == "greatest", name == "least":
		return phrase{strings.ToUpper(name) + "(" + p.list(e.Args) + ")", atom}
	case unicode.IsLetter(rune(name[0])):
		return phrase{identifier.Quote(name) + "(" + p.list(e.Args) + ")", atom}
	case len(e.Args) == 1:
		return phrase{name + " " + p.within(e.Args[0], atom), operation}
	case isArithmetic:
		return phrase{p.within(e.Args[0], own) + " " + name + " " + p.within(e.Args[1], own+1), own}
	}
	return phrase{p.joined(e.Args, " "+name+" ", atom), operation}
}
