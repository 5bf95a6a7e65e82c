// Package sqlite keeps each logical database in one SQLite file, in WAL mode with
// every commit synced. There is one writing connection, and a reading one for each
// open snapshot, so that a reader never waits for the writer or for another reader.
package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"tributary/dialect/pgerr"
	"tributary/operator/store"
)

// Folder is the store.Location that keeps the database NAME in its file NAME.db.
type Folder string

// Path is a database's file. Its name is escaped as in a URL, so no name leads out of the folder.
func (f Folder) Path(name string) string {
	return filepath.Join(string(f), url.PathEscape(name)+".db")
}

// Open implements store.Location.
func (f Folder) Open(_ context.Context, name string) (store.Store, error) {
	path, err := filepath.Abs(f.Path(name))
	if err == nil {
		err = os.MkdirAll(string(f), 0o750)
	}
	if err != nil {
		return nil, fileError(err)
	}
	writer, err := connect(path, writerSettings)
	if err != nil {
		return nil, err
	}
	// Triggers are there to notice other programs' writes.
	if err := writer.DisableTriggers(); err != nil {
		return nil, errors.Join(writer.translate(err), writer.close())
	}
	opened := &file{path: path, writer: writer}
	if opened.checkpoints, err = startCheckpoints(writer, &opened.writing); err != nil {
		return nil, errors.Join(err, writer.close())
	}
	return opened, nil
}

// Exists implements store.Location.
func (f Folder) Exists(_ context.Context, name string) (bool, error) {
	_, err := os.Stat(f.Path(name))
	return err == nil, fileError(err)
}

// Remove implements store.Location. The log goes first, as a new file must not meet an old log.
func (f Folder) Remove(_ context.Context, name string) error {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := fileError(os.Remove(f.Path(name) + suffix)); err != nil {
			return err
		}
	}
	return nil
}

// fileError takes a file that is not there as no error.
func fileError(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return pgerr.New(pgerr.IOError, "could not reach the SQLite store: %v", err)
}
