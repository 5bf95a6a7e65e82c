package replica

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/database"
)

// A comparison is tried so often, with a pause that doubles, for a moment at which two replicas hold the same batches.
const (
	comparisons     = 6
	comparisonPause = 50 * time.Millisecond
)

// Verdict is what a comparison found.
type Verdict string

// The verdicts. Only Equal and Different say anything of the rows.
const (
	Equal      Verdict = "equal"
	Different  Verdict = "different"
	Unsettled  Verdict = "unsettled"
	Unanswered Verdict = "unreachable"
)

// Comparison is of one table on this replica and on one peer.
type Comparison struct {
	Database, Table, Peer string
	Verdict               Verdict
	Rows, PeerRows        int64
	Detail                string
}

// Compare compares the replicated tables of a database, or of all if name is empty, with every peer's.
func (r *Replicator) Compare(ctx context.Context, name string) (list []Comparison, _ error) {
	for _, m := range r.all() {
		if name != "" && name != m.name {
			continue
		}
		for _, node := range r.Peers() {
			found, err := m.compare(ctx, node)
			if err != nil {
				return nil, err
			}
			list = append(list, found...)
		}
	}
	return list, nil
}

func (m *mirror) compare(ctx context.Context, node ledger.Node) (list []Comparison, err error) {
	hosted := slices.DeleteFunc(slices.Clone(m.Ledger.View().HostedBy(m.name, m.Node.Cluster)), func(t *schema.Table) bool { return t.Registered })
	for attempt := 0; len(hosted) > 0; attempt++ {
		var theirs *database.Digests
		var failure error
		var asking sync.WaitGroup
		asking.Go(func() { theirs, failure = digestMethod.Call(ctx, m.Pool, node.Address(), m.requestOf(node)) })
		ours, err := m.digests(ctx)
		if asking.Wait(); err != nil || ctx.Err() != nil {
			return nil, err
		}
		list = nil
		for _, def := range hosted {
			c := Comparison{Verdict: Unanswered, Rows: ours.Of(def.Generation).Rows}
			if failure == nil {
				c = contrast(ours, theirs, def.Generation)
			} else {
				c.Detail = pgerr.From(failure).Message
			}
			c.Database, c.Table, c.Peer = m.name, def.Name, node.Name
			list = append(list, c)
		}
		if attempt == comparisons-1 || !slices.ContainsFunc(list, func(c Comparison) bool { return c.Verdict == Unsettled }) || !pause(ctx, comparisonPause<<attempt, nil) {
			break
		}
	}
	return list, ctx.Err()
}

func contrast(ours, theirs *database.Digests, g tree.Generation) Comparison {
	a, b := ours.Of(g), theirs.Of(g)
	c := Comparison{Verdict: Equal, Rows: a.Rows, PeerRows: b.Rows}
	switch {
	case !maps.Equal(ours.Vector, theirs.Vector):
		c.Verdict, c.Detail = Unsettled, fmt.Sprintf("the replicas were never seen with the same batches: the peer lacks %d, and this node %d",
			theirs.Vector.Lacks(ours.Vector), ours.Vector.Lacks(theirs.Vector))
	case a.Rows != b.Rows:
		c.Verdict, c.Detail = Different, "the same batches have left different numbers of rows"
	case a.Rows == 0:
	case a.Shape != b.Shape:
		c.Verdict, c.Detail = Unsettled, "one replica has yet to follow a change of the table's columns"
	case a.Hash != b.Hash:
		c.Verdict, c.Detail = Different, "the same batches have left different values"
	}
	return c
}

func (m *mirror) digests(ctx context.Context) (*database.Digests, error) {
	var found database.Digests
	err := m.with(ctx, func(ctx context.Context, db *database.Database) (err error) {
		if db != nil {
			found, err = db.Digests(ctx)
		}
		return err
	})
	return &found, err
}
