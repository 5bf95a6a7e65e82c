package split

import "tributary/dialect/tree"

// Guesses, for want of statistics. A wrong one costs only speed.
const (
	rowsPerGroup = 100
	rowsPerSet   = 100
)

// estimate guesses how many rows r has, up to ManyRows.
func (s *splitter) estimate(r *tree.Rel) int64 {
	switch r.Op {
	case tree.Scan:
		if s.Rows == nil || r.Table.Schema != "" {
			return ManyRows
		}
		return min(s.Rows(r.Table), ManyRows)
	case tree.Values:
		return int64(len(r.Rows))
	case tree.Input:
		if size, ok := s.sizes[r.Ref]; ok {
			return size
		}
		return ManyRows
	case tree.Shared, tree.Recursive:
		return ManyRows
	case tree.Limit:
		if n, ok := constantCount(r.Count); ok && n <= fewRows {
			return n
		} else if ok {
			return min(n, s.estimate(r.In()))
		}
	case tree.Aggregate, tree.First:
		if len(r.Items)+len(r.Keys) == 0 {
			return 1
		}
		// The merge of partial groups has as many as each part.
		if in := r.In(); in.Op == tree.Exchange && in.In().Op == r.Op {
			return s.estimate(in)
		}
		return s.estimate(r.In())/rowsPerGroup + fewRows + 1
	case tree.Expand:
		return min(s.estimate(r.In())*rowsPerSet, ManyRows)
	}
	var rows int64
	for _, in := range r.Inputs {
		if n := s.estimate(in); r.Op == tree.Union {
			rows += n
		} else {
			rows = max(rows, n)
		}
	}
	return min(rows, ManyRows)
}

func constantCount(e *tree.Expr) (int64, bool) {
	if e == nil || e.Op != tree.OpConst || e.Value.IsNull() || e.Value.Int() < 0 {
		return 0, false
	}
	return e.Value.Int(), true
}
