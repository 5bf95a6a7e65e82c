package eval

import (
	"context"
	"io"
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Streams reports whether Stream can compute r, given that r reads no outer column.
func Streams(r *tree.Rel) bool {
	switch r.Op {
	case tree.Input, tree.Values, tree.Union, tree.Filter, tree.Project, tree.Expand, tree.Limit:
	default:
		return false
	}
	plain := true
	r.EachExpr(func(e *tree.Expr) { plain = plain && !e.HasSubquery() })
	return plain && !slices.ContainsFunc(r.Inputs, func(in *tree.Rel) bool { return !Streams(in) })
}

// Stream computes r a chunk at a time, opening each Input through open when it is reached.
// The rows before one that fails are given first, so a Limit above may never meet the error.
func Stream(r *tree.Rel, env *function.Env, open func(ref int) (rows.Reader, error)) (rows.Reader, error) {
	return streamer{env, open}.stream(r)
}

type streamer struct {
	env  *function.Env
	open func(ref int) (rows.Reader, error)
}

func (s streamer) stream(r *tree.Rel) (rows.Reader, error) {
	switch r.Op {
	case tree.Input:
		return rows.Concat(func() (rows.Reader, error) { return s.open(r.Ref) }), nil
	case tree.Values:
		return s.values(r), nil
	case tree.Union:
		return s.union(r), nil
	case tree.Filter:
		return s.filter(r)
	case tree.Project:
		return s.project(r)
	case tree.Expand:
		return s.expand(r)
	case tree.Limit:
		return s.limit(r)
	}
	return nil, pgerr.New(pgerr.InternalError, "the operator %q cannot be computed a row at a time", r.Op)
}

// chunks is a Reader of what next gives, which may be rows and then an error. It ends with the statement.
func (s streamer) chunks(next func() ([]rows.Row, error), release func()) rows.Reader {
	var failure error
	return rows.Func(func() (chunk []rows.Row, _ error) {
		if failure == nil {
			failure = Canceled(s.env)
		}
		if failure == nil {
			chunk, failure = next()
			return chunk, nil
		}
		return nil, failure
	}, release)
}

// Canceled is the error of a statement whose context has ended, or nil.
func Canceled(env *function.Env) error {
	if env.Context == nil || env.Context.Err() == nil {
		return nil
	}
	return pgerr.From(context.Cause(env.Context))
}

// mapped streams what change makes of each chunk of r.
func (s streamer) mapped(r *tree.Rel, change func([]rows.Row) ([]rows.Row, error)) (rows.Reader, error) {
	in, err := s.stream(r)
	if err != nil {
		return nil, err
	}
	return s.chunks(func() ([]rows.Row, error) {
		chunk, err := in.Next()
		if err != nil {
			return nil, err
		}
		return change(chunk)
	}, in.Close), nil
}

func (s streamer) values(r *tree.Rel) rows.Reader {
	left := r.Rows
	return s.chunks(func() (_ []rows.Row, err error) {
		if len(left) == 0 {
			return nil, io.EOF
		}
		chunk := rows.NewChunk(min(len(left), rows.ChunkSize), len(r.Columns))
		for i, row := range chunk {
			for j, e := range left[i] {
				if row[j], err = Constant(fitted(e, r.Columns[j].Type), s.env); err != nil {
					return chunk[:i], err
				}
			}
		}
		left = left[len(chunk):]
		return chunk, nil
	}, nil)
}

// fitted is e as a value of a column or a result of type t. Only a difference of kind or of scale needs a cast.
func fitted(e *tree.Expr, t types.Type) *tree.Expr {
	if e.Type.SameKind(t) && (!t.Sized || t.Kind != types.KindNumeric) {
		return e
	}
	return tree.Cast(e, t)
}

func (s streamer) union(r *tree.Rel) rows.Reader {
	sources := make([]rows.Source, len(r.Inputs))
	for i, in := range r.Inputs {
		items, same := tree.Pass(in.Output()), true
		for j, item := range items {
			items[j].Expr = fitted(item.Expr, r.Columns[j].Type)
			same = same && items[j].Expr == item.Expr
		}
		if !same {
			in = in.Projected(items)
		}
		sources[i] = func() (rows.Reader, error) { return s.stream(in) }
	}
	return rows.Concat(sources...)
}

func (s streamer) filter(r *tree.Rel) (rows.Reader, error) {
	// As in PostgreSQL, a cheap test guards a costly one wherever it is written.
	safe, fallible := SplitFallible(tree.Conjuncts(r.Where))
	tests, err := CompileAll(append(safe, fallible...), r.In().Output(), s.env)
	if err != nil {
		return nil, err
	}
	return s.mapped(r.In(), func(chunk []rows.Row) (kept []rows.Row, _ error) {
	each:
		for _, row := range chunk {
			for _, test := range tests {
				if v, err := test(row); err != nil {
					return kept, err
				} else if !v.Bool() {
					continue each
				}
			}
			kept = append(kept, row)
		}
		return kept, nil
	})
}

// SplitFallible parts the expressions that cannot fail from those that can, each in their order.
func SplitFallible(exprs []*tree.Expr) (safe, fallible []*tree.Expr) {
	for _, e := range exprs {
		if Fallible(e) {
			fallible = append(fallible, e)
		} else {
			safe = append(safe, e)
		}
	}
	return safe, fallible
}

func (s streamer) project(r *tree.Rel) (rows.Reader, error) {
	layout, exprs := r.In().Output(), make([]*tree.Expr, len(r.Items))
	for i, item := range r.Items {
		exprs[i] = item.Expr
	}
	if slices.EqualFunc(exprs, layout, func(e *tree.Expr, c tree.Column) bool { return e.Op == tree.OpColumn && e.Column == c.ID }) {
		return s.stream(r.In())
	}
	items, err := CompileAll(exprs, layout, s.env)
	if err != nil {
		return nil, err
	}
	return s.mapped(r.In(), func(chunk []rows.Row) ([]rows.Row, error) {
		out := rows.NewChunk(len(chunk), len(items))
		for i, row := range chunk {
			// One chunk of long values can take all the memory.
			if err := Canceled(s.env); err != nil {
				return out[:i], err
			}
			if _, err := fill(out[i], items, row); err != nil {
				return out[:i], err
			}
		}
		return out, nil
	})
}

// The errors of a Limit whose bounds are negative.
var (
	ErrNegativeLimit  = pgerr.New(pgerr.InvalidRowCountInLimit, "LIMIT must not be negative")
	ErrNegativeOffset = pgerr.New(pgerr.InvalidRowCountInOffset, "OFFSET must not be negative")
)
