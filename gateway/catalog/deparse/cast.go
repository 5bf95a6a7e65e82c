package deparse

import (
	"fmt"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (p printer) cast(e *tree.Expr) phrase {
	arg, t := e.Args[0], e.Type
	if !e.Explicit {
		// Such modifiers are the binder's own.
		t = t.Bare()
	}
	switch {
	case clock(e) != "":
		return phrase{clock(e), atom}
	case arg.Type.SameKind(t) && !e.Explicit:
		return p.phrase(arg)
	case arg.Type.SameKind(t) && arg.Op == tree.OpConst && !arg.Value.IsNull():
		return phrase{identifier.SingleQuoted(types.Format(arg.Type, arg.Value, p.Context)) + "::" + t.CastName(), atom}
	case p.Pretty:
		return phrase{p.within(arg, atom) + "::" + t.CastName(), atom}
	}
	return phrase{"(" + p.whole(arg) + ")::" + t.CastName(), atom}
}

// clockKinds has the type of each of the keywords that read the clock, by the function that stands for it.
var clockKinds = map[string]types.Kind{
	"current_timestamp()": types.KindTimestamptz, "current_date()": types.KindDate,
	"localtimestamp()": types.KindTimestamp, "localtime()": types.KindTime,
}

// clock gives the keyword, such as CURRENT_DATE, that e was written as, or "".
func clock(e *tree.Expr) string {
	call := e
	if e.Op == tree.OpCast {
		call = e.Args[0]
	}
	if clockKinds[call.Func] != e.Type.Kind {
		return ""
	}
	keyword := strings.ToUpper(strings.TrimSuffix(call.Func, "()"))
	if e.Type.Sized {
		return fmt.Sprintf("%s(%d)", keyword, e.Type.Size)
	}
	return keyword
}

// unwidened drops a cast that PostgreSQL does not need, as it compares the two types directly.
func unwidened(e *tree.Expr) *tree.Expr {
	if e.Op != tree.OpCast || e.Explicit || clock(e) != "" {
		return e
	}
	from, to := e.Args[0].Type, e.Type
	related := from.IsInteger() && to.IsInteger() || from.IsFloat() && to.IsFloat() || from.Category() == 'D' && to.Category() == 'D'
	if related && types.CoercionOf(from, to) == types.Implicit {
		return e.Args[0]
	}
	return e
}

// constant labels a value with its type, unless the bare literal would be read as that.
func constant(e *tree.Expr, c types.Context) string {
	t := e.Type.Bare()
	if e.Value.IsNull() {
		return "NULL::" + t.CastName()
	}
	text := types.Format(e.Type, e.Value, c)
	switch {
	case t.Is(types.KindBool):
		return fmt.Sprint(e.Value.Bool())
	case t.Is(types.KindUnknown):
		return identifier.SingleQuoted(text)
	case t.Is(types.KindInt4) && text[0] != '-', t.Is(types.KindNumeric) && text[0] != '-' && strings.Contains(text, "."):
		return text
	}
	return identifier.SingleQuoted(text) + "::" + t.CastName()
}
