package replica

import (
	"reflect"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/database"
)

// RecordFile is in the node's folder. It lies apart from the stores, so that it can tell when one has gone back in time.
const RecordFile = "replicas.json"

// records is by the databases' names. Its JSON form is stored.
type records map[string]record

// record is what a node remembers of one life of a database.
type record struct {
	Life int `json:"life"`
	// Level says that the store has caught up with the cluster at some time, and has only gained since.
	Level bool `json:"level,omitempty"`
	// Vector is no more than the store held.
	Vector batch.Vector `json:"vector,omitempty"`
	// Lost lists the tables that the cluster was said to host, and that no replica had.
	Lost []tree.Generation `json:"lost,omitempty"`
}

// remember replaces a database's record, durably, unless that is of a later life.
func (r *Replicator) remember(name string, next record) error {
	if len(next.Vector) == 0 {
		next.Vector = nil
	}
	if len(next.Lost) == 0 {
		next.Lost = nil
	}
	if reflect.DeepEqual(r.records.Get()[name], next) {
		return nil
	}
	return r.records.Update(func(all *records) error {
		if *all == nil {
			*all = records{}
		}
		if (*all)[name].Life <= next.Life {
			(*all)[name] = next
		}
		return nil
	})
}

// assess decides whether a store can be trusted before any peer has been heard.
func (m *mirror) assess(held Held, view *ledger.View) error {
	was, vector := m.records.Get()[m.name], vectorOf(held.DB)
	now := record{Life: m.life, Vector: vector}
	if was.Life == m.life {
		now.Level, now.Lost = was.Level && !held.Vanished && vector.Covers(was.Vector), was.Lost
	} else if locked(m, func() bool { return m.returning }) {
		// The node may be new, wiped or restored from a backup.
		now.Level = len(view.HostedBy(m.name, m.Node.Cluster)) == 0
	} else {
		// The database is new, or the cluster had no other operator until now.
		now.Level = len(m.lacking(view, held.DB)) == 0
	}
	if was.Life == m.life && was.Level && !now.Level {
		m.Log.Warn("a store holds less than it did, and is not read until it has caught up with its cluster", "database", m.name)
	}
	// A record that only trails can wait, so that a full disk does not keep the store from being read.
	if err := m.remember(m.name, now); err != nil && (was.Life != m.life || was.Level != now.Level) {
		return err
	}
	m.update(func() {
		m.open, m.trouble, m.db, m.level, m.lost, m.links = true, nil, held.DB, now.Level, now.Lost, map[string]*link{}
	})
	return nil
}

// lacking lists the replicated tables that the cluster hosts, and that a store does not have.
func (m *mirror) lacking(view *ledger.View, db *database.Database) (tables []tree.Generation) {
	var stored []*schema.Table
	if db != nil {
		stored = db.Tables()
	}
	for _, def := range view.HostedBy(m.name, m.Node.Cluster) {
		if !def.Registered && !slices.ContainsFunc(stored, func(t *schema.Table) bool { return t.Generation == def.Generation }) {
			tables = append(tables, def.Generation)
		}
	}
	return tables
}

// save writes the record of a store that is open.
func (m *mirror) save() error {
	m.mu.Lock()
	open, now := m.open, record{Life: m.life, Level: m.level, Vector: vectorOf(m.db), Lost: m.lost}
	m.mu.Unlock()
	if !open {
		return nil
	}
	return m.remember(m.name, now)
}
