package ledger

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
)

const typeDistribution = "distribution"

// Distribution says which clusters take a table's new rows. It goes by names, as the table need not exist yet.
type Distribution struct {
	Database string   `json:"dbms"`
	Table    string   `json:"table"`
	Clusters []string `json:"dest"`
	// Key is the column whose value chooses among the clusters, if there is one.
	Key string `json:"key,omitempty"`
}

type distributionBody struct {
	Distribution
	Life int `json:"life"`
}

func (b *distributionBody) relation() relation  { return relation{b.Table, b.Database, b.Life} }
func (b *distributionBody) stands(v *View) bool { return b.relation().stands(v) }

func (b *distributionBody) id() string {
	if len(b.Clusters) == 0 {
		return ""
	}
	return b.relation().idAs(typeDistribution)
}

func (b *distributionBody) fold(v *View, r *record) {
	if winner, ok := latest[*distributionBody](v, r.key()); ok {
		v.distributions[b.relation()] = winner.Distribution
	} else {
		delete(v.distributions, b.relation())
	}
}

// Distribution finds the policy for a table. Its own beats that for every table.
// Retired clusters are left out, and a policy that names no others is none.
func (v *View) Distribution(db, table string) (Distribution, bool) {
	for _, name := range []string{table, schema.EveryTable} {
		d := v.distributions[v.relation(db, name)]
		if len(v.retired) > 0 {
			d.Clusters = without(d.Clusters, v.RetiredCluster)
		}
		if len(d.Clusters) > 0 {
			return d, true
		}
	}
	return Distribution{}, false
}

// DistributedTo lists, as DATABASE.TABLE, the policies that name a cluster.
func (v *View) DistributedTo(cluster string) (tables []string) {
	for of, d := range v.distributions {
		if of.stands(v) && slices.Contains(d.Clusters, cluster) {
			tables = append(tables, d.Database+"."+d.Table)
		}
	}
	slices.Sort(tables)
	return tables
}

// PutDistribution sets the policy for its table. Neither that nor its database need exist yet, but the clusters must.
func PutDistribution(d Distribution) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		for i, cluster := range d.Clusters {
			if !slices.Contains(v.Clusters(), cluster) {
				return nil, pgerr.New(pgerr.UndefinedObject, "cluster %q does not exist", cluster).WithDetail("The clusters are %q.", v.Clusters())
			}
			if slices.Contains(d.Clusters[:i], cluster) {
				return nil, pgerr.New(pgerr.DuplicateObject, "cluster %q is named twice", cluster)
			}
		}
		return []edit{put(typeDistribution, &distributionBody{d, v.Life(d.Database)})}, nil
	}}
}

// DropDistribution removes the policy that names a table, or every table.
func DropDistribution(db, table string) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		d, ok := v.distributions[v.relation(db, table)]
		if !ok {
			return nil, pgerr.New(pgerr.UndefinedObject, "no distribution policy names table %q of database %q", table, db)
		}
		return []edit{drop(typeDistribution, &distributionBody{d, v.Life(db)})}, nil
	}}
}
