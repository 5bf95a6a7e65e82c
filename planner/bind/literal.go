package bind

import (
	"math"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// maxParams is the most that a Bind message can carry.
const maxParams = math.MaxUint16

func literal(n *pg.A_Const) *tree.Expr {
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		return int4(int64(v.Ival.Ival))
	case *pg.A_Const_Fval:
		return number(v.Fval.Fval, n.Location)
	case *pg.A_Const_Boolval:
		return tree.Bool(v.Boolval.Boolval)
	case *pg.A_Const_Sval:
		return tree.Const(types.Unknown, types.NewStr(v.Sval.Sval))
	case *pg.A_Const_Bsval:
		unsupported(n.Location, "type bit")
	}
	return tree.Null(types.Unknown)
}

func int4(n int64) *tree.Expr { return tree.Const(types.Int4, types.NewInt(n)) }

// number reads what the scanner could not hold as a positive integer.
func number(text string, at location) *tree.Expr {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		if n == int64(int32(n)) {
			return int4(n)
		}
		return tree.Int8(n)
	}
	v, err := types.Parse(types.Numeric, text, types.Context{})
	if err != nil {
		raise(at, err)
	}
	return tree.Constant(types.Numeric, v)
}

func (b *binder) param(n *pg.ParamRef) *tree.Expr {
	index := int(n.Number) - 1
	if index < 0 || index >= maxParams || b.keepViews || index >= len(b.Params) && !b.OpenParams {
		fail(n.Location, pgerr.UndefinedParameter, "there is no parameter $%d", n.Number)
	}
	for len(b.Params) <= index {
		b.Params = append(b.Params, types.Unknown)
	}
	return &tree.Expr{Op: tree.OpParam, Type: b.Params[index], Index: index}
}

func isUnknown(e *tree.Expr) bool { return e.Type.Is(types.KindUnknown) }

// settle gives a type, without its modifiers, to a literal or a parameter that has none.
func (b *binder) settle(e *tree.Expr, t types.Type) *tree.Expr {
	if e.Op == tree.OpParam {
		if earlier := b.Params[e.Index]; !earlier.Is(types.KindUnknown) && !earlier.SameKind(t) {
			raise(start(e), pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", e.Index+1).
				WithDetail("%s versus %s", earlier, t.Bare()))
		}
		b.Params[e.Index] = t.Bare()
		return &tree.Expr{Op: tree.OpParam, Type: t.Bare(), Index: e.Index, Pos: e.Pos}
	}
	if !t.Is(types.KindInterval) { // an interval's fields say how its text is read
		t = t.Bare()
	}
	v := types.Null
	if !e.Value.IsNull() {
		var err error
		if v, err = types.Parse(t, e.Value.Str(), b.Env.Types()); err != nil {
			raise(start(e), err)
		}
	}
	c := tree.Constant(t, v)
	c.Pos = e.Pos
	return c
}

// typed makes text of a literal or a parameter that has met no type.
func (b *binder) typed(e *tree.Expr) *tree.Expr {
	if isUnknown(e) {
		return b.settle(e, types.Text)
	}
	return e
}

// valueFunction binds CURRENT_DATE and its kin.
func (s *scope) valueFunction(n *pg.SQLValueFunction) *tree.Expr {
	clock, kind := "current_timestamp", types.KindTimestamptz
	switch n.Op {
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP, pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N:
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:
		clock, kind = "current_date", types.KindDate
	case pg.SQLValueFunctionOp_SVFOP_LOCALTIME, pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:
		clock, kind = "localtime", types.KindTime
	case pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP, pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:
		clock, kind = "localtimestamp", types.KindTimestamp
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME, pg.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:
		unsupported(n.Location, "type time with time zone")
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:
		return s.call("current_database", n.Location)
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:
		return s.call("current_schema", n.Location)
	default:
		return s.call("current_user", n.Location)
	}
	t := types.Type{Kind: kind}
	if n.Typmod >= 0 {
		t = typeNamed(string(kind), []int32{n.Typmod}, n.Location)
	}
	return tree.Cast(builtin.Call(clock), t)
}
