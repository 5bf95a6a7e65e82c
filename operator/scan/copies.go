package scan

import (
	"cmp"
	"slices"

	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/operator/columnar"
	"tributary/operator/database"
	"tributary/operator/store"
	"tributary/planner/plan"
)

// portion is rows that the store is asked for.
type portion struct {
	database.Segment
	span store.Span
}

// division says where a read's rows come from.
type division struct {
	stored []portion
	// held lists all the copies that are to be released, and scanned those that the engine reads.
	held, scanned []*columnar.Copy
	sought        []*columnar.Selection
	soughtCost    int64
}

// divide prunes a table's segments, and shares those that are left between the store and the copies, if they are allowed.
func (s Site) divide(read *plan.Read, t *Table, allowed bool, d *division, report *plan.ReadReport) error {
	segments := prune(t.Segments, read.Scan, read.Conditions, s.Env.Zone)
	report.Store, report.Pruned = t.Database.Kind(), len(t.Segments)-len(segments)
	// A copy does not say where its rows lie, which it takes to leave out those that the transaction has removed.
	writes := s.Writes.Table(read.Scan.Table.Generation)
	allowed = allowed && t.Copies != nil && (writes == nil || !writes.Removes()) &&
		columnar.Serve(t.Snapshot.Definition(read.Scan.Table.Generation), read.Scan)
	for _, segment := range segments {
		var covered []*columnar.Copy
		if allowed {
			var err error
			if covered, err = s.take(read, t, segment, d, report); err != nil {
				return err
			}
		}
		for _, gap := range columnar.Gaps(covered) {
			d.stored = append(d.stored, portion{segment, gap})
		}
	}
	if report.Copies+report.SkippedCopies == 0 {
		return nil
	}
	report.CopiedRows = d.settle()
	if err := d.dropEmpty(t.Snapshot); err != nil {
		return err
	}
	for _, segment := range segments {
		stored := slices.ContainsFunc(d.stored, func(p portion) bool { return p.ID == segment.ID })
		if segment.Partition && !stored && !slices.Contains(report.Segments, segment.Name) {
			report.Pruned++
		}
	}
	return nil
}

// take adds a segment's copies to a division, unless the store will be quicker, and gives those whose rows the store can leave out.
func (s Site) take(read *plan.Read, t *Table, segment database.Segment, d *division, report *plan.ReadReport) ([]*columnar.Copy, error) {
	forced := t.Copies.Mode == columnar.Always
	if step(read, tree.First) != nil || !forced && needsFewRows(read, segment) {
		return nil, nil
	}
	all, err := t.Copies.Of(t.Snapshot, segment)
	if err != nil {
		return nil, err
	}
	wanted := pruneCopies(all, read.Scan, read.Conditions, s.Env.Zone)
	var held, covered []*columnar.Copy
	for _, c := range all {
		if !slices.Contains(wanted, c) {
			covered = append(covered, c)
		} else if c.Hold() {
			held, covered = append(held, c), append(covered, c)
		}
	}
	d.held = append(d.held, held...)
	if selections := s.seek(read, t, held, d); selections != nil {
		d.sought = append(d.sought, selections...)
	} else if len(held) > 0 {
		if !forced {
			if quicker, err := s.indexIsQuicker(read, t, segment, held); quicker || err != nil {
				return nil, err
			}
		}
		d.scanned = append(d.scanned, held...)
	}
	if len(held) > 0 {
		report.Read(segment.Name)
	}
	report.Copies, report.SkippedCopies = report.Copies+len(held), report.SkippedCopies+len(covered)-len(held)
	return covered, nil
}

// settle gives the engine all the copies if it has any, as it is only its start that costs. It counts the rows to be read in copies.
func (d *division) settle() (count int64) {
	if len(d.scanned) > 0 {
		for _, selection := range d.sought {
			d.scanned = append(d.scanned, selection.Copy)
		}
		d.sought = nil
	}
	for _, c := range d.scanned {
		count += c.Rows
	}
	for _, selection := range d.sought {
		count += selection.Rows
	}
	return count
}

// dropEmpty leaves out the portions that have no rows: asking is much cheaper than reading.
func (d *division) dropEmpty(s *database.Snapshot) (err error) {
	d.stored = slices.DeleteFunc(d.stored, func(p portion) bool {
		_, count, failure := s.Survey(p.Segment, p.span, 1)
		err = cmp.Or(err, failure)
		return count == 0
	})
	return err
}

// withCopies makes q run a read on copies as on one more segment. alone says that the read's input has no rows to add.
func withCopies(q *tree.Rel, read *plan.Read, copies []*columnar.Copy, alone bool, ids *tree.IDs, inputs map[int]engine.Input) *tree.Rel {
	arm := ids.Copy(read.Query).Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op == tree.Scan {
			return columnar.Scan(copies, r, ids, inputs)
		}
		return r
	})
	return q.Rewrite(func(r *tree.Rel) *tree.Rel {
		switch {
		case r.Op != tree.Input || r.Ref != read.Ref:
			return r
		case alone:
			return arm.Projected(tree.Rename(arm.Output(), r.Columns))
		}
		rest := &tree.Rel{Op: tree.Input, Ref: r.Ref, Columns: ids.Renew(r.Columns)}
		return &tree.Rel{Op: tree.Union, Columns: r.Columns, Inputs: []*tree.Rel{arm, rest}}
	})
}
