package replicas

import (
	"context"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/ledger"
	"tributary/operator/remote"
)

// Errand is a call that does no harm if it is made at several replicas.
type Errand func(client remote.Client, operator ledger.Node) error

// Any tries the replicas in turn, until one is not at fault.
func (w *Watcher) Any(ctx context.Context, client remote.Client, view *ledger.View, want Want, errand Errand) error {
	var failed Failures
	for {
		choice, err := w.Choose(view, want, failed)
		if err != nil {
			return err
		}
		if err = choice.send(client, errand); !choice.Replicated || !AtFault(err) || ctx.Err() != nil {
			return err
		}
		failed = append(failed, Failure{choice.Node, err})
	}
}

// All asks every ready replica at once. It overlooks those that are at fault, so long as one is not.
func (w *Watcher) All(ctx context.Context, client remote.Client, view *ledger.View, cluster string, errand Errand) error {
	want := Want{Cluster: cluster, Rule: First}
	asked := slices.DeleteFunc(w.rank(view.Operators(cluster), want), func(c candidate) bool { return c.condition > unheard })
	if len(asked) <= 1 {
		return w.Any(ctx, client, view, want, errand)
	}
	outcomes := make(Failures, len(asked))
	var asking sync.WaitGroup
	for i, c := range asked {
		choice := Choice{Node: c.Node, speaking: c.speaking, spares: slices.Delete(slices.Clone(asked), i, i+1)}
		asking.Go(func() { outcomes[i] = Failure{c.Node, choice.send(client, errand)} })
	}
	asking.Wait()
	done := false
	for _, each := range outcomes {
		if each.Err != nil && !AtFault(each.Err) {
			return each.Err
		}
		done = done || each.Err == nil
	}
	if done {
		return nil
	}
	return outcomes.Err(cluster)
}

func (c Choice) send(client remote.Client, errand Errand) (err error) {
	defer pgerr.Recover(&err)
	client, release := c.Impatient(client)
	defer release()
	return errand(client, c.Node)
}
