package session

import (
	"context"
	"slices"
	"strconv"

	"tributary/dialect/pgerr"
	"tributary/gateway/fanout"
	"tributary/gateway/settings"
	"tributary/planner/plan"
)

// savepoint is what ROLLBACK TO goes back to.
type savepoint struct {
	name     string
	settings settings.Mark
	writes   fanout.Mark
	// steps is the length of the draft, and portals the number of the last portal.
	steps, portals int
}

// control runs a statement that begins, ends or marks a transaction.
func (x *execution) control(st *plan.Transaction) (tag string, err error) {
	switch st.Step {
	case plan.Begin:
		return "BEGIN", x.beginBlock(st)
	case plan.StartTransaction:
		return "START TRANSACTION", x.beginBlock(st)
	case plan.Commit, plan.Rollback:
		return x.endBlock(st)
	case plan.Savepoint:
		return "SAVEPOINT", x.savepoint(st.Savepoint)
	case plan.Release:
		return "RELEASE", x.release(st.Savepoint)
	case plan.RollbackTo:
		return "ROLLBACK", x.rollbackTo(x.env.Context, st.Savepoint)
	case plan.SetMode:
		if !x.tx.isBlock() {
			x.notify(Warning, onlyInBlock("SET TRANSACTION"))
		}
		return "SET", x.setMode(st, settings.Isolation, settings.ReadOnly)
	}
	return "SET", x.setMode(st, settings.DefaultIsolation, settings.DefaultReadOnly)
}

func (s *Session) setMode(st *plan.Transaction, isolation, readOnly string) error {
	if st.Isolation != "" {
		if err := s.settings.Set(isolation, st.Isolation, false); err != nil {
			return err
		}
	}
	if st.ReadOnly != nil {
		return s.settings.Set(readOnly, strconv.FormatBool(*st.ReadOnly), false)
	}
	return nil
}

func (s *Session) beginBlock(st *plan.Transaction) error {
	if s.tx.explicit {
		s.notify(Warning, pgerr.New(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	if err := s.tx.writes.Confine(); err != nil {
		return err
	}
	// The block opens even if its mode is refused: a client that goes on regardless must not write outside one.
	s.tx.explicit = true
	return s.setMode(st, settings.Isolation, settings.ReadOnly)
}

func (x *execution) endBlock(st *plan.Transaction) (tag string, err error) {
	tag = "COMMIT"
	if st.Step == plan.Rollback || x.tx.failed {
		tag = "ROLLBACK"
	}
	if !x.tx.explicit {
		if st.Chain {
			return "", onlyInBlock(tag + " AND CHAIN")
		}
		x.notify(Warning, pgerr.New(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	isolation, _ := x.Settings().Get(settings.Isolation)
	readOnly := x.Settings().IsReadOnly()
	if tag == "ROLLBACK" {
		x.rollback()
	} else if err := x.commit(x.env.Context); err != nil {
		return "", err
	}
	if st.Chain {
		x.begin()
		return tag, x.beginBlock(&plan.Transaction{Isolation: isolation, ReadOnly: &readOnly})
	}
	return tag, nil
}

func (s *Session) savepoint(name string) error {
	if !s.tx.explicit {
		return onlyInBlock("SAVEPOINT")
	}
	s.tx.savepoints = append(s.tx.savepoints, savepoint{
		name: name, settings: s.settings.Mark(), writes: s.tx.writes.Mark(), steps: len(s.tx.draft.steps), portals: s.opened,
	})
	return nil
}

func (s *Session) findSavepoint(statement, name string) (int, error) {
	if !s.tx.explicit {
		return 0, onlyInBlock(statement)
	}
	for i, point := range slices.Backward(s.tx.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSavepointSpecification, "savepoint %q does not exist", name)
}

func (s *Session) release(name string) error {
	at, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err == nil {
		s.tx.savepoints = s.tx.savepoints[:at]
	}
	return err
}

func (s *Session) rollbackTo(ctx context.Context, name string) error {
	at, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	point := s.tx.savepoints[at]
	s.tx.savepoints = s.tx.savepoints[:at+1]
	if err := s.tx.writes.RollbackTo(ctx, point.writes); err != nil {
		return err
	}
	s.closePortals(func(p *portal) bool { return p.number > point.portals })
	s.settings.Restore(point.settings)
	s.tx.draft = draft{steps: s.tx.draft.steps[:point.steps]}
	s.tx.failed = false
	return nil
}
