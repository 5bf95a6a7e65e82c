package session

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/gateway/fanout"
	"tributary/planner/plan"
)

// declare opens a cursor. Its query starts at once, so that it sees the rows that there are now.
func (x *execution) declare(st *plan.Declare) error {
	if !st.Hold && !x.tx.isBlock() {
		return onlyInBlock("DECLARE CURSOR")
	}
	if x.portals[st.Name] != nil {
		return duplicateCursor(st.Name)
	}
	if err := x.mayOpen(st.Name); err != nil {
		return err
	}
	statement := &Prepared{text: x.text, Shape: Shape{HasRows: true, Columns: st.Columns, Origins: st.Origins}}
	p := x.newPortal(statement, x.args, Formats{st.Binary})
	p.started, p.hold, p.binary, p.outcome = true, st.Hold, st.Binary, outcome{tag: "SELECT", counted: true}
	err := p.during(x.env.Context, func() error {
		own := *x
		own.env = x.Session.env(p.ctx)
		reader, err := own.query(st.Query)
		if err != nil {
			return err
		}
		p.cursor = &cursor{reader: reader, scrolls: st.Scroll}
		if st.Scroll {
			return p.cursor.store(x.gateway.Network.NewSpool())
		}
		p.cursor.fill()
		return context.Cause(p.ctx)
	})
	if err == nil {
		x.portals[st.Name] = p
	}
	return err
}

func (x *execution) cursorNamed(name string) (*portal, error) {
	p := x.portals[name]
	switch p {
	case nil:
		return nil, pgerr.New(pgerr.InvalidCursorName, "cursor %q does not exist", name)
	case x.portal:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "portal %q cannot be run", name)
	}
	return p, nil
}

// fetch is FETCH or MOVE. Its rows are set aside, as the cursor may move again before they are read.
func (x *execution) fetch(st *plan.FetchCursor) (outcome, error) {
	p, err := x.cursorNamed(st.Name)
	if err != nil {
		return outcome{}, err
	}
	fetched := x.gateway.Network.NewSpool()
	visit := fetched.Append
	if st.Move {
		visit = skip
	}
	var count int64
	err = p.during(x.env.Context, func() error {
		if err := x.start(p, false); err != nil {
			return err
		}
		if p.cursor == nil {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "portal %q has no rows", st.Name)
		}
		count, err = p.cursor.fetch(st, visit)
		return err
	})
	if err != nil || st.Move {
		fetched.Close()
		return outcome{tag: withCount("MOVE", count)}, err
	}
	reader, err := fanout.Drain(fetched)
	return outcome{tag: "FETCH", counted: true, rows: reader}, err
}

func (x *execution) closeCursor(name string) (tag string, err error) {
	if name == "" {
		x.closePortals(func(p *portal) bool { return p != x.portal })
		return "CLOSE CURSOR ALL", nil
	}
	if _, err := x.cursorNamed(name); err != nil {
		return "", err
	}
	x.ClosePortal(name)
	return "CLOSE CURSOR", nil
}

// simpleFormats gives the formats of a simple query's result: text, unless it fetches from a binary cursor.
func (s *Session) simpleFormats(statement *Prepared) Formats {
	if statement.bound != nil {
		if fetch, ok := statement.bound.Statement.(*plan.FetchCursor); ok && s.portals[fetch.Name] != nil {
			return s.portals[fetch.Name].shape.Formats
		}
	}
	return nil
}

// holdCursors reads out the cursors that are to outlive the transaction.
func (s *Session) holdCursors(ctx context.Context) error {
	for _, p := range s.portals {
		if p.hold && p.cursor != nil && p.cursor.stored == nil {
			if err := p.during(ctx, func() error { return p.cursor.store(s.gateway.Network.NewSpool()) }); err != nil {
				return err
			}
		}
	}
	return nil
}
