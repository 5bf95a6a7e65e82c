package script

import (
	"context"
	"encoding/json"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/ledger"
)

// Commands are those that run a script.
func Commands(gateway *session.Gateway) []*command.Command {
	return []*command.Command{{
		Name: "process", Usage: "process FILE",
		About: "Runs a file on this node, of commands and SQL, one to a line or wrapped in < and >. " +
			"It stops at the first line that fails, and what the lines before did stays done.",
		Examples: []string{"process !data_dir/setup.al"},
		Page:     "operations.md#commands",
		Read: func(a *command.Args) command.Call {
			path := a.Value("a file").Text
			return running(gateway, a.Caller, func() (Script, error) { return Load(path) })
		},
	}, {
		Name: "config from policy", Usage: "config from policy where id = ID",
		About: "Runs the list \"script\" of a config policy, as process runs a file.",
		Examples: []string{
			`blockchain insert where policy = {"config": {"id": "edge", "script": ["set site_kind = edge", "get status"]}}`,
			"config from policy where id = edge",
		},
		Read: func(a *command.Args) command.Call {
			id := a.Where().Require("id").Text("id", "")
			return running(gateway, a.Caller, func() (Script, error) { return ofPolicy(gateway.View(), id) })
		},
	}}
}

func running(gateway *session.Gateway, caller command.Caller, load func() (Script, error)) command.Call {
	columns := append([]types.Field{{Name: "line", Type: types.Int4}}, command.TextColumns("command", "result")...)
	return command.Table(columns, func(ctx context.Context) (done []rows.Row, _ error) {
		s, err := load()
		if err != nil {
			return nil, err
		}
		outcomes, err := s.Run(ctx, gateway, caller)
		for i, outcome := range outcomes {
			line := s.Lines[i]
			done = append(done, append(rows.Row{types.NewInt(int64(line.Number))}, command.TextRow(command.Masked(line.Text), outcome)...))
		}
		return done, err
	}).Changing()
}

func ofPolicy(view *ledger.View, id string) (Script, error) {
	policies := view.Policies("config")
	at := slices.IndexFunc(policies, func(p ledger.Policy) bool { return p.ID == id })
	if at < 0 {
		return Script{}, pgerr.New(pgerr.UndefinedObject, "there is no config policy with the id %q", id)
	}
	var texts []string
	if json.Unmarshal(policies[at].Field("script"), &texts) != nil {
		return Script{}, pgerr.New(pgerr.InvalidParameterValue, `config policy %q has no "script" that is a list of strings`, id)
	}
	s := Script{Name: "config policy " + id}
	for i, text := range texts {
		s.Lines = append(s.Lines, command.Line{Number: i + 1, Text: text})
	}
	return s, nil
}
