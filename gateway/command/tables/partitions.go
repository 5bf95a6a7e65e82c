package tables

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/ledger"
	"tributary/operator/remote"
)

// listPartitions gives the rules and then the partitions.
func (f family) listPartitions(ctx context.Context, s scope, user access.User) (reply []rows.Row, err error) {
	view := f.View()
	for _, rule := range rulesFor(view, s) {
		reply = append(reply, rows.Row{types.NewStr(rule.Database), types.NewStr(rule.Table), types.NewStr(rule.Column), types.NewStr(interval(rule)),
			types.Null, types.Null, types.Null, types.Null, types.NewStr("rule")})
	}
	tables, err := s.readable(view, user)
	if err != nil && (reply == nil || pgerr.Is(err, pgerr.InsufficientPrivilege)) { // a rule may name what does not exist yet
		return nil, err
	}
	holdings := f.holdings(ctx, view, tables, remote.Survey{Database: s.database, Table: s.table})
	for _, t := range tables {
		for _, h := range holdings {
			stored, err := f.storedIn(h, view, t)
			if err != nil {
				return nil, err
			}
			if stored != nil {
				reply = append(reply, partitionRows(t, h.Cluster, stored.Partitions)...)
			}
		}
	}
	return reply, nil
}

// rulesFor lists the rules within s. Those of a single table are its own, or else the one for every table.
func rulesFor(view *ledger.View, s scope) (rules []schema.PartitionRule) {
	var general []schema.PartitionRule
	for _, rule := range view.PartitionRules() {
		if s.covers(rule.Database, rule.Table) {
			rules = append(rules, rule)
		} else if rule.Database == s.database && rule.Table == schema.EveryTable {
			general = append(general, rule)
		}
	}
	if t := view.Table(s.database, s.table); rules == nil && t != nil && view.Partitioning(t) != nil {
		return general
	}
	return rules
}

func partitionRows(t *schema.Table, cluster string, partitions []remote.StoredPartition) (reply []rows.Row) {
	for _, p := range partitions {
		column := types.Null
		if at := t.Position(p.Column); at >= 0 {
			column = types.NewStr(t.Columns[at].Name)
		}
		reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), column, types.Null, types.NewStr(cluster),
			types.NewStr(p.Name), types.NewInt(p.Range.From), types.NewInt(p.Range.To), types.NewStr(string(p.State))})
	}
	return reply
}
