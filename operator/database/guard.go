package database

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// arrivalColumn is the system column that says when a row was stored, whether or not it has a default.
const arrivalColumn = "insert_timestamp"

var clocks = []string{"now", "current_timestamp", "transaction_timestamp", "statement_timestamp", "clock_timestamp", "localtimestamp", "current_date", "localtime"}

// guard is what other programs' writes to t are held to.
func (t *table) guard() store.Guard {
	g := store.Guard{ID: t.id}
	for i, c := range t.Definition.Columns {
		guarded := store.GuardedColumn{Column: t.column(i), NotNull: c.NotNull}
		guarded.Fill, guarded.Constant = fillOf(c)
		g.Columns = append(g.Columns, guarded)
	}
	return g
}

func (t *table) parts(segments ...*segment) []store.Part {
	parts := make([]store.Part, len(segments))
	for i, s := range segments {
		at := t.Definition.Position(s.Column)
		if parts[i] = (store.Part{ID: s.id, Name: s.Name, Bounded: at}); at >= 0 {
			from, to := s.Range.Bounds(t.column(at).Type)
			parts[i].From, parts[i].To = types.NewInt(from), types.NewInt(to)
		}
	}
	return parts
}

// fillOf is as much of a column's default as a store can compute.
func fillOf(c schema.Column) (store.Fill, types.Value) {
	tellsTime := c.Type.Is(types.KindTimestamp, types.KindTimestamptz, types.KindDate, types.KindTime)
	switch e := c.Default; {
	case c.Serial != "":
		return store.FillSerial, types.Null
	case tellsTime && (e == nil && c.Name == arrivalColumn || e != nil && isClock(e)):
		return store.FillClock, types.Null
	case e != nil && builtin.Volatility(e) == function.Immutable:
		if v, err := eval.Constant(tree.Cast(e, c.Type), &function.Env{Zone: datetime.UTC}); err == nil && !v.IsNull() {
			return store.FillConstant, v
		}
	}
	return store.FillNull, types.Null
}

// isClock reports whether e is the present moment. A cast to a date counts only as the last, which the column's type repeats.
func isClock(e *tree.Expr) bool {
	if e.Op == tree.OpCast {
		return (e.Type.Is(types.KindDate) || !e.Args[0].Type.Is(types.KindDate)) && isClock(e.Args[0])
	}
	f := builtin.Lookup(e.Func)
	return e.Op == tree.OpCall && f != nil && slices.Contains(clocks, f.Name)
}

// createTable makes a segment's physical table, with its guard.
func (tx *transaction) createTable(t *table, s *segment) error {
	physical, g := t.physical(s), t.guard()
	for _, c := range g.Columns {
		if c.Fill != store.FillNull {
			physical.Defaulted = append(physical.Defaulted, c.Name)
		}
	}
	if err := tx.CreateTable(physical); err != nil {
		return err
	}
	return tx.Guard(g, t.parts(s))
}

// reguarding runs a change that takes old's columns to t's, with no guard in its way.
func (tx *transaction) reguarding(old, t *table, change func() error) error {
	if err := tx.Unguard(old.guard(), old.parts(old.segments...)); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return tx.Guard(t.guard(), t.parts(t.segments...))
}
