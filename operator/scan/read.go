package scan

import (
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
			reader, sql, err := t.Snapshot.Run(segment, q, s.Env.Zone)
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
