package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tributary/dialect/pgerr"
)

const (
	registerFile    = "databases.json"
	registerVersion = 1
)

// register lists the databases that this node has made in its store. With it the node finds
// those that were dropped while it was off, and never touches one that it did not make.
type register struct {
	Version int `json:"version"`
	// Lives gives for each name which database of that name it is, as the ledger counts them.
	Lives map[string]int `json:"lives"`
}

func readRegister(dir string) (map[string]int, error) {
	path := filepath.Join(dir, registerFile)
	r := register{Lives: map[string]int{}}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r.Lives, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err == nil && (r.Version != registerVersion || r.Lives == nil) {
		err = fmt.Errorf("it is not a list of databases in version %d", registerVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return r.Lives, nil
}

// writeRegister replaces the file, durably and all at once.
func writeRegister(dir string, lives map[string]int) error {
	path := filepath.Join(dir, registerFile)
	text, err := json.Marshal(register{registerVersion, lives})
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
