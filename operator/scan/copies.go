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
	// copies are held.
	copies []*columnar.Copy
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
			all, wanted, err := s.copiesFor(read, t, segment)
			if err != nil {
				return err
			}
			covered = d.take(all, wanted, segment, report)
		}
		for _, gap := range columnar.Gaps(covered) {
			d.stored = append(d.stored, portion{segment, gap})
		}
	}
	if report.Copies+report.SkippedCopies == 0 {
		return nil
	}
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

// take holds the wanted ones of a segment's copies, and gives those whose rows the store can leave out.
func (d *division) take(all, wanted []*columnar.Copy, segment database.Segment, report *plan.ReadReport) (covered []*columnar.Copy) {
	for _, c := range all {
		switch {
		case !slices.Contains(wanted, c):
			report.SkippedCopies++
		case c.Hold():
			d.copies = append(d.copies, c)
			report.Copies, report.CopiedRows = report.Copies+1, report.CopiedRows+c.Rows
			report.Read(segment.Name)
		default:
			continue
		}
		covered = append(covered, c)
	}
	return covered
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
