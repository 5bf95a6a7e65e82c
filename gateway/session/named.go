package session

import (
	"context"
	"maps"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// Prepare names a statement. Parameters that are absent or Unknown are inferred.
func (s *Session) Prepare(ctx context.Context, name, text string, params []types.Type) error {
	s.work(text)
	release, err := s.gateway.roomFor(ctx, text)
	if err == nil {
		defer release()
		err = s.addPrepared(name, text, params)
	}
	if err != nil {
		s.logged(text)(&err)
	}
	return err
}

func (s *Session) addPrepared(name, text string, params []types.Type) error {
	if name == "" {
		s.ClosePrepared(name)
	}
	if err := s.mayPrepare(name); err != nil {
		return err
	}
	statements, err := s.read(text)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	p := &Prepared{}
	if len(statements) == 1 {
		p = statements[0]
	}
	p.Params, p.takesParams, p.created = params, true, s.gateway.Now().UnixMicro()
	if err := s.resolve(p); err != nil {
		return err
	}
	if s.prepared[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, "prepared statement %q already exists", name)
	}
	s.prepared[name] = p
	return nil
}

// Prepared finds a statement, as the present definitions make it.
func (s *Session) Prepared(name string) (*Prepared, error) {
	p, ok := s.prepared[name]
	if !ok {
		return nil, noStatement(name)
	}
	return p, s.resolve(p)
}

// DescribePrepared is Prepared, but as in PostgreSQL even a failed transaction can describe a statement that gives no rows.
func (s *Session) DescribePrepared(name string) (*Prepared, error) {
	if p := s.prepared[name]; p != nil && !p.HasRows && s.Status() == Failed {
		return p, nil
	}
	return s.Prepared(name)
}

// ClosePrepared forgets a statement, if there is one of that name. Its portals live on.
func (s *Session) ClosePrepared(name string) { delete(s.prepared, name) }

func noStatement(name string) error {
	if name == "" {
		return pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return pgerr.New(pgerr.InvalidSQLStatementName, "prepared statement %q does not exist", name)
}

// prepare is PREPARE, which stands in text.
func (s *Session) prepare(st *plan.Prepare, text string) error {
	err := s.addPrepared(st.Name, st.Text, st.Params)
	if err == nil {
		s.prepared[st.Name].declaration = text
		return nil
	}
	e := *pgerr.From(err)
	if e.Position > 0 {
		// The position has become characters of the inner text, and goes back to bytes of the outer.
		inner := []rune(st.Text)
		e.Position = min(st.Offset, len(text)) + len(string(inner[:min(e.Position-1, len(inner))])) + 1
	}
	return &e
}

func (s *Session) deallocate(name string) (tag string, err error) {
	if name == "" {
		maps.DeleteFunc(s.prepared, func(name string, _ *Prepared) bool { return name != "" })
		return "DEALLOCATE ALL", nil
	}
	if s.prepared[name] == nil {
		return "", noStatement(name)
	}
	s.ClosePrepared(name)
	return "DEALLOCATE", nil
}
