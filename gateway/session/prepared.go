package session

import (
	"context"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/ledger"
	"tributary/planner/bind"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

// pgJDBC knows this error by its routine, and then prepares the statement again.
var errResultChanged = &pgerr.Error{Code: pgerr.FeatureNotSupported, Message: "cached plan must not change result type", Routine: "RevalidateCachedQuery"}

// Prepared is SQL, a command or nothing, ready to be run.
type Prepared struct {
	Shape
	Params []types.Type

	// text is what the client sent, in which positions count.
	text string
	sql  *parse.Statement
	// call is the command as it was last read, if isCommand.
	isCommand bool
	call      *command.Call
	// takesParams is false for a statement of a simple query.
	takesParams bool
	// bound holds for as long as view is the session's.
	bound *plan.Bound
	view  *ledger.View

	// declaration is the text in which its PREPARE stood, if one made it.
	declaration   string
	created, runs int64
}

// read splits a text into its statements. A command is the whole of its text.
func (s *Session) read(text string) ([]*Prepared, error) {
	if err := types.CheckEncoding(text); err != nil {
		return nil, err
	}
	if s.gateway.Commands.Find(text) != nil {
		return []*Prepared{{text: text, isCommand: true}}, nil
	}
	parsed, err := parse.Parse(text)
	if err != nil {
		return nil, inCharacters(s.gateway.Commands.Explain(text, err), text)
	}
	statements := make([]*Prepared, len(parsed))
	for i, statement := range parsed {
		statements[i] = &Prepared{text: text, sql: statement}
	}
	return statements, nil
}

// resolve makes sure that p may run now, and that it is bound to the present definitions.
func (s *Session) resolve(p *Prepared) error {
	if s.begin().failed && (p.isCommand || p.sql != nil && !p.sql.EndsTransaction()) {
		return errFailed
	}
	if p.isCommand {
		return s.readCommand(p)
	}
	if p.sql == nil {
		return nil
	}
	if err := s.refuseIfDropped(); err != nil && !p.sql.EndsTransaction() {
		return err
	}
	bound, view := p.bound, s.view()
	if err := view.Err(); err != nil && !p.sql.EndsTransaction() {
		return err
	}
	// An EXECUTE also depends on the statement that it names, which may have been replaced,
	// and the tables of a local database change while the ledger does not.
	if p.view != view || is[*plan.Execute](bound) || ledger.IsLocal(s.identity.database) {
		var err error
		bound, err = bind.Bind(p.sql, s.binding(p, view, s.env(context.Background())))
		if err != nil {
			return inCharacters(err, p.text)
		}
		if p.bound != nil && !types.RecordOf(bound.Columns).Equal(types.RecordOf(p.bound.Columns)) {
			return errResultChanged
		}
	}
	shape, err := s.shapeOf(bound)
	if err == nil {
		p.bound, p.view, p.Params, p.Shape = bound, view, bound.Params, shape
	}
	return err
}

func (s *Session) binding(p *Prepared, view *ledger.View, env *function.Env) bind.Context {
	return bind.Context{
		Catalog: view, Namespace: view, Database: s.identity.database, Env: env, Owner: access.Owner{View: view, User: s.identity.user},
		Params: p.Params, OpenParams: p.takesParams, Extras: s.single.Extras, Prepared: s.paramsOf, System: s.catalog().Table,
	}
}

// finished is the statement as it is to run, with the tables that its arguments choose.
func (x *execution) finished(p *Prepared) (*plan.Bound, error) {
	if !p.bound.Unfinished {
		return p.bound, nil
	}
	c := x.binding(p, p.view, x.env)
	c.Starting, c.Args = true, x.args
	return bind.Bind(p.sql, c)
}

func (s *Session) shapeOf(bound *plan.Bound) (Shape, error) {
	switch st := bound.Statement.(type) {
	case *plan.Select:
		return Shape{HasRows: true, Columns: bound.Columns, Origins: bound.Origins}, nil
	case *plan.Modify:
		return Shape{HasRows: st.Write.Returning != nil, Columns: bound.Columns, Origins: bound.Origins}, nil
	case *plan.Explain:
		return textShape("QUERY PLAN"), nil
	case *plan.Show:
		shape, _, err := s.show(st)
		return shape, err
	case *plan.Execute:
		target, err := s.executed(st)
		if err != nil {
			return Shape{}, err
		}
		return target.Shape, nil
	case *plan.FetchCursor:
		if p := s.portals[st.Name]; p != nil && !st.Move {
			return Shape{HasRows: true, Columns: p.shape.Columns, Origins: p.shape.Origins}, nil
		}
	}
	return Shape{}, nil
}

// is reports whether a statement has been bound as an S.
func is[S plan.Statement](bound *plan.Bound) bool {
	if bound == nil {
		return false
	}
	_, ok := bound.Statement.(S)
	return ok
}

// executed finds the statement that an EXECUTE runs.
func (s *Session) executed(st *plan.Execute) (*Prepared, error) {
	// The protocol can prepare an EXECUTE, through which a statement could run itself.
	if p := s.prepared[st.Name]; p != nil && is[*plan.Execute](p.bound) {
		return nil, pgerr.Unsupported("EXECUTE of a statement that is itself an EXECUTE")
	}
	return s.Prepared(st.Name)
}

func (s *Session) paramsOf(name string) ([]types.Type, bool) {
	p, ok := s.prepared[name]
	if !ok {
		return nil, false
	}
	return p.Params, true
}
