package publisher

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/internal/state"
)

const (
	stagedSuffix = ".tmp"
	asideFolder  = "undelivered"
)

// EntrySuffix ends the name of a spooled request.
const EntrySuffix = ".request"

// folder is the spool on disk, with a file for each entry. A file gets an entry's name only once it is whole and synced.
type folder struct {
	dir   string
	limit int64
	log   *slog.Logger

	mu sync.Mutex
	// used counts the bytes of entries, staged ones too, and aside those of the undelivered.
	used, aside int64
}

// open lists the entries in order.
func (f *folder) open() (entries []*entry, _ error) {
	err := os.MkdirAll(filepath.Join(f.dir, asideFolder), 0o700)
	if err == nil {
		err = errors.Join(state.Sync(f.dir), state.Sync(filepath.Dir(f.dir)))
	}
	files, listErr := os.ReadDir(f.dir)
	if err := errors.Join(err, listErr); err != nil {
		return nil, fmt.Errorf("cannot open the spool: %w", err)
	}
	for _, file := range files {
		e := &entry{path: filepath.Join(f.dir, file.Name())}
		digits, named := strings.CutSuffix(file.Name(), EntrySuffix)
		number, err := strconv.ParseInt(digits, 10, 64)
		if strings.HasSuffix(file.Name(), stagedSuffix) {
			// It was never acknowledged.
			f.remove(e)
		}
		if !named || err != nil {
			continue
		}
		e.size = sizeOf(file)
		f.used += e.size
		switch err := e.readHead(); {
		case pgerr.Is(err, pgerr.DataCorrupted):
			f.setAside(e, err)
		case err != nil:
			return nil, err
		default:
			e.numbered(number)
			entries = append(entries, e)
		}
	}
	f.measureAside()
	return entries, nil
}

// stage writes an entry that is not yet part of the spool.
func (f *folder) stage(r ingest.Request, beyondLimit bool) (*entry, error) {
	file, err := os.CreateTemp(f.dir, "*"+stagedSuffix)
	if err != nil {
		return nil, diskError(err)
	}
	e := &entry{Request: r, path: file.Name()}
	e.Body = nil
	err = e.write(file, &metered{folder: f, entry: e, file: file, beyondLimit: beyondLimit}, r.Body)
	if closeErr := file.Close(); err == nil {
		err = diskError(closeErr)
	}
	if err != nil {
		f.remove(e)
		return nil, err
	}
	return e, nil
}

// admit gives a staged entry its number and its name, which is durable once the folder is synced.
func (f *folder) admit(e *entry, number int64) error {
	path := filepath.Join(f.dir, fmt.Sprintf("%019d%s", number, EntrySuffix))
	if err := os.Rename(e.path, path); err != nil {
		return diskError(err)
	}
	e.path = path
	e.numbered(number)
	return nil
}

// remove need not be durable: an entry that comes back is known by its receipt.
func (f *folder) remove(e *entry) {
	if err := os.Remove(e.path); err != nil {
		f.log.Error("cannot remove a file from the spool", "error", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.used -= e.size
}

// setAside keeps an entry that can never be delivered.
func (f *folder) setAside(e *entry, cause error) {
	name := time.Now().UTC().Format("20060102T150405.000000000-") + strings.TrimSuffix(filepath.Base(e.path), EntrySuffix)
	path := filepath.Join(f.dir, asideFolder, name)
	// It must not come back, as later entries will have overtaken its receipt.
	if err := errors.Join(os.Rename(e.path, path), state.Sync(filepath.Dir(path)), state.Sync(f.dir)); err != nil {
		path, cause = e.path, errors.Join(cause, err)
	}
	f.log.Error("a spooled request cannot be delivered, and is set aside", "database", e.Database, "table", e.Table, "cluster", e.Cluster, "file", path, "error", cause)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.used, f.aside = f.used-e.size, f.aside+e.size
}

func diskError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC):
		return pgerr.New(pgerr.DiskFull, "the disk of the publisher's spool is full")
	}
	return pgerr.New(pgerr.IOError, "could not use the publisher's spool: %v", err)
}
