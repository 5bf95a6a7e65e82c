package session

import (
	"math/rand/v2"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/gateway/distribution"
	"tributary/gateway/fanout"
)

// destinations chooses the clusters for a table's new rows. There are several only under a distribution key.
func (x *execution) destinations(s *fanout.Statement, t *schema.Table) ([]string, error) {
	hosts, err := s.Hosts(t.Ref())
	if err != nil {
		return nil, err
	}
	layout, ok := distribution.Of(s.View, t.Database, t.Name, t, hosts)
	switch {
	case !ok || s.Within != nil || x.Settings().Cluster != "":
		cluster, err := x.destination(s, t, hosts)
		return []string{cluster}, err
	case layout.Key != "":
		return layout.Clusters, nil
	}
	// A transaction block can write to only one cluster.
	for _, written := range x.tx.writes.Clusters() {
		if slices.Contains(layout.Clusters, written) {
			return []string{written}, nil
		}
	}
	return []string{layout.Clusters[rand.IntN(len(layout.Clusters))]}, nil
}

// placeByKey tells which of its destinations takes a row. In a table without the key's column, the key is NULL.
func placeByKey(s *fanout.Statement, t *schema.Table) func(rows.Row) int {
	layout, _ := distribution.Of(s.View, t.Database, t.Name, t, nil)
	at := t.Named(layout.Key)
	return func(row rows.Row) int {
		if at < 0 {
			return layout.Place("")
		}
		return layout.Place(distribution.OfValue(t.Columns[at].Type, row[at]))
	}
}
