package replica

import (
	"reflect"

	"tributary/dialect/tree"
	"tributary/operator/batch"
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
