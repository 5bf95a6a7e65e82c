package variables

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tributary/dialect/rows"
	"tributary/gateway/command"
)

// Commands is the family.
func Commands(d *Dictionary) []*command.Command {
	return []*command.Command{d.setCommand(), d.assignCommand(), d.getCommand(), d.listCommand(), d.unsetCommand()}
}

// readName takes NAME, !NAME or $NAME, and gives it with its sign.
func readName(a *command.Args) string {
	word := a.Written("a variable's name", "=")
	name := word.Text
	if !strings.HasPrefix(name, "$") {
		name = "!" + strings.TrimPrefix(name, "!")
	}
	if word.Form != command.Bare || !command.IsName(name[1:]) {
		a.Failf("%q is not a variable's name, which has letters, digits and _, and no digit first", word.Text)
	}
	return name
}

func (d *Dictionary) getCommand() *command.Command {
	return &command.Command{
		Name: "get", Usage: "get !NAME\nget $NAME",
		About: "Shows the value of a dictionary or an environment variable. " +
			"That of a name with \"password\" or \"secret\" in it is masked, as is a password within a value.",
		Examples: []string{"get !data_dir", "get !company_name", "get $ANYLOG_SITE"},
		Claims:   func(a *command.Args) bool { return a.Symbol("!") || a.Symbol("$") },
		Read: func(a *command.Args) command.Call {
			name := readName(a)
			return command.Cell(name[1:], command.PlainText, func(context.Context) (string, error) {
				value, ok := d.Get(name)
				if !ok {
					return "", command.Unset(name)
				}
				return d.shown(name, value), nil
			})
		},
	}
}

func (d *Dictionary) listCommand() *command.Command {
	return &command.Command{
		Name: "get dictionary", Usage: "get dictionary [TEXT]",
		About: "Lists the dictionary, or the names in it that contain a text. The node presets data_dir, dbms_dir, watch_dir, node_name " +
			"and ledger_conn, which is the master's address, or empty if there is none. Setting one of these moves nothing.",
		Examples: []string{"get dictionary", "get dictionary _dir"},
		Read: func(a *command.Args) command.Call {
			part := ""
			if !a.AtEnd() {
				part = a.Value("a text").Text
			}
			return command.Table(command.TextColumns("name", "value"), func(context.Context) (list []rows.Row, _ error) {
				all := d.entries()
				for _, name := range slices.Sorted(maps.Keys(all)) {
					if strings.Contains(name[1:], part) {
						list = append(list, command.TextRow(name[1:], d.shown(name, all[name])))
					}
				}
				return list, nil
			})
		},
	}
}

func (d *Dictionary) unsetCommand() *command.Command {
	return &command.Command{
		Name: "unset", Usage: "unset NAME\nunset $NAME",
		About:    "Forgets a variable that a command set. A preset, or the environment's value, shows again.",
		Examples: []string{"unset backup_dir", "unset $ANYLOG_SITE"},
		Read: func(a *command.Args) command.Call {
			name := readName(a)
			return command.Act(func(context.Context) (string, error) { return name + " is unset", d.remove(name) })
		},
	}
}

// checkJSON finds a slip in a JSON value when it is set, and not when it is first used.
func checkJSON(a *command.Args, v command.Value) {
	if v.Form == command.Object {
		if err := json.Unmarshal([]byte(v.Text), new(json.RawMessage)); err != nil {
			a.Failf("the value is not valid JSON: %v", err)
		}
	}
}
