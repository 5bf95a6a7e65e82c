package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// setCall is a call of a set-returning function, and the columns that it gives.
type setCall struct {
	call    *tree.Expr
	columns []tree.Column
	// depth counts the set-returning calls that it is nested around.
	depth int
}

func (b *binder) newSetCall(f *function.Function, args []*tree.Expr) setCall {
	c := setCall{call: builtin.Apply(f, args)}
	if len(f.Columns) <= 1 {
		c.columns = []tree.Column{{ID: b.ids.Next(), Type: c.call.Type}}
		if len(f.Columns) == 1 {
			c.columns[0].Name = f.Columns[0].Name
		}
		return c
	}
	for _, field := range f.Columns {
		c.columns = append(c.columns, tree.Column{ID: b.ids.Next(), Name: field.Name, Type: f.Resolve(field.Type, args)})
	}
	return c
}

// value is the call's result as one expression.
func (c setCall) value() *tree.Expr {
	if len(c.columns) == 1 {
		return c.columns[0].Ref()
	}
	return rowOf(sourceOver("", nil, c.columns).columns)
}

// collectSet notes a set-returning call in a select list.
func (s *scope) collectSet(f *function.Function, args []*tree.Expr, at location) *tree.Expr {
	switch {
	case s.inAggregate:
		fail(at, pgerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls")
	case s.inWindow:
		fail(at, pgerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls")
	case s.inCondition:
		fail(at, pgerr.FeatureNotSupported, "set-returning functions are not allowed in CASE or COALESCE")
	case !s.clause.sets:
		fail(at, pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.clause.name)
	}
	c := s.newSetCall(f, args)
	for _, earlier := range s.setCalls {
		if earlier.call.Equal(c.call) && builtin.Repeatable(c.call) {
			return earlier.value()
		}
		if c.call.Reads().Meets(tree.SetOf(earlier.columns)) {
			c.depth = max(c.depth, earlier.depth+1)
		}
	}
	s.setCalls = append(s.setCalls, c)
	return c.value()
}

// expandSets runs calls over each row of rel, the innermost first.
func (b *binder) expandSets(rel *tree.Rel, calls []setCall) *tree.Rel {
	for depth, left := 0, len(calls); left > 0; depth++ {
		expand := &tree.Rel{Op: tree.Expand, Inputs: []*tree.Rel{rel}}
		for _, c := range calls {
			if c.depth == depth {
				expand.Funcs, expand.Columns = append(expand.Funcs, c.call), append(expand.Columns, c.columns...)
				left--
			}
		}
		if len(expand.Funcs) > 0 {
			expand.Columns = append(expand.Columns, tree.Column{ID: b.ids.Next(), Name: "ordinality", Type: types.Int8})
			rel = expand
		}
	}
	return rel
}

// functionSource binds functions in FROM. They run side by side, and may refer to the sources of s.
func (s *scope) functionSource(n *pg.RangeFunction) *source {
	var calls []setCall
	var plain []tree.Item
	var columns []sourceColumn
	name, members := "", tableFunctions(n)
	scalar := len(members) == 1 && !n.Ordinality
	for _, member := range members {
		value, call := s.tableFunction(member)
		own := s.resultName(member.node)
		if name == "" {
			name = own
		}
		if len(members) == 1 && n.Alias != nil {
			own = n.Alias.Aliasname
		}
		if call != nil {
			calls = append(calls, *call)
			if len(call.columns) == 1 && call.columns[0].Name != "" {
				own = call.columns[0].Name
			}
		} else {
			plain = append(plain, s.item(own, value))
			value = plain[len(plain)-1].Column().Ref()
		}
		if len(value.Type.Fields) == 0 || value.Type.Array {
			columns = append(columns, sourceColumn{name: own, expr: value})
			continue
		}
		scalar = false
		for i, field := range value.Type.Fields {
			columns = append(columns, sourceColumn{name: field.Name, expr: fieldOf(value, i)})
		}
	}
	rel, ordinality := tree.OneRow().Projected(plain), tree.Int8(1)
	if len(calls) > 0 {
		if len(plain) > 0 {
			unsupported(nowhere, "ROWS FROM with both plain and set-returning functions")
		}
		rel = s.expandSets(tree.OneRow(), calls)
		ordinality = rel.Columns[len(rel.Columns)-1].Ref()
	}
	if n.Ordinality {
		columns = append(columns, sourceColumn{name: "ordinality", expr: ordinality})
	}
	items := make([]tree.Item, len(columns))
	for i, c := range columns {
		items[i] = s.item(c.name, c.expr)
	}
	rel = rel.Projected(items)
	src := sourceOver(name, rel, rel.Output())
	src.scalar = scalar
	return src.aliased(n.Alias)
}

// tableMember is one function in FROM, with the columns that the query says its records have.
type tableMember struct {
	node    *pg.Node
	columns []*pg.Node
}

func tableFunctions(n *pg.RangeFunction) []tableMember {
	var members []tableMember
	for _, pair := range n.Functions {
		items := pair.GetList().Items
		call := items[0].GetFuncCall()
		if call == nil || functionName(call) != "unnest" || len(call.Args) < 2 {
			members = append(members, tableMember{items[0], append(items[1].GetList().GetItems(), n.Coldeflist...)})
			continue
		}
		for _, arg := range call.Args {
			members = append(members, tableMember{node: pg.MakeFuncCallNode(call.Funcname, []*pg.Node{arg}, call.Location)})
		}
	}
	return members
}

// tableFunction gives a member's value, and its call if it returns a set.
func (s *scope) tableFunction(m tableMember) (*tree.Expr, *setCall) {
	level := *s
	level.clause.sets = true
	value := s.typed(level.expr(m.node))
	var call *setCall
	if len(level.setCalls) > 0 {
		if call = &level.setCalls[0]; len(level.setCalls) > 1 || !value.Equal(call.value()) {
			fail(start(value), pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
		}
	}
	known := value.Type.Fields
	open := value.Type.Is(types.KindRecord) && (len(known) == 0 || len(m.columns) > 0 && call != nil && len(call.columns) == 1)
	switch {
	case open && len(m.columns) == 0:
		fail(start(value), pgerr.SyntaxError, `a column definition list is required for functions returning "record"`)
	case !open && len(m.columns) > 0:
		fail(start(value), pgerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	case open:
		value.Type.Fields = nil
		for _, node := range m.columns {
			def := node.GetColumnDef()
			value.Type.Fields = append(value.Type.Fields, types.Field{Name: def.Colname, Type: s.typeOf(def.TypeName)})
		}
		if len(known) > 0 && !slices.EqualFunc(known, value.Type.Fields, fitsDefinition) {
			fail(nowhere, pgerr.DatatypeMismatch, "function return row and query-specified return row do not match")
		}
		if call != nil {
			call.call.Type, call.columns[0].Type = value.Type, value.Type
		}
	}
	return value, call
}

func fitsDefinition(actual, defined types.Field) bool {
	return actual.Type.Equal(defined.Type) || actual.Type.SameKind(defined.Type) && !defined.Type.Sized
}
