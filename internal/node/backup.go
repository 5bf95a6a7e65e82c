package node

import (
	"context"
	"fmt"
	"io"
	"os"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/backup"
	"tributary/ledger"
)

func (n *Node) backUp(ctx context.Context, user access.User, to io.Writer) error {
	c := n.config
	if err := access.RequireAdmin(n.gateway.View(), user, "take a backup"); err != nil {
		c.Log.Warn("refused a backup", "user", user.Name)
		return err
	}
	source := backup.Source{Node: ledger.Node{Name: c.Name, Cluster: c.Cluster}, DataDir: c.Data, TempDir: n.path(tempFolder), Operator: n.operator, Now: c.Now}
	err := source.Write(ctx, to)
	n.gateway.Commands.Audit(user, "backup", err)
	if err != nil && ctx.Err() == nil {
		c.Log.Error("a backup failed", "error", err)
	}
	if pgerr.Is(err, pgerr.InsufficientPrivilege) {
		// A store's own refusal comes in the middle of the archive, and must not pass for the user's.
		return pgerr.New(pgerr.IOError, "%s", pgerr.From(err).Message)
	}
	return err
}

func (n *Node) checkRestored() error {
	if _, err := os.Stat(n.path(backup.UnfinishedFile)); err == nil {
		return fmt.Errorf("the restoring of %s was cut short: empty the folder and its PostgreSQL databases, and restore again", n.config.Data)
	}
	return nil
}
