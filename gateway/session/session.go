// Package session is a client's state and what each statement does to it: settings,
// prepared statements, portals and the transaction. It knows no wire format, so
// every front door drives it alike, through a Client.
//
// A session is used by one goroutine at a time. As in PostgreSQL, statements outside
// BEGIN form an implicit transaction, which the end of a Query or a Sync commits.
package session

import (
	"context"
	"sync"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/catalog"
	"tributary/gateway/fanout"
	"tributary/gateway/settings"
	"tributary/ledger"
	"tributary/planner/plan"
)

// Options say who opens a session, and on what.
type Options struct {
	User      access.User
	Database  string
	Settings  map[string]string
	ProcessID int32
	Client    Client
	// Depth is that of the command which opens the session, if one does.
	Depth int
	// Connection is nil for a session that no other may see or stop.
	Connection Connection
	// RowLimit, if it is positive, is the most rows that Query sends of each statement. A write is done in full all the same.
	RowLimit int64
	// Analyzed, if it is set, is given the figures that an EXPLAIN ANALYZE is about to print.
	Analyzed func(*plan.Analysis)
	// Unlisted keeps the session out of the log of statements and its metrics. It is only for texts that are the node's own.
	Unlisted bool
}

// Session is one client's.
type Session struct {
	gateway  *Gateway
	client   Client
	identity identity
	depth    int
	rowLimit int64
	analyzed func(*plan.Analysis)
	unlisted bool
	settings *settings.Settings
	prepared map[string]*Prepared
	portals  map[string]*portal
	// opened counts the portals that there have been.
	opened int
	// tx is nil between transactions.
	tx *transaction
	// trail is what the session has committed on replicas.
	trail fanout.Trail
	// life says which database of its name the session is in, and leave stops it being counted there.
	life  int
	leave func()
	// backend is what other sessions see of this one, until unlist is called.
	backend *backend
	unlist  func()
	// single is set in the session of a Single, and asked lists the clusters of the last plan.
	single Single
	asked  []string
	// warning takes turns among the fetches of a statement that warn its client.
	warning sync.Mutex
	// rowsDone counts the rows that its statements have returned or written.
	rowsDone int64
}

// Open starts a session.
func (g *Gateway) Open(o Options) (*Session, error) {
	if !g.Ledger.View().HasDatabase(o.Database) && !ledger.IsLocal(o.Database) {
		return nil, ledger.NoDatabase(o.Database)
	}
	values, err := settings.New(o.User.Name, o.Settings, g.isCluster)
	if err != nil {
		return nil, err
	}
	if !access.IsAdmin(g.View(), o.User) {
		values.Demote()
	}
	b := &backend{connection: o.Connection, settings: values, ended: make(chan struct{}),
		shown: catalog.Backend{ProcessID: o.ProcessID, Database: o.Database, User: o.User, Started: g.Now().UnixMicro()}}
	return &Session{
		backend: b, unlist: g.backends.add(b),
		gateway: g, client: o.Client, depth: o.Depth, rowLimit: o.RowLimit, analyzed: o.Analyzed, unlisted: o.Unlisted, settings: values,
		identity: identity{gateway: g, user: o.User, database: o.Database, processID: o.ProcessID, settings: values, numbers: &numbers{}},
		prepared: map[string]*Prepared{}, portals: map[string]*portal{},
		life: g.View().Life(o.Database), leave: g.connected.enter(o.Database),
	}, nil
}

// Close rolls back, and stops whatever is still running.
func (s *Session) Close() {
	s.closePortals(func(*portal) bool { return true })
	s.rollback()
	s.leave()
	s.unlist()
}

// Settings gives the settings in force.
func (s *Session) Settings() *settings.Values { return s.settings.Current() }

// Types is how the session reads and prints values now.
func (s *Session) Types() types.Context { return s.env(context.Background()).Types() }

// env is the environment of a statement that starts now.
func (s *Session) env(ctx context.Context) *function.Env {
	now := s.gateway.Now().UnixMicro()
	identity := s.identity
	identity.Snapshot = s.catalog()
	env := &function.Env{Context: ctx, Zone: s.Settings().Zone, Now: now, StatementStart: now, Session: identity}
	if tx := s.tx; tx != nil {
		env.Now = tx.start
		if !tx.explicit && (tx.several || tx.statements == 0) {
			env.StatementStart = tx.start
		}
	}
	return env
}

func (s *Session) notify(severity Severity, notice *pgerr.Error) {
	if v := s.Settings(); severity == Notice && v.ShowNotices || severity == Warning && v.ShowWarnings {
		s.client.Notice(severity, notice)
	}
}

// Query runs the statements of a text until one fails.
func (s *Session) Query(ctx context.Context, text string) (err error) {
	defer func() {
		if err != nil {
			s.Fail()
		}
	}()
	defer s.logged(text)(&err)
	defer pgerr.Recover(&err)
	s.work(text)
	s.ClosePrepared("")
	s.ClosePortal("")
	release, err := s.gateway.roomFor(ctx, text)
	if err != nil {
		return err
	}
	defer release()
	statements, err := s.read(text)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		s.client.Complete("")
		return s.Sync(ctx)
	}
	for i, statement := range statements {
		s.begin().several = len(statements) > 1
		last := i == len(statements)-1
		tag, err := s.queryOne(ctx, statement, last)
		if err == nil && last {
			// The last statement is not acknowledged before the commit.
			err = s.Sync(ctx)
		}
		if err != nil {
			return err
		}
		s.client.Complete(tag)
	}
	return nil
}

func (s *Session) queryOne(ctx context.Context, statement *Prepared, last bool) (tag string, err error) {
	if err := s.resolve(statement); err != nil {
		return "", err
	}
	p := s.newPortal(statement, nil, s.simpleFormats(statement))
	defer p.close()
	tag, _, err = s.drive(ctx, p, request{limit: s.rowLimit, describe: true, last: last})
	return tag, err
}

// inCharacters turns the position of an error from bytes of text into characters.
func inCharacters(err error, text string) error {
	if err == nil {
		return nil
	}
	e := *pgerr.From(err)
	if e.Position == 0 {
		return err
	}
	e.Position = utf8.RuneCountInString(text[:min(e.Position-1, len(text))]) + 1
	return &e
}
