package session

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/gateway/fanout"
	"tributary/gateway/settings"
)

// Status is where a session stands, in the protocol's letters.
type Status byte

// The statuses of a session.
const (
	Idle    Status = 'I'
	InBlock Status = 'T'
	Failed  Status = 'E'
)

var errFailed = pgerr.New(pgerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")

// transaction is all that has happened since the last commit or rollback.
type transaction struct {
	// explicit is set by BEGIN, and several while a Query of several statements runs.
	explicit, several bool
	failed            bool
	start             int64
	// statements counts those that have run.
	statements int

	settings   settings.Mark
	writes     *fanout.Transaction
	draft      draft
	savepoints []savepoint
}

// isBlock reports whether the client can see the transaction last beyond one statement.
func (tx *transaction) isBlock() bool { return tx.explicit || tx.several }

// Status says whether a transaction block is open.
func (s *Session) Status() Status {
	switch {
	case s.tx == nil || !s.tx.explicit:
		return Idle
	case s.tx.failed:
		return Failed
	}
	return InBlock
}

// begin gives the transaction, starting an implicit one if there is none.
func (s *Session) begin() *transaction {
	if s.tx == nil {
		s.tx = &transaction{start: s.gateway.Now().UnixMicro(), settings: s.settings.Mark(), writes: s.gateway.Network.Begin()}
	}
	return s.tx
}

// Sync commits an implicit transaction.
func (s *Session) Sync(ctx context.Context) error {
	if s.tx == nil || s.tx.explicit {
		return nil
	}
	return s.commit(ctx)
}

// Fail notes that the client has been given an error, which aborts the transaction.
func (s *Session) Fail() {
	tx := s.tx
	switch {
	case tx == nil:
	case !tx.explicit:
		s.rollback()
	case len(tx.savepoints) > 0:
		tx.failed = true
		s.settings.Restore(tx.savepoints[len(tx.savepoints)-1].settings)
	default:
		tx.failed = true
		s.settings.Restore(tx.settings)
		tx.writes.Rollback()
		for _, p := range s.portals {
			if !p.held {
				p.close()
			}
		}
	}
}

// commit ends the transaction; if it fails, by rolling back.
func (s *Session) commit(ctx context.Context) error {
	if err := s.apply(ctx); err != nil {
		s.rollback()
		return err
	}
	s.closePortals(func(p *portal) bool {
		p.held = p.hold
		return !p.hold
	})
	s.settings.Commit()
	s.tx = nil
	return nil
}

// apply makes the transaction's effects last: definitions first, as its rows may need them.
func (s *Session) apply(ctx context.Context) error {
	if err := s.holdCursors(ctx); err != nil {
		return err
	}
	// From here on a cancel could only leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	if len(s.tx.draft.steps) == 0 {
		return s.tx.writes.Commit(ctx)
	}
	if err := s.gateway.publishDraft(ctx, s.tx.draft.steps); err != nil {
		return err
	}
	if err := s.tx.writes.Commit(ctx, s.tx.draft.dropped()...); err != nil {
		return fanout.AddDetail(err, "The transaction's definitions had been published, and they stay.")
	}
	return nil
}

func (s *Session) rollback() {
	if s.tx == nil {
		return
	}
	s.closePortals(func(p *portal) bool { return !p.held })
	s.tx.writes.Rollback()
	s.settings.Restore(s.tx.settings)
	s.tx = nil
}

// refuseInBlock guards what cannot be rolled back.
func (s *Session) refuseInBlock(what string) error {
	switch {
	case s.tx.isBlock():
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", what)
	case s.tx.statements > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot be executed within a pipeline", what)
	}
	return nil
}

func (s *Session) refuseIfReadOnly(what string) error {
	if s.Settings().IsReadOnly() {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", what)
	}
	return nil
}
