// Package route is the sink behind a node's doors. It chooses the clusters for a request's records,
// and makes one result of theirs.
//
// Each cluster keeps its own receipts, so a repeat must be dealt as the first try was. The
// layout is therefore stored with the receipt, and the table's hosts are asked for it.
package route

import (
	"context"
	"crypto/md5"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/gateway/distribution"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/rejected"
	"tributary/gateway/replicas"
	"tributary/ledger"
)

// Router is an ingest.Sink.
type Router struct {
	// Cluster is the node's own, and is empty unless it is an operator.
	Cluster string
	View    func() *ledger.View
	Carrier Carrier
	// Rejected takes the records that are too broken to have a key.
	Rejected *rejected.Store
	TempDir  string
}

// Store deals a request's records to their clusters. If only some take theirs, the error is 08007.
func (rt *Router) Store(ctx context.Context, r ingest.Request) (ingest.Result, error) {
	view := rt.View()
	if r.Database == "" || r.Table == "" {
		return ingest.Result{}, pgerr.New(pgerr.InvalidName, "the records have no database or no table to go to")
	}
	r.Database, r.Table = ingest.Resolve(view, r.Database, r.Table)
	if r.Arrived == 0 {
		r.Arrived = time.Now().UnixMicro()
	}
	t := view.Table(r.Database, r.Table)
	if err := storable(view, t, r); err != nil {
		return ingest.Result{}, err
	}
	if err := ingest.Admit(view, r.User, r.Database, r.Table); err != nil {
		return ingest.Result{}, err
	}
	if t != nil {
		r.Admitted = t.Generation
	}
	layout, err := rt.choose(view, t, r)
	if err != nil {
		return ingest.Result{}, err
	}
	for _, cluster := range layout.Clusters {
		if err := replicas.CheckAcks(view, cluster, r.Acks); err != nil {
			return ingest.Result{}, err
		}
	}
	if r.Receipt.Source == "" {
		return rt.deal(ctx, r, t, layout)
	}
	last, err := rt.lastNote(ctx, r, layout)
	if err != nil {
		return ingest.Result{}, err
	}
	for {
		if last.settles(r.Receipt) {
			return ingest.Result{Repeated: true, Note: last.door}, nil
		}
		known := last.Sequence == r.Receipt.Sequence
		if known {
			layout = last.Layout
		}
		noted := r
		noted.Receipt.Note = note{r.Receipt.Sequence, layout, r.Receipt.Note}.bytes()
		result, err := rt.deal(ctx, noted, t, layout)
		// A cluster that was not asked may turn out to hold only its part of a first try.
		if last = readNote(result.Note); err != nil || known || !Mismatch(noted.Receipt.Note, result.Note) {
			result.Note = last.door
			return result, err
		}
	}
}

func (rt *Router) deal(ctx context.Context, r ingest.Request, t *schema.Table, layout distribution.Layout) (ingest.Result, error) {
	if len(layout.Clusters) > 1 {
		return rt.split(ctx, r, t, layout)
	}
	r.Cluster = layout.Clusters[0]
	outcome := rt.Carrier.Carry(ctx, []ingest.Request{r})[0]
	return outcome.Result, outcome.Err
}

// storable refuses what no cluster would take, which a spool must not acknowledge.
func storable(view *ledger.View, t *schema.Table, r ingest.Request) error {
	switch {
	case t != nil:
		return t.Changeable()
	case view.View(r.Database, r.Table) != nil:
		return pgerr.New(pgerr.WrongObjectType, "cannot store rows in view %q", r.Table).WithHint("Send them to the table that it reads.")
	}
	return ledger.RefuseLocal(r.Database)
}

// choose gives a layout of one cluster, or one with a key.
func (rt *Router) choose(view *ledger.View, t *schema.Table, r ingest.Request) (distribution.Layout, error) {
	hosts := hostsOf(view, t)
	layout, ruled := distribution.Of(view, r.Database, r.Table, t, hosts)
	switch {
	case r.Cluster != "" && !slices.Contains(view.Clusters(), r.Cluster):
		return layout, pgerr.New(pgerr.UndefinedObject, "cluster %q does not exist", r.Cluster)
	case r.Cluster != "":
		return distribution.Only(r.Cluster), nil
	case rt.Cluster != "":
		return distribution.Only(rt.Cluster), nil
	case ruled && layout.Key != "":
		return layout, nil
	case ruled:
		return distribution.Only(layout.Clusters[turn(r.Receipt)%uint64(len(layout.Clusters))]), nil
	case len(hosts) > 0:
		return distribution.Only(hosts[0]), nil
	case len(view.Clusters()) > 0:
		return distribution.Only(view.Clusters()[0]), nil
	}
	return layout, pgerr.New(pgerr.CannotConnectNow, "the network has no operator to store rows in").WithHint("Start a node with the operator role.")
}

func hostsOf(view *ledger.View, t *schema.Table) []string {
	if t == nil {
		return nil
	}
	return view.Hosts(t.Generation)
}

// turn spreads whole requests, and is the same for a repeat.
func turn(receipt ingest.Receipt) uint64 {
	if receipt.Source == "" {
		return rand.Uint64()
	}
	sum := md5.Sum([]byte(receipt.Source))
	return binary.BigEndian.Uint64(sum[:]) + uint64(receipt.Sequence)
}
