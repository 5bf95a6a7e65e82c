// Package distribution applies the ledger's distribution policies, alike to rows that come by SQL and as JSON.
package distribution

import (
	"crypto/md5"
	"encoding/binary"

	"tributary/dialect/schema"
	"tributary/ledger"
)

// Layout is how rows are dealt. Its JSON form is stored with receipts.
type Layout struct {
	Clusters []string `json:"dest"`
	// Key is the column whose value chooses a row's cluster. Without one, a request goes whole to any of them.
	Key string `json:"key,omitempty"`
}

// Only is the layout of one cluster.
func Only(cluster string) Layout { return Layout{Clusters: []string{cluster}} }

// Of gives the layout that a policy sets for a table, if one does. t is nil if the table does not exist yet.
// A unique key holds only within one cluster, so a table with one is never spread, and stays with its first host.
func Of(view *ledger.View, database, name string, t *schema.Table, hosts []string) (_ Layout, ok bool) {
	policy, ok := view.Distribution(database, name)
	unique := t != nil && len(t.Keys()) > 0
	switch {
	case !ok || unique && len(hosts) > 0:
		return Layout{}, false
	case unique || len(policy.Clusters) == 1:
		return Only(policy.Clusters[0]), true
	}
	return Layout{policy.Clusters, policy.Key}, true
}

// Place gives the position among the clusters of the one that takes a key. It must never change.
func (l Layout) Place(key Key) int {
	sum := md5.Sum([]byte(key))
	return int(binary.BigEndian.Uint32(sum[:]) % uint32(len(l.Clusters)))
}
