package scan

import (
	"math"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/database"
)

// probedKeys is how many keys a window seeks one by one, before it takes the rest to be as close together.
const probedKeys = 3

// window is the values of a top's column that come first in its order, up to the last value of some key.
// A method that widens it reports false if it cannot, as when that would leave no rows outside.
type window struct {
	*top
	table *Table
	zone  *datetime.Zone
	attr  tree.AttrID
	key   eval.Func
	// served are the conditions that the index answers, and segments those that may have rows outside the window.
	served   []*tree.Expr
	segments []database.Segment
	// edge is the last value inside, or NULL while the window is empty.
	edge types.Value
}

func (w *window) inside() *tree.Expr {
	op := tree.OpLe
	if w.order.Descending {
		op = tree.OpGe
	}
	return tree.Test(op, w.column.Ref(), tree.Const(w.column.Type.Bare(), w.edge))
}

// outside is the conditions on the rows yet to be met. The edge replaces the bounds on its side, since SQLite seeks by only one.
func (w *window) outside() []*tree.Expr {
	if w.edge.IsNull() {
		return w.served
	}
	inside := w.inside()
	beyond := tree.Test(inside.Op.Negated(), inside.Args...)
	return append(slices.DeleteFunc(slices.Clone(w.served), func(e *tree.Expr) bool {
		attr, op := tested(w.scan, e)
		return attr == w.attr && (op == beyond.Op || op == inside.Op.Mirrored())
	}), beyond)
}

func (w *window) findsNull() (bool, error) {
	q := w.scan.Filtered(append(slices.Clip(w.served), tree.IsNull(w.column.Ref()))...).Projected(nil).Limited(tree.Int8(1), nil)
	for _, segment := range w.segments {
		if segment.Column == w.attr {
			continue
		}
		if found, err := w.table.probe(segment, q, w.zone); len(found) > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// addRows widens the window by at least n stored rows.
func (w *window) addRows(n int64) (bool, error) {
	conditions := w.outside()
	outside := w.scan.Filtered(conditions...)
	values := inIndexOrder(outside, w.column, w.order.Descending)
	segments := slices.Clone(prune(w.segments, w.scan, conditions, w.zone))
	if w.order.Descending {
		slices.Reverse(segments)
	}
	// The partitions by the column follow one another, and are counted together. Any other segment may hold any value.
	nearest, left := types.Null, n
	for _, segment := range segments {
		skipped, follows := n-1, segment.Column == w.attr
		if follows {
			if skipped = left - 1; left <= 0 {
				continue
			}
		}
		found, err := w.table.probe(segment, values.Limited(tree.Int8(1), tree.Int8(skipped)), w.zone)
		switch {
		case err != nil:
			return false, err
		case len(found) > 0:
			if v := found[0][0]; nearest.IsNull() || v.Int() > nearest.Int() == w.order.Descending {
				nearest = v
			}
			if follows {
				left = 0
			}
		case skipped == 0:
			w.segments = slices.DeleteFunc(slices.Clone(w.segments), func(s database.Segment) bool { return s.ID == segment.ID })
		case follows:
			count := tree.GroupCall{Column: tree.Column{ID: tree.IDsAfter(outside).Next(), Type: types.Int8}, Func: builtin.Fitting("count", nil).Signature()}
			if found, err = w.table.probe(segment, outside.Grouped(nil, []tree.GroupCall{count}), w.zone); err != nil {
				return false, err
			}
			left -= found[0][0].Int()
		}
	}
	return !nearest.IsNull() && w.endAfter(nearest.Int()), nil
}

// addKeys widens the window by about n keys.
func (w *window) addKeys(n int64) (bool, error) {
	spacing := uint64(math.MaxUint64)
	for range min(n, probedKeys) {
		last := w.edge
		if ok, err := w.addRows(1); !ok {
			return false, err
		}
		if !last.IsNull() {
			spacing = min(spacing, distance(last.Int(), w.edge.Int()))
		}
	}
	if n <= probedKeys {
		return true, nil
	}
	rest := uint64(n - probedKeys)
	rest += rest / 8 // for keys of uneven width, such as months
	room, _ := w.room(w.edge.Int())
	return spacing <= room/rest && w.endAfter(w.onward(w.edge.Int(), spacing*rest)), nil
}

// endAfter moves the edge to the last value that has the same key as v.
func (w *window) endAfter(v int64) bool {
	room, finite := w.room(v)
	key, err := w.key(rows.Row{types.NewInt(v)})
	if !finite || err != nil {
		return false
	}
	// The key is the same so far from v, and once another is found, that is so far away.
	var same, other uint64
	for other != same+1 {
		step := same + (other-same)/2
		if other == 0 {
			if same >= room/2 {
				return false
			}
			step = 2*same + 1
		}
		there, err := w.key(rows.Row{types.NewInt(w.onward(v, step))})
		switch {
		case err != nil:
			return false
		case types.Compare(w.order.Expr.Type, key, there) == 0:
			same = step
		default:
			other = step
		}
	}
	w.edge = types.NewInt(w.onward(v, same))
	return true
}

// onward is the value so far after v in the order.
func (w *window) onward(v int64, by uint64) int64 {
	if w.order.Descending {
		return v - int64(by)
	}
	return v + int64(by)
}

// room is how many finite values come after v in the order, if it is one itself.
func (w *window) room(v int64) (room uint64, finite bool) {
	least, most := datetime.MinTimestamp, datetime.MaxTimestamp
	if t := w.column.Type; t.IsInteger() {
		least, most = t.Range()
	} else if t.Is(types.KindDate) {
		least, most = datetime.MinDate, datetime.MaxDate
	}
	if finite = least <= v && v <= most; w.order.Descending {
		return distance(least, v), finite
	}
	return distance(v, most), finite
}

func distance(a, b int64) uint64 { return uint64(max(a, b)) - uint64(min(a, b)) }
