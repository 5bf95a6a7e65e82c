package replicas

import (
	"cmp"
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/ledger"
	"tributary/operator/remote"
)

// Rule says which of the ready replicas comes first.
type Rule int

// The rules. Ties go to the earlier in the ledger.
const (
	// Freshest is for reads. Of the replicas that keep up, the node itself comes first.
	Freshest Rule = iota
	// First is for writes that could conflict, which all gateways thus send to one replica.
	First
	// Nearest takes the node itself, if it is of the cluster.
	Nearest
)

// Want is what a replica is chosen for.
type Want struct {
	Cluster string
	Rule    Rule
	// Database is where freshness counts, or empty for all.
	Database string
	// Holder names a replica that has what the caller must see. It comes first among
	// the freshest, and with Insist among all that are ready.
	Holder string
	Insist bool
	// Among, if it is not empty, names the only nodes that may be chosen.
	Among []string
	// Acks is how many replicas must hold a write.
	Acks int
}

type candidate struct {
	ledger.Node
	sight
	watch *watch
}

// Choice is a replica to ask.
type Choice struct {
	ledger.Node
	// Replicated says that its cluster has other operators.
	Replicated bool

	speaking context.Context
	spares   []candidate
}

// Choose gives the best replica that has not failed. If there is none, the error accounts for those that have.
func (w *Watcher) Choose(view *ledger.View, want Want, failed Failures) (Choice, error) {
	if err := CheckAcks(view, want.Cluster, want.Acks); err != nil {
		return Choice{}, err
	}
	operators := view.Operators(want.Cluster)
	if len(operators) == 1 && len(failed) == 0 {
		return Choice{Node: operators[0]}, nil
	}
	left := w.rank(operators, want)
	// Only one replica is waited for in vain.
	waited := slices.ContainsFunc(left, func(c candidate) bool { return c.condition == silent && failed.has(c.Name) })
	left = slices.DeleteFunc(left, func(c candidate) bool { return failed.has(c.Name) || waited && c.condition == silent })
	if len(left) == 0 {
		return Choice{}, failed.Err(want.Cluster)
	}
	return Choice{Node: left[0].Node, Replicated: len(operators) > 1, speaking: left[0].speaking, spares: left[1:]}, nil
}

// rank lists the operators that may be chosen, the best first.
func (w *Watcher) rank(operators []ledger.Node, want Want) []candidate {
	if len(operators) == 1 {
		return []candidate{{Node: operators[0]}}
	}
	all := slices.DeleteFunc(w.look(operators), func(c candidate) bool { return len(want.Among) > 0 && !slices.Contains(want.Among, c.Name) })
	// Statuses come at different moments, so a replica keeps up if it has what any had a little earlier.
	var mark int64
	for _, c := range all {
		if c.condition == ready && want.Rule == Freshest {
			mark = max(mark, count(c.applied[len(c.applied)-1], want.Database))
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		favour := func(applies bool, name string) int {
			switch {
			case applies && a.Name == name:
				return -1
			case applies && b.Name == name:
				return 1
			}
			return 0
		}
		return cmp.Or(
			cmp.Compare(a.condition, b.condition),
			favour(want.Insist, want.Holder),
			cmp.Compare(min(mark, count(b.applied[0], want.Database)), min(mark, count(a.applied[0], want.Database))),
			favour(want.Rule == Freshest, want.Holder),
			favour(want.Rule != First, w.Self()))
	})
	return all
}

func count(applied map[string]int64, database string) (batches int64) {
	if database != "" {
		return applied[database]
	}
	for _, n := range applied {
		batches += n
	}
	return batches
}

// HasSpare reports whether another replica could be asked next.
func (c Choice) HasSpare() bool { return len(c.spares) > 0 }

// Impatient gives a client that breaks off its calls if the replica falls silent while another is ready.
// After release it has the ordinary patience.
func (c Choice) Impatient(client remote.Client) (_ remote.Client, release func()) {
	if c.speaking == nil || !c.HasSpare() {
		return client, func() {}
	}
	worthwhile, giveUp := context.WithCancelCause(context.Background())
	stop := context.AfterFunc(c.speaking, func() {
		if slices.ContainsFunc(c.spares, func(spare candidate) bool { return spare.watch != nil && spare.watch.await().condition == ready }) {
			giveUp(errSilent)
		}
	})
	return client.Until(worthwhile), func() { stop() }
}

// CheckAcks refuses to wait for more replicas than a cluster has.
func CheckAcks(view *ledger.View, cluster string, acks int) error {
	if operators := len(view.Operators(cluster)); acks > max(1, operators) {
		return pgerr.New(pgerr.InvalidParameterValue, "ack_replicas is %d, but cluster %q has only %d", acks, cluster, operators).
			WithDetail("Nothing was written.").WithHint("Lower ack_replicas, or start more operators with --cluster %s.", cluster)
	}
	return nil
}
