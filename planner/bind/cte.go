package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// commonTable is a query that WITH names.
type commonTable struct {
	syntax *pg.CommonTableExpr
	// columns is nil until enough of the query is bound to know them.
	columns []tree.Column
	rel     *tree.Rel
	ref     int
	uses    int
	// binding is set while the query's own text is being bound, so that a use of it is recursive.
	binding bool
}

// commonTables binds a WITH clause. Under RECURSIVE a query may use itself and those after it.
func (s *scope) commonTables(n *pg.WithClause) {
	var all []*commonTable
	for _, node := range n.GetCtes() {
		syntax := node.GetCommonTableExpr()
		switch {
		case slices.ContainsFunc(all, func(c *commonTable) bool { return c.syntax.Ctename == syntax.Ctename }):
			fail(syntax.Location, pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, syntax.Ctename)
		case syntax.Ctequery.GetSelectStmt() == nil:
			unsupported(syntax.Location, "INSERT, UPDATE or DELETE in WITH")
		case syntax.SearchClause != nil || syntax.CycleClause != nil:
			unsupported(syntax.Location, "SEARCH or CYCLE")
		}
		all = append(all, &commonTable{syntax: syntax})
	}
	if n.GetRecursive() {
		s.ctes = all
	}
	for i, c := range all {
		if c.rel == nil {
			s.bindCommonTable(c)
		}
		if !n.Recursive {
			s.ctes = all[:i+1]
		}
	}
}

func (s *scope) bindCommonTable(c *commonTable) {
	n, level := c.syntax.Ctequery.GetSelectStmt(), s.seeing(nil, nil)
	c.binding = true
	if n.Op == pg.SetOperation_SETOP_UNION && slices.Contains(s.ctes, c) {
		c.rel = level.child().recursion(c, n)
	} else {
		c.rel = level.query(n)
	}
	c.binding, c.uses = false, 0
	// Numbering it last puts it after every query that it uses.
	s.nameCommonTable(c, c.rel.Output())
}

func (b *binder) nameCommonTable(c *commonTable, columns []tree.Column) {
	b.lastShared++
	c.ref, c.columns = b.lastShared, append([]tree.Column{}, columns...)
	aliases := names(c.syntax.Aliascolnames)
	if len(aliases) > len(columns) {
		fail(c.syntax.Location, pgerr.InvalidColumnReference, `WITH query "%s" has %d columns available but %d columns specified`,
			c.syntax.Ctename, len(columns), len(aliases))
	}
	for i, alias := range aliases {
		c.columns[i].Name = alias
	}
}

// recursion binds a UNION whose second arm may read the common table that it defines.
func (s *scope) recursion(c *commonTable, n *pg.SelectStmt) *tree.Rel {
	s.commonTables(n.WithClause)
	first := s.query(n.Larg)
	// Later rounds may give numerics of any scale.
	var items []tree.Item
	for _, column := range first.Output() {
		t := column.Type
		if t.Kind == types.KindNumeric {
			t = t.Bare()
		}
		items = append(items, s.item(column.Name, tree.Cast(column.Ref(), t)))
	}
	start := first.Projected(items)
	s.nameCommonTable(c, start.Output())
	step := s.openQuery(n.Rarg, true)
	if c.uses == 0 {
		c.columns = nil
		return s.parent.query(n)
	}
	checkRecursion(c, n, step.rel)
	rel := s.combine(n, result{rel: start}, step)
	for i, column := range rel.Columns {
		if t := c.columns[i].Type; !column.Type.Equal(t) {
			raise(nowhere, pgerr.New(pgerr.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.syntax.Ctename, i+1, t, column.Type).WithHint("Cast the output of the non-recursive term to the correct type."))
		}
	}
	rel.Op, rel.Ref, rel.All = tree.Recursive, c.ref, n.All
	return s.withCommonTables(rel)
}

// checkRecursion refuses what PostgreSQL does: a step that is not linear in the rows of the last round.
func checkRecursion(c *commonTable, n *pg.SelectStmt, step *tree.Rel) {
	name, at := c.syntax.Ctename, c.syntax.Location
	recurses := func(r *tree.Rel) bool {
		return r.Any(func(r *tree.Rel) bool { return r.Op == tree.Shared && r.Ref == c.ref })
	}
	misplaced := func(where string) {
		fail(at, pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, name, where)
	}
	switch {
	case len(n.SortClause) > 0 || n.LimitCount != nil || n.LimitOffset != nil:
		fail(at, pgerr.FeatureNotSupported, "ORDER BY, LIMIT and OFFSET in a recursive query are not implemented")
	case c.uses > 1:
		misplaced("more than once")
	}
	step.Walk(func(r *tree.Rel) {
		r.EachExpr(func(e *tree.Expr) {
			e.EachSubquery(func(q *tree.Rel) {
				if recurses(q) {
					misplaced("within a subquery")
				}
			})
		})
		switch {
		case r.Op == tree.Join && r.Join != tree.InnerJoin && (recurses(r.Inputs[1]) || r.Join == tree.FullJoin && recurses(r)):
			misplaced("within an outer join")
		case r.Op == tree.Except && recurses(r.Inputs[1]):
			misplaced("within EXCEPT")
		case r.Op == tree.Aggregate && len(r.Calls) > 0 && recurses(r):
			fail(at, pgerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
		}
	})
}

func (s *scope) commonTableSource(n *pg.RangeVar) *source {
	for level := s; level != nil; level = level.parent {
		i := slices.IndexFunc(level.ctes, func(c *commonTable) bool { return c.syntax.Ctename == n.Relname })
		if i < 0 {
			continue
		}
		c := level.ctes[i]
		switch {
		case c.binding && c.columns == nil:
			fail(n.Location, pgerr.InvalidRecursion, `recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, n.Relname)
		case c.columns == nil:
			level.bindCommonTable(c)
		}
		c.uses++
		rel := &tree.Rel{Op: tree.Shared, Ref: c.ref}
		for _, column := range c.columns {
			read := s.item(column.Name, column.Ref()).Column()
			rel.Columns, s.origins[read.ID] = append(rel.Columns, read), s.origins[column.ID]
		}
		return sourceOver(n.Relname, rel, rel.Columns)
	}
	return nil
}

// withCommonTables defines around rel those of s's common tables that were used.
func (s *scope) withCommonTables(rel *tree.Rel) *tree.Rel {
	latestFirst := slices.SortedFunc(slices.Values(s.ctes), func(a, b *commonTable) int { return b.ref - a.ref })
	for _, c := range latestFirst {
		if c.uses > 0 {
			rel = &tree.Rel{Op: tree.With, Ref: c.ref, Inputs: []*tree.Rel{c.rel, rel}}
		}
	}
	return rel
}
