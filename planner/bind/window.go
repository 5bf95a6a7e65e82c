package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// The bits of WindowDef.FrameOptions.
const (
	frameGiven           = 1 << 0
	frameRows            = 1 << 2
	frameGroups          = 1 << 3
	startCurrentRow      = 1 << 9
	endCurrentRow        = 1 << 10
	endOffsetPreceding   = 1 << 12
	startOffsetFollowing = 1 << 13
	excludeCurrentRow    = 1 << 15
	excludeGroup         = 1 << 16
	excludeTies          = 1 << 17
)

func (s *scope) windowCall(name string, n *pg.FuncCall) *tree.Expr {
	switch {
	case s.inAggregate:
		fail(n.Location, pgerr.GroupingError, "aggregate function calls cannot contain window function calls")
	case s.inWindow:
		fail(n.Location, pgerr.WindowingError, "window function calls cannot be nested")
	case !s.clause.windows:
		fail(n.Location, pgerr.WindowingError, "window functions are not allowed in %s", s.clause.name)
	}
	s.inWindow = true
	defer func() { s.inWindow = false }()
	f, call := s.groupCall(name, n)
	switch {
	case f.Aggregate == nil && !f.Window:
		fail(n.Location, pgerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name)
	case n.AggWithinGroup:
		fail(n.Location, pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", name)
	case call.Distinct:
		fail(n.Location, pgerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case len(call.Order) > 0:
		fail(n.Location, pgerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case call.Filter != nil && f.Window:
		fail(n.Location, pgerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	}
	definition := n.Over
	if definition.Name != "" {
		definition = s.namedWindow(definition.Name, definition.Location)
	}
	call.Over = s.window(definition)
	// The same call in the select list and in ORDER BY is one column, as DISTINCT needs.
	if i := slices.IndexFunc(s.windows, call.SameAs); i >= 0 && !callsVolatile(call) {
		return s.windows[i].Ref()
	}
	call.ID = s.ids.Next()
	s.inferred[call.ID] = call.Type.Kind == types.KindNumeric
	s.windows = append(s.windows, call)
	return call.Ref()
}

func (s *scope) nameWindows(nodes []*pg.Node) {
	for _, node := range nodes {
		n := node.GetWindowDef()
		if slices.ContainsFunc(s.namedWindows, func(w *pg.WindowDef) bool { return w.Name == n.Name }) {
			fail(n.Location, pgerr.WindowingError, `window "%s" is already defined`, n.Name)
		}
		if n.Refname != "" {
			s.namedWindow(n.Refname, n.Location)
		}
		s.namedWindows = append(s.namedWindows, n)
	}
}

// checkWindows binds every named window, since one that nothing uses must still be valid.
func (s *scope) checkWindows() {
	s.clause, s.inWindow = selectList, true
	for _, n := range s.namedWindows {
		s.window(n)
	}
	s.inWindow = false
}

func (s *scope) namedWindow(name string, at location) *pg.WindowDef {
	i := slices.IndexFunc(s.namedWindows, func(w *pg.WindowDef) bool { return w.Name == name })
	if i < 0 {
		fail(at, pgerr.UndefinedObject, `window "%s" does not exist`, name)
	}
	return s.namedWindows[i]
}

func (s *scope) window(n *pg.WindowDef) *tree.Over {
	over := &tree.Over{}
	if n.Refname != "" {
		base := s.namedWindow(n.Refname, n.Location)
		over = s.window(base)
		switch {
		case len(n.PartitionClause) > 0:
			fail(n.Location, pgerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, n.Refname)
		case len(n.OrderClause) > 0 && len(over.Order) > 0:
			fail(n.Location, pgerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, n.Refname)
		case base.FrameOptions&frameGiven != 0:
			fail(n.Location, pgerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, n.Refname)
		}
	}
	for _, node := range n.PartitionClause {
		key := s.typed(s.expr(node))
		checkComparable(key.Type, "equality", start(key))
		over.Partition = append(over.Partition, key)
	}
	for _, node := range n.OrderClause {
		over.Order = append(over.Order, s.sortKey(node.GetSortBy(), s.expr(node.GetSortBy().Node)))
	}
	s.frame(over, n)
	return over
}

func (s *scope) frame(over *tree.Over, n *pg.WindowDef) {
	has := func(bits int32) bool { return n.FrameOptions&bits != 0 }
	over.Unit, over.Start.Side, over.End.Side = tree.FrameRange, tree.Preceding, tree.Following
	switch {
	case has(frameRows):
		over.Unit = tree.FrameRows
	case has(frameGroups) && len(over.Order) == 0:
		fail(n.Location, pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	case has(frameGroups):
		over.Unit = tree.FrameGroups
	}
	switch {
	case has(startCurrentRow):
		over.Start.Side = tree.CurrentRow
	case has(startOffsetFollowing):
		over.Start.Side = tree.Following
	}
	switch {
	case has(endCurrentRow):
		over.End.Side = tree.CurrentRow
	case has(endOffsetPreceding):
		over.End.Side = tree.Preceding
	}
	switch {
	case has(excludeCurrentRow):
		over.Exclude = tree.ExcludeCurrentRow
	case has(excludeGroup):
		over.Exclude = tree.ExcludeGroup
	case has(excludeTies):
		over.Exclude = tree.ExcludeTies
	}
	over.Start.Offset, over.End.Offset = s.frameOffset(over, n.StartOffset, n.Location), s.frameOffset(over, n.EndOffset, n.Location)
}

func (s *scope) frameOffset(over *tree.Over, node *pg.Node, at location) *tree.Expr {
	if node == nil {
		return nil
	}
	construct := string(over.Unit)
	given := s.fixed(s.in(clause{name: "window " + construct}, node), construct)
	if over.Unit != tree.FrameRange {
		return s.argument(given, types.Int8, construct)
	}
	if len(over.Order) != 1 {
		fail(at, pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	key, t := over.Order[0].Expr.Type, types.Interval
	switch {
	case key.IsInteger():
		t = types.Int8
	case key.IsFloat():
		t = types.Float8
	case key.Is(types.KindNumeric):
		t = types.Numeric
	case !key.Is(types.KindDate, types.KindTime, types.KindTimestamp, types.KindTimestamptz, types.KindInterval):
		fail(start(given), pgerr.FeatureNotSupported, "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s", key.Bare())
	}
	offset := s.convert(given, t, types.Implicit)
	if offset == nil {
		fail(start(given), pgerr.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s", key.Bare(), given.Type.Bare())
	}
	return offset
}

// fixed refuses an expression that reads the query's own rows.
func (s *scope) fixed(e *tree.Expr, construct string) *tree.Expr {
	if s.owns(e.Reads()) {
		fail(start(e), pgerr.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
	return e
}
