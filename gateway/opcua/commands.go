package opcua

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
)

const sourceOptions = "[and node = ID] [and depth = N] [and properties = true] [and max_nodes = N] [and user = U and password = P] [and clear_password = true] " +
	"[and security = encrypt|sign|none] [and policy = NAME] [and cert_file = FILE and key_file = FILE] [and server_cert_file = FILE | server_fingerprint = SHA256]"

// Commands browse servers, and start, list and end clients.
func Commands(cs *Clients) []*command.Command {
	return []*command.Command{cs.structCommand(), cs.runCommand(), cs.getCommand(), cs.exitCommand()}
}

func (cs *Clients) structCommand() *command.Command {
	return &command.Command{
		Name: "get opcua struct", Usage: "get opcua struct where url = URL " + sourceOptions, Page: "opcua.md#browsing",
		About:    "Lists the objects and variables of an OPC UA server, each with the path that a client would give it below its namespace.",
		Examples: []string{"get opcua struct where url = opc.tcp://127.0.0.1:4840 and depth = 2"},
		Read: func(a *command.Args) command.Call {
			s := readSource(a, a.Where())
			return command.Table(command.TextColumns("path", "class", "node"), func(ctx context.Context) (list []rows.Row, err error) {
				c, err := cs.connect(ctx, s, a.Caller.Notify)
				if err != nil {
					return nil, err
				}
				c.Close()
				for _, n := range c.nodes {
					if n.Variable {
						list = append(list, command.TextRow(n.Path, "variable", n.PrintedID()))
					} else if n.Path != "" {
						list = append(list, command.TextRow(n.Path, "object", n.PrintedID()))
					}
				}
				return list, nil
			})
		},
	}
}

func (cs *Clients) runCommand() *command.Command {
	return &command.Command{
		Name: "run opcua client", Page: "opcua.md#clients",
		Usage: "run opcua client where url = URL and dbms = D and namespace = PATH [and table = T] [and interval = MILLISECONDS] " + sourceOptions,
		About: "Puts an OPC UA server's hierarchy in the namespace and stores the values of its variables, also after a restart. " +
			"Given again with the same namespace, it changes that client, which browses anew. Values are stored with the rights of the user who last gave it.",
		Examples: []string{`run opcua client where url = opc.tcp://127.0.0.1:4840 and node = "ns=2;s=Plant" and dbms = my_data and namespace = acme/plant`},
		Read: func(a *command.Args) command.Call {
			s := readSettings(a)
			return command.Act(func(ctx context.Context) (string, error) { return cs.run(ctx, s, a.Caller.Notify) })
		},
	}
}

func (cs *Clients) getCommand() *command.Command {
	columns := slices.Concat(command.CountColumns("id"), command.TextColumns("url", "node", "user", "security", "policy", "namespace", "dbms", "table", "state"),
		command.CountColumns("variables", "refused", "stored", "rejected", "repeated", "overflows"), command.TextColumns("last_error", "owner"))
	return &command.Command{
		Name: "get opcua client", Usage: "get opcua client [where id = N]", Page: "opcua.md#clients",
		About:    "Lists this node's OPC UA clients, with what each has stored since it started and its last error.",
		Examples: []string{"get opcua client"},
		Read: func(a *command.Args) command.Call {
			number := a.Where().Int("id", 0, 1, 1<<31-1)
			return command.Table(columns, func(context.Context) (list []rows.Row, err error) {
				for _, c := range cs.list() {
					if number == 0 || number == c.Number {
						list = append(list, c.row())
					}
				}
				if number > 0 && list == nil {
					return nil, noClient(number)
				}
				return list, nil
			})
		},
	}
}

func (c *client) row() rows.Row {
	p := c.progress()
	row := append(rows.Row{types.NewInt(int64(c.Number))},
		command.TextRow(c.URL, c.Node, c.User, string(c.Security), p.policy, string(c.Namespace), c.Database, c.Table, string(p.condition()))...)
	for _, count := range []int64{int64(p.variables), int64(p.refused), p.stored, p.rejected, p.repeated, p.overflows} {
		row = append(row, types.NewInt(count))
	}
	if p.lastError == "" {
		return append(row, types.Null, types.NewStr(c.Owner.Name))
	}
	return append(row, command.TextRow(p.lastError, c.Owner.Name)...)
}

func (cs *Clients) exitCommand() *command.Command {
	return &command.Command{
		Name: "exit opcua client", Usage: "exit opcua client N", Page: "opcua.md#clients",
		About:    "Ends an OPC UA client for good. Its table and its part of the namespace stay.",
		Examples: []string{"exit opcua client 1"},
		Read: func(a *command.Args) command.Call {
			text := a.Value("the client's number").Text
			number, err := strconv.Atoi(text)
			if err != nil {
				a.Failf("expected the client's number, not %q", text)
			}
			return command.Act(func(context.Context) (string, error) {
				return fmt.Sprintf("opcua client %d has ended", number), cs.exit(number)
			})
		},
	}
}
