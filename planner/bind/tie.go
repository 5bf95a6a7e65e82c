package bind

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/ledger/uns"
	"tributary/planner/parse"
)

// Namespace is the part of a ledger snapshot that says where readings are.
type Namespace interface {
	Catalog
	Namespace() *uns.Tree
	Partitioning(t *schema.Table) *schema.Partitioning
}

// CheckTie refuses a tie that uns() could not read. It knows nothing of rights.
func CheckTie(view Namespace, tie uns.Tie) (err error) {
	defer pgerr.Recover(&err)
	defer catch(&err)
	b := newBinder(Context{Catalog: view, Namespace: view, Database: tie.Database, Env: &function.Env{Context: context.Background()}}, nil)
	t := b.tiedTable(tie)
	b.timeColumn(t, tie)
	valueColumns(t, tie)
	b.tieCondition(b.tableSource(t), tie)
	return nil
}

func (b *binder) tiedTable(tie uns.Tie) *schema.Table {
	t := b.Catalog.Table(tie.Database, tie.Table)
	switch {
	case t == nil && b.Catalog.View(tie.Database, tie.Table) != nil:
		fail(nowhere, pgerr.WrongObjectType, `"%s" is not a table`, tie.Table)
	case t == nil:
		fail(nowhere, pgerr.UndefinedTable, `table "%s" does not exist in database "%s"`, tie.Table, tie.Database)
	}
	return t
}

func tiedColumn(t *schema.Table, name string) int {
	at := t.Named(name)
	if at < 0 {
		fail(nowhere, pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, t.Name)
	}
	return at
}

func isTime(t types.Type) bool {
	return t.Is(types.KindTimestamptz, types.KindTimestamp, types.KindDate)
}

func positionsWhere(t *schema.Table, test func(schema.Column) bool) (positions []int) {
	for i, c := range t.Columns {
		if test(c) {
			positions = append(positions, i)
		}
	}
	return positions
}

// timeColumn gives the position of the column that says when a reading was taken.
func (b *binder) timeColumn(t *schema.Table, tie uns.Tie) int {
	if tie.TimeColumn != "" {
		at := tiedColumn(t, tie.TimeColumn)
		if c := t.Columns[at]; !isTime(c.Type) {
			fail(nowhere, pgerr.DatatypeMismatch, `the time column "%s" is of type %s, not a timestamp or a date`, c.Name, c.Type)
		}
		return at
	}
	if at := t.Named("timestamp"); at >= 0 && isTime(t.Columns[at].Type) {
		return at
	}
	if partitioning := b.Namespace.Partitioning(t); partitioning != nil {
		return t.Position(partitioning.Column)
	}
	times := positionsWhere(t, func(c schema.Column) bool { return isTime(c.Type) })
	switch {
	case len(times) == 0:
		fail(nowhere, pgerr.UndefinedColumn, `table "%s" has no column of a timestamp or date type`, t.Name)
	case len(times) > 1:
		raise(nowhere, pgerr.New(pgerr.AmbiguousColumn, `table "%s" has several time columns`, t.Name).WithHint("Name one as time_column."))
	}
	return times[0]
}

// bookkeeping lists the numeric columns that tell of a row's storing.
var bookkeeping = []string{"row_id", "tsd_id"}

// valueColumns gives the positions of the columns that hold readings. If spread, each has a path of its own beneath the node's.
func valueColumns(t *schema.Table, tie uns.Tie) (positions []int, spread bool) {
	if tie.ValueColumn != "" {
		return []int{tiedColumn(t, tie.ValueColumn)}, false
	}
	if at := t.Named("value"); at >= 0 {
		return []int{at}, false
	}
	return positionsWhere(t, func(c schema.Column) bool { return c.Type.IsNumber() && !slices.Contains(bookkeeping, c.Name) }), true
}

var tieClause = clause{name: "the filter of a namespace node", subqueryFree: true}

// tieCondition binds a tie's condition over its table alone. It is computed in UTC, so that every reader gets the same rows.
func (b *binder) tieCondition(src *source, tie uns.Tie) *tree.Expr {
	if tie.Where == "" {
		return tree.Bool(true)
	}
	// Its positions count in a text that the client has not sent.
	defer amend(func(e *pgerr.Error) { e.Position = 0 })
	own, env := b.storing(), *b.Env
	own.Env, env.Zone = &env, datetime.UTC
	condition := own.top().seeing([]*source{src}, nil).condition(tieClause, "a node's filter", parseCondition(tie.Where))
	switch {
	case condition.HasSubquery():
		fail(nowhere, pgerr.FeatureNotSupported, "cannot use subquery in %s", tieClause.name)
	case !builtin.Repeatable(condition):
		fail(nowhere, pgerr.InvalidObjectDefinition, "volatile functions are not allowed in %s", tieClause.name)
	}
	return condition.Rewrite(func(e *tree.Expr) *tree.Expr { return placed(inUTC(e), nowhere) })
}

// parseCondition reads a text that must be one expression. Only that expression's tree is kept, so no text can reach past it.
func parseCondition(text string) *pg.Node {
	statements, err := parse.Parse("SELECT WHERE " + text)
	if err != nil {
		raise(nowhere, err)
	}
	query := statements[0].Node.GetSelectStmt()
	bare := &pg.SelectStmt{WhereClause: query.GetWhereClause(), Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT}
	if len(statements) > 1 || !proto.Equal(query, bare) {
		fail(nowhere, pgerr.SyntaxError, "%s must be one condition and nothing else", tieClause.name)
	}
	return bare.WhereClause
}
