package fanout

import (
	"cmp"
	"slices"

	"tributary/dialect/rows"
	"tributary/internal/engine"
	"tributary/internal/spool"
	"tributary/operator/remote"
	"tributary/planner/plan"
)

// spool runs fetches to their end, each as soon as those that it reads are complete.
func (r *run) spool(fetches []*plan.Fetch) error {
	spools, complete := make([]*spool.Spool, len(fetches)), map[int]chan struct{}{}
	for i, f := range fetches {
		spools[i], complete[f.Ref] = r.network.NewSpool(), make(chan struct{})
		r.releases = append(r.releases, spools[i].Close)
	}
	return r.together(len(fetches), func(i int) error {
		f, into := fetches[i], spools[i]
		for _, ref := range f.Carries() {
			if ready, running := complete[ref]; running {
				select {
				case <-ready:
				case <-r.env.Context.Done():
					return r.env.Context.Err()
				}
			}
		}
		if err := r.fetch(f, into); err != nil {
			return err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.inputs[f.Ref] = engine.Input{Open: into.Open, Rows: into.Len()}
		close(complete[f.Ref])
		return nil
	})
}

func (r *run) fetch(f *plan.Fetch, into *spool.Spool) (err error) {
	var reader rows.Reader
	switch f.Place {
	case plan.AtClusters:
		return r.together(len(f.Clusters), func(i int) error { return r.collect(f, f.Clusters[i], into) })
	case plan.AtGateway:
		reader, err = r.compute(f.Query)
	case plan.InCatalog:
		reader, err = r.Catalog.Scan(r.env, f.Query)
	}
	if err != nil {
		return err
	}
	return rows.Each(reader, into.Append)
}

// collect takes one cluster's whole answer.
func (r *run) collect(f *plan.Fetch, cluster string, into *spool.Spool) error {
	l := r.lineOf(f, cluster)
	l.Lock()
	defer l.Unlock()
	result, reader, err := r.ask(f, cluster)
	if err == nil {
		err = rows.Each(reader, into.Append)
	}
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.affected[cluster] += result.Affected
	if result.Drawn != nil && (r.dealt == nil || r.dealt.last == cluster) {
		r.drawn = result.Drawn
	}
	if result.Report != nil {
		reports := append(r.Analysis.Fetches[f.Ref], *result.Report)
		slices.SortFunc(reports, func(a, b plan.Report) int { return cmp.Compare(a.Cluster, b.Cluster) })
		r.Analysis.Fetches[f.Ref] = reports
	}
	return nil
}

// stream starts a fetch on each of its clusters, and gives their rows as they come.
func (r *run) stream(f *plan.Fetch) (rows.Reader, error) {
	results := make([]rows.Reader, len(f.Clusters))
	err := r.together(len(results), func(i int) (err error) {
		_, results[i], err = r.ask(f, f.Clusters[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(results) == 1 {
		return results[0], nil
	}
	merged := Merge(r.hangUp, results...)
	r.releases = append(r.releases, merged.Close)
	// Its reader may be on one of the engine's threads, so the run alone closes it.
	return rows.Func(merged.Next, nil), nil
}

func (r *run) request(f *plan.Fetch, cluster string) remote.Query {
	q := remote.Query{Tree: f.Query, Write: f.Write, Analyze: r.Analysis != nil}
	for _, ref := range f.Carries() {
		// A stream goes last, where the operator can use it as it arrives.
		input, at := r.input(ref), 0
		if r.dealt != nil && ref == f.Query.Ref {
			input = r.dealt.inputs[cluster]
		}
		if input.Once {
			at = len(q.Inputs)
		}
		q.Inputs = slices.Insert(q.Inputs, at, remote.Input{Ref: ref, Open: input.Open})
	}
	return q
}
