package fanout

import (
	"errors"
	"io"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/replicas"
	"tributary/operator/remote"
	"tributary/planner/plan"
)

// heldBack is how many rows of a replicated cluster's answer are gathered before the client gets any.
const heldBack = 1000

// target is the clusters that a run writes to, and how their replicas are chosen.
type target struct {
	clusters []string
	rule     replicas.Rule
	// blind says that the write depends on no stored row.
	blind bool
}

func targetOf(write *plan.Fetch) target {
	if write.Write.Kind == plan.Insert && len(write.Write.Table.Keys()) == 0 {
		return target{write.Clusters, replicas.Nearest, len(plan.DatabasesOf(write.Query)) == 0}
	}
	return target{clusters: write.Clusters, rule: replicas.First}
}

// choose gives the replica that answers all of the run's requests to a cluster.
func (r *run) choose(cluster string) (replicas.Choice, error) {
	if at := slices.IndexFunc(r.chosen, func(c replicas.Choice) bool { return c.Cluster == cluster }); at >= 0 {
		return r.chosen[at], nil
	}
	want := replicas.Want{Cluster: cluster, Database: r.env.Session.Database()}
	want.Holder, want.Insist = r.Transaction.trail.holder(route{cluster, want.Database})
	if slices.Contains(r.target.clusters, cluster) {
		want.Rule = r.target.rule
	}
	if r.Within != nil {
		want.Among = r.Within.Nodes
	}
	choice, err := r.network.Replicas.Choose(r.View, want, r.failed)
	if err != nil {
		return choice, r.Transaction.trail.explain(route{cluster, want.Database}, r.failed.Of(cluster), err)
	}
	if choice.Replicated {
		r.chosen = append(r.chosen, choice)
	}
	return choice, nil
}

// converse starts a conversation of the run's own. A write waits as long as it can, since giving up leaves its outcome unknown.
func (r *run) converse(cluster string) (*line, error) {
	choice, err := r.choose(cluster)
	if err != nil {
		return nil, err
	}
	client := r.network.Operators
	if choice.HasSpare() && !slices.Contains(r.target.clusters, cluster) {
		var release func()
		client, release = choice.Impatient(client)
		r.impatience = append(r.impatience, release)
	}
	return &line{Conversation: client.Converse(choice.Node), movable: choice.Replicated}, nil
}

// bePatient is for when the run can no longer move to another replica.
func (r *run) bePatient() {
	for _, release := range r.impatience {
		release()
	}
}

// blame notes an error of a request on a line, if another replica could do better, and returns it.
func (r *run) blame(l *line, commits bool, err error) error {
	if !l.movable && remote.IsBehind(err) {
		return pgerr.From(err).WithHint(wayOn)
	}
	if err == nil || !l.movable || errors.Is(err, io.EOF) || r.env.Context.Err() != nil {
		return err
	}
	if replicas.Declined(err) || !commits && replicas.AtFault(err) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.blamed == nil {
			r.blamed = &replicas.Failure{Node: l.Operator(), Err: err}
		}
	}
	return err
}

// watched is a result whose errors are blamed.
func (r *run) watched(l *line, commits bool, result *remote.Result) rows.Reader {
	if !l.movable {
		return result
	}
	return rows.Func(func() ([]rows.Row, error) {
		chunk, err := result.Next()
		return chunk, r.blame(l, commits, err)
	}, result.Close)
}

func (r *run) culprit() *replicas.Failure {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.blamed
}

// movesOn reports whether a run that has failed is to be made again, and then rules out the replica that failed it.
// The whole run is repeated, so nothing is left of what that replica sent.
func (r *run) movesOn() bool {
	culprit := r.culprit()
	if culprit == nil || r.Env.Context.Err() != nil {
		return false
	}
	r.failed = append(r.failed, *culprit)
	if remote.IsBehind(culprit.Err) {
		r.Transaction.trail.insist()
	}
	if r.Analysis != nil {
		clear(r.Analysis.Fetches)
	}
	return true
}

// holdBack reads the start of an answer, so that a replica which fails early can still be replaced.
func (r *run) holdBack(answer rows.Reader) (rows.Reader, error) {
	var held []rows.Row
	var end error
	for end == nil && len(held) < heldBack {
		var chunk []rows.Row
		chunk, end = answer.Next()
		held = append(held, chunk...)
	}
	if end != nil && !errors.Is(end, io.EOF) && (r.culprit() != nil || r.Env.Context.Err() != nil) {
		answer.Close()
		return nil, end
	}
	r.bePatient()
	return rows.Func(func() (chunk []rows.Row, err error) {
		if chunk, held = held, nil; len(chunk) > 0 {
			return chunk, nil
		}
		if end != nil {
			return nil, end
		}
		if chunk, err = answer.Next(); err != nil && !errors.Is(err, io.EOF) && r.culprit() != nil {
			err = AddDetail(r.culprit().Err, "Rows had already been sent, so no other replica could take over. Run the query again.")
		}
		return chunk, err
	}, answer.Close), nil
}

// writing makes runs of a write until one is not failed by a replica. copied may be nil, and can be read only once.
func (s *Statement) writing(to target, copied rows.Reader, write func(*run) error) error {
	for _, cluster := range to.clusters {
		if err := replicas.CheckAcks(s.View, cluster, s.Acks); err != nil {
			return err
		}
	}
	for before := s.Transaction.Mark(); ; {
		r := s.newRun()
		if r.target = to; copied != nil {
			r.offer(copied)
		}
		err := r.writeOnce(write)
		switch {
		case err == nil || !r.movesOn():
			return err
		case r.consumed.Load():
			return AddDetail(err, "Nothing was stored, but rows had been read, so no other replica could take over. Send them again.")
		case s.Transaction.RollbackTo(s.Env.Context, before) != nil:
			return err
		}
	}
}

func (r *run) writeOnce(write func(*run) error) error {
	defer r.close()
	defer r.finishPinned()
	defer func() {
		for at, l := range r.lines {
			r.Transaction.trail.note(r.View, at, l.Conversation)
		}
	}()
	return write(r)
}
