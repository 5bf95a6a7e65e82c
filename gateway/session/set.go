package session

import (
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/fanout"
	"tributary/planner/plan"
)

func (s *Session) set(st *plan.Set) error {
	if st.Name == "" {
		s.settings.ResetAll()
		return nil
	}
	if st.Local && !s.tx.isBlock() {
		s.notify(Warning, onlyInBlock("SET LOCAL"))
	}
	return s.settings.SetList(st.Name, st.Values, st.Local)
}

func (s *Session) show(st *plan.Show) (Shape, []rows.Row, error) {
	if !strings.EqualFold(st.Name, "all") {
		e, err := s.Settings().Show(st.Name)
		return textShape(e.Name), []rows.Row{command.TextRow(e.Value)}, err
	}
	var all []rows.Row
	for _, e := range s.Settings().All() {
		all = append(all, command.TextRow(e.Name, e.Value, e.Description))
	}
	return textShape("name", "setting", "description"), all, nil
}

// discard is DISCARD. A session has no plans, sequences or temporary tables of its own.
func (x *execution) discard(st *plan.Discard) error {
	if st.What != "ALL" {
		return nil
	}
	if err := x.refuseInBlock("DISCARD ALL"); err != nil {
		return err
	}
	x.settings.ResetAll()
	x.trail = fanout.Trail{}
	if _, err := x.closeCursor(""); err != nil {
		return err
	}
	_, err := x.deallocate("")
	return err
}

func onlyInBlock(what string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", what)
}
