// Package bind resolves a statement's names and types by PostgreSQL's rules, into a
// typed tree with explicit casts. Result names, result types, parameter types and
// most errors come from here, before any node is called.
//
// Binding recurses through every kind of syntax, and any step may refuse the
// statement, so a refusal unwinds as a panic that Bind turns back into an error.
package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

// Catalog is the part of a ledger snapshot that names are looked up in.
type Catalog interface {
	Table(database, name string) *schema.Table
	Tables(database string) []*schema.Table
	View(database, name string) *schema.View
	Views(database string) []*schema.View
}

// Context is what a statement is bound in.
type Context struct {
	Catalog  Catalog
	Database string
	// Env gives the zone in which literals are read.
	Env *function.Env
	// Params are the types that the client declared. The others, and any Unknown, are inferred.
	Params []types.Type
	// OpenParams allows parameters beyond those declared.
	OpenParams bool
	// Prepared gives the parameter types of a prepared statement. It may be nil.
	Prepared func(name string) (params []types.Type, ok bool)
	// System finds a system catalog, or another table that the gateway computes, which may be in public. It may be nil.
	System func(schema, name string) *schema.Table
	Extras Extras
	// Namespace is what uns() reads. It may be nil.
	Namespace Namespace
	// Owner refuses changes to what is another user's, before any other fault of the change is found. It may be nil.
	Owner Owner
	// Starting says that the statement is about to run, with Args as the values of its parameters.
	Starting bool
	Args     []types.Value
}

// Owner fails for a table or a view that the statement's user may not alter or drop.
type Owner interface {
	RequireTable(*schema.Table) error
	RequireView(*schema.View) error
}

// binder is the state of one statement.
type binder struct {
	Context
	source *parse.Statement
	ids    *tree.IDs
	// lastShared numbers common table expressions.
	lastShared int
	// inferred holds the numeric columns whose precision is our own deduction, which clients are not told.
	inferred tree.ColumnSet
	// origins holds the columns that repeat those of tables and views.
	origins map[tree.ColumnID]plan.Origin
	// subqueryNames holds the names that bound subqueries give a result column.
	subqueryNames map[*pg.SubLink]string
	// keepViews leaves views unexpanded, for a tree that is to be stored.
	keepViews bool
	viewUses  int
	// views and fromViews become those of the plan.Bound.
	views     []*schema.View
	fromViews map[*tree.TableRef]bool
	// named holds, while a view is created, what the name at each place in its text stands for.
	named map[int32]relation
	outer outermost
	// readingScans counts those that uns() has made, and unfinished becomes that of the plan.Bound.
	readingScans int
	unfinished   bool
}

func newBinder(c Context, s *parse.Statement) *binder {
	return &binder{Context: c, source: s, ids: &tree.IDs{}, inferred: tree.ColumnSet{},
		origins: map[tree.ColumnID]plan.Origin{}, subqueryNames: map[*pg.SubLink]string{}, fromViews: map[*tree.TableRef]bool{}}
}

// Bind resolves one statement.
func Bind(s *parse.Statement, c Context) (bound *plan.Bound, err error) {
	defer pgerr.Recover(&err)
	defer catch(&err)
	c.Params = slices.Clone(c.Params)
	b := newBinder(c, s)
	b.findOutermost(s.Node)
	statement := b.statement(s.Node)
	for i, t := range b.Params {
		if t.Is(types.KindUnknown) {
			fail(nowhere, pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		}
	}
	bound = &plan.Bound{Statement: statement, Params: b.Params, Views: b.views, FromViews: b.fromViews, Unfinished: b.unfinished}
	if result := resultOf(statement); result != nil {
		bound.Columns, bound.Origins = b.declaredFields(result.Output()), b.originsOf(result.Output())
		b.applyLabels(bound)
	}
	return bound, nil
}

func resultOf(statement plan.Statement) *tree.Rel {
	switch s := statement.(type) {
	case *plan.Select:
		return s.Query
	case *plan.Modify:
		return s.Write.Returning
	}
	return nil
}

// declaredFields describes columns with the modifiers that PostgreSQL would report.
func (b *binder) declaredFields(columns []tree.Column) []types.Field {
	fields := plan.Fields(columns)
	for i, c := range columns {
		if b.inferred[c.ID] {
			fields[i].Type = c.Type.Bare()
		}
	}
	return fields
}

// item makes a new column of an expression.
func (b *binder) item(name string, e *tree.Expr) tree.Item {
	item := b.ids.Item(name, e)
	b.noteInferred(item.ID, e)
	return item
}

func (b *binder) noteInferred(id tree.ColumnID, e *tree.Expr) {
	if e.Type.Kind == types.KindNumeric && e.Type.Sized && !b.declared(e) {
		b.inferred[id] = true
	}
}

// declared reports whether PostgreSQL also knows the modifiers of e's type.
func (b *binder) declared(e *tree.Expr) bool {
	var branches []*tree.Expr
	switch {
	case e.Op == tree.OpColumn:
		return !b.inferred[e.Column]
	case e.Op == tree.OpField, e.Op == tree.OpCall && len(e.Args) > 0 && e.Args[0].Type.Array && e.Args[0].Type.Sized:
		return true // a record's field and an array's element have the modifiers of the whole
	case e.Op == tree.OpScalar:
		branches = tree.Refs(e.Query.Output())
	case e.Op == tree.OpLet:
		branches = e.Args[1:]
	case e.Op == tree.OpCase:
		for i, arg := range e.Args {
			if i%2 == 1 || i == len(e.Args)-1 {
				branches = append(branches, arg)
			}
		}
	case e.Op == tree.OpCoalesce, strings.HasPrefix(e.Func, "greatest("), strings.HasPrefix(e.Func, "least("):
		branches = e.Args
	default:
		return e.Explicit
	}
	return !slices.ContainsFunc(branches, func(branch *tree.Expr) bool { return !b.declared(branch) })
}

func (b *binder) statement(node *pg.Node) plan.Statement {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		if into, query := intoClause(n.SelectStmt); into != nil {
			return b.createTableAs(into, query, false)
		}
		return &plan.Select{Query: b.top().query(n.SelectStmt)}
	case *pg.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return b.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return b.delete(n.DeleteStmt)
	case *pg.Node_TruncateStmt:
		return b.truncate(n.TruncateStmt)
	case *pg.Node_CopyStmt:
		return b.copy(n.CopyStmt)
	case *pg.Node_ExplainStmt:
		return b.explain(n.ExplainStmt)
	}
	if s := b.definition(node); s != nil {
		return s
	}
	if s := b.rights(node); s != nil {
		return s
	}
	if s := b.sessionStatement(node); s != nil {
		return s
	}
	unsupported(nowhere, "%s", constructName(node))
	return nil
}

func (b *binder) explain(n *pg.ExplainStmt) plan.Statement {
	explain := &plan.Explain{Statement: b.statement(n.Query)}
	switch explain.Statement.(type) {
	case *plan.Select, *plan.Modify:
	default:
		unsupported(nowhere, "EXPLAIN of this statement")
	}
	for _, option := range options(n.Options) {
		switch option.Defname {
		case "analyze":
			explain.Analyze = optionBool(option)
		case "verbose", "costs", "timing", "summary", "buffers", "settings", "wal":
			optionBool(option) // there is one level of detail
		case "format":
			if format := optionText(option); format != "text" {
				unsupported(option.Location, "EXPLAIN format %q", format)
			}
		default:
			fail(option.Location, pgerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, option.Defname)
		}
	}
	return explain
}
