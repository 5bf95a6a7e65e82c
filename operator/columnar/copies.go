package columnar

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"tributary/internal/engine"
	"tributary/operator/database"
	"tributary/operator/store"
)

// Mode says when copies are made and read.
type Mode string

// The modes. Always is for finding faults: it copies even a few rows, before each statement, and reads copies wherever it can.
const (
	Auto   Mode = "auto"
	Off    Mode = "off"
	Always Mode = "always"
)

// Config is what a database's copies need.
type Config struct {
	Database *database.Database
	Engine   *engine.Engine
	// Folder is for this database's files alone. The engine must be allowed to reach it.
	Folder string
	Mode   Mode
	Log    *slog.Logger
}

// Copies are those of one database. They are safe for concurrent use.
type Copies struct {
	Config
	sizes sizes
	// asked is when a query last looked for copies, in seconds since 1970.
	asked atomic.Int64

	// directories are kept by the name of the file.
	directories *lru.Cache[string, directory]

	mu sync.Mutex
	// byRange holds the copies that have been met, until their files are removed.
	byRange map[int64]*Copy

	// working is held for a round, and guards waits, signed and swept.
	working sync.Mutex
	waits   map[place]*wait
	signed  map[signed]bool
	// swept says that the folder holds no file but those in byRange.
	swept bool

	stop    context.CancelFunc
	stopped chan struct{}
}

// Start begins to make copies in the background. It gives nil, having removed any files, if the mode or the store rules them out.
func Start(config Config) *Copies {
	if config.Mode == Off || !config.Database.Watches() {
		_ = os.RemoveAll(config.Folder) // a leftover costs only space
		return nil
	}
	c := &Copies{Config: config, sizes: usualSizes, byRange: map[int64]*Copy{}, waits: map[place]*wait{}, signed: map[signed]bool{},
		stopped: make(chan struct{})}
	c.directories, _ = lru.New[string, directory](keptDirectories) // fails only for no size
	if config.Mode == Always {
		c.sizes = tinySizes
	}
	var ctx context.Context
	ctx, c.stop = context.WithCancel(context.Background())
	go c.work(ctx)
	return c
}

// Stop ends the background work and waits for that.
func (c *Copies) Stop() {
	c.stop()
	<-c.stopped
}

// Of lists a segment's copies in a snapshot, by their start. Hold one before reading it.
func (c *Copies) Of(s *database.Snapshot, segment database.Segment) (copies []*Copy, err error) {
	c.asked.Store(time.Now().Unix())
	copies, _, err = c.listed(s, segment)
	return copies, err
}

// listed also gives the ranges that have no copy that we can read.
func (c *Copies) listed(s *database.Snapshot, segment database.Segment) (copies []*Copy, bare []store.Range, err error) {
	ranges, err := s.Ranges(segment)
	if err != nil {
		return nil, nil, err
	}
	for _, r := range ranges {
		switch found, err := c.copyOf(s, r); {
		case err != nil:
			return nil, nil, err
		case found == nil:
			bare = append(bare, r)
		default:
			copies = append(copies, found)
		}
	}
	return copies, bare, nil
}

func (c *Copies) copyOf(s *database.Snapshot, r store.Range) (*Copy, error) {
	c.mu.Lock()
	known := c.byRange[r.ID]
	c.mu.Unlock()
	if known != nil {
		return known, nil
	}
	text, err := s.Note(r)
	var n note
	if err != nil || json.Unmarshal([]byte(text), &n) != nil || n.Format != format || n.File != filepath.Base(n.File) {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byRange[r.ID] == nil {
		c.byRange[r.ID] = &Copy{Range: r, note: n, path: filepath.Join(c.Folder, n.File), known: time.Now()}
	}
	return c.byRange[r.ID], nil
}

// sweep removes the files of all but the listed copies, once nobody reads them.
func (c *Copies) sweep(listed map[int64]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := map[string]bool{}
	for id, known := range c.byRange {
		if listed[id] || !known.abandon() {
			kept[known.File] = true
		} else {
			delete(c.byRange, id)
			c.swept = false
		}
	}
	if c.swept {
		return
	}
	files, _ := os.ReadDir(c.Folder) // a leftover costs only space
	for _, file := range files {
		if !kept[file.Name()] {
			c.directories.Remove(file.Name())
			_ = os.Remove(filepath.Join(c.Folder, file.Name()))
		}
	}
	c.swept = true
}

// Gaps lists the spans that lie in none of the copies, which are in order.
func Gaps(copies []*Copy) (gaps []store.Span) {
	rest := store.Everything
	for _, c := range copies {
		if c.First > rest.First {
			gaps = append(gaps, store.Span{First: rest.First, Last: c.First - 1})
		}
		if c.Last == rest.Last {
			return gaps
		}
		rest.First = c.Last + 1
	}
	return append(gaps, rest)
}
