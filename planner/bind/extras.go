package bind

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// Extras are what the sql command adds to a query. Include and Extend concern the first table of its outermost FROM.
type Extras struct {
	// Include lists tables whose rows count as that table's. Each has all its columns.
	Include []TableName
	// Extend lists columns that lead the result. A query that aggregates is also grouped by them.
	Extend []Extension
	// Rounding makes a cast to float8(n) round to n places.
	Rounding bool
	// NameAt names a result column that has no name of its own, by where it starts in the text. It may be nil.
	NameAt func(offset int) string
}

// TableName is a table of any database.
type TableName struct{ Database, Name string }

// Extension is a column that tells where a row lies.
type Extension struct {
	Name string
	Of   Whereabouts
	// ByNode, if it is set, holds the value to give in place of each node's name.
	ByNode map[string]*tree.Expr
}

// Whereabouts is one fact about where a row lies.
type Whereabouts int

// The facts, in the order of the columns that hold them.
const (
	InCluster Whereabouts = iota
	OnNode
	InDatabase
	InTable
)

// outermost is what Extras need to know of a statement.
type outermost struct {
	// naming is the SELECT whose list names the result's columns, and labels holds those that NameAt replaces.
	naming *pg.SelectStmt
	labels map[int]string
	// table is set if there is something to include or extend, and whereabouts once it has been bound.
	table       *pg.RangeVar
	whereabouts []*tree.Expr
}

func (b *binder) findOutermost(node *pg.Node) {
	n := node.GetSelectStmt()
	if explained := node.GetExplainStmt(); explained != nil {
		n = explained.Query.GetSelectStmt()
	}
	b.outer.labels = map[int]string{}
	for b.outer.naming = n; b.outer.naming.GetLarg() != nil; {
		b.outer.naming = b.outer.naming.Larg
	}
	if len(b.Extras.Include)+len(b.Extras.Extend) == 0 {
		return
	}
	if from := n.GetFromClause(); len(from) > 0 && n.IntoClause == nil {
		first := from[0]
		for first.GetJoinExpr() != nil {
			first = first.GetJoinExpr().Larg
		}
		b.outer.table = first.GetRangeVar()
	}
	if b.outer.table == nil {
		refuseExtras(nowhere)
	}
}

func refuseExtras(at location) {
	fail(at, pgerr.FeatureNotSupported, "extend and include need a plain SELECT whose FROM begins with a stored table")
}

// rounded binds a cast that Rounding gives a meaning, or gives nil. A view keeps its text, which must be PostgreSQL's.
func (s *scope) rounded(n *pg.TypeCast) *tree.Expr {
	t := n.TypeName
	if !s.Extras.Rounding || s.keepViews || lastName(t.Names) != "float8" || len(t.Typmods) != 1 || len(t.ArrayBounds) > 0 {
		return nil
	}
	exact := s.explicit(s.expr(n.Arg), types.Numeric, n.Location)
	return s.explicit(s.call("round", n.Location, exact, s.expr(t.Typmods[0])), types.Float8, n.Location)
}

// noteLabel keeps the text of a select list's entry that is about to become the target at a position.
func (q *selection) noteLabel(position int, n *pg.ResTarget) {
	value := n.Val
	for value.GetTypeCast() != nil {
		value = value.GetTypeCast().Arg
	}
	_, named := q.nameOf(value)
	field := value.GetAIndirection() != nil && (named || value.GetAIndirection().Indirection[0].GetAStar() != nil)
	if n.Name == "" && value.GetColumnRef() == nil && !field {
		q.outer.labels[position] = q.Extras.NameAt(int(n.Location))
	}
}

func (b *binder) applyLabels(bound *plan.Bound) {
	for position, label := range b.outer.labels {
		if at := len(b.Extras.Extend) + position; at < len(bound.Columns) {
			bound.Columns[at].Name = label
		}
	}
}

// withIncluded gives the source of the outermost table, with the rows of those that are included.
func (s *scope) withIncluded(n *pg.RangeVar, src *source) *source {
	t := src.table
	if t == nil {
		refuseExtras(n.Location)
	}
	tables := []*schema.Table{t}
	for _, name := range s.Extras.Include {
		other := s.Catalog.Table(name.Database, name.Name)
		if other == nil {
			fail(nowhere, pgerr.UndefinedTable, `the included table "%s.%s" does not exist`, name.Database, name.Name)
		}
		if !slices.ContainsFunc(tables, func(known *schema.Table) bool { return known.Generation == other.Generation }) {
			tables = append(tables, other)
		}
	}
	if len(tables) == 1 {
		s.outer.whereabouts = whereabouts(src)
		return src
	}
	var all result
	for _, other := range tables {
		if arm := (result{rel: s.includedRows(other, t)}); all.rel == nil {
			all = arm
		} else {
			all.rel = s.combine(&pg.SelectStmt{Op: pg.SetOperation_SETOP_UNION, All: true}, all, arm)
		}
	}
	columns := all.rel.Output()
	s.outer.whereabouts = tree.Refs(columns[len(t.Columns):])
	union := sourceOver(t.Name, all.rel, columns)
	for i := len(t.Columns); i < len(columns); i++ {
		union.columns[i].system = true
	}
	union.schema = publicSchema
	return union
}

func whereabouts(src *source) []*tree.Expr {
	hidden := src.columns[len(src.table.Columns):]
	return []*tree.Expr{hidden[0].expr, hidden[1].expr, tree.Text(src.table.Database), tree.Text(src.table.Name)}
}

// includedRows reads from t the columns that like has, and then their whereabouts.
func (s *scope) includedRows(t, like *schema.Table) *tree.Rel {
	src := s.tableSource(t)
	var items []tree.Item
	for _, c := range like.Columns {
		at := t.Named(c.Name)
		if at < 0 {
			fail(nowhere, pgerr.UndefinedColumn, `the included table "%s.%s" has no column "%s"`, t.Database, t.Name, c.Name)
		}
		items = append(items, s.item(c.Name, src.columns[at].expr))
	}
	names := []string{InCluster: "_cluster", OnNode: "_node", InDatabase: "_dbms", InTable: "_table"}
	for i, e := range whereabouts(src) {
		items = append(items, s.item(names[i], e))
	}
	return src.rel.Projected(items)
}

// extend adds the extensions as targets beyond the select list, so that its positions keep their meaning.
func (q *selection) extend(grouped bool) {
	for _, x := range q.Extras.Extend {
		fact := q.outer.whereabouts[x.Of]
		if grouped && fact.Op != tree.OpConst {
			q.sets = product(q.sets, [][]int{{q.addKey(fact)}})
		}
		value := fact
		if len(x.ByNode) > 0 {
			value = &tree.Expr{Op: tree.OpCase, Type: types.Text}
			for _, node := range slices.Sorted(maps.Keys(x.ByNode)) {
				value.Type = x.ByNode[node].Type
				value.Args = append(value.Args, q.operator("=", nowhere, fact, tree.Text(node)), x.ByNode[node])
			}
			value.Args = append(value.Args, tree.Null(value.Type))
		}
		q.leading = append(q.leading, len(q.targets))
		q.targets = append(q.targets, target{x.Name, value})
	}
}
