package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// scope is one level of a query: the names that it sees, and the calls that it collects.
type scope struct {
	*binder
	parent  *scope
	sources []*source
	// hidden are sources that exist here and may not be referred to.
	hidden []*source
	ctes   []*commonTable
	clause clause
	// These say what the expression being bound stands inside, which limits the calls that it may hold.
	inAggregate, inWindow, inCondition bool

	// directArguments are those of ordered-set aggregates, which must be the same for a whole group.
	directArguments []*tree.Expr
	aggregates      []tree.GroupCall
	windows         []tree.GroupCall
	namedWindows    []*pg.WindowDef
	setCalls        []setCall
}

// clause is the part of a statement that an expression stands in.
type clause struct {
	name                                    string
	aggregates, windows, sets, subqueryFree bool
}

var (
	selectList      = clause{name: "SELECT", aggregates: true, windows: true, sets: true}
	orderByClause   = clause{name: "ORDER BY", aggregates: true, windows: true, sets: true}
	distinctClause  = clause{name: "DISTINCT ON", aggregates: true, windows: true, sets: true}
	groupByClause   = clause{name: "GROUP BY", sets: true}
	havingClause    = clause{name: "HAVING", aggregates: true}
	whereClause     = clause{name: "WHERE"}
	joinClause      = clause{name: "JOIN conditions"}
	fromFunction    = clause{name: "functions in FROM"}
	valuesClause    = clause{name: "VALUES"}
	updateClause    = clause{name: "UPDATE"}
	returningClause = clause{name: "RETURNING"}
	conflictClause  = clause{name: "ON CONFLICT", subqueryFree: true}
	copyWhere       = clause{name: "COPY FROM WHERE conditions", subqueryFree: true}
	defaultClause   = clause{name: "DEFAULT expressions", subqueryFree: true}
	checkClause     = clause{name: "check constraints", subqueryFree: true}
	executeClause   = clause{name: "EXECUTE parameters", subqueryFree: true}
)

// source is a FROM item as names see it.
type source struct {
	// name is empty for a join that has no alias.
	name    string
	columns []sourceColumn
	// qualifiedOnly marks a member of a join, whose unqualified names are the join's to give.
	qualifiedOnly bool
	// nullable marks one that an outer join may pad with NULLs.
	nullable bool
	// scalar marks a function whose one value is also its whole row.
	scalar bool
	// schema is set where the name is a relation's own, and so may be qualified.
	schema string
	table  *schema.Table
	rel    *tree.Rel
}

type sourceColumn struct {
	name string
	expr *tree.Expr
	// system columns are left out of *.
	system bool
}

func (b *binder) top() *scope { return &scope{binder: b} }

func (s *scope) child() *scope { return &scope{binder: s.binder, parent: s} }

// seeing is the level of s with only some of its sources in view.
func (s *scope) seeing(visible, hidden []*source) *scope {
	return &scope{binder: s.binder, parent: s.parent, ctes: s.ctes, sources: visible, hidden: hidden, clause: fromFunction}
}

// in binds an expression as part of a clause.
func (s *scope) in(c clause, node *pg.Node) *tree.Expr {
	outer := s.clause
	s.clause = c
	defer func() { s.clause = outer }()
	return s.expr(node)
}

// condition binds a boolean clause. An absent one is true.
func (s *scope) condition(c clause, construct string, node *pg.Node) *tree.Expr {
	if node == nil {
		return tree.Bool(true)
	}
	return s.boolean(s.in(c, node), construct)
}

// sourceOver exposes the columns of a relation under a name.
func sourceOver(name string, rel *tree.Rel, columns []tree.Column) *source {
	src := &source{name: name, rel: rel, columns: make([]sourceColumn, len(columns))}
	for i, c := range columns {
		src.columns[i] = sourceColumn{name: c.Name, expr: c.Ref()}
	}
	return src
}

// visible lists the columns that * stands for.
func (src *source) visible() []sourceColumn {
	return slices.DeleteFunc(slices.Clone(src.columns), func(c sourceColumn) bool { return c.system })
}

// aliased gives src the names of an alias, if there is one.
func (src *source) aliased(alias *pg.Alias) *source {
	if alias == nil {
		return src
	}
	src.name, src.schema = alias.Aliasname, ""
	if available := len(src.visible()); len(alias.Colnames) > available {
		fail(nowhere, pgerr.InvalidColumnReference, `table "%s" has %d columns available but %d columns specified`,
			src.name, available, len(alias.Colnames))
	}
	for i, name := range names(alias.Colnames) {
		src.columns[i].name = name
	}
	return src
}

// owns reports whether a column of one of s's own sources is in the set.
func (s *scope) owns(set tree.ColumnSet) bool {
	for _, src := range s.sources {
		for _, c := range src.columns {
			if c.expr.Op == tree.OpColumn && set[c.expr.Column] {
				return true
			}
		}
	}
	return false
}

// together lists the sources of both sides, whose names must differ.
func together(left, right []*source) []*source {
	for _, src := range right {
		if src.name != "" && slices.ContainsFunc(left, func(o *source) bool { return o.name == src.name }) {
			fail(nowhere, pgerr.DuplicateAlias, `table name "%s" specified more than once`, src.name)
		}
	}
	return slices.Concat(left, right)
}
