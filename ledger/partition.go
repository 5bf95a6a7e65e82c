package ledger

import (
	"cmp"
	"slices"

	"tributary/dialect/schema"
)

const typePartition = "partition"

type ruleBody struct {
	schema.PartitionRule
	Life int `json:"life"`
}

func (b *ruleBody) relation() relation  { return relation{b.Table, b.Database, b.Life} }
func (b *ruleBody) id() string          { return b.relation().idAs(typePartition) }
func (b *ruleBody) stands(v *View) bool { return b.relation().stands(v) }

func (b *ruleBody) fold(v *View, r *record) {
	if winner, ok := latest[*ruleBody](v, r.key()); ok {
		v.rules[b.relation()] = winner.PartitionRule
	} else {
		delete(v.rules, b.relation())
	}
}

// Partitioning says how t's new rows are split, or gives nil. A table's own rule beats that for every table.
func (v *View) Partitioning(t *schema.Table) *schema.Partitioning {
	for _, name := range [...]string{t.Name, schema.EveryTable} {
		if rule, ok := v.rules[v.relation(t.Database, name)]; ok {
			return rule.For(t)
		}
	}
	return nil
}

// PartitionRules lists a database's rules by table.
func (v *View) PartitionRules(db string) []schema.PartitionRule {
	var rules []schema.PartitionRule
	for name, rule := range v.rules {
		if name.Database == db && name.stands(v) {
			rules = append(rules, rule)
		}
	}
	slices.SortFunc(rules, func(a, b schema.PartitionRule) int { return cmp.Compare(a.Table, b.Table) })
	return rules
}

// PutPartitionRule sets the rule for its table. Neither that nor its database need exist yet.
func PutPartitionRule(rule schema.PartitionRule) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		return []edit{put(typePartition, &ruleBody{rule, v.Life(rule.Database)})}, nil
	}}
}
