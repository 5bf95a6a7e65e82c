package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"tributary/internal/state"
)

// claimTime begins the name of the folder that a file is given for itself.
const claimTime = "20060102T150405.000"

// How much of what has been loaded is kept.
const (
	keptFiles = 100
	keptBytes = 256 << 20
)

// move renames durably: were a claim undone by a power cut, its file would be loaded under a second receipt.
func move(from, dir, name string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.Rename(from, filepath.Join(dir, name)); err != nil {
		return err
	}
	return errors.Join(state.Sync(dir), state.Sync(filepath.Dir(dir)), state.Sync(filepath.Dir(from)))
}

// trim removes the oldest claims of a folder, until the rest are within both bounds.
func trim(dir string, files int, bytes int64) error {
	claims, err := os.ReadDir(dir)
	for _, claim := range slices.Backward(claims) {
		path := filepath.Join(dir, claim.Name())
		held, _ := os.ReadDir(path)
		for _, file := range held {
			if info, err := file.Info(); err == nil {
				bytes -= info.Size()
			}
		}
		if files--; files < 0 || bytes < 0 {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
