package session

import (
	"fmt"
	"strings"

	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/ledger"
	"tributary/planner/plan"
)

// execution is one statement as it starts.
type execution struct {
	*Session
	portal *portal
	env    *function.Env
	// against is the ledger as the statement was bound to it.
	against *ledger.View
	args    []types.Value
	text    string
	// alone says that the statement is the whole of its transaction.
	alone bool
}

func (x *execution) run(p *Prepared) (_ outcome, err error) {
	p.runs++
	switch {
	case p.isCommand:
		return x.command(p.call)
	case p.sql == nil:
		return outcome{}, nil
	}
	x.against = p.view
	if isAdministrative(p.bound.Statement) {
		defer func() { x.gateway.Commands.Audit(x.identity.user, strings.TrimSpace(p.sql.Text), err) }()
	}
	bound, err := x.finished(p)
	if err != nil {
		return outcome{}, err
	}
	if err := access.Check(x.against, x.identity.user, x.identity.database, bound); err != nil {
		return outcome{}, err
	}
	switch st := bound.Statement.(type) {
	case *plan.Select:
		reader, err := x.query(st.Query)
		return outcome{tag: "SELECT", counted: true, rows: reader}, err
	case *plan.Modify:
		return x.modify(st)
	case *plan.Explain:
		return x.explain(st)
	case *plan.Execute:
		return x.execute(st)
	case *plan.FetchCursor:
		return x.fetch(st)
	case *plan.Show:
		_, shown, err := x.show(st)
		return outcome{tag: "SHOW", rows: rows.Of(shown...)}, err
	}
	tag, err := x.perform(bound.Statement)
	return outcome{tag: tag}, err
}

// perform runs a statement that has no result set.
func (x *execution) perform(statement plan.Statement) (tag string, err error) {
	switch st := statement.(type) {
	case *plan.CopyFrom:
		return x.copyFrom(st)
	case *plan.CopyTo:
		return x.copyTo(st)
	case *plan.Truncate:
		return "TRUNCATE TABLE", x.truncate(st)
	case *plan.Define:
		return x.define(st)
	case *plan.CreateDatabase:
		return "CREATE DATABASE", x.createDatabase(st)
	case *plan.DropDatabase:
		return "DROP DATABASE", x.dropDatabase(st)
	case *plan.CreateRole:
		return "CREATE ROLE", x.createRole(st)
	case *plan.AlterRole:
		return "ALTER ROLE", x.alterRole(st)
	case *plan.DropRole:
		return "DROP ROLE", x.dropRole(st)
	case *plan.Grant:
		return x.grant(st)
	case *plan.Transaction:
		return x.control(st)
	case *plan.Set:
		return st.Tag, x.set(st)
	case *plan.Discard:
		return "DISCARD " + st.What, x.discard(st)
	case *plan.Prepare:
		return "PREPARE", x.prepare(st, x.text)
	case *plan.Deallocate:
		return x.deallocate(st.Name)
	case *plan.Declare:
		return "DECLARE CURSOR", x.declare(st)
	case *plan.CloseCursor:
		return x.closeCursor(st.Name)
	case *plan.Idle:
		return st.Tag, nil
	}
	return "", fmt.Errorf("cannot run a %T", statement)
}

// execute is EXECUTE.
func (x *execution) execute(st *plan.Execute) (outcome, error) {
	target, err := x.executed(st)
	if err != nil {
		return outcome{}, err
	}
	args := make([]types.Value, len(st.Args))
	for i, arg := range st.Args {
		if args[i], err = eval.Constant(x.withArguments(arg), x.env); err != nil {
			return outcome{}, err
		}
	}
	x.args = args
	result, err := x.run(target)
	if err != nil {
		// A position would count in a text that the client did not just send.
		e := *pgerr.From(err)
		e.Position = 0
		return outcome{}, &e
	}
	return result, nil
}

// withArguments replaces the parameters of an expression that has no subquery.
func (x *execution) withArguments(e *tree.Expr) *tree.Expr {
	if e.Op == tree.OpParam {
		return tree.Const(e.Type, x.args[e.Index])
	}
	c := *e
	c.Args = make([]*tree.Expr, len(e.Args))
	for i, arg := range e.Args {
		c.Args[i] = x.withArguments(arg)
	}
	return &c
}
