package scan

import (
	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/database"
	"tributary/planner/plan"
)

// source is the rows of a read: those of each segment that is not pruned, and then those that the transaction added.
func (s Site) source(read *plan.Read, t *Table, account *Account) rows.Source {
	report := &plan.ReadReport{Table: read.Scan.Table.Name}
	account.note(func() { account.reads = append(account.reads, report) })
	writes := s.Writes.Table(read.Scan.Table.Generation)
	var sources []rows.Source
	if t != nil {
		segments := prune(t.Segments, read.Scan, read.Conditions, s.Env.Zone)
		account.note(func() { report.Store, report.Pruned = t.Database.Kind(), len(t.Segments)-len(segments) })
		run := func(segment database.Segment, q *tree.Rel) (rows.Reader, error) {
			reader, sql, err := s.runOn(t, segment, q)
			if err != nil {
				return nil, err
			}
			return account.watch(report, segment.Name, sql, reader), nil
		}
		for _, segment := range segments {
			sources = append(sources, func() (rows.Reader, error) {
				if writes == nil || !writes.Removes() {
					return run(segment, read.Query)
				}
				reader, err := run(segment, withPlaces(read))
				if err != nil {
					return nil, err
				}
				return withoutRemoved(reader, writes), nil
			})
		}
	}
	if writes != nil && writes.Adds() {
		sources = append(sources, func() (rows.Reader, error) { return s.added(read, writes) })
	}
	return func() (rows.Reader, error) { return rows.Concat(sources...), nil }
}

// runOn computes q over one segment. A store may be unable to widen a column exactly, so then it only gives its rows.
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
