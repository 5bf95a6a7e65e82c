// Package publishing is the commands that say where new rows go, and how a publisher stands.
package publishing

import (
	"context"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/publisher"
	"tributary/gateway/session"
)

const page = "ingest.md#publishers"

// Commands is the family. p is nil on a node without the publisher role.
func Commands(gateway *session.Gateway, p *publisher.Publisher) []*command.Command {
	return []*command.Command{setDistribution(gateway), dropDistribution(gateway), getPublisher(p)}
}

var statusColumns = []types.Field{
	{Name: "cluster", Type: types.Text}, {Name: "state", Type: types.Text}, {Name: "sent", Type: types.Int8}, {Name: "rejected", Type: types.Int8},
	{Name: "spooled", Type: types.Int8}, {Name: "spooled_bytes", Type: types.Int8}, {Name: "last_error", Type: types.Text}, {Name: "last_error_at", Type: types.Timestamptz},
}

func getPublisher(p *publisher.Publisher) *command.Command {
	return &command.Command{
		Name: "get publisher", Usage: "get publisher",
		About: "Shows for each cluster the rows that this publisher has sent since it started, those that wait in its spool, and the last error. " +
			"The state is direct, draining or away.",
		Examples: []string{"get publisher"},
		Page:     page,
		Read: func(a *command.Args) command.Call {
			return command.Table(statusColumns, func(context.Context) (list []rows.Row, _ error) {
				if p == nil {
					a.Caller.Notify("this node does not have the publisher role")
					return nil, nil
				}
				for _, s := range p.Clusters() {
					list = append(list, statusRow(s))
				}
				return list, nil
			})
		},
	}
}

func statusRow(s publisher.Status) rows.Row {
	state, lastError, at := "direct", types.Null, types.Null
	if s.Away {
		state = "away"
	} else if s.Bytes > 0 {
		state = "draining"
	}
	if s.LastError != "" {
		lastError, at = types.NewStr(s.LastError), types.NewInt(s.Failed.UnixMicro())
	}
	return rows.Row{types.NewStr(s.Cluster), types.NewStr(state), types.NewInt(s.Sent), types.NewInt(s.Rejected), types.NewInt(s.Spooled), types.NewInt(s.Bytes), lastError, at}
}
