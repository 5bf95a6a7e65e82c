package variables

import (
	"context"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/reply"
	"tributary/gateway/settings"
)

func (d *Dictionary) setCommand() *command.Command {
	return &command.Command{
		Name: "set", Usage: "set NAME = VALUE\nset $NAME = VALUE",
		About: "Sets a variable of this node, which keeps it across restarts. A value with blanks goes in quotes. " +
			"SET of a PostgreSQL setting or of a dotted name is SQL.",
		Examples: []string{"set company_name = Acme", "set backup_dir = !data_dir/backup", "set $ANYLOG_SITE = plant_1"},
		Page:     "operations.md#commands",
		Claims: func(a *command.Args) bool {
			name := a.Written("", "=")
			return name.Form == command.Bare && command.IsName(strings.TrimLeft(name.Text, "!$")) &&
				!settings.IsPostgres(name.Text) && (a.Symbol("=") || a.Keyword("to"))
		},
		Read: func(a *command.Args) command.Call {
			name := readName(a)
			_ = a.Symbol("=") || a.Keyword("to")
			value := readValue(a)
			return setting(name, func(context.Context) (string, error) {
				err := d.put(name, value)
				if err == nil && name[0] == '!' && a.Caller.Door == command.Wire {
					a.Caller.Notify("%q is no PostgreSQL setting, so the dictionary variable %s was set", name[1:], name)
				}
				return name + " is set", err
			})
		},
	}
}

func (d *Dictionary) assignCommand() *command.Command {
	return &command.Command{
		Usage: "NAME = VALUE\nNAME = COMMAND",
		About: "Sets a variable to a value, or to the reply of a command. A reply of one value is kept as it is, and a table as a JSON array. " +
			"In JSON a variable may stand in place of a value.",
		Examples: []string{`new_site = {"site": {"name": "north", "company": !company_name}}`, "operators = blockchain get operator bring.ip_port"},
		Page:     "operations.md#commands",
		Claims: func(a *command.Args) bool {
			text := strings.TrimLeft(a.Peek(), "!$")
			end := strings.IndexAny(text, "= \t\r\n")
			return end > 0 && command.IsName(text[:end]) && strings.HasPrefix(strings.TrimSpace(text[end:]), "=")
		},
		Read: func(a *command.Args) command.Call {
			name := readName(a)
			a.Symbol("=")
			var value func(context.Context) (string, error)
			if a.Registry().Find(a.Peek()) != nil {
				a.Caller.Door = command.Wire
				call := a.Command(a.Rest("a command"))
				value = func(ctx context.Context) (string, error) { return replyOf(ctx, call) }
			} else {
				given := readValue(a)
				value = func(context.Context) (string, error) { return given, nil }
			}
			return setting(name, func(ctx context.Context) (string, error) {
				text, err := value(ctx)
				if err != nil {
					return "", err
				}
				return name + " is set", d.put(name, text)
			})
		},
	}
}

// setting keeps the value out of the event log, as it may be a password whatever its name.
func setting(name string, run func(context.Context) (string, error)) command.Call {
	call := command.Act(run)
	call.Logged = "set " + name
	return call
}

func readValue(a *command.Args) string {
	value := a.Value("a value")
	if checkJSON(a, value); !a.AtEnd() && !strings.HasPrefix(a.Peek(), ";") {
		a.Fail(pgerr.New(pgerr.SyntaxError, "more words follow the value, which is no command").WithHint("Put a value with blanks in quotes."))
	}
	if value.Form == command.Group {
		return "(" + value.Text + ")"
	}
	return value.Text
}

// replyOf runs a call, and gives its reply as one text.
func replyOf(ctx context.Context, call command.Call) (string, error) {
	reader, err := call.Run(ctx)
	if err != nil {
		return "", err
	}
	in := types.Context{Zone: datetime.UTC}
	objects := reply.NewObjects(call.Columns, in)
	var text, first []byte
	count := 0
	err = rows.Each(reader, func(chunk []rows.Row) error {
		for _, row := range chunk {
			if count++; count == 1 && len(row) == 1 && !row[0].IsNull() {
				first = types.AppendText([]byte{}, call.Columns[0].Type, row[0], in)
			}
			if call.Media != "" {
				text = append(append(text, '\n'), row[0].Str()...)
			} else {
				text = objects.AppendRow(append(text, ','), row)
			}
		}
		if len(text) > maxBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "a reply of more than %d MB cannot be kept in a variable", maxBytes>>20)
		}
		return nil
	})
	joined := string(text[min(1, len(text)):])
	switch {
	case call.Media != "":
		return joined, err
	case count == 1 && first != nil:
		return string(first), err
	}
	return "[" + joined + "]", err
}
