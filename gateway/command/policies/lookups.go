package policies

import (
	"context"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gossip"
	"tributary/ledger"
	"tributary/ledger/lookup"
)

// LookUps is the Look-ups family.
func LookUps(gateway Gateway, g *gossip.Gossip) []*command.Command {
	f := family{gateway, g}
	return []*command.Command{{
		Name: "blockchain get", Public: true,
		Usage: "blockchain get TYPE|(TYPE, ...)|* [where CONDITION] [bring[.MODIFIER ...] [KEY] \"TEXT\" ... [separator = TEXT]]",
		About: "Looks up policies in this node's ledger, and gives them as a JSON list, oldest first. A condition compares paths such as name, " +
			"table[dbms] or [a][b] by =, ==, !=, <, <=, >, >=, contains or startwith, and may use and, or and parentheses. " +
			"bring gives parts of them instead. Its modifiers combine: table, json, list, count, ip_port, unique, sort, first, recent, min, max and null.",
		Examples: []string{
			"blockchain get table where dbms = my_data",
			"blockchain get cluster where table[dbms] = my_data and table[name] = ping_sensor bring [cluster][name] separator = ,",
			"blockchain get (operator, query) bring.table.sort [*] [name] [ip]:[port]",
			"blockchain get operator where [name] startwith operator or [name] == query bring.ip_port",
			"blockchain get * bring.count",
		},
		Page: "ledger.md#look-ups",
		Read: func(a *command.Args) command.Call {
			q, err := lookup.ParseQuery(rest(a))
			return f.lookUp(a, q, err, func(ledger.Policy) bool { return true })
		},
	}, {
		Name: "blockchain get root policies", Public: true,
		Usage: "blockchain get root policies [include|exclude TYPE ...] [where CONDITION] [bring ...]",
		About: "Looks up the policies that have no parent. include keeps only those types, and exclude leaves them out. " +
			"The rest is as in blockchain get.",
		Examples: []string{"blockchain get root policies include cluster"},
		Page:     "ledger.md#look-ups",
		Read: func(a *command.Args) command.Call {
			q, excluded, err := lookup.ParseRoots(rest(a))
			return f.lookUp(a, q, err, func(p ledger.Policy) bool {
				return slices.Contains([]string{"", "null", `""`}, string(p.Field("parent"))) && !slices.Contains(excluded, p.Type)
			})
		},
	}}
}

// rest hands what is left of a command to the look-up language.
func rest(a *command.Args) (string, lookup.Variables) {
	text := a.Peek()
	a.Skip(len(text))
	return text, func(word string) (string, error) {
		return a.Expanded(command.Value{Text: word}).Text, nil // a keeps any error
	}
}

func (f family) lookUp(a *command.Args, q *lookup.Query, err error, keep func(ledger.Policy) bool) command.Call {
	if a.Fail(err); a.Failed() {
		return command.Call{}
	}
	found := func() []lookup.Row { return q.Bring.Rows(f.selected(q, keep)) }
	text := func(context.Context) (string, error) { return q.Bring.Text(found()), nil }
	switch q.Bring.Format() {
	case lookup.Table:
		return command.Table(command.TextColumns(q.Bring.Columns()...), func(context.Context) ([]rows.Row, error) { return tableOf(found()), nil })
	case lookup.Count:
		return command.Cell("count", command.PlainText, text)
	case lookup.Text:
		return command.Cell("value", command.PlainText, text)
	}
	return command.Cell("policies", command.JSON, text)
}

func tableOf(found []lookup.Row) []rows.Row {
	table := make([]rows.Row, len(found))
	for i, row := range found {
		for _, v := range row {
			cell := types.Null
			if !v.IsNull() {
				cell = types.NewStr(v.Text())
			}
			table[i] = append(table[i], cell)
		}
	}
	return table
}
