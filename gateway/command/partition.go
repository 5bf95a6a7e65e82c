package command

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/ledger"
)

var partition = &Command{
	Name:    "partition",
	Usage:   "partition DATABASE TABLE|* using COLUMN by [N] hour|day|week|month|year",
	Columns: textColumns("dbms", "table", "column", "interval"),
	Changes: true,
	read: func(words []word) (Action, error) {
		rule, err := readRule(words)
		return func(ctx context.Context, node Node) ([]rows.Row, error) { return publishRule(ctx, node, rule) }, err
	},
}

// longest bounds a rule's count: partitions restart with each larger unit, and their names give the count two digits.
var longest = map[schema.Unit]int{schema.Hour: 24, schema.Day: 31, schema.Week: 4, schema.Month: 12, schema.Year: 99}

func readRule(words []word) (rule schema.PartitionRule, err error) {
	if len(words) < 6 || len(words) > 7 || !words[2].is("using") || !words[4].is("by") {
		return rule, syntaxError("the partition command is malformed")
	}
	unit := words[len(words)-1]
	rule = schema.PartitionRule{Database: words[0].name(), Table: words[1].name(), Column: words[3].name(),
		Count: 1, Unit: schema.Unit(strings.TrimSuffix(unit.name(), "s"))}
	most, known := longest[rule.Unit]
	switch {
	case rule.Database == "" || rule.Table == "" || rule.Column == "":
		return rule, syntaxError("a name cannot be empty")
	case !known:
		return rule, syntaxError("%q is not a unit of time to partition by", unit.text)
	case len(words) == 7:
		if rule.Count, err = strconv.Atoi(words[5].text); err != nil || rule.Count < 1 || rule.Count > most {
			return rule, pgerr.New(pgerr.InvalidParameterValue, "a partition spans from 1 to %d %ss, not %q", most, rule.Unit, words[5].text)
		}
	}
	return rule, nil
}

func publishRule(ctx context.Context, node Node, rule schema.PartitionRule) ([]rows.Row, error) {
	if t := node.View().Table(rule.Database, rule.Table); t != nil && rule.Table != schema.EveryTable {
		if err := checkRule(rule, t); err != nil {
			return nil, err
		}
	}
	interval := fmt.Sprintf("%d %s", rule.Count, rule.Unit)
	if rule.Count > 1 {
		interval += "s"
	}
	reply := rows.Row{types.NewStr(rule.Database), types.NewStr(rule.Table), types.NewStr(rule.Column), types.NewStr(interval)}
	return []rows.Row{reply}, node.Publish(ctx, ledger.PutPartitionRule(rule))
}

// checkRule says why a rule cannot apply to the table that it names.
func checkRule(rule schema.PartitionRule, t *schema.Table) error {
	if rule.For(t) != nil {
		return nil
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
