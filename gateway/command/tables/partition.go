package tables

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/ledger"
)

// partitionCommand sets a rule.
func partitionCommand(gateway *session.Gateway) *command.Command {
	return &command.Command{
		Name:  "partition",
		Usage: "partition DATABASE TABLE|* using COLUMN by [N] hour|day|week|month|year",
		About: "Splits a table's new rows by time, on every operator. The table need not exist yet, and its own rule beats that for *. " +
			"A table with a unique key that lacks the column is left whole by * and cannot be named.",
		Examples: []string{"partition my_data * using insert_timestamp by 1 week", "partition my_data ping_sensor using timestamp by 1 day"},
		Page:     "operations.md#partitions",
		Read: func(a *command.Args) command.Call {
			rule := readRule(a)
			return command.Table(command.TextColumns("dbms", "table", "column", "interval"), func(ctx context.Context) ([]rows.Row, error) {
				return publishRule(ctx, gateway, rule)
			}).Changing()
		},
	}
}

// longest bounds a rule's count: partitions restart with each larger unit, and their names give the count two digits.
var longest = map[schema.Unit]int{schema.Hour: 24, schema.Day: 31, schema.Week: 4, schema.Month: 12, schema.Year: 99}

func readRule(a *command.Args) schema.PartitionRule {
	rule := schema.PartitionRule{Database: a.Name("a database"), Table: a.Name("a table")}
	a.Expect("using")
	rule.Column = a.Name("a column")
	a.Expect("by")
	count, unit := "1", a.Name("a unit of time")
	if !a.AtEnd() {
		count, unit = unit, a.Name("a unit of time")
	}
	rule.Unit = schema.Unit(strings.TrimSuffix(unit, "s"))
	most, known := longest[rule.Unit]
	if !known {
		a.Failf("%q is not a unit of time to partition by", unit)
	}
	if rule.Count, _ = strconv.Atoi(count); rule.Count < 1 || rule.Count > most {
		a.Fail(pgerr.New(pgerr.InvalidParameterValue, "a partition spans from 1 to %d %ss, not %q", most, rule.Unit, count))
	}
	return rule
}

func publishRule(ctx context.Context, gateway *session.Gateway, rule schema.PartitionRule) ([]rows.Row, error) {
	if t := gateway.View().Table(rule.Database, rule.Table); t != nil && rule.Table != schema.EveryTable {
		if err := checkRule(rule, t); err != nil {
			return nil, err
		}
	}
	return []rows.Row{command.TextRow(rule.Database, rule.Table, rule.Column, interval(rule))}, gateway.Publish(ctx, ledger.PutPartitionRule(rule))
}

func interval(rule schema.PartitionRule) string {
	if rule.Count == 1 {
		return "1 " + string(rule.Unit)
	}
	return fmt.Sprintf("%d %ss", rule.Count, rule.Unit)
}

// checkRule says why a rule cannot apply to the table that it names.
func checkRule(rule schema.PartitionRule, t *schema.Table) error {
	if rule.For(t) != nil {
		return nil
	}
	if err := t.Changeable(); err != nil {
		return err
	}
	at := t.Named(rule.Column)
	if at < 0 {
		return pgerr.New(pgerr.UndefinedColumn, "column %q of relation %q does not exist", rule.Column, t.Name)
	}
	for _, key := range t.Keys() {
		if !key.Has(t.Columns[at].ID) {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot partition table %q by column %q", t.Name, rule.Column).
				WithDetail("Its unique key %q lacks that column, and a key must hold across the whole table.", key.Name)
		}
	}
	return pgerr.New(pgerr.DatatypeMismatch, "cannot partition by column %q of type %s", rule.Column, t.Columns[at].Type).
		WithHint("Use a column of type date, timestamp or timestamptz.")
}
