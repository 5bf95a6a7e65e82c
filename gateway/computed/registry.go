package computed

import (
	"slices"
	"sync"

	"tributary/ledger"
)

// Set is the computed tables that one database has at one moment. It never changes, and nil is empty.
type Set struct{ tables []*Table }

// Tables lists them in the order in which they were added.
func (s *Set) Tables() []*Table {
	if s == nil {
		return nil
	}
	return s.tables
}

// Find gives a table, or nil.
func (s *Set) Find(schema, name string) *Table {
	for _, t := range s.Tables() {
		if t.Name == name && t.Schema() == schema {
			return t
		}
	}
	return nil
}

// Registry is a node's computed tables. The zero value is ready, and is safe for concurrent use.
type Registry struct {
	mu sync.RWMutex
	// sets has one for each local database, and under "" that of all the others.
	sets map[string]*Set
}

// In gives a database's tables. It is the same pointer until they change.
func (r *Registry) In(database string) *Set {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if local := r.sets[database]; local != nil {
		return local
	}
	return r.sets[""]
}

// Add adds tables. Each takes the place of any that has its name.
func (r *Registry) Add(tables ...*Table) {
	for _, t := range tables {
		r.replace(t, t)
	}
}

// replace takes out the table that has old's name, and puts others in.
func (r *Registry) replace(old *Table, with ...*Table) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sets == nil {
		r.sets = map[string]*Set{}
	}
	databases := []string{old.Database}
	if old.Database == "" {
		databases = append(databases, ledger.LocalDatabases...)
	}
	for _, database := range databases {
		others := slices.DeleteFunc(slices.Clone(r.sets[database].Tables()), func(t *Table) bool {
			return t.Name == old.Name && t.Database == old.Database
		})
		r.sets[database] = &Set{append(others, with...)}
	}
}
