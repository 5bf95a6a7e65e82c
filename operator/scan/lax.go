package scan

import (
	"slices"

	"tributary/dialect/tree"
)

// byKey narrows the scan of a lax table by those of q's conditions that match an integer key with constants. SQLite stores every
// spelling of an integer as that integer, so a row that it leaves out is unequal whatever it holds. The conditions are tested again.
func (s Site) byKey(t *Table, scan, q *tree.Rel) *tree.Rel {
	for q.Op != tree.Scan && (q.Op != tree.Filter || q.In().Op != tree.Scan) {
		q = q.In()
	}
	if q.Op == tree.Scan {
		return scan
	}
	keys := t.Snapshot.IntegerKeys(scan.Table.Generation)
	matches := slices.DeleteFunc(slices.Clone(tree.Conjuncts(q.Where)), func(e *tree.Expr) bool {
		attr, op := tested(scan, e)
		return op != tree.OpEq && op != tree.OpIn || !slices.Contains(keys, attr) || !t.Database.Supports(e, s.Env.Zone)
	})
	if len(matches) == 0 {
		return scan
	}
	return scan.Filtered(matches...)
}
