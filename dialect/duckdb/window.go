package duckdb

import (
	"math"
	"slices"
	"strconv"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var (
	errNullOffset  = pgerr.New(pgerr.NullValueNotAllowed, "frame offset must not be null")
	errFrameOffset = pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
)

// windowsApart gives a level of their own to calls that DuckDB might take for
// one window: to it PARTITION BY a, a is the same as a, b, and it finds equal keys by itself.
func windowsApart(q *tree.Rel) *tree.Rel {
	for i, c := range q.Calls {
		keys := c.Over.Partition
		if len(keys) > 1 && slices.ContainsFunc(q.Calls[:i], func(earlier tree.GroupCall) bool {
			return len(earlier.Over.Partition) == len(keys) && !slices.EqualFunc(earlier.Over.Partition, keys, (*tree.Expr).Equal)
		}) {
			lower := &tree.Rel{Op: tree.Window, Inputs: q.Inputs, Calls: q.Calls[:i]}
			return &tree.Rel{Op: tree.Window, Inputs: []*tree.Rel{lower}, Calls: q.Calls[i:]}
		}
	}
	return q
}

func (r *renderer) window(q *tree.Rel) relation {
	if apart := windowsApart(q); apart != q {
		return r.window(apart)
	}
	in, s := r.relation(q.In()), r.stageOver(q.In().Output())
	if sorted := in.order.clause(); sorted != "" { // a window without an order takes the rows as they come
		in = r.table(in.query([]string{"*"}, sorted))
	}
	calls := &callList{renderer: r, items: []string{"*"}}
	for _, c := range q.Calls {
		// PostgreSQL reads the number of tiles from a partition's first row.
		if c = s.call(c); c.Func == "ntile(int4)" && c.Args[0].Op != tree.OpConst {
			c.Args = []*tree.Expr{s.running("first_value("+s.expr(c.Args[0])+")", c.Over, types.Int4)}
		}
		calls.add(c, s.over(c.Over))
	}
	return calls.finished(r.table(s.onto(in).query(calls.items, "")))
}

// stagedKey writes e's key in the same words each time, so that calls over the same window share one sort.
func (s *stage) stagedKey(e *tree.Expr) string {
	e = s.value(e)
	if ordered(e.Type) {
		return s.sortKey(e)
	}
	for _, known := range s.keys {
		if known.of.Equal(e) {
			return known.sql
		}
	}
	s.keys = append(s.keys, writtenKey{e, s.key(e)})
	return s.keys[len(s.keys)-1].sql
}

func (s *stage) windowOrder(o *tree.Over) []string {
	return each(o.Order, func(k tree.SortKey) string { return s.stagedKey(k.Expr) + direction(k) })
}

func (s *stage) over(o *tree.Over) string {
	order := s.windowOrder(o)
	bounds := []tree.Bound{o.Start, o.End}
	offsets := each(bounds, s.offset)
	distances := each(offsets, func(e *tree.Expr) string {
		if e == nil {
			return "UNBOUNDED"
		}
		return strconv.FormatInt(min(e.Value.Int(), mostRows), 10)
	})
	if o.Unit == tree.FrameRange && (offsets[0] != nil || offsets[1] != nil) {
		k := o.Order[0]
		line := s.line(o, offsets)
		order[0] = line.position + direction(k)
		for i, offset := range offsets {
			if offset != nil {
				distances[i] = line.distance(offset, (bounds[i].Side == tree.Following) != k.Descending)
			}
		}
	}
	for i, b := range bounds {
		if distances[i] += " " + string(b.Side); b.Side == tree.CurrentRow {
			distances[i] = string(b.Side)
		}
	}
	frame := " " + string(o.Unit) + " BETWEEN " + distances[0] + " AND " + distances[1]
	if o.Exclude != "" {
		frame += " EXCLUDE " + string(o.Exclude)
	}
	return " OVER (" + clause("PARTITION BY", each(o.Partition, s.stagedKey)) + clause("ORDER BY", order) + frame + ")"
}

// offset computes and checks a bound's offset, if it has one.
func (r *renderer) offset(b tree.Bound) *tree.Expr {
	if b.Offset == nil {
		return nil
	}
	if varies(b.Offset) {
		r.ok(pgerr.Unsupported("a subquery or an outer column in a window frame's offset"))
		return nil
	}
	t := b.Offset.Type
	switch v, err := eval.Constant(b.Offset, r.env); {
	case !r.ok(err):
	case v.IsNull():
		r.ok(errNullOffset)
	case t.IsFloat() && math.IsNaN(v.Float()), types.Compare(t, v, types.NewInt(0)) < 0: // every number's zero looks alike
		r.ok(errFrameOffset)
	default:
		return tree.Const(t, v)
	}
	return nil
}

// line lays the values of a RANGE frame's key out as numbers that DuckDB can add an offset to.
type line struct {
	position string
	// distance is how far an offset reaches from the current row, towards greater values if up.
	distance func(offset *tree.Expr, up bool) string
}

// unsizedScale is the scale at which numerics of any scale are laid out: enough for a quotient's.
const unsizedScale = 20

func (s *stage) line(o *tree.Over, offsets []*tree.Expr) line {
	r, key := s.renderer, s.value(o.Order[0].Expr)
	uniform := func(place func(*tree.Expr) string) line {
		return line{place(key), func(offset *tree.Expr, _ bool) string { return place(offset) }}
	}
	wide := func(sql string) string { return "CAST(" + sql + " AS HUGEINT)" }
	switch t := key.Type; {
	case t.IsInteger():
		return uniform(func(e *tree.Expr) string { return wide(r.expr(e)) })
	case t.IsFloat():
		return uniform(func(e *tree.Expr) string { return r.sortKey(tree.Cast(e, types.Float8)) })
	case t.Is(types.KindInterval):
		return uniform(func(e *tree.Expr) string { return r.derived(e, types.Decimal(types.MaxPrecision, 0), span) })
	case t.Is(types.KindTime):
		return line{wide(r.expr(key)), func(offset *tree.Expr, _ bool) string {
			return wide(strconv.FormatInt(max(offset.Value.Interval().Micros, 0), 10))
		}}
	case t.Is(types.KindNumeric):
		scale := t.Scale
		if opaque(t) {
			scale = unsizedScale
		}
		for _, offset := range offsets {
			if offset != nil {
				scale = min(max(scale, offset.Value.Numeric().Scale()), types.MaxPrecision)
			}
		}
		return uniform(func(e *tree.Expr) string {
			return r.derived(e, types.Decimal(types.MaxPrecision, scale), atScale(scale))
		})
	case t.Is(types.KindDate):
		key = tree.Cast(key, types.Timestamp)
	}
	// Months and days differ in length, so each row has its own distance.
	position := wide(r.expr(key))
	return line{position, func(offset *tree.Expr, up bool) string {
		operator := "-"
		if up {
			operator = "+"
		}
		return "coalesce(abs(" + wide(r.expr(s.steady(builtin.Call(operator, key, offset), offset.Value.Interval(), o))) + " - " + position + "), 0)"
	}}
}

// steady keeps a frame's edge from going back, as PostgreSQL does. A month before
// 29 March 00:00 is earlier than a month before 28 March 23:00, and a change of clocks does the like to days.
func (s *stage) steady(edge *tree.Expr, offset datetime.Interval, o *tree.Over) *tree.Expr {
	_, fixed := s.env.Zone.Fixed()
	if offset.Months == 0 && (offset.Days == 0 || fixed || !edge.Type.Is(types.KindTimestamptz)) {
		return edge
	}
	furthest := "max("
	if o.Order[0].Descending {
		furthest = "min("
	}
	return s.running(furthest+s.expr(edge)+")", o, edge.Type)
}

// span is an interval's length in microseconds, as comparisons see it.
func span(v types.Value) (types.Value, error) {
	days, micros := v.Interval().Span()
	length, err := numeric.FromInt(days).Mul(numeric.FromInt(datetime.Day))
	if err == nil {
		length, err = length.Add(numeric.FromInt(micros))
	}
	return types.NewNumeric(length), err
}

func atScale(scale int32) func(types.Value) (types.Value, error) {
	return func(v types.Value) (types.Value, error) {
		x := v.Numeric().Round(scale)
		if x.Cmp(v.Numeric()) != 0 || x.Digits() >= types.MaxPrecision {
			return types.Null, pgerr.Unsupported("a RANGE frame over numerics as long as %s", v.Numeric())
		}
		return types.NewNumeric(x), nil
	}
}
