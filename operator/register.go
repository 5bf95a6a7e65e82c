package operator

import (
	"maps"
	"slices"

	"tributary/operator/placement"
)

const registerFile = "databases.json"

// register lists the databases that this node has made or placed. With it the node finds
// those that were dropped while it was off, and never touches one that it did not make.
type register map[string]entry

// entry is zero for a name of which the node knows nothing.
type entry struct {
	// Life is which database of that name was made here, as the ledger counts them, or 0 if none is.
	Life int `json:"life,omitempty"`
	placement.Placement
}

// all must not be changed.
func (d *databases) all() register { return d.register.Get() }

func (d *databases) entry(name string) entry { return d.all()[name] }

// names lists the databases that this node has made.
func (d *databases) names() []string {
	all := d.all()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return all[name].Life == 0 })
}

// record changes a database's entry, durably. The caller has its turn.
func (d *databases) record(name string, e entry) error {
	if d.entry(name) == e {
		return nil
	}
	return d.register.Update(func(r *register) error {
		if *r == nil {
			*r = register{}
		}
		if (*r)[name] = e; e == (entry{}) {
			delete(*r, name)
		}
		return nil
	})
}
