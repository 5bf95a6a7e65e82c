package scan

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
	"tributary/operator/columnar"
	"tributary/operator/database"
	"tributary/planner/plan"
)

// step finds the operator of a kind in a read's query, or gives nil.
func step(read *plan.Read, op tree.RelOp) *tree.Rel {
	for r := read.Query; r.Op != tree.Scan; r = r.In() {
		if r.Op == op {
			return r
		}
	}
	return nil
}

func storedConditions(read *plan.Read) []*tree.Expr {
	if filter := step(read, tree.Filter); filter != nil {
		return tree.Conjuncts(filter.Where)
	}
	return nil
}

// needsFewRows reports whether the store can stop after a few rows, however many pass the read's filter.
func needsFewRows(read *plan.Read, segment database.Segment) bool {
	conditions, aggregate, sort := storedConditions(read), step(read, tree.Aggregate), step(read, tree.Sort)
	var key *tree.Expr
	switch {
	case aggregate != nil:
		if len(aggregate.Items) > 0 || len(aggregate.Calls) != 1 || !isExtreme(aggregate.Calls[0]) {
			return false
		}
		key = aggregate.Calls[0].Args[0]
	case step(read, tree.Limit) == nil:
		return bestAccess(segment.Indexes, read.Scan, conditions).findsOneRow()
	case sort != nil:
		key = sort.Order[0].Expr
	case len(conditions) == 0:
		return true
	}
	if key != nil {
		conditions = slices.DeleteFunc(slices.Clone(conditions), tree.Not(tree.IsNull(key)).Equal)
	}
	for _, index := range segment.Indexes {
		a := accessBy(index, read.Scan, conditions)
		if len(a.served) == len(conditions) && (key == nil || a.sorts(attrOf(read.Scan, key))) {
			return true
		}
	}
	return false
}

func isExtreme(call tree.GroupCall) bool {
	f := builtin.Lookup(call.Func)
	return f != nil && (f.Name == "min" || f.Name == "max") && call.Filter == nil
}

// What copies cost, counted in the rows that the store reads through an index in the same time: something to
// start the engine, and one for so many of their own rows. They are cheaper if their order lets most be skipped.
const startingCost, copiedPerIndexed, sortedPerIndexed = 700, 200, 2000

// Rows of about one time share pages, which makes them so many times cheaper than scattered ones.
const neighbourGain = 4

// indexIsQuicker asks the best index whether it has few enough rows to beat the copies.
func (s Site) indexIsQuicker(read *plan.Read, t *Table, segment database.Segment, copies []*columnar.Copy) (bool, error) {
	a := bestAccess(segment.Indexes, read.Scan, storedConditions(read))
	if a.depth == 0 {
		return false, nil
	}
	if a.findsOneRow() {
		return true, nil
	}
	cost := int64(startingCost)
	for _, c := range copies {
		if len(c.Order) > 0 && c.Order[0] == a.Columns[0].ID {
			cost += c.Rows / sortedPerIndexed
		} else {
			cost += c.Rows / copiedPerIndexed
		}
	}
	if first := a.Columns[0].ID; a.depth == 1 && first == segment.Column {
		if cost *= neighbourGain; s.surelyWithin(read.Scan, a.served, first, copies) > cost {
			return false, nil
		}
	}
	probe := read.Scan.Filtered(a.served...).Projected(nil).Limited(tree.Int8(1), tree.Int8(cost))
	beyond, err := t.probe(segment, probe, s.Env.Zone)
	return len(beyond) == 0, err
}

// surelyWithin counts the rows of copies that meet conditions on one column, if its values are evenly spread. It errs low.
func (s Site) surelyWithin(scan *tree.Rel, conditions []*tree.Expr, column tree.AttrID, copies []*columnar.Copy) (count int64) {
	const parts = 16
	var part columnar.Bounds
	j, all := newJudge(scan, s.Env.Zone), tree.And(conditions...)
	j.bounds = func(tree.AttrID) *columnar.Bounds { return &part }
	for _, c := range copies {
		for b, i := c.BoundsOf(column), int64(0); b != nil && i < parts; i++ {
			width := b.Max/parts - b.Min/parts
			if part.Min, part.Max = b.Min+i*width, b.Min+(i+1)*width; j.outcomes(all) == mayBeTrue {
				count += c.Rows / parts
			}
		}
	}
	return count
}
