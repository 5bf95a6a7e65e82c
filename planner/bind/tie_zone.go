package bind

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// inUTC makes e's own operation give in any session what it gives in UTC, or refuses it.
func inUTC(e *tree.Expr) *tree.Expr {
	switch e.Op {
	case tree.OpCast:
		return castInUTC(e)
	case tree.OpCall:
		return callInUTC(e)
	}
	return e
}

func isZoned(t types.Type) bool { return t.Element().Is(types.KindTimestamptz) }

func toUTC(e *tree.Expr) *tree.Expr { return builtin.Call("timezone", tree.Text("UTC"), e) }

func fromUTC(e *tree.Expr) *tree.Expr { return builtin.Call("from_utc", tree.Cast(e, types.Timestamp)) }

func castInUTC(e *tree.Expr) *tree.Expr {
	arg := e.Args[0]
	switch from, to := arg.Type, e.Type; {
	case isZoned(from) == isZoned(to):
	case isZoned(to) && isTime(from):
		return tree.Cast(fromUTC(arg), to)
	case isTime(from) && (isTime(to) || to.Is(types.KindTime)):
		return tree.Cast(toUTC(arg), to)
	default:
		refuseZone("a cast from " + from.String() + " to " + to.String())
	}
	return e
}

// zoneless gives, by name, the number of arguments with which a function is told its zone, or needs none.
var zoneless = map[string]int{"timezone": 2, "to_timestamp": 1, "date_trunc": 3, "make_timestamptz": 7}

// callInUTC uses the form of a function that takes times without a zone.
func callInUTC(e *tree.Expr) *tree.Expr {
	f := builtin.Lookup(e.Func)
	declared := slices.ContainsFunc(f.Args, isZoned)
	switch {
	case len(e.Args) == zoneless[f.Name], len(e.Args) == 0:
	case f.Name == "age" && len(e.Args) == 1: // it counts from the session's midnight
		refuseZone("age() of one time")
	case declared:
		plain := e.MapArgs(func(arg *tree.Expr) *tree.Expr {
			if arg.Type.Is(types.KindTimestamptz) {
				return toUTC(arg)
			}
			return arg
		})
		twin := builtin.Lookup(function.Signature(f.Name, tree.TypesOf(plain.Args)...))
		if twin == nil {
			refuseZone(f.Name + "()")
		}
		if plain = builtin.Apply(twin, plain.Args); isZoned(e.Type) {
			return fromUTC(plain)
		}
		return plain
	case isZoned(f.Result), printsTime(e):
		refuseZone(f.Name + "()")
	}
	return e
}

// printsTime reports whether a function of any type may write out a time in the session's zone.
func printsTime(e *tree.Expr) bool {
	return slices.ContainsFunc(tree.TypesOf(e.Args), isZoned) && (e.Type.IsString() || e.Type.Is(types.KindJSON, types.KindJSONB))
}

func refuseZone(what string) {
	raise(nowhere, pgerr.New(pgerr.InvalidObjectDefinition, "%s depends on the reader's time zone, so it is not allowed in %s", what, tieClause.name).
		WithHint("Use a timestamp without a zone, and name the zone with AT TIME ZONE."))
}
