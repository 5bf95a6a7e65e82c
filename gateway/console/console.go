// Package console is the web console: the files in web, which a browser runs as they are, and the one request that they make.
// That request is SQL or a command in a session of its user's, so the console has no path to data of its own,
// and the node keeps nothing for it between requests. The HTTP door checks logins and origins.
package console

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/session"
	"tributary/ledger"
)

// Console is a node's.
type Console struct{ gateway *session.Gateway }

// New makes the console of a gateway.
func New(gateway *session.Gateway) Console { return Console{gateway} }

type request struct {
	Database string            `json:"database"`
	Text     string            `json:"text"`
	Settings map[string]string `json:"settings"`
	// Params, even if it is empty, makes Text one statement with those arguments.
	Params []string `json:"params"`
	// Poll names one of polls, and stands for all the rest.
	Poll string `json:"poll"`
}

// polls are what the Network page asks again and again, and would crowd the users' statements out of tributary.queries.
// Their texts are kept here, so that no client can leave a statement of its own unlisted.
var polls = map[string]string{
	"nodes": `select name, array_to_string(roles, ', ') as roles, cluster, ip, port, pg_port, rest_port, alive, self, now()
		from tributary.nodes order by cluster, name`,
	"replication": "select * from tributary.replication order by database, node, peer",
}

// Query runs a request in a session of its own. A statement's failure is part of the answer.
func (c Console) Query(ctx context.Context, user access.User, body []byte) (json.RawMessage, error) {
	var r request
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&r)
	if text, known := polls[r.Poll]; known {
		r = request{Database: ledger.DefaultDatabase, Text: text, Poll: r.Poll}
	} else if r.Poll != "" {
		err = fmt.Errorf("there is no poll %q", r.Poll)
	}
	if err != nil {
		return nil, pgerr.New(pgerr.ProtocolViolation, "the body is not a request of this node's console").
			WithDetail("%v", err).WithHint("Reload the page.")
	}
	out := newAnswer()
	if err := c.run(ctx, user, r, out); err != nil {
		out.Error = brief(pgerr.From(err))
	}
	return json.Marshal(out)
}

func (c Console) run(ctx context.Context, user access.User, r request, out *answer) (err error) {
	defer pgerr.Recover(&err)
	s, err := c.gateway.Open(session.Options{
		User: user, Database: r.Database, Settings: r.Settings, Client: out, RowLimit: rowsAsked, Analyzed: out.analyzed, Unlisted: r.Poll != "",
	})
	if err != nil {
		return err
	}
	defer s.Close()
	out.types = s.Types
	if r.Params == nil {
		err = s.Query(ctx, r.Text)
	} else {
		err = runOne(ctx, s, r, out)
	}
	if err == nil && s.Status() != session.Idle {
		out.warn(pgerr.New(pgerr.Warning, "the transaction was left open, and has been rolled back").
			WithHint("Each run has a session of its own. Put COMMIT in the same run."))
	}
	return err
}

func runOne(ctx context.Context, s *session.Session, r request, out *answer) error {
	if err := s.Prepare(ctx, "", r.Text, nil); err != nil {
		return err
	}
	statement, err := s.Prepared("")
	if err != nil {
		return err
	}
	if len(r.Params) != len(statement.Params) {
		return pgerr.New(pgerr.UndefinedParameter, "the statement takes %d parameters, and was given %d", len(statement.Params), len(r.Params))
	}
	args := make([]types.Value, len(r.Params))
	for i, text := range r.Params {
		if err := types.CheckEncoding(text); err != nil {
			return err
		}
		if args[i], err = types.Parse(statement.Params[i], text, s.Types()); err != nil {
			return err
		}
	}
	if err := s.Bind("", statement, args, nil); err != nil {
		return err
	}
	if statement.HasRows {
		out.Describe(statement.Shape)
	}
	suspended, err := s.Execute(ctx, "", rowsAsked, true)
	if err != nil {
		return err
	}
	if suspended {
		out.Complete("")
	}
	return s.Sync(ctx)
}
