package scan

import (
	"errors"
	"io"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/operator/columnar"
)

// checked is a result that was computed from copies, which may be removed or damaged meanwhile. If
// that shows before its first row, the rows come from without instead; if later, it ends in an error.
func checked(result rows.Reader, copies []*columnar.Copy, release func(), without rows.Source) rows.Reader {
	begun := false
	return rows.Func(func() ([]rows.Row, error) {
		chunk, err := result.Next()
		first := !begun
		if begun = true; !first && err == nil || !slices.ContainsFunc(copies, func(c *columnar.Copy) bool { return !c.Sound() }) {
			return chunk, err
		}
		if !first {
			lost := pgerr.New(pgerr.IOError, "a columnar copy was removed or changed while it was being read").WithHint("Run the statement again.")
			if !errors.Is(err, io.EOF) {
				lost = lost.WithDetail("%v", err)
			}
			return nil, lost
		}
		result.Close()
		result, copies = rows.Concat(without), nil
		return nil, nil
	}, func() {
		result.Close()
		release()
	})
}
