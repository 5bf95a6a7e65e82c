package node

import (
	"context"
	"fmt"
	"io"
	"os"

	"tributary/internal/backup"
	"tributary/ledger"
)

func (n *Node) backUp(ctx context.Context, to io.Writer) error {
	c := n.config
	source := backup.Source{Node: ledger.Node{Name: c.Name, Cluster: c.Cluster}, DataDir: c.Data, TempDir: n.path(tempFolder), Operator: n.operator, Now: c.Now}
	err := source.Write(ctx, to)
	if err == nil {
		c.Log.Info("sent a backup")
	} else if ctx.Err() == nil {
		c.Log.Error("a backup failed", "error", err)
	}
	return err
}

func (n *Node) checkRestored() error {
	if _, err := os.Stat(n.path(backup.UnfinishedFile)); err == nil {
		return fmt.Errorf("the restoring of %s was cut short: empty the folder and its PostgreSQL databases, and restore again", n.config.Data)
	}
	return nil
}
