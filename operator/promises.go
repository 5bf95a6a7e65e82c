package operator

import (
	"context"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/remote"
)

// admit lets a statement start once this replica is ready, and holds the writes that its connection must see.
func (o *Operator) admit(ctx context.Context, s *remote.Statement) error {
	if err := o.config.replicas.Ready(ctx, s.Database); err != nil || len(s.Needs) == 0 {
		return err
	}
	needs := batch.Vector{}
	for _, p := range s.Needs {
		needs[p.Origin] = max(needs[p.Origin], p.Sequence)
	}
	return o.config.replicas.AwaitVector(ctx, s.Database, needs)
}

// refusals says for each database why this replica may not read it, or nil. Their waits overlap.
func (o *Operator) refusals(ctx context.Context, names []string) []error {
	reasons := make([]error, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { reasons[i] = o.config.replicas.Ready(ctx, name) })
	}
	asking.Wait()
	return reasons
}

// remove runs a command that removes rows. A connection keeps no trail of commands, so
// the connected replicas are given time to follow before its next query can reach one.
func (o *Operator) remove(ctx context.Context, name string, command func(context.Context, *database.Database) error) error {
	if err := o.config.replicas.Ready(ctx, name); err != nil {
		return err
	}
	h, err := o.databases.find(ctx, name)
	if h == nil || err != nil {
		return err
	}
	if err = h.use(ctx, func(ctx context.Context) error { return command(ctx, h.db) }); err == nil {
		o.config.replicas.Spread(ctx, name, o.config.replicas.Vector(name))
	}
	return err
}

// acksOf says how many replicas must hold what a request commits, and in which database.
func (s *session) acksOf(request *remote.Request) (acks int, name string) {
	switch st := s.statement; {
	case request.Commit != nil && s.transaction.savepoint() != 0:
		return request.Commit.Acks, s.transaction.last.Database
	case st == nil || st.InTransaction:
	case request.Ingest != nil || request.Truncate != nil || request.Query != nil && request.Query.Write != nil:
		return st.Acks, st.Database
	}
	return 0, ""
}

// acknowledge carries out a request, and has as many replicas hold its commit as it asks. Whatever fails after
// a commit is 08007, since a gateway may answer any other error by sending the write to another replica.
func (s *session) acknowledge(ctx context.Context, request *remote.Request, out *remote.Output) (outcome remote.Outcome, err error) {
	replicas := s.operator.config.replicas
	acks, name := s.acksOf(request)
	if err := replicas.Reaches(ctx, name, acks); err != nil {
		return outcome, err
	}
	s.transaction.committed = remote.Position{}
	outcome, err = s.dispatch(ctx, request, out)
	made := s.transaction.committed
	if outcome.Committed = made; err != nil && made.Sequence > 0 && !pgerr.Is(err, pgerr.TransactionResolutionUnknown) {
		err = pgerr.New(pgerr.TransactionResolutionUnknown, "the write was committed, but its answer was cut short: %s", pgerr.From(err).Message)
	}
	if err != nil || acks <= 1 {
		return outcome, err
	}
	written := batch.Vector{made.Origin: made.Sequence}
	if made.Sequence == 0 { // a repeat, perhaps, which vouches for what the first attempt stored
		written = replicas.Vector(name)
	}
	return outcome, replicas.AwaitAcks(ctx, name, written, acks)
}
