package session

import (
	"context"
	"io"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/fanout"
	"tributary/gateway/settings"
	"tributary/planner/bind"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

// Single is one SQL statement that runs in a session of its own, for the sql command.
// The positions of its errors count bytes of Text.
type Single struct {
	User           access.User
	Database, Text string
	Settings       map[string]string
	Extras         bind.Extras
	// Within, unless it is nil, confines the statement to the rows of some clusters.
	Within *fanout.Confinement
	// Patience is how long tributary.subset waits for a cluster, if it is positive.
	Patience time.Duration
	// ReadOnly refuses a statement that changes anything, or that signals another session.
	ReadOnly bool
	// OnlyQuery refuses, before anything runs, all but a statement that reads.
	OnlyQuery bool
	// Described, if it is set, is the shape that the result must still have.
	Described *Shape
	// Notice may be nil.
	Notice func(Severity, *pgerr.Error)
}

// Description is what can be said of a Single without running it.
type Description struct {
	Shape
	Changes bool
}

// Answer is the outcome of a Single. What it changed has been committed.
type Answer struct {
	Shape
	// Rows must be closed. It is empty for a statement that has none, and Tag then says what was done.
	Rows  rows.Reader
	Tag   string
	Types types.Context
	// Clusters lists those that were asked.
	Clusters []string
}

// Describe binds a statement, and runs nothing.
func (g *Gateway) Describe(single Single) (d Description, err error) {
	defer pgerr.Recover(&err)
	s, err := g.openSingle(single)
	if err != nil {
		return d, err
	}
	defer s.Close()
	statement, changes, err := s.prepareSingle()
	if err != nil {
		return d, err
	}
	return Description{statement.Shape, changes}, nil
}

// Ask runs a statement, whose work lasts until ctx ends or its rows are closed.
func (g *Gateway) Ask(ctx context.Context, single Single) (answer *Answer, err error) {
	defer pgerr.Recover(&err)
	planned, err := g.roomFor(ctx, single.Text)
	if err != nil {
		return nil, err
	}
	defer planned()
	s, err := g.openSingle(single)
	if err != nil {
		return nil, err
	}
	release := s.Close
	defer func() {
		if answer == nil {
			release()
		}
	}()
	statement, changes, err := s.prepareSingle()
	if err != nil {
		return nil, err
	}
	if was := single.Described; was != nil && !types.RecordOf(was.Columns).Equal(types.RecordOf(statement.Columns)) {
		return nil, errResultChanged
	}
	if !changes || single.ReadOnly {
		if err := s.settings.Set(settings.ReadOnly, "on", true); err != nil {
			return nil, err
		}
	}
	p := s.newPortal(statement, nil, nil)
	unwatch := context.AfterFunc(ctx, func() { p.cancel(context.Cause(ctx)) })
	// The caller may be another node or a task, for which no door watches the heap.
	forget := g.Memory.OnShortage(p.cancel)
	release = func() {
		forget()
		unwatch()
		p.close()
		s.Close()
	}
	if err := p.during(ctx, func() error { return s.start(p, true) }); err != nil {
		return nil, err
	}
	if changes {
		if p.cursor != nil {
			if err := p.cursor.store(g.Network.NewSpool()); err != nil {
				return nil, err
			}
		}
		if err := s.Sync(ctx); err != nil {
			return nil, err
		}
	}
	next := func() (chunk []rows.Row, err error) {
		defer pgerr.Recover(&err)
		if p.cursor == nil {
			return nil, io.EOF
		}
		if err := context.Cause(ctx); err != nil && !changes {
			return nil, err
		}
		return p.cursor.nextChunk()
	}
	return &Answer{Shape: statement.Shape, Rows: rows.Func(next, release), Tag: p.outcome.tag, Types: s.Types(), Clusters: s.asked}, nil
}

// nextChunk passes the rows that are at hand, waiting if there are none.
func (c *cursor) nextChunk() (chunk []rows.Row, err error) {
	c.fill()
	_, err = c.forward(int64(max(len(c.pending), 1)), func(passed []rows.Row) error {
		chunk = passed
		return nil
	})
	if err == nil && c.atEnd {
		err = io.EOF
	}
	return chunk, err
}

func (g *Gateway) openSingle(single Single) (*Session, error) {
	s, err := g.Open(Options{User: single.User, Database: single.Database, Settings: single.Settings, Client: listener{notice: single.Notice}})
	if err == nil {
		s.single, s.identity.harmless = single, single.ReadOnly
	}
	return s, err
}

func (s *Session) prepareSingle() (p *Prepared, changes bool, err error) {
	parsed, err := parse.Parse(s.single.Text)
	if err != nil {
		return nil, false, err
	}
	if len(parsed) != 1 && s.single.OnlyQuery {
		return nil, false, pgerr.New(pgerr.SyntaxError, "exactly one statement may run here, and %d were given", len(parsed))
	}
	if len(parsed) != 1 {
		return nil, false, pgerr.New(pgerr.SyntaxError, "the sql command takes one statement, and was given %d", len(parsed))
	}
	p = &Prepared{text: s.single.Text, sql: parsed[0]}
	if err := s.resolve(p); err != nil {
		return nil, false, inBytes(err, p.text)
	}
	changes, err = admitSingle(p.bound.Statement, s.single.Within != nil)
	if s.single.OnlyQuery && (changes || err != nil) {
		err = pgerr.New(pgerr.ReadOnlySQLTransaction, "only a query may run here").WithHint("Send SELECT, VALUES, TABLE, SHOW or EXPLAIN.")
	}
	return p, changes, err
}

// admitSingle refuses what means nothing without a lasting session, and what would reach beyond a confinement.
func admitSingle(statement plan.Statement, confined bool) (changes bool, err error) {
	everywhere := false
	switch st := statement.(type) {
	case *plan.Select, *plan.Show:
		return false, nil
	case *plan.Explain:
		_, writes := st.Statement.(*plan.Modify)
		return writes && st.Analyze, nil
	case *plan.Modify, *plan.CreateDatabase, *plan.CreateRole, *plan.AlterRole, *plan.DropRole, *plan.Grant:
	case *plan.Truncate:
		everywhere = st.RestartIdentity
	case *plan.Define:
		everywhere = len(st.Alter)+len(st.DropTables)+len(st.DropViews) > 0
	case *plan.DropDatabase:
		everywhere = true
	default:
		return false, pgerr.New(pgerr.FeatureNotSupported, "the sql command cannot run this statement, which needs a connection of its own").
			WithHint("Send it as plain SQL.")
	}
	if everywhere && confined {
		return false, pgerr.New(pgerr.FeatureNotSupported, "this statement acts on the whole network, and cannot be kept to some nodes").
			WithHint("Put run client () before the sql command.")
	}
	return true, nil
}

// inBytes undoes inCharacters.
func inBytes(err error, text string) error {
	e := *pgerr.From(err)
	if e.Position > 0 {
		characters := []rune(text)
		e.Position = len(string(characters[:min(e.Position-1, len(characters))])) + 1
	}
	return &e
}

// listener is the client of a Single, whose rows are pulled and which copies nothing.
type listener struct {
	Client
	notice func(Severity, *pgerr.Error)
}

func (l listener) Notice(severity Severity, notice *pgerr.Error) {
	if l.notice != nil {
		l.notice(severity, notice)
	}
}
