package scan

import (
	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/operator/columnar"
	"tributary/operator/database"
	"tributary/planner/plan"
)

// supply gives each of a plan's reads its input, and gives the query that is to read those and the copies.
func (s Site) supply(local *plan.Local, tables map[tree.Generation]*Table, inputs map[int]engine.Input, account *Account, held *[]*columnar.Copy) (*tree.Rel, error) {
	for _, read := range local.Reads { // so that files get other Refs
		inputs[read.Ref] = engine.Input{}
	}
	q := local.Final
	for _, read := range local.Reads {
		t, report, d := tables[read.Scan.Table.Generation], &plan.ReadReport{Table: read.Scan.Table.Name}, &division{}
		if t != nil {
			err := s.divide(read, t, held != nil, d, report)
			if len(d.held) > 0 {
				*held = append(*held, d.held...)
			}
			if err != nil {
				return nil, err
			}
		}
		account.note(func() { account.reads = append(account.reads, report) })
		sources := s.sources(read, t, d.stored, account, report)
		if len(d.sought) > 0 {
			sources = append(sources, func() (rows.Reader, error) { return s.sought(read, d.sought) })
		}
		inputs[read.Ref] = engine.Input{Open: func() (rows.Reader, error) { return rows.Concat(sources...), nil }}
		if len(d.scanned) > 0 {
			q = withCopies(q, read, d.scanned, len(sources) == 0, tree.IDsAfter(q), inputs)
		}
	}
	return q, nil
}

// sources are the rows of a read that are not in copies: those of each portion, and then those that the transaction added.
func (s Site) sources(read *plan.Read, t *Table, portions []portion, account *Account, report *plan.ReadReport) (sources []rows.Source) {
	writes := s.Writes.Table(read.Scan.Table.Generation)
	run := func(p portion, q *tree.Rel) (rows.Reader, error) {
		reader, sql, err := s.runOn(t, p.Segment, columnar.Within(q, p.span))
		if err != nil {
			return nil, err
		}
		return account.watch(report, p.Name, sql, reader), nil
	}
	if c := contestOf(read, t); writes == nil && c != nil {
		return []rows.Source{func() (rows.Reader, error) {
			whole := func(p portion) (rows.Reader, error) { return run(p, read.Query) }
			return rows.Concat(c.sources(t, portions, whole, func() { account.note(func() { report.Pruned++ }) })...), nil
		}}
	}
	for _, p := range portions {
		sources = append(sources, func() (rows.Reader, error) {
			if writes == nil || !writes.Removes() {
				return run(p, read.Query)
			}
			reader, err := run(p, withPlaces(read))
			if err != nil {
				return nil, err
			}
			return withoutRemoved(reader, writes), nil
		})
	}
	if writes != nil && writes.Adds() {
		sources = append(sources, func() (rows.Reader, error) { return s.added(read, writes) })
	}
	return sources
}

// runOn computes q over one segment. A store may be unable to widen a column exactly, or to compare
// values that another program spelt, so then it only gives its rows.
func (s Site) runOn(t *Table, segment database.Segment, q *tree.Rel) (rows.Reader, string, error) {
	scan := q
	for scan.Op != tree.Scan {
		scan = scan.In()
	}
	stored := t.Snapshot.AsStored(scan)
	if stored == nil {
		return t.Snapshot.Run(segment, q, s.Env.Zone)
	}
	narrow, items := tree.IDsAfter(q).Renew(stored.Columns), tree.Pass(scan.Columns)
	for i, c := range narrow {
		items[i].Expr = tree.Cast(c.Ref(), scan.Columns[i].Type)
	}
	stored = s.byKey(t, stored, q)
	q = q.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op == tree.Scan {
			return (&tree.Rel{Op: tree.Input, Columns: narrow}).Projected(items)
		}
		return r
	})
	reader, sql, err := t.Snapshot.Run(segment, stored, s.Env.Zone)
	if err != nil {
		return nil, "", err
	}
	widened, err := eval.Stream(q, s.Env, func(int) (rows.Reader, error) { return reader, nil })
	if err != nil {
		reader.Close()
		return nil, "", err
	}
	return rows.Func(widened.Next, func() { widened.Close(); reader.Close() }), sql, nil
}
