package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

var rowAddress = []schema.Column{
	{ID: tree.AttrSegment, Name: "segment", Type: types.Int8},
	{ID: tree.AttrRow, Name: "row", Type: types.Int8},
}

// change is an UPDATE or a DELETE while it is being bound.
type change struct {
	*scope
	write  *plan.Write
	target *source
	// rows are those of the target, joined to the other tables, that the statement is about.
	rows *tree.Rel
	// address and old are columns of the target's scan.
	address, old []tree.Column
}

func (b *binder) newChange(kind plan.WriteKind, n *pg.RangeVar, with *pg.WithClause, others []*pg.Node, where *pg.Node) *change {
	t := b.table(n, "changing")
	c := &change{scope: b.top(), write: &plan.Write{Kind: kind, Table: t}, target: b.tableSource(t, rowAddress...).aliased(n.Alias)}
	c.commonTables(with)
	c.rows = c.target.rel
	c.old, c.address = c.rows.Columns[:len(t.Columns)], c.rows.Columns[len(c.target.columns):]
	if len(others) > 0 {
		c.hidden = []*source{c.target}
		c.rows = c.rows.Joined(tree.InnerJoin, c.from(others), tree.Bool(true))
	}
	c.sources = together([]*source{c.target}, c.sources)
	if where.GetCurrentOfExpr() != nil {
		unsupported(nowhere, "WHERE CURRENT OF")
	}
	c.rows = c.rows.Filtered(c.condition(whereClause, "WHERE", where))
	return c
}

// finish makes the statement, given the new row if it is an update.
func (c *change) finish(row []*tree.Expr, returning []*pg.Node) plan.Statement {
	items := tree.Pass(slices.Concat(c.address, c.old))
	for i, e := range row {
		items = append(items, c.item(c.old[i].Name, e))
	}
	if len(returning) > 0 {
		// RETURNING is a tree of its own, in which the target's columns stand for the written row.
		rel := c.returning(returning, c.sources, c.old)
		for _, column := range c.rows.Output() {
			if rel.Outer()[column.ID] {
				rel.In().Columns = append(slices.Clip(rel.In().Columns), column)
				items = append(items, c.item(column.Name, column.Ref()))
			}
		}
		c.write.Returning = c.withCommonTables(rel)
	}
	return &plan.Modify{Query: c.withCommonTables(c.rows.Projected(items)), Write: c.write}
}

func (b *binder) update(n *pg.UpdateStmt) plan.Statement {
	c := b.newChange(plan.Update, n.Relation, n.WithClause, n.FromClause, n.WhereClause)
	return c.finish(c.assignments(updateClause, n.TargetList, c.write.Table, tree.Refs(c.old), &c.write.Number), n.ReturningList)
}

func (b *binder) delete(n *pg.DeleteStmt) plan.Statement {
	return b.newChange(plan.Delete, n.Relation, n.WithClause, n.UsingClause, n.WhereClause).finish(nil, n.ReturningList)
}

// assignments gives the whole new row that a SET list makes of the old one.
// Serial columns that it sets to DEFAULT are added to number, or refused if that is nil.
func (s *scope) assignments(in clause, nodes []*pg.Node, t *schema.Table, old []*tree.Expr, number *[]int) []*tree.Expr {
	s.clause = in
	row := slices.Clone(old)
	for _, node := range nodes {
		target := node.GetResTarget()
		position := columnPosition(t, target.Name, target.Location)
		checkWholeColumn(target)
		if row[position] != old[position] {
			fail(nowhere, pgerr.SyntaxError, `multiple assignments to same column "%s"`, target.Name)
		}
		switch c, e := t.Columns[position], s.assignedValue(target.Val); {
		case e == nil && c.Serial != "" && number == nil:
			unsupported(target.Location, "setting a serial column to DEFAULT in ON CONFLICT")
		case e == nil && c.Serial != "":
			row[position], *number = tree.Null(c.Type), append(*number, position)
		case e == nil:
			row[position] = s.defaultOf(c)
		case c.Serial == schema.IdentityAlways:
			fail(nowhere, pgerr.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, c.Name)
		default:
			row[position] = s.assigned(e, c.Name, c.Type, "expression")
		}
	}
	return row
}

// assignedValue binds the right side of an assignment, and gives nil for DEFAULT.
func (s *scope) assignedValue(node *pg.Node) *tree.Expr {
	if node.GetSetToDefault() != nil {
		return nil
	}
	n := node.GetMultiAssignRef()
	if n == nil {
		return s.expr(node)
	}
	checkCount := func(count int) {
		if count != int(n.Ncolumns) {
			fail(nowhere, pgerr.SyntaxError, "number of columns does not match number of values")
		}
	}
	if row := n.Source.GetRowExpr(); row != nil {
		checkCount(len(row.Args))
		return s.assignedValue(row.Args[n.Colno-1])
	}
	link := n.Source.GetSubLink()
	if link.GetSubLinkType() != pg.SubLinkType_EXPR_SUBLINK {
		fail(nowhere, pgerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	q := s.subquery(link)
	checkCount(len(q.Output()))
	return tree.Scalar(q.Projected(tree.Pass(q.Output()[n.Colno-1 : n.Colno])))
}

func (b *binder) truncate(n *pg.TruncateStmt) plan.Statement {
	truncate := &plan.Truncate{RestartIdentity: n.RestartSeqs}
	for _, node := range n.Relations {
		if t := b.ownTable(node.GetRangeVar()); !slices.Contains(truncate.Tables, t) {
			truncate.Tables = append(truncate.Tables, t)
		}
	}
	return truncate
}
