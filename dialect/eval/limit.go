package eval

import (
	"io"
	"math"

	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
)

// Bounds computes the count and offset of a Limit, which read no column. No count is math.MaxInt64.
func Bounds(r *tree.Rel, env *function.Env) (count, offset int64, err error) {
	bound := func(e *tree.Expr, absent int64, negative error) (int64, error) {
		if e == nil {
			return absent, nil
		}
		switch v, err := Constant(e, env); {
		case err != nil || v.IsNull():
			return absent, err
		case v.Int() < 0:
			return 0, negative
		default:
			return v.Int(), nil
		}
	}
	if offset, err = bound(r.Offset, 0, ErrNegativeOffset); err == nil {
		count, err = bound(r.Count, math.MaxInt64, ErrNegativeLimit)
	}
	return count, offset, err
}

func (s streamer) limit(r *tree.Rel) (rows.Reader, error) {
	count, offset, err := Bounds(r, s.env)
	if err != nil || count == 0 {
		return rows.Of(), err
	}
	return s.mapped(r.In(), func(chunk []rows.Row) ([]rows.Row, error) {
		skipped := min(offset, int64(len(chunk)))
		chunk = chunk[skipped:]
		chunk = chunk[:min(count, int64(len(chunk)))]
		offset, count = offset-skipped, count-int64(len(chunk))
		if count == 0 {
			return chunk, io.EOF
		}
		return chunk, nil
	})
}
