// Package placement says where one logical database is kept, and how it commits.
package placement

import (
	"time"

	"tributary/operator/store"
)

// linger is how long a batch waits for others to share its commit, where that was asked for.
const linger = 5 * time.Millisecond

// Placement is what a connect command asked for. The zero value is the node's default store. Its JSON form is stored.
type Placement struct {
	// Kind is store.SQLite or store.Postgres.
	Kind string `json:"type,omitempty"`
	// Path is the absolute name of a SQLite file that is not in the node's folder.
	Path   string `json:"path,omitempty"`
	Memory bool   `json:"memory,omitempty"`
	// Connection reaches a PostgreSQL server. It may hold a password, so it is never shown.
	Connection string `json:"connection,omitempty"`
	// Database is the PostgreSQL database, if that is not named after the logical one.
	Database string `json:"database,omitempty"`
	// Lingers lets batches wait to share a commit, and Unsynced acknowledges one before it is on the disk.
	Lingers  bool `json:"lingers,omitempty"`
	Unsynced bool `json:"unsynced,omitempty"`

	Disconnected bool `json:"disconnected,omitempty"`
}

// Linger is how long a batch waits for others.
func (p Placement) Linger() time.Duration {
	if p.Lingers {
		return linger
	}
	return 0
}

// Status is a database as one operator has it.
type Status struct {
	Placement
	Place store.Place
	// Made is false until a command or a first row has made it in its place.
	Made bool
}
