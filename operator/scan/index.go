package scan

import (
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// access is how far one index narrows a scan. It only ever guides a choice, and no answer rests on it.
type access struct {
	schema.Index
	// served are the conditions that the index answers without reading a row.
	served []*tree.Expr
	// pinned counts its leading columns that have one value each, so that its rows come in the order of the next.
	pinned int
	// depth counts two for each column that is matched with values, and one for a range on the next.
	depth int
}

// findsOneRow reports whether the conditions pin the whole of a unique key.
func (a access) findsOneRow() bool { return a.Unique && a.pinned == len(a.Columns) }

// accessBy matches an index with conditions that the store computes.
func accessBy(index schema.Index, scan *tree.Rel, conditions []*tree.Expr) access {
	a := access{Index: index}
	for i, c := range index.Columns {
		var listed, single, ranged bool
		for _, e := range conditions {
			if attr, op := tested(scan, e); attr == c.ID {
				a.served = append(a.served, e)
				single = single || op == tree.OpEq || op == tree.OpIsNull
				listed, ranged = listed || single || op == tree.OpIn, true
			}
		}
		if single && a.pinned == i {
			a.pinned++
		}
		if !listed {
			if ranged {
				a.depth++
			}
			break
		}
		a.depth += 2
	}
	return a
}

// bestAccess picks the index that narrows a scan most, as a store would. Its depth is 0 if none does.
func bestAccess(indexes []schema.Index, scan *tree.Rel, conditions []*tree.Expr) (best access) {
	for _, index := range indexes {
		if a := accessBy(index, scan, conditions); a.depth > best.depth {
			best = a
		}
	}
	return best
}

// sorts reports whether the rows come in the order of attr.
func (a access) sorts(attr tree.AttrID) bool {
	return a.pinned < len(a.Columns) && a.Columns[a.pinned].ID == attr
}

// tested gives the attribute that e compares with constants in a way that an index can answer, and how; or "".
func tested(scan *tree.Rel, e *tree.Expr) (tree.AttrID, tree.Op) {
	varies := func(e *tree.Expr) bool { return e.Op != tree.OpConst }
	switch {
	case e.Op == tree.OpOr:
		attr, _ := tested(scan, e.Args[0])
		if !slices.ContainsFunc(e.Args, func(term *tree.Expr) bool {
			other, op := tested(scan, term)
			return other != attr || op != tree.OpEq && op != tree.OpIn
		}) {
			return attr, tree.OpIn
		}
	case e.Op == tree.OpNe, e.Op != tree.OpIn && e.Op != tree.OpIsNull && !e.Op.IsComparison():
	case !slices.ContainsFunc(e.Args[1:], varies):
		return attrOf(scan, e.Args[0]), e.Op
	case e.Op.IsComparison() && !varies(e.Args[0]):
		return attrOf(scan, e.Args[1]), e.Op.Mirrored()
	}
	return "", ""
}

// attrOf gives the attribute that e reads, perhaps through casts that the store has no need to make; or "".
func attrOf(scan *tree.Rel, e *tree.Expr) tree.AttrID {
	for e.Op == tree.OpCast && e.Type.IsFloat() == e.Args[0].Type.IsFloat() {
		e = e.Args[0]
	}
	at := slices.IndexFunc(scan.Columns, func(c tree.Column) bool { return c.ID == e.Column })
	if e.Op != tree.OpColumn || at < 0 {
		return ""
	}
	return scan.Attrs[at].ID
}
