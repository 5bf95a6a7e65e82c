package ledger

import (
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

const typeCluster = "cluster"

// clusterBody declares a cluster or, with a parent, that it hosts one table.
type clusterBody struct {
	Name    string        `json:"name"`
	Company string        `json:"company,omitempty"`
	Parent  string        `json:"parent,omitempty"`
	Table   []hostedTable `json:"table,omitempty"`
}

type hostedTable struct {
	Database   string          `json:"dbms"`
	Name       string          `json:"name"`
	Status     string          `json:"status"`
	Generation tree.Generation `json:"generation"`
}

// hosts holds the first standing entry of each cluster that hosts a table, by clock.
type hosts struct {
	records  []*record
	clusters []string
}

func clusterID(name string) string { return policyID(typeCluster, "name", name) }

func hosting(t *schema.Table, cluster string) *clusterBody {
	return &clusterBody{Name: cluster, Parent: clusterID(cluster), Table: []hostedTable{{t.Database, t.Name, "active", t.Generation}}}
}

func (b *clusterBody) id() string {
	switch len(b.Table) {
	case 0:
		return clusterID(b.Name)
	case 1:
		return uniqueID(typeCluster, b.Name, string(b.Table[0].Generation))
	}
	return ""
}

func (b *clusterBody) stands(v *View) bool {
	return !v.RetiredCluster(b.Name) && (len(b.Table) == 0 || v.TableOf(b.Table[0].Generation) != nil)
}

func (b *clusterBody) fold(v *View, r *record) {
	if len(b.Table) == 0 {
		return
	}
	g := b.Table[0].Generation
	h := hosts{records: without(v.hosts[g].records, func(old *record) bool { return old.ID == r.ID })}
	if live := v.typedRevisions(r.key()); len(live) > 0 && !v.RetiredCluster(b.Name) {
		h.records = inserted(h.records, slices.MinFunc(live, byClock), byClock)
	}
	for _, host := range h.records {
		h.clusters = append(h.clusters, host.body.(*clusterBody).Name)
	}
	v.hosts[g] = h
}

// Hosts lists the clusters that may hold rows of a table, the first to host it first.
func (v *View) Hosts(g tree.Generation) []string {
	if v.Dropped(g) {
		return nil
	}
	return slices.Clip(v.hosts[g].clusters)
}

// Host records that a cluster holds rows of t, unless that is known. It fails with 40001 if t has been dropped.
func Host(t *schema.Table, cluster string) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		switch {
		case v.Dropped(t.Generation):
			return nil, overtaken("table", t.Name)
		case v.RetiredCluster(cluster):
			return nil, v.CheckServing(Node{Cluster: cluster})
		case slices.Contains(v.Hosts(t.Generation), cluster):
			return nil, nil
		}
		return []edit{put(typeCluster, hosting(t, cluster))}, nil
	}}
}

// Unhost records that a cluster holds no rows of t any more.
func Unhost(t *schema.Table, cluster string) Change {
	return Change{func(*View, int64) ([]edit, error) {
		return []edit{drop(typeCluster, hosting(t, cluster))}, nil
	}}
}
