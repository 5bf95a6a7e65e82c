package node

import (
	"fmt"
	"os"

	"tributary/gateway/access"
	"tributary/gateway/command/status"
	"tributary/gateway/ingest/watch"
)

func (n *Node) watchFiles() error {
	folder := &watch.Folder{Dir: n.path(watchFolder), Sink: n.doors.File.Counting(n.sink), User: access.Admin, Log: n.config.Log}
	if err := os.MkdirAll(folder.Dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the watch folder: %w", err)
	}
	n.processes.Add("watch folder", func() (status.State, string) {
		s := folder.Status()
		if s.Trouble != "" {
			return status.Stopped, s.Trouble
		}
		return status.Running, fmt.Sprintf("%s; files loaded: %d; failed: %d; waiting: %d", folder.Dir, s.Loaded, s.Failed, s.Waiting)
	})
	n.background(folder.Serve)
	n.atDrain("watch folder", folder.Drain)
	return nil
}
