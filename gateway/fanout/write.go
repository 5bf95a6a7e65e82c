package fanout

import (
	"maps"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/gateway/replicas"
	"tributary/internal/engine"
	"tributary/operator/remote"
	"tributary/planner/plan"
)

// WriteOptions go with a plan that writes.
type WriteOptions struct {
	// Alone says that the write is all of its transaction, so that one operator may commit it at once.
	Alone bool
	// Copied is the rows of a COPY.
	Copied rows.Reader
}

// Written is what a write did.
type Written struct {
	Count int64
	// Drawn is the last number that was drawn for each serial column.
	Drawn map[tree.AttrID]int64
	// Returning is nil without a RETURNING clause. It needs no operator any more.
	Returning rows.Reader
}

// Write runs a plan whose last fetch is a write to that fetch's clusters.
func (s *Statement) Write(p *plan.Plan, o WriteOptions) (written Written, err error) {
	err = s.writing(targetOf(p.Fetches[len(p.Fetches)-1]), o.Copied, func(r *run) (err error) {
		written, err = r.write(p, o.Alone)
		return err
	})
	return written, err
}

// offer makes a COPY's rows an input.
func (r *run) offer(copied rows.Reader) {
	r.inputs[plan.Copied] = engine.Input{Once: true, Open: func() (rows.Reader, error) {
		r.consumed.Store(true)
		return copied, nil
	}}
}

func (r *run) write(p *plan.Plan, alone bool) (Written, error) {
	write := p.Fetches[len(p.Fetches)-1]
	// Nothing may be left that could fail after a commit.
	err := r.enlist(write.Clusters, alone && (write.Write.Returning == nil || p.Final.Op == tree.Input))
	if err == nil {
		err = r.connect(p.Fetches)
	}
	// The write waits even for fetches that it does not read, which must not see it.
	if err == nil {
		err = r.spool(r.feed(write, p.Fetches[:len(p.Fetches)-1]))
	}
	if err == nil {
		err = r.spool([]*plan.Fetch{write})
	}
	if err != nil {
		return Written{}, err
	}
	written := Written{Drawn: r.drawn}
	for cluster, count := range r.affected {
		if written.Count += count; count > 0 && write.Write.Kind == plan.Insert {
			r.Transaction.place(placement{write.Write.Table.Generation, cluster})
		}
	}
	if write.Write.Returning != nil {
		written.Returning, err = r.keep(p.Final)
	}
	return written, err
}

// feed has the rows that the gateway computes for an insert sent as they are computed,
// which is how a COPY streams. It gives the fetches that are left to spool.
func (r *run) feed(write *plan.Fetch, earlier []*plan.Fetch) []*plan.Fetch {
	at := slices.IndexFunc(earlier, func(f *plan.Fetch) bool { return write.Query.Op == tree.Input && f.Ref == write.Query.Ref })
	if at < 0 || earlier[at].Place != plan.AtGateway || len(write.Clusters) != 1 {
		return earlier
	}
	source := earlier[at]
	if slices.ContainsFunc(earlier, func(f *plan.Fetch) bool { return slices.Contains(f.Carries(), source.Ref) }) {
		return earlier
	}
	r.inputs[source.Ref] = engine.Input{Open: func() (rows.Reader, error) { return r.compute(source.Query) }, Once: true}
	return slices.Delete(slices.Clone(earlier), at, at+1)
}

// enlist makes the clusters part of the transaction, unless there is only one and it may commit at once.
func (r *run) enlist(clusters []string, mayCommit bool) error {
	if mayCommit && len(clusters) == 1 {
		return nil
	}
	return r.Transaction.pin(clusters, r.choose)
}

// keep computes a query to its end, and gives rows that outlast the run.
func (r *run) keep(q *tree.Rel) (rows.Reader, error) {
	reader, err := r.compute(q)
	if err != nil {
		return nil, err
	}
	kept := r.network.NewSpool()
	if err := rows.Each(reader, kept.Append); err != nil {
		kept.Close()
		return nil, err
	}
	return Drain(kept)
}

// Truncate empties tables on every cluster that hosts them. alone is as in WriteOptions.
func (s *Statement) Truncate(t *plan.Truncate, alone bool) error {
	hosted := map[string][]*schema.Table{}
	for _, table := range t.Tables {
		hosts, err := s.Hosts(table.Ref())
		if err != nil {
			return err
		}
		for _, cluster := range hosts {
			hosted[cluster] = append(hosted[cluster], table)
		}
	}
	clusters := slices.Sorted(maps.Keys(hosted))
	return s.writing(target{clusters: clusters, rule: replicas.First}, nil, func(r *run) error {
		if err := r.enlist(clusters, alone); err != nil {
			return err
		}
		database := r.env.Session.Database()
		if err := r.connectTo(clusters, database, false); err != nil {
			return err
		}
		return r.together(len(clusters), func(i int) error {
			l := r.lines[route{clusters[i], database}]
			return r.blame(l, l.commits(), l.Truncate(r.env.Context, remote.Truncation{Tables: hosted[clusters[i]], Restart: t.RestartIdentity}))
		})
	})
}
