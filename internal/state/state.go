// Package state keeps what commands have set up on a node, so that it survives a
// restart. Each kind is one small JSON file, which only its owner can read.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"

	"tributary/dialect/pgerr"
	"tributary/internal/format"
)

// version is that of every such file.
const version = 1

type stored[T any] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

// File holds a T. Any number of goroutines may use it.
type File[T any] struct {
	path string

	mu    sync.Mutex
	value T
}

// Open reads a file. One that is missing holds the zero T.
func Open[T any](path string) (*File[T], error) {
	f := &File[T]{path: path}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	var head stored[json.RawMessage]
	err = json.Unmarshal(text, &head)
	if err := format.Check(path, head.Format, version); err != nil {
		return nil, err
	}
	if err != nil || json.Unmarshal(head.Value, &f.value) != nil {
		return nil, fmt.Errorf("%s is damaged: mend it, or move it away and set up again what it held", path)
	}
	return f, nil
}

// CheckFormat fails only if a later release wrote the file.
func CheckFormat(path string) error {
	_, err := Open[json.RawMessage](path)
	return format.OnlyNewer(err)
}

// Get gives the value, which must not be changed.
func (f *File[T]) Get() T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.value
}

// Update lets change edit a deep copy of the value, and makes that durable. Nothing changes if either fails.
func (f *File[T]) Update(change func(*T) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var next T
	text, err := json.Marshal(f.value)
	if err == nil {
		err = json.Unmarshal(text, &next)
	}
	if err == nil {
		err = change(&next)
	}
	if err != nil {
		return err
	}
	if err := f.write(next); err != nil {
		return pgerr.New(pgerr.IOError, "could not save %s: %v", f.path, err)
	}
	f.value = next
	return nil
}

func (f *File[T]) write(value T) error {
	text, err := json.MarshalIndent(stored[T]{version, value}, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(f.path, append(text, '\n'))
}

// WriteFile replaces a file whole and durably, and makes its folder if need be. Only its owner can read it.
func WriteFile(path string, text []byte) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(folder)); err != nil {
		return err
	}
	// The renaming is durable only once its folder is.
	return Sync(folder)
}
