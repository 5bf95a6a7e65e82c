package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	dialect "tributary/dialect/sqlite"
	"tributary/operator/store"
)

// maxIdle is how many reading connections have a full cache, and are kept between snapshots. As many spare ones are kept.
const maxIdle = 16

var (
	durableSettings = []string{"synchronous = FULL", "fullfsync = ON"}
	writerSettings  = append([]string{"journal_mode = WAL", "cache_size = -32768", "journal_size_limit = 67108864"}, durableSettings...)
	readerSettings  = []string{"query_only = ON", "cache_size = -8192"}
	spareSettings   = []string{"query_only = ON", "cache_size = -256"}
)

type file struct {
	path string
	// identity tells the file that was opened from another that has since taken its path.
	identity fs.FileInfo

	writing sync.Mutex
	writer  *connection // nil once closed
	// version is that of the schema after our last commit, or 0.
	version int64

	checkpoints *checkpointer

	mu sync.Mutex
	// idle has the spare readers first, and full counts the others, in use or not.
	idle   []*connection
	full   int
	closed bool
}

func (f *file) Traits() store.Traits {
	return store.Traits{Name: store.SQLite, Dialect: dialect.Dialect{}, MaxName: math.MaxInt32, StableSchema: true, Watches: true, Lax: true}
}

func (f *file) Snapshot(ctx context.Context) (store.Snapshot, error) {
	c, err := f.borrow()
	if err != nil {
		return nil, err
	}
	s := &snapshot{session: newSession(ctx, c), file: f}
	if err := s.exec("BEGIN"); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

type snapshot struct {
	*session
	file *file
	once sync.Once
	// vouched says, after vouching, whether its ranges can be trusted.
	vouching sync.Once
	vouched  bool
}

func (s *snapshot) Close() {
	s.once.Do(func() { s.file.giveBack(s.conn, s.end("ROLLBACK") == nil) })
}

func (f *file) borrow() (*connection, error) {
	f.mu.Lock()
	closed, last := f.closed, len(f.idle)-1
	if last >= 0 {
		defer f.mu.Unlock()
		c := f.idle[last]
		f.idle = f.idle[:last]
		return c, nil
	}
	f.mu.Unlock()
	if closed {
		return nil, store.ErrClosed
	}
	if err := f.present(); err != nil {
		return nil, err
	}
	settings, spare := readerSettings, !f.countFull(1)
	if spare {
		settings = spareSettings
	}
	c, err := connect(f.path, settings)
	switch {
	case err == nil:
		c.spare = spare
	case !spare:
		f.countFull(-1)
	}
	return c, err
}

// countFull changes the count of readers with a full cache, unless that would make too many.
func (f *file) countFull(change int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.full+change > maxIdle {
		return false
	}
	f.full += change
	return true
}

// present fails if the file was removed or replaced. SQLite would go on writing to it, and all that would be lost.
func (f *file) present() error {
	if now, err := os.Stat(f.path); err != nil || !os.SameFile(now, f.identity) {
		return pgerr.New(pgerr.IOError, "the store %s was removed or replaced while it was open", f.path).
			WithHint("Put it back, then disconnect the database and connect it again.")
	}
	return nil
}

func (f *file) giveBack(c *connection, sound bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch kept := sound && !f.closed; {
	case kept && !c.spare:
		f.idle = append(f.idle, c)
		return
	case kept && (len(f.idle) < maxIdle || !f.idle[maxIdle-1].spare):
		f.idle = slices.Insert(f.idle, 0, c)
		return
	case !c.spare:
		f.full--
	}
	_ = c.close() // it has written nothing
}

func (f *file) Write(ctx context.Context, change func(store.Writer) error) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.writer == nil {
		return store.ErrClosed
	}
	s := newSession(ctx, f.writer)
	defer func() { _ = s.end("ROLLBACK") }() // if that fails, so does the next BEGIN
	if err := s.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	version, err := watched(watcher{&writer{session: s, Standard: store.Standard{Dialect: dialect.Dialect{}, Exec: s.exec}}}, f.version, change)
	if err != nil {
		return err
	}
	if err := f.present(); err != nil {
		return err
	}
	if err = s.end("COMMIT"); err == nil {
		f.version = version
	}
	if pgerr.Is(err, pgerr.IOError) { // the log may hold the commit, although syncing it failed
		return pgerr.New(pgerr.TransactionResolutionUnknown, "the write may or may not have been stored: %s", pgerr.From(err).Message)
	}
	return err
}

func (f *file) Close() error {
	f.writing.Lock()
	writer := f.writer
	f.writer = nil
	f.writing.Unlock()
	if writer == nil {
		return nil
	}
	openFiles.Delete(f)
	f.checkpoints.stop()
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	for _, c := range append(f.idle, writer) {
		err = errors.Join(err, c.close())
	}
	f.idle, f.closed = nil, true
	return err
}
