package fanout

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/gateway/replicas"
	"tributary/internal/engine"
	"tributary/ledger"
	"tributary/planner/plan"
)

// Statement is what a plan runs under.
type Statement struct {
	Transaction *Transaction
	Env         *function.Env
	View        *ledger.View
	Catalog     Catalog
	// Analysis, if it is set, takes the operators' reports.
	Analysis *plan.Analysis
	// Within, if it is set, confines the statement to some clusters.
	Within *Confinement
	// Acks is how many replicas must hold a write that commits at once. Zero means one.
	Acks int

	// failed lists the replicas that have failed the statement.
	failed replicas.Failures
	// leftOut lists the clusters that Subset found unreachable.
	leftOut []string
}

// Confinement is the clusters whose rows a statement may read and write.
type Confinement struct {
	Clusters []string
	// Nodes, if there are any, are the only replicas that it may ask.
	Nodes []string
	// Refusal, if it is set, is the error of reading any stored table.
	Refusal error
}

// Catalog is the relations that describe the network itself.
type Catalog interface {
	// Scan gives the columns that a Scan of one of them asks for.
	Scan(env *function.Env, scan *tree.Rel) (rows.Reader, error)
}

// Hosts lists the clusters that hold rows of a table, with those where only this transaction has put some.
func (s *Statement) Hosts(t *tree.TableRef) ([]string, error) {
	if err := s.View.Conflict(t.Generation); err != nil {
		return nil, err
	}
	if s.Within != nil && s.Within.Refusal != nil {
		return nil, s.Within.Refusal
	}
	hosts := slices.Clone(s.View.Hosts(t.Generation))
	for _, p := range s.Transaction.placed {
		if p.table == t.Generation && !slices.Contains(hosts, p.cluster) {
			hosts = append(hosts, p.cluster)
		}
	}
	return slices.DeleteFunc(hosts, func(cluster string) bool { return !s.Reaches(cluster) }), nil
}

// Reaches reports whether the statement may ask a cluster.
func (s *Statement) Reaches(cluster string) bool {
	return (s.Within == nil || slices.Contains(s.Within.Clusters, cluster)) && !slices.Contains(s.leftOut, cluster)
}

// Query runs a plan that writes nothing. Every cluster has answered before it
// returns, so none that is unreachable goes unnoticed behind a LIMIT.
func (s *Statement) Query(p *plan.Plan) (rows.Reader, error) {
	for {
		r := s.newRun()
		answer, err := r.query(p)
		if err == nil && len(r.chosen) > 0 {
			answer, err = r.holdBack(answer)
		}
		if err == nil || !r.movesOn() {
			return answer, err
		}
	}
}

func (r *run) query(p *plan.Plan) (rows.Reader, error) {
	var result rows.Reader
	defer func() {
		if result == nil {
			r.close()
		}
	}()
	defer r.finishPinned()
	if err := r.connect(p.Fetches); err != nil {
		return nil, err
	}
	r.hangUpOnCancel()
	spooled, streamed := p.Fetches, r.streamable(p)
	if streamed != nil {
		spooled = spooled[:len(spooled)-1]
	}
	if err := r.spool(spooled); err != nil {
		return nil, err
	}
	if streamed == nil {
		r.hangUp()
	} else {
		stream, err := r.stream(streamed)
		if err != nil {
			return nil, err
		}
		r.inputs[streamed.Ref] = once(stream)
	}
	final, err := r.compute(p.Final)
	if err != nil {
		return nil, err
	}
	result = rows.Func(final.Next, func() {
		r.cancel()
		final.Close()
		r.close()
	})
	return result, nil
}

// streamable gives the plan's last fetch, if its rows can go to the final query as they come.
func (r *run) streamable(p *plan.Plan) *plan.Fetch {
	// An operator reports only at its end, which a stream may never reach.
	if len(p.Fetches) == 0 || r.Analysis != nil {
		return nil
	}
	last := p.Fetches[len(p.Fetches)-1]
	reads := slices.DeleteFunc(plan.InputsOf(p.Final), func(ref int) bool { return ref != last.Ref })
	if last.Place != plan.AtClusters || len(reads) != 1 || slices.ContainsFunc(last.Clusters, func(c string) bool { return r.lineOf(last, c).pinned }) {
		return nil
	}
	return last
}

func once(r rows.Reader) engine.Input {
	return engine.Input{Open: func() (rows.Reader, error) { return r, nil }, Once: true}
}
