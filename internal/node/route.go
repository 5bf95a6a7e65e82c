package node

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"tributary/gateway/access"
	"tributary/gateway/command/status"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/route"
	"tributary/gateway/publisher"
	"tributary/internal/backup"
	"tributary/ledger"
)

const spoolFolder = backup.SpoolFolder

// route makes the sink of the node's doors.
func (n *Node) route() (err error) {
	c := n.config
	router := &route.Router{Cluster: c.Cluster, View: n.gateway.View, Carrier: route.Direct{Path: n.ingest}, Rejected: n.rejected, TempDir: n.path(tempFolder)}
	if slices.Contains(c.Roles, ledger.Publisher) {
		n.publisher, err = publisher.Open(publisher.Config{Dir: n.path(spoolFolder), Limit: c.SpoolLimit, Path: n.ingest, Reach: n.reach, Log: c.Log,
			Replicated: func(cluster string) bool { return len(n.gateway.View().Operators(cluster)) > 1 }})
		if err != nil {
			return err
		}
		n.atStop(infallible(n.publisher.Close))
		n.atDrain("publisher", n.publisher.Delivered)
		router.Carrier = n.publisher
	}
	n.processes.Add("publisher", n.publisherState)
	n.sink = router
	return nil
}

func (n *Node) mayStore(user access.User, database, table string) error {
	view := n.gateway.View()
	database, table = ingest.Resolve(view, database, table)
	return ingest.Admit(view, user, database, table)
}

// reach succeeds for a retired cluster, so that its requests are refused and set aside.
func (n *Node) reach(ctx context.Context, cluster string) error {
	if n.gateway.View().RetiredCluster(cluster) {
		return nil
	}
	return n.gateway.Network.Reach(ctx, cluster)
}

func (n *Node) publisherState() (status.State, string) {
	if n.publisher == nil {
		return status.Off, "the node is no publisher"
	}
	u := n.publisher.Usage()
	return runningIf(n.serving.Load()), fmt.Sprintf("spool: %s of %s; undelivered requests: %d",
		humanize.IBytes(uint64(u.Bytes)), humanize.IBytes(uint64(u.Limit)), u.Undelivered)
}
