// Package script runs lists of commands and SQL: files, the scripts of config policies, and scheduled tasks.
package script

import (
	"context"
	"fmt"
	"io"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/ledger"
	"tributary/planner/parse"
)

// Script is lines that run in one session, on the database postgres, until one fails.
type Script struct {
	// Name says where the lines come from, in an error. It is empty if they need no introduction.
	Name  string
	Lines []command.Line
	// Repeated passes over what exists already, with a notice, as suits a script that runs at every start.
	Repeated bool
}

// Run gives what each line replied, in a few words. It runs nothing if a line is neither a command nor SQL.
func (s Script) Run(ctx context.Context, gateway *session.Gateway, caller command.Caller) (outcomes []string, _ error) {
	for _, line := range s.Lines {
		if err := Check(gateway.Commands, line.Text); err != nil {
			return nil, s.at(line, err, "nothing was run")
		}
	}
	out := &client{notice: caller.Notice}
	conn, err := gateway.Open(session.Options{User: caller.User, Database: ledger.DefaultDatabase, Client: out, Depth: caller.Depth})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	for _, line := range s.Lines {
		out.outcome = ""
		running, stop := context.WithCancelCause(ctx)
		forget := gateway.Memory.OnShortage(stop)
		err := conn.Query(running, line.Text)
		forget()
		stop(nil)
		switch {
		case s.Repeated && exists(err) && conn.Status() == session.Idle:
			caller.Notify("line %d was skipped: %s", line.Number, pgerr.From(err).Message)
		case err != nil:
			return nil, s.at(line, err, "the lines before it have been run")
		}
		outcomes = append(outcomes, out.outcome)
	}
	if conn.Status() != session.Idle {
		return nil, pgerr.New(pgerr.ActiveSQLTransaction, "the script ends inside a transaction block, which is rolled back")
	}
	return outcomes, nil
}

// Check says whether a text is a command or SQL. It leaves a command's arguments alone, as they may name variables that are yet to be set.
func Check(registry *command.Registry, text string) error {
	if registry.Find(text) != nil {
		return nil
	}
	if _, err := parse.Parse(text); err != nil {
		return registry.Explain(text, err)
	}
	return nil
}

func exists(err error) bool {
	return pgerr.Is(err, pgerr.DuplicateDatabase) || pgerr.Is(err, pgerr.DuplicateTable) || pgerr.Is(err, pgerr.DuplicateObject)
}

func (s Script) at(line command.Line, err error, state string) error {
	e := *pgerr.From(err)
	// The error may go to a log.
	e.Position, e.Message = 0, command.MaskedError(line.Text, e.Message)
	// Of scripts within scripts, the innermost is named.
	if s.Name != "" && e.Where == "" {
		e.Message, e.Where = fmt.Sprintf("%s, line %d: %s", s.Name, line.Number, e.Message), state
	}
	return &e
}

// client keeps a statement's tag, or its reply if that is one text.
type client struct {
	notice  func(*pgerr.Error)
	outcome string
	cell    *string
}

var errCopy = pgerr.Unsupported("COPY in a script")

func (c *client) Describe(session.Shape) { c.cell = nil }

func (c *client) Rows(shape session.Shape, chunk []rows.Row) error {
	if len(chunk) > 0 && len(shape.Columns) == 1 && shape.Columns[0].Type.IsString() {
		c.cell = new(chunk[0][0].Str())
	}
	return nil
}

func (c *client) Complete(tag string) {
	if c.outcome = tag; tag == "SELECT 1" && c.cell != nil {
		c.outcome = *c.cell
	}
}

func (c *client) Notice(_ session.Severity, notice *pgerr.Error) {
	if c.notice != nil {
		c.notice(notice)
	}
}

func (*client) CopyIn(context.Context, bool, int) (io.Reader, error) { return nil, errCopy }
func (*client) CopyOut(bool, int) (io.WriteCloser, error)            { return nil, errCopy }
