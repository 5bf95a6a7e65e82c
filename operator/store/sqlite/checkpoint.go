package sqlite

import (
	"log/slog"
	"sync"
)

// checkpointBytes is the size of log at which its pages are copied to the database file.
const checkpointBytes = 32 << 20

// checkpointer empties a file's log in the background, so that no commit waits for that to be acknowledged.
type checkpointer struct {
	due     chan struct{}
	running sync.WaitGroup
	conn    *connection // nil until it is needed
}

// startCheckpoints runs until stop. The writer is used only under writing.
func startCheckpoints(writer *connection, writing *sync.Mutex) (*checkpointer, error) {
	pageSize, err := writer.pageSize()
	if err != nil {
		return nil, writer.translate(err)
	}
	c := &checkpointer{due: make(chan struct{}, 1)}
	writer.OnCommit(func(pages int) {
		if int64(pages)*pageSize >= checkpointBytes {
			select {
			case c.due <- struct{}{}:
			default:
			}
		}
	})
	c.running.Go(func() {
		for range c.due {
			if err := c.checkpoint(writer.path, writing); err != nil {
				slog.Warn("could not copy the log into the database file", "error", err)
			}
		}
	})
	return c, nil
}

// checkpoint copies most pages beside the writer. It keeps the writer out for the rest,
// as the log starts over only if a transaction finds all of it copied.
func (c *checkpointer) checkpoint(path string, writing *sync.Mutex) (err error) {
	const sql = "PRAGMA wal_checkpoint(PASSIVE)"
	if c.conn == nil {
		if c.conn, err = connect(path, durableSettings); err != nil {
			return err
		}
	}
	if err := c.conn.run(sql); err != nil {
		return c.conn.translate(err)
	}
	writing.Lock()
	defer writing.Unlock()
	select {
	case <-c.due: // this checkpoint answers it
	default:
	}
	return c.conn.translate(c.conn.run(sql))
}

// stop is called once nothing can commit any more, and without the lock on writing.
func (c *checkpointer) stop() {
	close(c.due)
	if c.running.Wait(); c.conn != nil {
		_ = c.conn.close() // it has no transaction
	}
}
