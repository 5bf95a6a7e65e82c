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

// RuleAfterRenaming gives the rule that t needs to go on being split as it is in v,
// if it or its partition column has another name there. A rule for t's new name comes first.
func (v *View) RuleAfterRenaming(t *schema.Table) (rule schema.PartitionRule, needed bool) {
	old := v.TableOf(t.Generation)
	if _, own := v.rules[v.relation(t.Database, t.Name)]; old == nil || own && old.Name != t.Name {
		return rule, false
	}
	was, now := v.Partitioning(old), v.Partitioning(t)
	if was == nil || t.Position(was.Column) < 0 || now != nil && *now == *was {
		return rule, false
	}
	rule = schema.PartitionRule{Database: t.Database, Table: t.Name, Column: t.Columns[t.Position(was.Column)].Name, Count: was.Count, Unit: was.Unit}
	return rule, rule.For(t) != nil
}

// PartitionRules lists the rules by database, even one that does not exist yet, and then by table.
func (v *View) PartitionRules() []schema.PartitionRule {
	var rules []schema.PartitionRule
	for name, rule := range v.rules {
		if name.stands(v) {
			rules = append(rules, rule)
		}
	}
	slices.SortFunc(rules, func(a, b schema.PartitionRule) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Table, b.Table))
	})
	return rules
}

// PutPartitionRule sets the rule for its table. Neither that nor its database need exist yet.
func PutPartitionRule(rule schema.PartitionRule) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		return []edit{put(typePartition, &ruleBody{rule, v.Life(rule.Database)})}, nil
	}}
}
