package session

import (
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/gateway/command"
	"tributary/gateway/fanout"
	"tributary/planner/explain"
	"tributary/planner/plan"
	"tributary/planner/split"
)

func (x *execution) statement() *fanout.Statement {
	return &fanout.Statement{Transaction: x.tx.writes, Env: x.env, View: x.against, Within: x.single.Within, Catalog: x.catalog(),
		Acks: x.Settings().AckReplicas}
}

func (x *execution) splitting(s *fanout.Statement) split.Context {
	return split.Context{Network: s, Env: x.env, Params: x.args, Pushdown: x.Settings().Pushdown, Rows: s.Rows}
}

// query starts a query. Its work lasts until the reader is closed.
func (x *execution) query(q *tree.Rel) (rows.Reader, error) {
	s := x.statement()
	p, err := x.planRead(s, q)
	if err != nil {
		return nil, err
	}
	return s.Query(p)
}

// planRead plans a query whose rows go to the client, which alone may make do with a subset of the clusters.
func (x *execution) planRead(s *fanout.Statement, q *tree.Rel) (p *plan.Plan, err error) {
	planning := func() (*plan.Plan, error) { return split.Query(q, x.splitting(s)) }
	var warning *pgerr.Error
	if x.Settings().Subset {
		p, warning, err = s.Subset(x.single.Patience, planning)
	} else {
		p, err = planning()
	}
	if err != nil {
		return nil, err
	}
	if warning != nil {
		x.notify(Warning, warning)
	}
	x.asked = p.Clusters()
	return p, nil
}

func (x *execution) explain(st *plan.Explain) (outcome, error) {
	s := x.statement()
	var p *plan.Plan
	var err error
	switch inner := st.Statement.(type) {
	case *plan.Select:
		p, err = x.planRead(s, inner.Query)
	case *plan.Modify:
		p, err = x.planWrite(s, inner)
	}
	if err == nil && st.Analyze {
		s.Analysis = &plan.Analysis{Fetches: map[int][]plan.Report{}}
		err = x.analyze(s, p, st.Statement)
	}
	if err != nil {
		return outcome{}, err
	}
	if st.Analyze && x.analyzed != nil {
		x.analyzed(s.Analysis)
	}
	var lines []rows.Row
	for _, line := range explain.Lines(p, s.Analysis) {
		lines = append(lines, command.TextRow(line))
	}
	return outcome{tag: "EXPLAIN", rows: rows.Of(lines...)}, nil
}

// analyze runs a plan and drops its rows.
func (x *execution) analyze(s *fanout.Statement, p *plan.Plan, statement plan.Statement) error {
	began := time.Now()
	defer func() { s.Analysis.Elapsed = time.Since(began) }()
	if m, ok := statement.(*plan.Modify); ok {
		if err := x.refuseIfReadOnly(string(m.Write.Kind)); err != nil {
			return err
		}
		written, err := x.runWrite(s, p, fanout.WriteOptions{})
		if written.Returning != nil {
			written.Returning.Close()
		}
		s.Analysis.Rows = written.Count
		return err
	}
	reader, err := s.Query(p)
	if err != nil {
		return err
	}
	return rows.Each(reader, func(chunk []rows.Row) error {
		s.Analysis.Rows += int64(len(chunk))
		return nil
	})
}
