package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

// insertion builds whole rows of a table from the values that a statement gives.
type insertion struct {
	*binder
	write *plan.Write
	// positions says which column each given value is for.
	positions []int
	// listed holds where the statement named each column, if it did.
	listed   []location
	override pg.OverridingKind
}

func (b *binder) newInsertion(t *schema.Table) *insertion {
	in := &insertion{binder: b, write: &plan.Write{Kind: plan.Insert, Table: t}}
	for i := range t.Columns {
		in.positions = append(in.positions, i)
	}
	return in
}

// columnPosition finds a column that a statement names as its target.
func columnPosition(t *schema.Table, name string, at location) int {
	position := t.Named(name)
	if position < 0 {
		fail(at, pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, t.Name)
	}
	return position
}

func (in *insertion) list(name string, at location) {
	if in.listed == nil {
		in.positions = nil
	}
	position := columnPosition(in.write.Table, name, at)
	if slices.Contains(in.positions, position) {
		fail(at, pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
	}
	in.positions, in.listed = append(in.positions, position), append(in.listed, at)
}

// row makes a whole row of the given values, among which nil is DEFAULT.
func (in *insertion) row(given []*tree.Expr) []*tree.Expr {
	t := in.write.Table
	switch {
	case len(given) > len(in.positions):
		fail(start(given[len(in.positions)]), pgerr.SyntaxError, "INSERT has more expressions than target columns")
	case len(given) < len(in.listed):
		fail(in.listed[len(given)], pgerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	row := make([]*tree.Expr, len(t.Columns))
	for i, e := range given {
		c := t.Columns[in.positions[i]]
		switch {
		case e == nil, in.override == pg.OverridingKind_OVERRIDING_USER_VALUE && c.Serial != "" && c.Serial != schema.SerialType:
		case c.Serial == schema.IdentityAlways && in.override != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
			raise(nowhere, pgerr.New(pgerr.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, c.Name).
				WithHint("Use OVERRIDING SYSTEM VALUE to override."))
		default:
			row[in.positions[i]] = in.assigned(e, c.Name, c.Type, "expression")
		}
	}
	for i, c := range t.Columns {
		if row[i] != nil {
			continue
		}
		if row[i] = in.defaultOf(c); c.Serial != "" && !slices.Contains(in.write.Number, i) {
			in.write.Number = append(in.write.Number, i)
		}
	}
	return row
}

func (b *binder) defaultOf(c schema.Column) *tree.Expr {
	if c.Default == nil {
		return tree.Null(c.Type)
	}
	return b.imported(tree.OneRow().Projected([]tree.Item{{Expr: c.Default}})).Items[0].Expr
}

// from is the rows of a query, which the given values read.
func (in *insertion) from(rel *tree.Rel, given []*tree.Expr) *tree.Rel {
	var items []tree.Item
	for i, e := range in.row(given) {
		items = append(items, in.item(in.write.Table.Columns[i].Name, e))
	}
	return rel.Projected(items)
}

func (b *binder) insert(n *pg.InsertStmt) plan.Statement {
	t, s := b.table(n.Relation, "inserting into"), b.top()
	s.commonTables(n.WithClause)
	in := b.newInsertion(t)
	in.override = n.Override
	for _, node := range n.Cols {
		target := node.GetResTarget()
		in.list(target.Name, target.Location)
		checkWholeColumn(target)
	}
	var rows *tree.Rel
	switch query := n.SelectStmt.GetSelectStmt(); {
	case query == nil:
		rows = in.from(tree.OneRow(), nil)
	case len(query.ValuesLists) > 0 && len(query.SortClause) == 0 && query.LimitCount == nil && query.LimitOffset == nil && query.WithClause == nil:
		rows = in.valueRows(s, query.ValuesLists)
	default:
		r := s.openQuery(query, true)
		rows = in.from(r.rel, r.values())
	}
	in.write.Conflict = s.onConflict(n.OnConflictClause, t, n.Relation)
	if len(n.ReturningList) > 0 {
		src, columns := b.rowSource(targetName(n.Relation), t)
		in.write.Returning = s.withCommonTables(s.returning(n.ReturningList, []*source{src}, columns))
	}
	return &plan.Modify{Query: s.withCommonTables(rows), Write: in.write}
}

func checkWholeColumn(target *pg.ResTarget) {
	if len(target.Indirection) > 0 {
		unsupported(target.Location, "assigning to a part of a column")
	}
}

func targetName(n *pg.RangeVar) string {
	if n.Alias != nil {
		return n.Alias.Aliasname
	}
	return n.Relname
}

func (in *insertion) valueRows(s *scope, lists []*pg.Node) *tree.Rel {
	t := in.write.Table
	rel := &tree.Rel{Op: tree.Values, Columns: in.columnsFor(t.Columns)}
	// Where NULL stands for the next number, a NULL that was written must not.
	var writtenNull []int
	for _, list := range lists {
		nodes := list.GetList().Items
		given := make([]*tree.Expr, len(nodes))
		for i, node := range nodes {
			if node.GetSetToDefault() == nil {
				given[i] = s.in(valuesClause, node)
			}
		}
		if len(nodes) != len(lists[0].GetList().Items) {
			fail(start(given[0]), pgerr.SyntaxError, "VALUES lists must all be the same length")
		}
		rel.Rows = append(rel.Rows, in.row(given))
		for i, e := range given {
			if e != nil && t.Columns[in.positions[i]].Serial != "" && (e.Op != tree.OpConst || e.Value.IsNull()) {
				writtenNull = append(writtenNull, in.positions[i])
			}
		}
	}
	for _, position := range in.write.Number {
		if slices.Contains(writtenNull, position) {
			unsupported(nowhere, "DEFAULT beside a value that may be NULL in the serial column %q", t.Columns[position].Name)
		}
	}
	return rel
}

// returning binds RETURNING over the written rows, which have these columns.
func (s *scope) returning(nodes []*pg.Node, sources []*source, columns []tree.Column) *tree.Rel {
	level := s.seeing(sources, nil)
	var items []tree.Item
	for _, node := range nodes {
		for _, t := range level.targetsOf(returningClause, node.GetResTarget()) {
			item := s.item(t.name, s.typed(t.expr))
			items, s.origins[item.ID] = append(items, item), s.originOf(t.expr)
		}
	}
	return (&tree.Rel{Op: tree.Input, Ref: plan.Written, Columns: columns}).Projected(items)
}
