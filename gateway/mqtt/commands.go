package mqtt

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
)

const page = "ingest.md#mqtt"

// Commands start, list and end message clients.
func Commands(cs *Clients) []*command.Command {
	return []*command.Command{cs.runCommand(), cs.getCommand(), cs.exitCommand()}
}

func (cs *Clients) runCommand() *command.Command {
	return &command.Command{
		Name: "run msg client", Page: page,
		Usage: "run msg client where broker = HOST|rest [and port = N] [and user = U] [and password = P] [and tls = true] [and ca_file = FILE] " +
			"[and cert_file = FILE and key_file = FILE] [and qos = 0|1] [and client_id = ID] and topic = (name = FILTER and MAPPING) [and topic = (…)]",
		About: "Stores the messages of an MQTT broker's topics, or those posted to this node, also after a restart. " +
			`A mapping is dbms = D and table = T, with any number of column.NAME.TYPE = "bring [key]", or else policy = ID. ` +
			"With dynamic = true [and max_tables = N] in place of a table, each topic gets a table of its own and a place in the namespace. " +
			"Given again with the same broker, topics and tables, it changes that client and makes no other. " +
			"A broker's messages are stored with the rights of the user who last gave this command, and posted ones with their sender's.",
		Examples: []string{
			`run msg client where broker = rest and topic = (name = pings and dbms = my_data and table = ping_sensor and ` +
				`column.timestamp.timestamp = "bring [ts]" and column.value = (type = float and value = "bring [reading][value]"))`,
			`run msg client where broker = 127.0.0.1 and port = 1883 and topic = (name = plant/# and dbms = my_data and table = "bring [kind]")`,
			`run msg client where broker = rest and topic = (name = acme/# and dbms = my_data and dynamic = true and max_tables = 500)`,
		},
		Read: func(a *command.Args) command.Call {
			s := readSettings(a)
			return command.Act(func(ctx context.Context) (string, error) { return cs.run(ctx, s) })
		},
	}
}

func (cs *Clients) getCommand() *command.Command {
	columns := slices.Concat(command.CountColumns("id"), command.TextColumns("broker", "user", "client_id", "topics", "state"),
		command.CountColumns("messages", "stored", "rejected", "repeated"), command.TextColumns("last_error", "owner"), command.CountColumns("tables"))
	return &command.Command{
		Name: "get msg client", Usage: "get msg client [where id = N]", Page: page,
		About: "Lists this node's message clients. Each counts, since it started, the messages that it took, " +
			"the rows that it stored and rejected, and the messages that its broker repeated. " +
			"tables is how many its dynamic topics have created.",
		Examples: []string{"get msg client"},
		Read: func(a *command.Args) command.Call {
			number := a.Where().Int("id", 0, 1, 1<<31-1)
			return command.Table(columns, func(context.Context) (list []rows.Row, err error) {
				for _, c := range cs.list() {
					if number == 0 || number == c.Number {
						list = append(list, c.row())
					}
				}
				if number > 0 {
					_, err = cs.numbered(number)
				}
				return list, err
			})
		},
	}
}

func (c *client) row() rows.Row {
	var filters []string
	for _, t := range c.Topics {
		filters = append(filters, t.Filter)
	}
	var tables, failure types.Value
	if c.dynamic() {
		tables = types.NewInt(int64(c.book.Count()))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lastError != "" {
		failure = types.NewStr(c.lastError)
	}
	return slices.Concat(rows.Row{types.NewInt(int64(c.Number))},
		command.TextRow(c.address(), c.User, c.session(), strings.Join(slices.Compact(filters), ", "), string(c.condition)),
		rows.Row{types.NewInt(c.messages.Load()), types.NewInt(c.stored.Load()), types.NewInt(c.rejected.Load()), types.NewInt(c.repeated.Load()), failure, types.NewStr(c.Owner.Name), tables})
}

func (cs *Clients) exitCommand() *command.Command {
	return &command.Command{
		Name: "exit msg client", Usage: "exit msg client N", Page: page,
		About:    "Ends a message client for good, and its session at the broker. Messages that it has not yet stored are discarded.",
		Examples: []string{"exit msg client 1"},
		Read: func(a *command.Args) command.Call {
			text := a.Value("the client's number").Text
			number, err := strconv.Atoi(text)
			if err != nil {
				a.Failf("expected the client's number, not %q", text)
			}
			return command.Act(func(ctx context.Context) (string, error) {
				return fmt.Sprintf("msg client %d has ended", number), cs.exit(ctx, number, a.Caller.Notify)
			})
		},
	}
}

// Count says how many clients there are, and how many of them are subscribed.
func (cs *Clients) Count() (all, well int) {
	for _, c := range cs.list() {
		c.mu.Lock()
		if all++; c.condition == subscribed {
			well++
		}
		c.mu.Unlock()
	}
	return all, well
}
