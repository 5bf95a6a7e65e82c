package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"tributary/internal/state"
	"tributary/operator"
)

// lostAndFound is all that a new file system holds.
const lostAndFound = "lost+found"

// Restore makes a node's folder from an archive. It changes nothing until it has checked the whole archive and every place that it is to fill.
func Restore(ctx context.Context, path string, to operator.Destination) (c Contents, err error) {
	if to.DataDir, err = filepath.Abs(to.DataDir); err != nil {
		return c, err
	}
	if err := checkVacant(to.DataDir); err != nil {
		return c, err
	}
	archive, err := os.Open(path)
	if err != nil {
		return c, err
	}
	defer archive.Close()
	defer context.AfterFunc(ctx, func() { _ = archive.Close() })()
	if c, err = verify(archive); err != nil {
		return c, cmp.Or(ctx.Err(), err)
	}
	if err := to.Check(ctx, c.Databases); err != nil {
		return c, err
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return c, fmt.Errorf("the backup must be a plain file, as it is read twice: %w", err)
	}
	return c, inFolder(to.DataDir, func() error {
		if err := unpack(archive, to.DataDir); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		return to.Restore(ctx, c.Node, c.Databases)
	})
}

// filled lists what a folder holds, but for the names given.
func filled(dir string, except ...string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lostAndFound || slices.Contains(except, e.Name()) }), err
}

func checkVacant(dir string, except ...string) error {
	entries, err := filled(dir, except...)
	if len(entries) > 0 {
		return fmt.Errorf("the folder %s is not empty: stop any node that uses it and move it away, or choose another with --data", dir)
	}
	return err
}

// inFolder runs fill with the folder locked and marked as unfinished, and leaves it as it was if that fails.
func inFolder(dir string, fill func() error) error {
	_, absent := os.Stat(dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, LockFile))
	if locked, err := lock.TryLock(); !locked {
		return cmp.Or(err, fmt.Errorf("the folder %s is in use", dir))
	}
	defer func() { _ = lock.Unlock() }()
	if err := checkVacant(dir, LockFile); err != nil {
		return err
	}
	mark := filepath.Join(dir, UnfinishedFile)
	err := state.WriteFile(mark, nil)
	if err == nil {
		err = fill()
	}
	if err == nil {
		return errors.Join(os.Remove(mark), state.Sync(dir), state.Sync(filepath.Dir(dir)))
	}
	if absent != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	entries, _ := filled(dir)
	for _, e := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, e.Name())))
	}
	return err
}

// unpack writes an archive's files, durably.
func unpack(archive io.Reader, dir string) error {
	folders := map[string]bool{}
	_, err := read(archive, func(name string, content io.Reader) error {
		path := filepath.Join(dir, filepath.FromSlash(name))
		for folder := filepath.Dir(path); len(folder) >= len(dir) && !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Sync(), file.Close())
	})
	for folder := range folders {
		err = errors.Join(err, state.Sync(folder))
	}
	return err
}
