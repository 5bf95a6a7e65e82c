package status

import (
	"context"

	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/internal/journal"
)

const aboutLogs = " The oldest comes first. A message that repeats is listed once, with its count and its last time. The log starts empty at a restart."

func (n Node) getErrorLog() *command.Command {
	return logCommand("get error log", "Lists this node's last 1,000 warnings and errors."+aboutLogs+" The view tributary.errors has those of every node.", n.Journal.Errors)
}

func (n Node) getEventLog() *command.Command {
	return logCommand("get event log", "Lists this node's last 1,000 messages of level info and above, whatever --log-level is."+aboutLogs, n.Journal.Events)
}

func logCommand(name, about string, entries func() []journal.Entry) *command.Command {
	return report(name, about, journal.Columns, func(context.Context) ([]rows.Row, error) { return journal.Rows(entries()), nil })
}
