package session

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/fanout"
	"tributary/gateway/settings"
	"tributary/planner/bind"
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
	// blind says that it has written to a table that its user may not read.
	blind bool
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
		s.setTransaction(&transaction{start: s.gateway.Now().UnixMicro(), settings: s.settings.Mark(), writes: s.gateway.Network.Begin(&s.trail)})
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
	s.setTransaction(nil)
	return nil
}

// apply makes the transaction's effects last.
func (s *Session) apply(ctx context.Context) error {
	if err := access.RequireExisting(s.gateway.View(), s.identity.user); err != nil {
		return err
	}
	if err := s.holdCursors(ctx); err != nil {
		return err
	}
	if err := s.verifyDraft(ctx); err != nil {
		return err
	}
	if err := s.tx.writes.RequireAcks(s.Settings().AckReplicas); err != nil {
		return err
	}
	// From here on a cancel could only leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	// Only the definitions that the rows need go before them. So a key can follow the deletion of
	// duplicates, and a table or a column is not dropped until the rows copied from it are safe.
	early, late := s.tx.draft.split()
	if err := s.gateway.publishDraft(ctx, early); err != nil {
		return err
	}
	wrote := len(s.tx.writes.Clusters()) > 0
	if err := s.tx.writes.Commit(ctx, s.tx.draft.dropped()...); err != nil {
		err = s.tx.discreet(err)
		if len(early) > 0 {
			return fanout.PartlyApplied(err, "The definitions that the transaction's rows needed had been published, and they stay.")
		}
		return err
	}
	err := s.gateway.publishDraft(ctx, late)
	if err != nil && (wrote || len(early) > 0) {
		return fanout.PartlyApplied(err, "The transaction's rows, and the definitions that they needed, had been committed, and they stay.")
	}
	return err
}

// verifyDraft finds out, while nothing has changed yet, whether others have overtaken
// the transaction's definitions or have since stored rows that break its new constraints.
func (s *Session) verifyDraft(ctx context.Context) error {
	if len(s.tx.draft.steps) == 0 {
		return nil
	}
	x := &execution{Session: s, env: s.env(ctx), against: s.view()}
	if err := x.against.Err(); err != nil || !s.tx.isBlock() {
		return err
	}
	for _, old := range alteredBy(s.tx.draft.steps, s.tx.draft.base) {
		if t := x.against.TableOf(old.Generation); t != nil {
			if err := x.verify(bind.NewConstraints(old, t)); err != nil {
				return err
			}
		}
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
	s.setTransaction(nil)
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
