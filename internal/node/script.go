package node

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/ledger"
)

const administrator = "admin"

// runScript runs the node's script until a line fails. As it runs at every start, it passes over what exists already.
func (n *Node) runScript(ctx context.Context) error {
	path := n.config.Script
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("cannot read the script: %w", err)
	}
	lines, err := command.Lines(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	log := n.config.Log.With("script", path)
	s, err := n.gateway.Open(session.Options{User: administrator, Database: ledger.DefaultDatabase, Client: scriptClient{log}})
	if err != nil {
		return err
	}
	defer s.Close()
	for _, line := range lines {
		switch err := s.Query(ctx, line.Text); {
		case (pgerr.Is(err, pgerr.DuplicateDatabase) || pgerr.Is(err, pgerr.DuplicateTable)) && s.Status() == session.Idle:
			log.Info("skipped", "line", line.Number, "reason", pgerr.From(err).Message)
		case err != nil:
			return fmt.Errorf("%s, line %d: %w", path, line.Number, err)
		}
	}
	if s.Status() != session.Idle {
		return fmt.Errorf("%s ends inside a transaction block", path)
	}
	return nil
}

// scriptClient logs notices, and drops rows.
type scriptClient struct{ log *slog.Logger }

var errScriptCopy = pgerr.Unsupported("COPY in a script")

func (scriptClient) Describe(session.Shape)               {}
func (scriptClient) Rows(session.Shape, []rows.Row) error { return nil }
func (scriptClient) Complete(string)                      {}

func (c scriptClient) Notice(severity session.Severity, notice *pgerr.Error) {
	c.log.Info(notice.Message, "severity", severity)
}

func (scriptClient) CopyIn(context.Context, bool, int) (io.Reader, error) { return nil, errScriptCopy }
func (scriptClient) CopyOut(bool, int) (io.WriteCloser, error)            { return nil, errScriptCopy }
