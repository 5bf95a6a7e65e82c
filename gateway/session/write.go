package session

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/gateway/fanout"
	"tributary/planner/plan"
	"tributary/planner/split"
)

// planWrite plans a write, and says where an insert goes.
func (x *execution) planWrite(s *fanout.Statement, m *plan.Modify) (*plan.Plan, error) {
	x.tx.draft.writesTo(m.Write.Table)
	if len(m.Write.Number) > 0 {
		x.env.Session = drawing{x.env.Session}
	}
	p, err := split.Modify(m, x.splitting(s))
	if err != nil || m.Write.Kind != plan.Insert {
		return p, err
	}
	p.Fetches[len(p.Fetches)-1].Clusters, err = x.destinations(s, m.Write.Table)
	return p, err
}

// destination chooses the cluster for a table's new rows where no policy does.
func (x *execution) destination(s *fanout.Statement, t *schema.Table, hosts []string) (string, error) {
	own := slices.DeleteFunc([]string{x.gateway.Cluster}, func(cluster string) bool { return cluster == "" })
	// A table that is nowhere yet goes where transactions can write it together with others.
	choices := slices.Concat(own, hosts, x.tx.writes.Clusters(), x.against.Clusters())
	switch chosen := x.Settings().Cluster; {
	case s.Within != nil:
		return confinedDestination(s, t, slices.Concat(choices, s.Within.Clusters))
	case chosen != "":
		return chosen, nil
	case len(hosts) > 0 && len(t.Keys()) > 0:
		// A key holds only within one cluster.
		return hosts[0], nil
	case len(choices) == 0:
		return "", pgerr.New(pgerr.CannotConnectNow, "the network has no operator to store rows in").
			WithHint("Start a node with the operator role.")
	}
	return choices[0], nil
}

// confinedDestination is the first of the choices that the statement reaches, unless a key ties the table to another cluster.
func confinedDestination(s *fanout.Statement, t *schema.Table, choices []string) (string, error) {
	if hosts := s.View.Hosts(t.Generation); len(hosts) > 0 && len(t.Keys()) > 0 {
		choices = hosts[:1]
	}
	if at := slices.IndexFunc(choices, s.Reaches); at >= 0 {
		return choices[at], nil
	}
	return "", pgerr.New(pgerr.FeatureNotSupported, "new rows of table %q go to cluster %q, where its key holds", t.Name, choices[0]).
		WithHint("Put run client () before the sql command.")
}

func (x *execution) modify(m *plan.Modify) (outcome, error) {
	tag := string(m.Write.Kind)
	if err := x.refuseIfReadOnly(tag); err != nil {
		return outcome{}, err
	}
	written, err := x.write(m)
	if m.Write.Kind == plan.Insert {
		tag += " 0"
	}
	if written.Returning == nil {
		return outcome{tag: withCount(tag, written.Count)}, err
	}
	return outcome{tag: tag, counted: true, rows: written.Returning, settled: x.alone}, err
}

func (x *execution) write(m *plan.Modify) (fanout.Written, error) {
	s := x.statement()
	p, err := x.planWrite(s, m)
	if err != nil {
		return fanout.Written{}, err
	}
	return x.runWrite(s, p, fanout.WriteOptions{Alone: x.alone})
}

// runWrite runs a plan that writes, and remembers the numbers that it drew.
func (x *execution) runWrite(s *fanout.Statement, p *plan.Plan, o fanout.WriteOptions) (written fanout.Written, err error) {
	x.asked = p.Clusters()
	last := p.Fetches[len(p.Fetches)-1]
	x.noteBlindWrite(last.Write.Table)
	if last.Write.Kind == plan.Insert && len(last.Clusters) > 1 {
		written, err = s.WriteDealt(p, o, placeByKey(s, last.Write.Table))
	} else {
		written, err = s.Write(p, o)
	}
	if err == nil && last.Write.Kind == plan.Insert {
		s.Transaction.NoteInserted(written.Count)
	}
	x.identity.numbers.note(last.Write, written.Drawn, err)
	return written, x.tx.discreet(err)
}

func (x *execution) truncate(st *plan.Truncate) error {
	if err := x.refuseIfReadOnly("TRUNCATE TABLE"); err != nil {
		return err
	}
	for _, t := range st.Tables {
		x.tx.draft.writesTo(t)
	}
	return x.statement().Truncate(st, x.alone)
}
