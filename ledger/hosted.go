package ledger

import (
	"cmp"
	"slices"

	"tributary/dialect/schema"
)

// HostedBy lists by name the tables of a database that a cluster hosts, also those that lost their name to a rival.
func (v *View) HostedBy(db, cluster string) (tables []*schema.Table) {
	for g, h := range v.hosts {
		if t := v.TableOf(g); t != nil && t.Database == db && slices.Contains(h.clusters, cluster) {
			tables = append(tables, t)
		}
	}
	slices.SortFunc(tables, func(a, b *schema.Table) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Generation, b.Generation))
	})
	return tables
}
