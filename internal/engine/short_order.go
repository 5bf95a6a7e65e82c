package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// keyer turns rows into bytes that order and equal as the rows do by some sort keys.
type keyer struct {
	order []tree.SortKey
	terms []eval.Func
	// values are the terms of the last row.
	values []types.Value
}

func ascending(exprs []*tree.Expr) []tree.SortKey {
	order := make([]tree.SortKey, len(exprs))
	for i, e := range exprs {
		order[i].Expr = e
	}
	return order
}

func (s *short) keyer(order []tree.SortKey, layout []tree.Column) (_ *keyer, err error) {
	k := &keyer{order: order, terms: make([]eval.Func, len(order)), values: make([]types.Value, len(order))}
	for i, key := range order {
		if k.terms[i], err = eval.Compile(key.Expr, layout, s.env); err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *keyer) append(dst []byte, row rows.Row) ([]byte, error) {
	for i := range k.order {
		key := &k.order[i]
		v, err := k.terms[i](row)
		if err != nil {
			return nil, err
		}
		// No value's key starts with either extreme, even when it is inverted.
		switch k.values[i] = v; {
		case v.IsNull() && key.NullsFirst:
			dst = append(dst, 0)
		case v.IsNull():
			dst = append(dst, 0xff)
		default:
			start := len(dst)
			dst = types.AppendKey(dst, key.Expr.Type, v)
			for at := start; key.Descending && at < len(dst); at++ {
				dst[at] = ^dst[at]
			}
		}
	}
	return dst, nil
}

// sortEntry stands for a row while it is sorted. It holds the start of its key, which settles most comparisons.
type sortEntry struct {
	high, low uint64
	row       int
}

// sort keeps the order of rows that tie. It is given no more than most.
func (s *short) sort(r *tree.Rel, in rows.Reader, most int, uncounted bool) ([]rows.Row, error) {
	k, err := s.keyer(r.Order, r.In().Output())
	if err != nil {
		return nil, err
	}
	const headBytes = 16
	all, entries, tailEnds := make([]rows.Row, 0, most), make([]sortEntry, 0, most), make([]int, 1, most+1)
	var key, tails []byte
	err = s.eachRow(in, func(row rows.Row) (err error) {
		if key, err = k.append(key[:0], row); err != nil {
			return err
		}
		var head [headBytes]byte
		tails = append(tails, key[copy(head[:], key):]...)
		entries = append(entries, sortEntry{binary.BigEndian.Uint64(head[:]), binary.BigEndian.Uint64(head[8:]), len(all)})
		all, tailEnds = append(all, row), append(tailEnds, len(tails))
		size := len(key) + int(unsafe.Sizeof(sortEntry{})+2*unsafe.Sizeof(row))
		if uncounted {
			size += sizeOf(row)
		}
		return s.share.take(size)
	})
	if err != nil {
		return nil, err
	}
	tail := func(e sortEntry) []byte { return tails[tailEnds[e.row]:tailEnds[e.row+1]] }
	slices.SortFunc(entries, func(a, b sortEntry) int {
		switch {
		case a.high != b.high:
			return cmp.Compare(a.high, b.high)
		case a.low != b.low:
			return cmp.Compare(a.low, b.low)
		}
		return cmp.Or(bytes.Compare(tail(a), tail(b)), a.row-b.row)
	})
	sorted := make([]rows.Row, len(all))
	for i, e := range entries {
		sorted[i] = all[e.row]
	}
	return sorted, nil
}

// first keeps the earliest of the rows that tie.
func (s *short) first(r *tree.Rel, in rows.Reader) (kept []rows.Row, _ error) {
	layout := r.In().Output()
	groups, err := s.keyer(ascending(r.Keys), layout)
	if err != nil {
		return nil, err
	}
	ranks, err := s.keyer(r.Order, layout)
	if err != nil {
		return nil, err
	}
	var key, rank []byte
	var best []string
	places := map[string]int{}
	err = s.eachRow(in, func(row rows.Row) (err error) {
		if key, err = groups.append(key[:0], row); err != nil {
			return err
		}
		if rank, err = ranks.append(rank[:0], row); err != nil {
			return err
		}
		switch at, known := places[string(key)]; {
		case !known:
			places[string(key)], kept, best = len(kept), append(kept, row), append(best, string(rank))
		case string(rank) < best[at]:
			kept[at], best[at] = row, string(rank)
		default:
			return nil
		}
		return s.share.take(len(key) + len(rank) + sizeOf(row))
	})
	return kept, err
}
