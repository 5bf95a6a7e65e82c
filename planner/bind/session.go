package bind

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// The bits of DeclareCursorStmt.Options.
const (
	cursorBinary = 1 << 0
	cursorScroll = 1 << 1
	cursorHold   = 1 << 5
)

var transactionSteps = map[pg.TransactionStmtKind]plan.TransactionStep{
	pg.TransactionStmtKind_TRANS_STMT_BEGIN:       plan.Begin,
	pg.TransactionStmtKind_TRANS_STMT_START:       plan.StartTransaction,
	pg.TransactionStmtKind_TRANS_STMT_COMMIT:      plan.Commit,
	pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:    plan.Rollback,
	pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:   plan.Savepoint,
	pg.TransactionStmtKind_TRANS_STMT_RELEASE:     plan.Release,
	pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO: plan.RollbackTo,
}

var fetchDirections = map[pg.FetchDirection]plan.FetchDirection{
	pg.FetchDirection_FETCH_FORWARD: plan.Forward, pg.FetchDirection_FETCH_BACKWARD: plan.Backward,
	pg.FetchDirection_FETCH_ABSOLUTE: plan.Absolute, pg.FetchDirection_FETCH_RELATIVE: plan.Relative,
}

// sessionStatement binds a statement that is about the connection, and gives nil for any other.
func (b *binder) sessionStatement(node *pg.Node) plan.Statement {
	switch n := node.Node.(type) {
	case *pg.Node_TransactionStmt:
		step, ok := transactionSteps[n.TransactionStmt.Kind]
		if !ok {
			unsupported(nowhere, "two-phase commit")
		}
		t := &plan.Transaction{Step: step, Savepoint: n.TransactionStmt.SavepointName, Chain: n.TransactionStmt.Chain}
		return withModes(t, n.TransactionStmt.Options)
	case *pg.Node_VariableSetStmt:
		return b.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return &plan.Show{Name: n.VariableShowStmt.Name}
	case *pg.Node_DiscardStmt:
		return &plan.Discard{What: enumWords(n.DiscardStmt.Target.String())}
	case *pg.Node_PrepareStmt:
		prepare := &plan.Prepare{Name: n.PrepareStmt.Name}
		prepare.Text, prepare.Offset = b.source.After()
		prepare.Offset += b.source.Offset
		for _, name := range n.PrepareStmt.Argtypes {
			prepare.Params = append(prepare.Params, b.typeOf(name.GetTypeName()).Bare())
		}
		return prepare
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return &plan.Deallocate{Name: n.DeallocateStmt.Name}
	case *pg.Node_DeclareCursorStmt:
		d := n.DeclareCursorStmt
		query := b.top().query(d.Query.GetSelectStmt())
		return &plan.Declare{
			Name: d.Portalname, Query: query, Columns: b.declaredFields(query.Output()), Origins: b.originsOf(query.Output()),
			Hold: d.Options&cursorHold != 0, Scroll: d.Options&cursorScroll != 0, Binary: d.Options&cursorBinary != 0,
		}
	case *pg.Node_FetchStmt:
		f := n.FetchStmt
		return &plan.FetchCursor{Name: f.Portalname, Direction: fetchDirections[f.Direction], Count: f.HowMany, Move: f.Ismove}
	case *pg.Node_ClosePortalStmt:
		return &plan.CloseCursor{Name: n.ClosePortalStmt.Portalname}
	case *pg.Node_UnlistenStmt:
		return &plan.Idle{Tag: "UNLISTEN"}
	case *pg.Node_VacuumStmt:
		return b.vacuum(n.VacuumStmt)
	}
	return nil
}

func withModes(t *plan.Transaction, modes []*pg.Node) *plan.Transaction {
	for _, mode := range options(modes) {
		switch mode.Defname {
		case "transaction_isolation":
			t.Isolation = optionText(mode)
		case "transaction_read_only":
			t.ReadOnly = new(optionBool(mode))
		}
	}
	return t
}

func (b *binder) set(n *pg.VariableSetStmt) plan.Statement {
	set := &plan.Set{Tag: "SET", Name: n.Name, Local: n.IsLocal}
	switch {
	case n.Kind == pg.VariableSetKind_VAR_RESET, n.Kind == pg.VariableSetKind_VAR_RESET_ALL:
		set.Tag = "RESET"
	case n.Kind == pg.VariableSetKind_VAR_SET_MULTI && n.Name == "TRANSACTION":
		return withModes(&plan.Transaction{Step: plan.SetMode}, n.Args)
	case n.Kind == pg.VariableSetKind_VAR_SET_MULTI && n.Name == "SESSION CHARACTERISTICS":
		return withModes(&plan.Transaction{Step: plan.SetDefaultMode}, n.Args)
	case n.Kind == pg.VariableSetKind_VAR_SET_MULTI:
		unsupported(nowhere, "SET %s", n.Name)
	case n.Kind == pg.VariableSetKind_VAR_SET_CURRENT:
		unsupported(nowhere, "SET FROM CURRENT")
	}
	for _, arg := range n.Args {
		word, ok := wordOf(arg)
		if !ok {
			word = b.zoneHours(arg.GetTypeCast().GetArg())
		}
		set.Values = append(set.Values, word)
	}
	return set
}

// zoneHours reads the interval of SET TIME ZONE INTERVAL.
func (b *binder) zoneHours(node *pg.Node) string {
	if node == nil {
		fail(nowhere, pgerr.SyntaxError, "SET takes only words, strings and numbers")
	}
	offset := b.settle(b.top().expr(node), types.Interval).Value.Interval()
	if offset.Months != 0 || offset.Days != 0 {
		fail(nowhere, pgerr.InvalidParameterValue, "a time zone interval cannot have months or days")
	}
	const microsPerHour = 3600e6
	return strconv.FormatFloat(float64(offset.Micros)/microsPerHour, 'f', -1, 64)
}

func (b *binder) execute(n *pg.ExecuteStmt) plan.Statement {
	var params []types.Type
	known := false
	if b.Prepared != nil {
		params, known = b.Prepared(n.Name)
	}
	switch {
	case !known:
		fail(nowhere, pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, n.Name)
	case len(params) != len(n.Params):
		raise(nowhere, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
			WithDetail("Expected %d parameters but got %d.", len(params), len(n.Params)))
	}
	execute := &plan.Execute{Name: n.Name}
	for i, node := range n.Params {
		given := b.top().in(executeClause, node)
		arg := b.convert(given, params[i], types.Assignment)
		if arg == nil {
			fail(start(given), pgerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", i+1, given.Type.Bare(), params[i])
		}
		execute.Args = append(execute.Args, arg)
	}
	return execute
}

// vacuum binds VACUUM and ANALYZE, which the stores see to themselves.
func (b *binder) vacuum(n *pg.VacuumStmt) plan.Statement {
	for _, node := range n.Rels {
		b.relation(node.GetVacuumRelation().Relation)
	}
	if n.IsVacuumcmd {
		return &plan.Idle{Tag: "VACUUM"}
	}
	return &plan.Idle{Tag: "ANALYZE"}
}
