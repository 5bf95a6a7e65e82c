package fanout

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/gateway/replicas"
	"tributary/operator/remote"
)

// Transaction is writes that wait on their operators for a commit, which is atomic on each cluster by itself.
type Transaction struct {
	network *Network
	trail   *Trail
	// conversations holds, by cluster, those that have writes.
	conversations map[string]*remote.Conversation
	// placed lists where it has inserted rows.
	placed   []placement
	confined bool
	// inserted joins the network's count at the commit.
	inserted int64
}

type placement struct {
	table   tree.Generation
	cluster string
}

// Begin starts a transaction, which costs nothing until it writes. Its statements see what is
// on the trail, which may be nil, and it adds what it commits.
func (n *Network) Begin(trail *Trail) *Transaction {
	return &Transaction{network: n, trail: trail, conversations: map[string]*remote.Conversation{}}
}

// Clusters lists by name those that the transaction has written to.
func (t *Transaction) Clusters() []string { return slices.Sorted(maps.Keys(t.conversations)) }

// Confine makes the transaction atomic, by keeping its writes to one cluster.
func (t *Transaction) Confine() error {
	t.confined = true
	return t.admit(nil)
}

func (t *Transaction) admit(clusters []string) error {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Clusters(), clusters))))
	if !t.confined || len(all) <= 1 {
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, "a transaction block cannot write to more than one cluster").
		WithDetail("It would write to %s.", listed(all)).
		WithHint("Keep to one cluster, with a filter on _cluster or SET tributary.cluster, or run the statement outside BEGIN.")
}

// pin opens a conversation with each of the clusters that has none yet.
func (t *Transaction) pin(clusters []string, choose func(cluster string) (replicas.Choice, error)) error {
	if err := t.admit(clusters); err != nil {
		return err
	}
	for _, cluster := range clusters {
		if t.conversations[cluster] != nil {
			continue
		}
		choice, err := choose(cluster)
		if err != nil {
			return err
		}
		t.conversations[cluster] = t.network.Operators.Converse(choice.Node)
	}
	return nil
}

// dropUnwritten frees the transaction of clusters on which it has no writes after all.
func (t *Transaction) dropUnwritten() {
	for cluster, c := range t.conversations {
		if c.Savepoint() == 0 {
			c.Close()
			delete(t.conversations, cluster)
		}
	}
}

func (t *Transaction) place(p placement) {
	if !slices.Contains(t.placed, p) {
		t.placed = append(t.placed, p)
	}
}

// NoteInserted counts the rows of a statement that has inserted them. Without a conversation it has committed them too.
func (t *Transaction) NoteInserted(count int64) {
	if len(t.conversations) == 0 {
		t.network.Inserted.Add(count)
	} else {
		t.inserted += count
	}
}

// Mark is a state of a transaction's writes.
type Mark struct {
	savepoints map[string]remote.Savepoint
	placed     int
	inserted   int64
}

// Mark notes the present state.
func (t *Transaction) Mark() Mark {
	m := Mark{savepoints: map[string]remote.Savepoint{}, placed: len(t.placed), inserted: t.inserted}
	for cluster, c := range t.conversations {
		m.savepoints[cluster] = c.Savepoint()
	}
	return m
}

// RollbackTo undoes the writes since a mark. It fails if those from before it have been lost.
func (t *Transaction) RollbackTo(ctx context.Context, m Mark) error {
	for cluster, c := range t.conversations {
		if savepoint, written := m.savepoints[cluster]; !written {
			c.Close()
			delete(t.conversations, cluster)
		} else if err := c.RollbackTo(ctx, savepoint); err != nil {
			return err
		}
	}
	t.placed, t.inserted = t.placed[:m.placed], m.inserted
	return nil
}

// Rollback drops all writes.
func (t *Transaction) Rollback() {
	for _, c := range t.conversations {
		c.Close()
	}
	clear(t.conversations)
	t.placed, t.inserted = nil, 0
}

// RequireAcks says how many replicas must hold what Commit commits. It fails if a cluster has fewer.
func (t *Transaction) RequireAcks(acks int) error {
	for cluster, c := range t.conversations {
		if err := replicas.CheckAcks(t.network.Operators.Ledger.View(), cluster, acks); err != nil {
			return err
		}
		c.RequireAcks(acks)
	}
	return nil
}

// Commit commits on each cluster. If one of several fails, the error says which applied the writes.
// Those to tables that the transaction itself has dropped are left out.
func (t *Transaction) Commit(ctx context.Context, dropped ...tree.Generation) error {
	if len(t.conversations) == 0 {
		return nil
	}
	defer t.Rollback()
	clusters := t.Clusters()
	failures := make([]error, len(clusters))
	var committing sync.WaitGroup
	for i, cluster := range clusters {
		committing.Go(func() {
			failures[i] = guarded(func() error { return t.conversations[cluster].Commit(ctx, dropped...) })()
		})
	}
	committing.Wait()
	for cluster, c := range t.conversations {
		t.trail.note(t.network.Operators.Ledger.View(), route{cluster, c.Database()}, c)
	}
	err := account(clusters, failures)
	if err == nil {
		t.network.Inserted.Add(t.inserted)
	}
	return err
}

// account makes one error of the clusters' own.
func account(clusters []string, failures []error) error {
	var applied, refused, unknown []string
	var failure error
	for i, err := range failures {
		switch {
		case err == nil:
			applied = append(applied, clusters[i])
		case pgerr.Is(err, pgerr.TransactionResolutionUnknown):
			unknown, failure = append(unknown, clusters[i]), err
		default:
			if refused = append(refused, clusters[i]); failure == nil {
				failure = err
			}
		}
	}
	if failure == nil || len(clusters) == 1 {
		return failure
	}
	sentence := fmt.Sprintf("The change was applied on %s, and not on %s.", listed(applied), listed(refused))
	if len(unknown) > 0 {
		sentence += fmt.Sprintf(" It may have been on %s.", listed(unknown))
	}
	if len(applied) == 0 {
		return AddDetail(failure, sentence)
	}
	if e := *pgerr.From(failure); e.Code == pgerr.SerializationFailure {
		failure = e.WithHint("Repeat it with a filter on _cluster.")
	}
	return PartlyApplied(failure, sentence)
}

func listed(clusters []string) string {
	quoted := make([]string, len(clusters))
	for i, cluster := range clusters {
		quoted[i] = strconv.Quote(cluster)
	}
	switch len(quoted) {
	case 0:
		return "no cluster"
	case 1:
		return "cluster " + quoted[0]
	}
	return "clusters " + strings.Join(quoted, ", ")
}

// PartlyApplied is the error of a commit of which a part stays, as the sentence explains.
func PartlyApplied(err error, sentence string) error {
	e := *pgerr.From(err)
	// Clients retry a serialization failure by themselves, which would apply that part twice.
	if e.Code == pgerr.SerializationFailure {
		e.Code = pgerr.TransactionResolutionUnknown
	}
	return AddDetail(&e, sentence)
}
