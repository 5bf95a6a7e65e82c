package placement

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
)

// Folder is where in a node's own folder its SQLite files lie.
const Folder = "dbms"

// sharedMemory is the file system that lies in RAM. SQLite's own databases in memory cannot be read during a write.
const sharedMemory = "/dev/shm"

// Places turns one node's placements into locations.
type Places struct {
	Default          store.Location
	DataDir, TempDir string
	// Prefix goes before the names of PostgreSQL databases that are named after the logical ones.
	Prefix string

	mu sync.Mutex
	// memory is the folder of the databases in memory, once there is one.
	memory string
}

// Locate gives a database's location.
func (ps *Places) Locate(name string, p Placement) (store.Location, error) {
	own := sqlite.Folder(filepath.Join(ps.DataDir, Folder))
	switch {
	case p.Kind == "":
		return ps.Default, nil
	case p.Kind == store.Postgres:
		return postgres.Server{URL: p.Connection, Prefix: ps.Prefix, Database: p.Database, Unsynced: p.Unsynced}, nil
	case p.Memory:
		folder, err := ps.memoryFolder()
		return inMemory{sqlite.File{Path: sqlite.Folder(folder).Path(name), Unsynced: true}}, err
	case p.Path == "":
		return sqlite.File{Path: own.Path(name), Unsynced: p.Unsynced}, nil
	case within(ps.DataDir, p.Path) && !within(string(own), p.Path):
		return nil, pgerr.New(pgerr.InvalidParameterValue, "%s is among the node's own files", p.Path).
			WithHint("Use a path in %s, or outside %s.", own, ps.DataDir)
	}
	return sqlite.File{Path: p.Path, Unsynced: p.Unsynced}, nil
}

func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

type inMemory struct{ sqlite.File }

func (inMemory) Place(name string) store.Place {
	return store.Place{Kind: store.SQLite, Address: "memory:" + name}
}

// memoryPrefix begins the names of this node's folders in memory, by which it finds those that a crash left.
func (ps *Places) memoryPrefix() string {
	sum := sha256.Sum256([]byte(ps.DataDir))
	return fmt.Sprintf("tributary-%x-", sum[:8])
}

func (ps *Places) memoryFolder() (_ string, err error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, parent := range []string{sharedMemory, ps.TempDir} {
		if ps.memory == "" {
			ps.memory, err = os.MkdirTemp(parent, ps.memoryPrefix())
		}
	}
	if err != nil {
		return "", pgerr.New(pgerr.IOError, "could not make room for a database in memory: %v", err)
	}
	return ps.memory, nil
}

// Forget frees the databases in memory, those of earlier runs too. None may be open.
func (ps *Places) Forget() (err error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	left, _ := filepath.Glob(filepath.Join(sharedMemory, ps.memoryPrefix()+"*")) // the pattern is well formed
	for _, folder := range append(left, ps.memory) {
		if failure := os.RemoveAll(folder); !errors.Is(failure, fs.ErrPermission) { // another user's
			err = errors.Join(err, failure)
		}
	}
	ps.memory = ""
	return err
}
