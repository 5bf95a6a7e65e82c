package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/operator/placement"
)

const (
	registerFile    = "databases.json"
	registerVersion = 1
)

// register lists the databases that this node has made or placed. With it the node finds
// those that were dropped while it was off, and never touches one that it did not make.
type register struct {
	Version   int              `json:"version"`
	Databases map[string]entry `json:"databases"`
}

// entry is zero for a name of which the node knows nothing.
type entry struct {
	// Life is which database of that name was made here, as the ledger counts them, or 0 if none is.
	Life int `json:"life,omitempty"`
	placement.Placement
}

// all must not be changed.
func (d *databases) all() map[string]entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.entries
}

func (d *databases) entry(name string) entry { return d.all()[name] }

// names lists the databases that this node has made.
func (d *databases) names() []string {
	all := d.all()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return all[name].Life == 0 })
}

// record changes a database's entry, durably.
func (d *databases) record(name string, e entry) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.entries[name] == e {
		return nil
	}
	entries := maps.Clone(d.entries)
	if entries[name] = e; e == (entry{}) {
		delete(entries, name)
	}
	err := writeRegister(d.config.DataDir, entries)
	if err == nil {
		d.entries = entries
	}
	return err
}

func readRegister(dir string) (map[string]entry, error) {
	path := filepath.Join(dir, registerFile)
	var r register
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]entry{}, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err == nil && (r.Version != registerVersion || r.Databases == nil) {
		err = fmt.Errorf("it is not a list of databases in version %d", registerVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return r.Databases, nil
}

// writeRegister replaces the file, durably and all at once.
func writeRegister(dir string, entries map[string]entry) error {
	path := filepath.Join(dir, registerFile)
	text, err := json.Marshal(register{registerVersion, entries})
	if err != nil {
		return err
	}
	draft := path + ".new"
	for _, step := range []func() error{
		func() error { return os.WriteFile(draft, text, 0o600) },
		func() error { return flush(draft) },
		func() error { return os.Rename(draft, path) },
		func() error { return flush(dir) },
	} {
		if err := step(); err != nil {
			return pgerr.New(pgerr.IOError, "could not write %s: %v", path, err)
		}
	}
	return nil
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
