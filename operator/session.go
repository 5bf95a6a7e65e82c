package operator

import (
	"context"
	"errors"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/operator/remote"
	"tributary/operator/scan"
	"tributary/planner/plan"
)

// session is the operator's end of one conversation.
type session struct {
	operator *Operator
	// ctx ends with the conversation.
	ctx context.Context
	// statement is nil between statements.
	statement   *statement
	transaction *transaction
	// holds says that the operator's workload counts the session.
	holds bool
}

func newSession(ctx context.Context, o *Operator) *session {
	return &session{operator: o, ctx: ctx, transaction: newTransaction(o)}
}

// Answer implements remote.Session.
func (s *session) Answer(ctx context.Context, request *remote.Request, out *remote.Output) (outcome remote.Outcome, err error) {
	s.operator.workload.answering.Add(1)
	defer s.operator.workload.answering.Add(-1)
	defer s.account()
	if err := s.turnAway(request); err != nil {
		s.Finish()
		return outcome, err
	}
	if request.Query != nil {
		var stop context.CancelCauseFunc
		ctx, stop = context.WithCancelCause(ctx)
		defer stop(remote.ErrEnough)
		defer s.operator.config.Memory.OnShortage(stop)()
	}
	if request.Statement != nil {
		s.Finish()
		if s.statement, err = newStatement(s.ctx, s.operator, *request.Statement); err != nil {
			return outcome, err
		}
	}
	if request.RollbackTo != nil {
		return outcome, s.transaction.rollbackTo(*request.RollbackTo)
	}
	if request.Commit != nil {
		defer s.transaction.reset()
	}
	if err := s.operator.CatchUp(ctx, request.Caller, request.Digest); err != nil {
		return outcome, err
	}
	if request.Statement != nil && request.Level == nil && !request.CreatesTables {
		if err := s.operator.admit(ctx, request.Statement); err != nil {
			s.Finish()
			return outcome, err
		}
	}
	s.transaction.caller = request.Caller
	return s.acknowledge(ctx, request, out)
}

func (s *session) dispatch(ctx context.Context, request *remote.Request, out *remote.Output) (outcome remote.Outcome, err error) {
	switch {
	case request.Commit != nil:
		s.transaction.discarded = request.Commit.Dropped
		return outcome, s.transaction.commit(ctx, waitsToRemove)
	case request.Level != nil:
		return outcome, s.operator.levelTables(ctx, request.Level)
	case request.CreatesTables:
		creates := s.operator.config.CreatesTables
		outcome.CreatesTables = creates == nil || creates()
		return outcome, nil
	case s.statement != nil && request.Measure != nil:
		defer context.AfterFunc(ctx, s.statement.end)()
		outcome.Bytes, err = s.statement.measure(request.Measure)
		return outcome, err
	case s.statement != nil && request.Ingest != nil:
		return s.ingest(ctx, request.Ingest, out)
	case s.statement != nil && request.LastReceipt != nil:
		defer context.AfterFunc(ctx, s.statement.end)()
		outcome.Receipt, err = s.statement.lastReceipt(request.LastReceipt)
		return outcome, err
	case s.statement != nil && request.Truncate != nil:
		return outcome, s.truncate(ctx, request.Truncate)
	case s.statement != nil && request.Query != nil && request.Query.Tree != nil:
		return s.query(ctx, request.Query, out)
	}
	return outcome, pgerr.New(pgerr.ProtocolViolation, "malformed request: it asks nothing, or belongs to no statement")
}

// Finish implements remote.Session.
func (s *session) Finish() {
	if s.statement != nil {
		s.statement.finish()
		s.statement = nil
		s.account()
	}
}

// Savepoint implements remote.Session.
func (s *session) Savepoint() remote.Savepoint { return s.transaction.savepoint() }

// Close implements remote.Session.
func (s *session) Close() {
	s.Finish()
	s.transaction.reset()
	s.account()
}

func (s *session) site(ctx context.Context) scan.Site {
	c := &s.operator.config
	return scan.Site{
		Cluster: c.Node.Cluster, Node: c.Node.Name, Engine: c.Engine,
		Env: s.statement.env(ctx), Stored: s.statement, Writes: s.transaction.writes,
	}
}

func (s *session) query(ctx context.Context, q *remote.Query, out *remote.Output) (outcome remote.Outcome, err error) {
	started, st := time.Now(), s.statement
	// A caller that has rows enough may want the snapshot for another query. One that cancels does not, and the store may be busy.
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), remote.ErrEnough) {
			st.end()
		}
	})()
	defer func() {
		if st.handle != nil {
			err = st.handle.explain(err)
		}
	}()
	inputs, err := receive(q, s.operator.config.TempDir)
	if err != nil {
		return outcome, err
	}
	defer inputs.close()

	var result rows.Reader
	account := &scan.Account{Detailed: q.Analyze}
	if q.Write == nil {
		result, err = s.site(ctx).Run(q.Tree, inputs.Inputs, account)
	} else {
		result, outcome.Affected, err = s.write(ctx, q, inputs, account)
		outcome.Drawn = st.drawn
	}
	if err != nil {
		return outcome, err
	}
	node := s.operator.config.Node
	report := plan.Report{Cluster: node.Cluster, Node: node.Name}
	err = rows.Each(result, func(chunk []rows.Row) error {
		report.Rows += int64(len(chunk))
		return out.Send(chunk)
	})
	if q.Analyze {
		account.Fill(&report)
		report.Bytes, report.Elapsed, outcome.Report = out.Bytes(), time.Since(started), &report
	}
	return outcome, err
}
