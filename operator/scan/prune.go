package scan

import (
	"cmp"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/columnar"
	"tributary/operator/database"
)

// prune keeps the segments in which all the conditions on a scan's columns can hold. When in doubt it keeps one.
func prune(segments []database.Segment, scan *tree.Rel, conditions []*tree.Expr, zone *datetime.Zone) []database.Segment {
	return keep(segments, scan, conditions, zone, func(s database.Segment, id tree.AttrID) *columnar.Bounds {
		if id != s.Column || s.From.IsNull() || s.To.IsNull() {
			return nil
		}
		return &columnar.Bounds{Min: s.From.Int(), Max: s.To.Int() - 1}
	})
}

// pruneCopies is prune for copies, which know the bounds of more columns.
func pruneCopies(copies []*columnar.Copy, scan *tree.Rel, conditions []*tree.Expr, zone *datetime.Zone) []*columnar.Copy {
	return keep(copies, scan, conditions, zone, (*columnar.Copy).BoundsOf)
}

func keep[T any](parts []T, scan *tree.Rel, conditions []*tree.Expr, zone *datetime.Zone, bounds func(T, tree.AttrID) *columnar.Bounds) []T {
	if len(conditions) == 0 {
		return parts
	}
	j, all := newJudge(scan, zone), tree.And(conditions...)
	return slices.DeleteFunc(slices.Clone(parts), func(part T) bool {
		j.bounds = func(id tree.AttrID) *columnar.Bounds { return bounds(part, id) }
		return j.outcomes(all)&mayBeTrue == 0
	})
}

// outcomes is the truth values, other than NULL, that a condition may have for some row of a segment.
type outcomes uint8

const (
	mayBeTrue outcomes = 1 << iota
	mayBeFalse
	either = mayBeTrue | mayBeFalse
)

func only(truth bool) outcomes {
	if truth {
		return mayBeTrue
	}
	return mayBeFalse
}

func (o outcomes) not() outcomes { return o&mayBeTrue<<1 | o&mayBeFalse>>1 }

func (o outcomes) or(p outcomes) outcomes { return (o|p)&mayBeTrue | o&p&mayBeFalse }

// judge reasons about the rows of one segment or copy.
type judge struct {
	scan *tree.Rel
	// bounds gives nil for a column of which nothing is known.
	bounds func(tree.AttrID) *columnar.Bounds
	// least and most bound the zone's offset, in seconds.
	least, most int64
}

func newJudge(scan *tree.Rel, zone *datetime.Zone) *judge {
	j := &judge{scan: scan}
	j.least, j.most = zone.OffsetRange()
	return j
}

func (j *judge) outcomes(e *tree.Expr) outcomes {
	switch {
	case e.Op == tree.OpConst && e.Value.IsNull():
		return 0
	case e.Op == tree.OpConst:
		return only(e.Value.Bool())
	case e.Op == tree.OpNot:
		return j.outcomes(e.Args[0]).not()
	case e.Op == tree.OpOr:
		return anyOf(e.Args, j.outcomes)
	case e.Op == tree.OpAnd:
		return anyOf(e.Args, func(term *tree.Expr) outcomes { return j.outcomes(term).not() }).not()
	case e.Op == tree.OpIn:
		return anyOf(e.Args[1:], func(item *tree.Expr) outcomes { return j.compare(tree.OpEq, e.Args[0], item) })
	case e.Op.IsComparison() && e.Args[0].Op == tree.OpConst:
		return j.compare(e.Op.Mirrored(), e.Args[1], e.Args[0])
	case e.Op.IsComparison():
		return j.compare(e.Op, e.Args[0], e.Args[1])
	case e.Op == tree.OpIsNull:
		if s, known := j.span(e.Args[0]); known && !s.hasNull {
			return mayBeFalse
		}
	}
	return either
}

func anyOf(terms []*tree.Expr, judge func(*tree.Expr) outcomes) outcomes {
	all := mayBeFalse
	for _, term := range terms {
		all = all.or(judge(term))
	}
	return all
}

func (j *judge) compare(op tree.Op, e, constant *tree.Expr) (o outcomes) {
	s, known := j.span(e)
	if !known || constant.Op != tree.OpConst || !constant.Type.SameKind(e.Type) {
		return either
	}
	if constant.Value.IsNull() {
		return 0
	}
	n := constant.Value.Int()
	for order := cmp.Compare(s.low, n); order <= cmp.Compare(s.high, n); order++ {
		o |= only(op.Holds(order))
	}
	return o
}

// span bounds an expression's values, both ends included.
type span struct {
	low, high int64
	hasNull   bool
}

// farthestDate keeps the arithmetic on spans far from overflow and from the infinities.
const farthestDate = 50_000_000

func (j *judge) span(e *tree.Expr) (s span, known bool) {
	if !e.Type.IsInteger() && !e.Type.IsCalendar() {
		return s, false
	}
	switch e.Op {
	case tree.OpColumn:
		at := slices.IndexFunc(j.scan.Columns, func(c tree.Column) bool { return c.ID == e.Column })
		if at < 0 {
			return s, false
		}
		b := j.bounds(j.scan.Attrs[at].ID)
		if b == nil {
			return s, false
		}
		farthest := int64(farthestDate)
		if e.Type.Kind != types.KindDate {
			farthest *= datetime.Day
		}
		return span{b.Min, b.Max, b.HasNull}, e.Type.IsInteger() || b.Min > -farthest && b.Max < farthest
	case tree.OpCast:
		// A cast between integers keeps the value or fails.
		if s, known = j.span(e.Args[0]); known && !e.Type.IsInteger() {
			s.low, s.high = j.cast(s.low, s.high, e.Args[0].Type, e.Type)
		}
	}
	return s, known
}

// cast bounds what a cast makes of times. Where clocks change it does not keep order, so this allows for any of the zone's offsets.
func (j *judge) cast(low, high int64, from, to types.Type) (int64, int64) {
	if from.Kind == types.KindDate {
		low, high = low*datetime.Day, high*datetime.Day
	}
	switch zoned := from.Kind == types.KindTimestamptz; {
	case zoned && to.Kind != types.KindTimestamptz:
		low, high = low+j.least*datetime.Second, high+j.most*datetime.Second
	case !zoned && to.Kind == types.KindTimestamptz:
		low, high = low-j.most*datetime.Second, high-j.least*datetime.Second
	}
	switch {
	case to.Kind == types.KindDate:
		return datetime.FloorDiv(low, datetime.Day), datetime.FloorDiv(high, datetime.Day)
	case to.Sized: // rounded to fewer digits
		return low - datetime.Second, high + datetime.Second
	}
	return low, high
}
