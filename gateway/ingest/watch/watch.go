// Package watch loads the JSON files that are put in a folder.
//
// A whole file is first renamed into the folder "loading", under a name that no other file has had. That
// name is its receipt, so whatever is found there after a crash can be stored again without doubling.
package watch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/ingest"
)

// The folders inside the watched one.
const (
	loadingFolder = "loading"
	doneFolder    = "done"
	errorFolder   = "error"
)

// Folder is a watched folder. Serve runs once, and any goroutine may call Status.
type Folder struct {
	Dir  string
	Sink ingest.Sink
	// User is on whose behalf the files are stored.
	User access.User
	Log  *slog.Logger

	arrivals map[string]arrival
	// delays are by the name of a file that is being loaded.
	delays map[string]delay

	draining, looking atomic.Bool

	mu     sync.Mutex
	status Status
}

// Status counts files since the node started.
type Status struct {
	Loaded, Failed, Waiting int
	// Trouble is why the folder could not be served, the last time that it was looked at.
	Trouble string
}

// delay is when a file is tried again, and how long that is after the last try.
type delay struct {
	until time.Time
	pause time.Duration
}

const (
	interval     = 250 * time.Millisecond
	longestPause = 10 * time.Second
)

// Status says how the folder stands.
func (f *Folder) Status() Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.status
}

func (f *Folder) update(change func(*Status)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.status)
}

// Serve looks at the folder until ctx ends.
func (f *Folder) Serve(ctx context.Context) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		trouble := ""
		if err := f.look(ctx, time.Now()); err != nil {
			if trouble = err.Error(); trouble != f.Status().Trouble {
				f.Log.Error("the watch folder cannot be served", "error", err)
			}
		}
		f.update(func(s *Status) { s.Trouble = trouble })
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// Drain begins no more files, and reports whether the one that was being loaded is through.
func (f *Folder) Drain() (done bool) {
	f.draining.Store(true)
	return !f.looking.Load()
}

func (f *Folder) look(ctx context.Context, now time.Time) error {
	f.looking.Store(true)
	defer f.looking.Store(false)
	loading := filepath.Join(f.Dir, loadingFolder)
	if err := os.MkdirAll(loading, 0o700); err != nil {
		return err
	}
	whole, failure := f.wholeFiles(now)
	for _, name := range whole {
		// Names sort by arrival.
		failure = errors.Join(failure, move(filepath.Join(f.Dir, name), filepath.Join(loading, now.UTC().Format(claimTime)+"-"+rand.Text()[:12]), name))
	}
	claims, err := os.ReadDir(loading)
	if err != nil {
		return errors.Join(failure, err)
	}
	delays := map[string]delay{}
	for _, claim := range claims {
		name := claim.Name()
		if d := f.delays[name]; now.Before(d.until) || ctx.Err() != nil || f.draining.Load() {
			delays[name] = d
		} else if again, err := f.load(ctx, name); again || err != nil {
			d.pause = min(max(2*d.pause, interval), longestPause)
			delays[name], failure = delay{now.Add(d.pause), d.pause}, errors.Join(failure, err)
		}
	}
	f.delays = delays
	f.update(func(s *Status) { s.Waiting = len(f.arrivals) + len(delays) })
	return failure
}

// load stores the file of a claim and moves it aside, unless it is to be tried again.
func (f *Folder) load(ctx context.Context, claim string) (again bool, err error) {
	dir := filepath.Join(f.Dir, loadingFolder, claim)
	files, err := os.ReadDir(dir)
	if err != nil {
		return false, err
	}
	if len(files) == 0 {
		return false, os.Remove(dir)
	}
	name := files[0].Name()
	result, err := f.store(ctx, claim, filepath.Join(dir, name))
	if err != nil && (ctx.Err() != nil || ingest.Passing(err)) {
		if _, tried := f.delays[claim]; !tried && ctx.Err() == nil {
			f.Log.Warn("a watched file will be tried again", "file", name, "error", err)
		}
		return true, nil
	}
	if err != nil {
		f.Log.Error("a watched file was not loaded", "file", filepath.Join(errorFolder, claim, name), "error", err)
		f.update(func(s *Status) { s.Failed++ })
		return false, move(dir, filepath.Join(f.Dir, errorFolder), claim)
	}
	f.Log.Info("loaded a watched file", "file", name, "stored", result.Stored, "spooled", result.Spooled, "rejected", result.Rejected)
	if err := move(dir, filepath.Join(f.Dir, doneFolder), claim); err != nil {
		return false, err
	}
	f.update(func(s *Status) { s.Loaded++ })
	return false, trim(filepath.Join(f.Dir, doneFolder), keptFiles, keptBytes)
}

func (f *Folder) store(ctx context.Context, claim, path string) (_ ingest.Result, err error) {
	defer pgerr.Recover(&err)
	name := filepath.Base(path)
	parts := strings.Split(name, ".")
	if len(parts) < 3 || parts[0] == "" || parts[1] == "" {
		return ingest.Result{}, pgerr.New(pgerr.InvalidParameterValue, "its name must be DATABASE.TABLE.json or DATABASE.TABLE.ANYTHING.json")
	}
	before, err := os.Stat(path)
	if err != nil {
		return ingest.Result{}, err
	}
	result, err := f.Sink.Store(ctx, ingest.Request{
		Door: "file " + name, User: f.User, Database: parts[0], Table: parts[1],
		Receipt: ingest.Receipt{Source: "watch " + claim, Sequence: 1},
		Body:    func() (io.ReadCloser, error) { return os.Open(path) },
	})
	if after, failed := os.Stat(path); err == nil && failed == nil && after.Size() != before.Size() {
		err = fmt.Errorf("it was written to while it was loaded, and only its first %d records were taken", result.Stored+result.Spooled+result.Rejected)
	}
	return result, err
}
