package operator

import (
	"context"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/database"
	"tributary/operator/remote"
	"tributary/operator/scan"
)

// statement is what the requests of one statement share: above all one snapshot, taken when a table is first read.
type statement struct {
	// drawn is the last number that it drew for each serial column.
	drawn map[tree.AttrID]int64
	remote.Statement
	operator *Operator
	zone     *datetime.Zone
	// ctx ends with the statement, and interrupts the store.
	ctx context.Context
	end context.CancelFunc

	// view is no newer than snapshot, so every table that it says is hosted here had been made by then.
	view     *ledger.View
	handle   *handle
	snapshot *database.Snapshot
	release  func()
}

func newStatement(ctx context.Context, o *Operator, s remote.Statement) (*statement, error) {
	zone, err := datetime.LoadZone(s.Zone)
	if err != nil {
		return nil, err
	}
	st := &statement{Statement: s, operator: o, zone: zone}
	st.ctx, st.end = context.WithCancel(ctx)
	return st, nil
}

func (s *statement) env(ctx context.Context) *function.Env {
	return &function.Env{Context: ctx, Zone: s.zone, Now: s.Now, StatementStart: s.Start}
}

// Table implements scan.Stored.
func (s *statement) Table(t *tree.TableRef) (*scan.Table, error) {
	c := &s.operator.config
	if s.snapshot == nil {
		s.view = c.Ledger.View()
	}
	if err := s.admit(s.view, t); err != nil || !c.hosts(s.view, t.Generation) {
		return nil, err
	}
	if s.snapshot == nil {
		h, err := s.operator.databases.find(s.ctx, s.Database)
		if err != nil {
			return nil, err
		}
		if h == nil {
			return nil, c.absent(t)
		}
		if s.snapshot, s.release, err = h.snapshot(s.ctx); err != nil {
			return nil, err
		}
		s.handle = h
	}
	segments := s.snapshot.Segments(t.Generation)
	if len(segments) == 0 {
		if s.handle.table(t.Generation).discarded.Load() && !c.replicated() {
			return nil, nil
		}
		return nil, c.absent(t)
	}
	return &scan.Table{Database: s.handle.db, Snapshot: s.snapshot, Segments: segments, Copies: s.handle.copies}, nil
}

// admit checks that the statement may name a table. One that the ledger has not heard of is a transaction's draft.
func (s *statement) admit(view *ledger.View, t *tree.TableRef) error {
	switch {
	case t.Database != s.Database:
		return pgerr.Unsupported("a reference to another database")
	case view.Dropped(t.Generation):
		return noTable(t.Name)
	}
	return nil
}

// forget gives up the snapshot, so that the next read sees the present.
func (s *statement) forget() {
	if s.snapshot != nil {
		s.release()
	}
	s.handle, s.snapshot = nil, nil
}

func (s *statement) finish() {
	s.forget()
	s.end()
}
