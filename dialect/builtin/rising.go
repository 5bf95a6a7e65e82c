package builtin

import (
	"tributary/dialect/datetime"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// RisesWith gives the one operand of a call or a cast that is no constant, if
// e never falls as that rises and is NULL just when that is. Otherwise it gives nil.
func RisesWith(e *tree.Expr, zone *datetime.Zone) *tree.Expr {
	if e.Op == tree.OpCast && castRises(e.Args[0].Type, e.Type, zone) {
		return e.Args[0]
	}
	f, at := Lookup(e.Func), -1
	if e.Op != tree.OpCall || f == nil || f.Rises == nil || len(e.Args) != len(f.Args) {
		return nil
	}
	for i, arg := range e.Args {
		switch {
		case arg.Op != tree.OpConst && at < 0:
			at = i
		case arg.Op != tree.OpConst, arg.Value.IsNull() && !f.SeesNull:
			return nil
		}
	}
	if at < 0 || !f.Rises(e.Args, at, zone) {
		return nil
	}
	return e.Args[at]
}

func castRises(from, to types.Type, zone *datetime.Zone) bool {
	isCalendar := func(t types.Type) bool { return t.IsCalendar() }
	switch {
	case !isCalendar(from) || !isCalendar(to):
		return from.IsNumber() && to.IsNumber()
	case from.Is(types.KindTimestamptz) == to.Is(types.KindTimestamptz):
		return true
	case from.Is(types.KindDate) || to.Is(types.KindDate):
		return zone.TruncatesInOrder(datetime.Day)
	}
	_, fixed := zone.Fixed()
	return fixed
}
