package tables

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/gateway/access"
	"tributary/gateway/computed"
	"tributary/gateway/fanout"
	"tributary/gateway/session"
	"tributary/ledger"
	"tributary/operator/remote"
)

// family is the node that the commands act on.
type family struct{ *session.Gateway }

// scope names tables. Either name is empty to stand for all.
type scope struct{ database, table string }

func (s scope) covers(database, table string) bool {
	return (s.database == "" || s.database == database) && (s.table == "" || s.table == table)
}

func checkDatabase(view *ledger.View, name string) error {
	if name == "" || view.HasDatabase(name) || ledger.IsLocal(name) {
		return nil
	}
	return ledger.NoDatabase(name)
}

// tables lists the ledger's tables within s. A name that stands for nothing is an error.
func (s scope) tables(view *ledger.View) (tables []*schema.Table, err error) {
	if err := checkDatabase(view, s.database); err != nil {
		return nil, err
	}
	for _, database := range view.Databases() {
		for _, t := range view.Tables(database) {
			if s.covers(database, t.Name) {
				tables = append(tables, t)
			}
		}
	}
	switch {
	case s.table == "" || len(tables) > 0:
		return tables, nil
	case view.View(s.database, s.table) != nil:
		return nil, pgerr.New(pgerr.WrongObjectType, "%q is not a table", s.table)
	}
	return nil, pgerr.New(pgerr.UndefinedTable, "table %q does not exist", s.table)
}

// readable is tables without those that the user may not read. To name such a one is an error.
func (s scope) readable(view *ledger.View, user access.User) ([]*schema.Table, error) {
	tables, err := s.tables(view)
	if err == nil && s.table != "" {
		err = access.Require(view, user, access.Select, s.database, s.table)
	}
	return slices.DeleteFunc(tables, func(t *schema.Table) bool { return !access.MayRead(view, user, t.Database, t.Name) }), err
}

// one finds the table that both of s's names stand for.
func (s scope) one(view *ledger.View) (*schema.Table, error) {
	if err := ledger.RefuseLocal(s.database); err != nil {
		return nil, err
	}
	tables, err := s.tables(view)
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

// builtIn lists the tables within s of the databases that each node has for itself.
func (f family) builtIn(s scope) (tables []*computed.Table) {
	for _, database := range ledger.LocalDatabases {
		for _, t := range f.Computed.In(database).Tables() {
			if t.Database == database && s.covers(database, t.Name) {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

// holdings asks the clusters that this node speaks for: an operator's own, or else all that host one of the tables.
func (f family) holdings(ctx context.Context, view *ledger.View, tables []*schema.Table, s remote.Survey) []fanout.Holding {
	var clusters []string
	for _, t := range tables {
		clusters = append(clusters, view.Hosts(t.Generation)...)
	}
	clusters = slices.DeleteFunc(clusters, func(cluster string) bool { return f.Cluster != "" && cluster != f.Cluster })
	slices.Sort(clusters)
	return f.Network.Inventory(ctx, view, slices.Compact(clusters), s)
}

// storedIn finds a table in a holding. It gives nil if the cluster does not host it, and never takes a lost table for empty.
func (f family) storedIn(h fanout.Holding, view *ledger.View, t *schema.Table) (*remote.StoredTable, error) {
	hosts := func(v *ledger.View) bool { return slices.Contains(v.Hosts(t.Generation), h.Cluster) }
	switch stored := h.Table(t.Generation); {
	case !hosts(view):
		return nil, nil
	case stored != nil:
		return stored, nil
	case h.Err != nil || !hosts(f.View()):
		return nil, h.Err
	}
	return nil, pgerr.New(pgerr.DataCorrupted, "cluster %q hosts table %q of database %q, but node %q does not have it", h.Cluster, t.Name, t.Database, h.Operator.Name)
}
