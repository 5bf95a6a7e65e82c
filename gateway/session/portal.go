package session

import (
	"context"
	"math"
	"strconv"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

var errTimeout = pgerr.From(context.DeadlineExceeded)

// portal is a statement with its arguments, and once it has started its place in
// the result. A cursor is a portal that DECLARE made.
type portal struct {
	statement *Prepared
	args      []types.Value
	shape     Shape
	// ctx lasts as long as the portal, whose work goes on between requests.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// number orders portals and savepoints.
	number  int
	created int64
	// binary says that it was declared so.
	binary bool

	started bool
	outcome outcome
	// cursor is nil for a statement that gives no rows, or that has failed.
	cursor *cursor
	// hold is WITH HOLD, and held says that the portal has outlived its transaction.
	hold, held bool
}

// outcome is what starting a statement gave.
type outcome struct {
	tag string
	// counted says that the number of rows follows the tag.
	counted bool
	rows    rows.Reader
	// settled says that the statement has had its effect, so that a cancel comes too late.
	settled bool
}

// request is one demand on a portal.
type request struct {
	// limit is the most rows to send; 0 is all.
	limit    int64
	describe bool
	// last says that nothing follows before the end of an implicit transaction.
	last bool
}

func (s *Session) newPortal(statement *Prepared, args []types.Value, formats Formats) *portal {
	s.opened++
	p := &portal{statement: statement, args: args, shape: statement.Shape, number: s.opened, created: s.gateway.Now().UnixMicro()}
	p.shape.Formats = formats
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	return p
}

func (p *portal) close() {
	p.cancel(context.Canceled)
	if p.cursor != nil {
		p.cursor.close()
		p.cursor = nil
	}
}

// during runs a part of the portal's work, which it stops if ctx ends meanwhile.
func (p *portal) during(ctx context.Context, work func() error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { p.cancel(context.Cause(ctx)) })
	defer stop()
	err := work()
	if err == nil {
		return nil
	}
	if cause := context.Cause(p.ctx); cause != nil && pgerr.From(err).Code == pgerr.QueryCanceled {
		err = cause
	}
	p.close()
	return err
}

// Bind makes a portal of a statement.
func (s *Session) Bind(name string, statement *Prepared, args []types.Value, formats Formats) error {
	if name == "" {
		s.ClosePortal(name)
	}
	if s.portals[name] != nil {
		return duplicateCursor(name)
	}
	if err := s.mayOpen(name); err != nil {
		return err
	}
	s.portals[name] = s.newPortal(statement, args, formats)
	return nil
}

func (s *Session) portal(name string) (*portal, error) {
	if p, ok := s.portals[name]; ok {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, "portal %q does not exist", name)
}

// DescribePortal gives the shape of a portal's result.
func (s *Session) DescribePortal(name string) (Shape, error) {
	p, err := s.portal(name)
	if err != nil {
		return Shape{}, err
	}
	if p.shape.HasRows && s.Status() == Failed {
		return Shape{}, errFailed
	}
	return p.shape, nil
}

// Execute runs a portal for at most limit rows, or for all if limit is not positive.
// If the caller knows that a Sync comes next, saying so saves a write a round trip.
func (s *Session) Execute(ctx context.Context, name string, limit int64, synced bool) (suspended bool, err error) {
	p, err := s.portal(name)
	if err != nil {
		return false, err
	}
	s.work(p.statement.text)
	defer s.logged(p.statement.text)(&err)
	defer pgerr.Recover(&err)
	s.begin().several = false
	// A COPY passes over the Sync behind it, so what follows that is not known.
	last := synced && !is[*plan.CopyFrom](p.statement.bound)
	tag, suspended, err := s.drive(ctx, p, request{limit: max(limit, 0), last: last})
	if err == nil && !suspended {
		s.client.Complete(tag)
	}
	return suspended, err
}

// ClosePortal closes a portal, if there is one of that name.
func (s *Session) ClosePortal(name string) {
	if p, ok := s.portals[name]; ok {
		p.close()
		delete(s.portals, name)
	}
}

func (s *Session) closePortals(which func(*portal) bool) {
	for name, p := range s.portals {
		if which(p) {
			s.ClosePortal(name)
		}
	}
}

// drive starts a portal if need be, and sends its next rows to the client.
func (s *Session) drive(ctx context.Context, p *portal, r request) (tag string, suspended bool, err error) {
	if limit := s.Settings().StatementTimeout; limit > 0 {
		timer := time.AfterFunc(limit, func() { p.cancel(errTimeout) })
		defer timer.Stop()
	}
	var sent int64
	err = p.during(ctx, func() error {
		if err := s.start(p, r.last); err != nil || p.cursor == nil {
			return err
		}
		if r.describe {
			s.client.Describe(p.shape)
		}
		limit := r.limit
		if limit == 0 {
			limit = math.MaxInt64
		}
		sent, err = p.cursor.forward(limit, func(chunk []rows.Row) error {
			if err := context.Cause(p.ctx); err != nil && !p.outcome.settled {
				return err
			}
			return s.client.Rows(p.shape, chunk)
		})
		suspended = sent == limit
		return err
	})
	if err != nil {
		return "", false, inCharacters(err, p.statement.text)
	}
	s.rowsDone += max(sent, countIn(p.outcome.tag))
	if p.outcome.counted {
		return withCount(p.outcome.tag, sent), suspended, nil
	}
	return p.outcome.tag, suspended, nil
}

// start runs a portal's statement as far as its first row, unless that has been done.
func (s *Session) start(p *portal, last bool) error {
	switch {
	case p.started && s.begin().failed:
		return errFailed
	case p.started && p.cursor == nil && (p.outcome.tag != "" || p.ctx.Err() != nil):
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "portal cannot be run again")
	case p.started:
		return nil
	}
	p.started = true
	if err := s.resolve(p.statement); err != nil {
		return err
	}
	if !types.RecordOf(p.shape.Columns).Equal(types.RecordOf(p.statement.Columns)) {
		return errResultChanged
	}
	tx := s.begin()
	x := &execution{Session: s, env: s.env(p.ctx), args: p.args, text: p.statement.text, portal: p,
		alone: last && !tx.explicit && tx.statements == 0}
	outcome, err := x.run(p.statement)
	if err != nil {
		return err
	}
	// A command's change has left nothing to commit, so another may follow it in a pipeline.
	if !p.statement.isCommand || !outcome.settled {
		tx.statements++
	}
	if p.outcome = outcome; outcome.rows != nil {
		p.cursor = &cursor{reader: outcome.rows}
	}
	return nil
}

func withCount(tag string, count int64) string { return tag + " " + strconv.FormatInt(count, 10) }

func duplicateCursor(name string) error {
	return pgerr.New(pgerr.DuplicateCursor, "cursor %q already exists", name)
}
