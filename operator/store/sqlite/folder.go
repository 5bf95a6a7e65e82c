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
	"slices"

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
func (f Folder) Open(ctx context.Context, name string) (store.Store, error) {
	return File{Path: f.Path(name)}.Open(ctx, name)
}

// Exists implements store.Location.
func (f Folder) Exists(ctx context.Context, name string) (bool, error) {
	return File{Path: f.Path(name)}.Exists(ctx, name)
}

// Remove implements store.Location.
func (f Folder) Remove(ctx context.Context, name string) error {
	return File{Path: f.Path(name)}.Remove(ctx, name)
}

// Place implements store.Location.
func (f Folder) Place(name string) store.Place { return File{Path: f.Path(name)}.Place(name) }

// File is the store.Location of one database, whatever its name.
type File struct {
	Path string
	// Unsynced commits survive the process's crash. The machine's may lose the last of them.
	Unsynced bool
}

// Open implements store.Location.
func (f File) Open(context.Context, string) (store.Store, error) {
	path, err := filepath.Abs(f.Path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o750)
	}
	if err != nil {
		return nil, unreachable(err)
	}
	settings := writerSettings
	if f.Unsynced {
		settings = append(slices.Clip(settings), "synchronous = NORMAL")
	}
	writer, err := connect(path, settings)
	if err != nil {
		return nil, err
	}
	// Triggers are there to notice other programs' writes.
	if err := writer.DisableTriggers(); err != nil {
		return nil, errors.Join(writer.translate(err), writer.close())
	}
	opened := &file{path: path, writer: writer}
	if opened.identity, err = os.Stat(path); err != nil {
		return nil, errors.Join(unreachable(err), writer.close())
	}
	if opened.checkpoints, err = startCheckpoints(writer, &opened.writing); err != nil {
		return nil, errors.Join(err, writer.close())
	}
	openFiles.Store(opened, nil)
	return opened, nil
}

// Exists implements store.Location.
func (f File) Exists(context.Context, string) (bool, error) {
	_, err := os.Stat(f.Path)
	return err == nil, fileError(err)
}

// Remove implements store.Location. The log goes first, as a new file must not meet an old log.
func (f File) Remove(context.Context, string) error {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := fileError(os.Remove(f.Path + suffix)); err != nil {
			return err
		}
	}
	return nil
}

// Place implements store.Location.
func (f File) Place(string) store.Place { return store.Place{Kind: store.SQLite, Address: f.Path} }

// fileError takes a file that is not there as no error.
func fileError(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return unreachable(err)
}

func unreachable(err error) error {
	return pgerr.New(pgerr.IOError, "could not reach the SQLite store: %v", err)
}
