package tables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/fanout"
	"tributary/ledger"
	"tributary/operator/partition"
	"tributary/operator/remote"
)

// retention says which partitions of a table go: the one that is named, or else all but the newest few.
type retention struct {
	scope
	name string
	keep int
}

// removal is what one cluster is to drop, and then what came of that.
type removal struct {
	operator ledger.Node
	keys     []partition.Key
	dropped  []string
	err      error
}

func (f family) dropPartitions(ctx context.Context, r retention) (reply []rows.Row, failure error) {
	view := f.View()
	t, err := r.one(view)
	if err != nil {
		return nil, err
	}
	removals, err := f.planRemovals(ctx, view, t, r)
	if err != nil {
		return nil, err
	}
	var dropping sync.WaitGroup
	for _, each := range removals {
		// Once it has begun, only the answers can say what went.
		dropping.Go(func() {
			each.dropped, each.err = f.Network.Operators.DropPartitions(context.WithoutCancel(ctx), each.operator, t.Ref(), each.keys)
		})
	}
	dropping.Wait()
	var gone []string
	for _, each := range removals {
		failure = cmp.Or(failure, each.err)
		for _, name := range each.dropped {
			reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), types.NewStr(each.operator.Cluster), types.NewStr(name)})
			gone = append(gone, fmt.Sprintf("%s in %s", name, each.operator.Cluster))
		}
	}
	if failure != nil && gone != nil {
		return nil, fanout.AddDetail(failure, "Other clusters have dropped theirs: "+strings.Join(gone, ", ")+".")
	}
	return reply, failure
}

// planRemovals finds every reason to refuse that can be known before anything is dropped.
func (f family) planRemovals(ctx context.Context, view *ledger.View, t *schema.Table, r retention) (removals []*removal, err error) {
	rule, partitioned := view.Partitioning(t), false
	for _, h := range f.holdings(ctx, view, []*schema.Table{t}, remote.Survey{Database: t.Database, Table: t.Name}) {
		stored, err := f.storedIn(h, view, t)
		if err != nil {
			return nil, fanout.AddDetail(err, "No partition was dropped.")
		}
		if stored == nil {
			continue
		}
		partitioned = partitioned || len(stored.Partitions) > 0
		keys := partition.Expired(stored.Keys(), rule, r.keep, h.Now)
		if r.name != "" {
			if keys, err = named(stored, r.name, h.Cluster); err != nil {
				return nil, err
			}
		}
		if len(keys) > 0 {
			removals = append(removals, &removal{operator: h.Operator, keys: keys})
		}
	}
	switch {
	case r.name != "" && removals == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, "table %q has no partition %q", t.Name, r.name).WithHint("The command get partitions lists them.")
	case rule == nil && !partitioned:
		return nil, pgerr.New(pgerr.WrongObjectType, "table %q is not partitioned", t.Name)
	}
	return removals, nil
}

func named(t *remote.StoredTable, name, cluster string) ([]partition.Key, error) {
	at := slices.IndexFunc(t.Partitions, func(p remote.StoredPartition) bool { return p.Name == name })
	switch {
	case at < 0:
		return nil, nil
	case t.Partitions[at].State == partition.Active:
		return nil, pgerr.New(pgerr.ObjectInUse, "cannot drop partition %q, which is the active one in cluster %q", name, cluster)
	}
	return []partition.Key{t.Partitions[at].Key}, nil
}
