package fanout

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/gateway/replicas"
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
	// target is empty for a read.
	target target
	// chosen lists the replicas of those clusters that have several, and impatience ends the watch on their silence.
	chosen     []replicas.Choice
	impatience []func()
	// consumed says that a COPY's rows have been opened.
	consumed atomic.Bool

	mu      sync.Mutex
	failure error
	// blamed is the first replica to fail in a way that another may not.
	blamed *replicas.Failure
	inputs map[int]engine.Input
	// affected counts, by cluster, the rows that were written.
	affected map[string]int64
	// drawn is the numbers last drawn for the written table's serial columns.
	drawn map[tree.AttrID]int64
}

// route is where a fetch goes. Only uns() and the sql command's include read a database other than the session's.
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
	// movable says that the cluster has other replicas, and that the transaction has no writes on this one.
	movable bool
	// unasked counts the plan's fetches that have yet to be sent on it.
	unasked int
}

// commits reports whether a write on the line is committed at once.
func (l *line) commits() bool { return !l.pinned }

// ask sends a fetch to one of its clusters. The reader is that of the result.
func (r *run) ask(f *plan.Fetch, cluster string) (*remote.Result, rows.Reader, error) {
	l, q := r.lineOf(f, cluster), r.request(f, cluster)
	l.unasked--
	q.Last = l.unasked == 0 && !l.pinned && q.Write == nil
	commits := q.Write != nil && l.commits()
	result, err := l.Query(r.env.Context, q)
	if err != nil {
		return nil, nil, r.blame(l, commits, err)
	}
	return result, r.watched(l, commits, result), nil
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
		if err := r.connectTo(f.Clusters, r.databases[f.Ref], f.Write != nil && r.target.blind); err != nil {
			return err
		}
		for _, cluster := range f.Clusters {
			r.lineOf(f, cluster).unasked++
		}
	}
	return nil
}

// connectTo makes the lines that a request needs. Unless it is blind, they must see the connection's earlier writes.
func (r *run) connectTo(clusters []string, database string, blind bool) (err error) {
	for _, cluster := range clusters {
		at := route{cluster, database}
		if r.lines[at] != nil {
			continue
		}
		var l *line
		// A transaction writes only in its session's database, and a conversation serves one line.
		if pinned := r.Transaction.conversations[cluster]; pinned != nil && database == r.env.Session.Database() {
			l = &line{Conversation: pinned, pinned: true, movable: pinned.Savepoint() == 0 && len(r.View.Operators(cluster)) > 1}
		} else if l, err = r.converse(cluster); err != nil {
			return err
		}
		statement := remote.Statement{Database: database, Zone: r.env.Zone.Name(), Now: r.env.Now, Start: r.env.StatementStart, InTransaction: l.pinned}
		if !blind {
			statement.Needs = r.Transaction.trail.at(at).batches
		}
		if slices.Contains(r.target.clusters, cluster) {
			statement.Acks = r.Acks
		}
		l.Begin(statement)
		r.lines[at] = l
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
	r.bePatient()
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
