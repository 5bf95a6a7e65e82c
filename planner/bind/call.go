package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (s *scope) funcCall(n *pg.FuncCall) *tree.Expr {
	name := functionName(n)
	switch {
	case name == "period":
		return s.period(n)
	case name == readingsFunction:
		fail(n.Location, pgerr.FeatureNotSupported, "uns() may only stand by itself in FROM")
	case name == "increments":
		fail(n.Location, pgerr.SyntaxError, "increments() may only stand by itself in the select list")
	case n.Over != nil:
		return s.windowCall(name, n)
	case slices.ContainsFunc(builtin.Named(name), func(f *function.Function) bool { return f.Aggregate != nil || f.Window }):
		return s.aggregateCall(name, n)
	}
	r := s.request(name, n)
	if e := s.pseudoCall(r); e != nil {
		return e
	}
	f, args := s.resolve(r)
	checkPlain(name, n)
	if f.Rows != nil {
		return s.collectSet(f, args, n.Location)
	}
	return builtin.Apply(f, args)
}

func functionName(n *pg.FuncCall) string {
	name, inSystem := builtinName(n.Funcname, n.Location)
	// An extension's functions, such as time_bucket, are at home in public.
	if !inSystem && strings.Contains(postgresFunctions, "\n"+name+"\n") {
		return publicSchema + "." + name
	}
	return name
}

func (s *scope) request(name string, n *pg.FuncCall) request {
	if len(n.Args) > maxArguments {
		fail(n.Location, pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments)
	}
	r := request{name: name, spread: n.FuncVariadic, at: n.Location}
	for _, node := range n.Args {
		named := node.GetNamedArgExpr()
		switch {
		case named != nil && slices.Contains(r.argNames, named.Name):
			fail(named.Location, pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
		case named != nil:
			node, r.argNames = named.Arg, append(r.argNames, named.Name)
		}
		arg := s.expr(node)
		if named == nil && len(r.argNames) > 0 {
			fail(start(arg), pgerr.SyntaxError, "positional argument cannot follow named argument")
		}
		r.args = append(r.args, arg)
	}
	return r
}

// pseudoCall binds what looks like a call and needs no function: pg_typeof(x), and a cast such as date(x).
func (b *binder) pseudoCall(r request) *tree.Expr {
	if len(r.args) != 1 || len(r.argNames) > 0 {
		return nil
	}
	arg := r.args[0]
	if r.name == "pg_typeof" {
		return tree.Const(types.Regtype, types.NewInt(int64(arg.Type.OID())))
	}
	if !slices.Contains(types.Kinds(), types.Kind(r.name)) || len(r.matches()) > 0 {
		return nil
	}
	return b.convert(arg, types.Type{Kind: types.Kind(r.name)}, types.Explicit)
}

// checkPlain refuses the trappings of an aggregate on another function.
func checkPlain(name string, n *pg.FuncCall) {
	var trapping string
	switch {
	case n.AggStar:
		trapping = name + "(*)"
	case n.AggDistinct:
		trapping = "DISTINCT"
	case n.AggWithinGroup:
		trapping = "WITHIN GROUP"
	case len(n.AggOrder) > 0:
		trapping = "ORDER BY"
	case n.AggFilter != nil:
		trapping = "FILTER"
	default:
		return
	}
	fail(n.Location, pgerr.WrongObjectType, "%s specified, but %s is not an aggregate function", trapping, name)
}
