package fanout

import (
	"context"
	"sync"

	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/operator/remote"
	"tributary/planner/plan"
)

// run is one plan at work.
type run struct {
	*Statement
	network *Network
	// env's context ends at the first failure.
	env    *function.Env
	cancel context.CancelFunc
	lines  map[route]*line
	// databases holds that of each fetch, by its Ref.
	databases map[int]string
	// releases free what the run has made.
	releases []func()
	// dealt is set once an insert's rows have been divided among its clusters.
	dealt *dealt

	mu      sync.Mutex
	failure error
	inputs  map[int]engine.Input
	// affected counts, by cluster, the rows that were written.
	affected map[string]int64
	// drawn is the numbers last drawn for the written table's serial columns.
	drawn map[tree.AttrID]int64
}

// route is where a fetch goes. Only the sql command's include reads a database other than the session's.
type route struct{ cluster, database string }

func (r *run) databaseOf(f *plan.Fetch) string {
	if scanned := plan.DatabasesOf(f.Query); len(scanned) > 0 {
		return scanned[0]
	}
	return r.env.Session.Database()
}

func (r *run) lineOf(f *plan.Fetch, cluster string) *line {
	return r.lines[route{cluster, r.databases[f.Ref]}]
}

// line is a statement's conversation on one route.
type line struct {
	// The lock is held from a request to the end of its answer.
	sync.Mutex
	*remote.Conversation
	// pinned says that the conversation is the transaction's.
	pinned bool
	// unasked counts the plan's fetches that have yet to be sent on it.
	unasked int
}

func (l *line) ask(ctx context.Context, q remote.Query) (*remote.Result, error) {
	l.unasked--
	q.Last = l.unasked == 0 && !l.pinned && q.Write == nil
	return l.Query(ctx, q)
}

func (s *Statement) newRun() *run {
	env := *s.Env
	r := &run{Statement: s, network: s.Transaction.network, env: &env,
		lines: map[route]*line{}, databases: map[int]string{}, inputs: map[int]engine.Input{}, affected: map[string]int64{}}
	env.Context, r.cancel = context.WithCancel(env.Context)
	return r
}

func (r *run) connect(fetches []*plan.Fetch) error {
	for _, f := range fetches {
		r.databases[f.Ref] = r.databaseOf(f)
		if err := r.connectTo(f.Clusters, r.databases[f.Ref]); err != nil {
			return err
		}
		for _, cluster := range f.Clusters {
			r.lineOf(f, cluster).unasked++
		}
	}
	return nil
}

func (r *run) connectTo(clusters []string, database string) error {
	for _, cluster := range clusters {
		if r.lines[route{cluster, database}] != nil {
			continue
		}
		conversation, pinned := r.Transaction.conversations[cluster]
		if !pinned {
			operator, err := OperatorOf(r.View, cluster)
			if err != nil {
				return err
			}
			conversation = r.network.Operators.Converse(operator)
		}
		conversation.Begin(remote.Statement{Database: database, Zone: r.env.Zone.Name(),
			Now: r.env.Now, Start: r.env.StatementStart, InTransaction: pinned})
		r.lines[route{cluster, database}] = &line{Conversation: conversation, pinned: pinned}
	}
	return nil
}

// hangUp ends the conversations that are the statement's own.
func (r *run) hangUp() {
	for _, l := range r.lines {
		if !l.pinned {
			l.Close()
		}
	}
}

// hangUpOnCancel makes a cancel wait for no operator. That suits only a read: a write must learn whether it committed.
func (r *run) hangUpOnCancel() {
	stop, cancel := context.AfterFunc(r.env.Context, r.hangUp), r.cancel
	r.cancel = func() {
		stop()
		cancel()
		r.hangUp()
	}
}

// finishPinned gives the transaction its conversations back.
func (r *run) finishPinned() {
	for _, l := range r.lines {
		if l.pinned {
			l.Finish()
		}
	}
	r.Transaction.dropUnwritten()
}

func (r *run) close() {
	r.cancel()
	r.hangUp()
	for _, release := range r.releases {
		release()
	}
}

// together runs tasks in parallel. The first failure stops the others, and is the one that it returns.
func (r *run) together(count int, task func(i int) error) error {
	var running sync.WaitGroup
	do := func(i int) {
		if err := guarded(func() error { return task(i) })(); err != nil {
			r.fail(err)
		}
	}
	for i := 1; i < count; i++ {
		running.Go(func() { do(i) })
	}
	if count > 0 {
		do(0)
	}
	running.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure
}

func (r *run) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.failure = err
	}
	r.cancel()
}

// compute runs a query over the inputs that are ready.
func (r *run) compute(q *tree.Rel) (rows.Reader, error) {
	inputs := map[int]engine.Input{}
	for _, ref := range plan.InputsOf(q) {
		inputs[ref] = r.input(ref)
	}
	if q.Op == tree.Input {
		return inputs[q.Ref].Open()
	}
	return r.network.Engine.Run(r.env, q, inputs)
}

func (r *run) input(ref int) engine.Input {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.inputs[ref]
}
