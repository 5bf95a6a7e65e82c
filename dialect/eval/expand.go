package eval

import (
	"iter"
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Sets gives the values that an Expand adds to one row: a row of them at a time, each valid until the next.
type Sets func(rows.Row) iter.Seq2[rows.Row, error]

// set is one set-returning call, whose results lie in a row from at.
type set struct {
	rows Sets
	at   int
}

// CompileSets prepares the set-returning calls of an Expand that adds width columns.
func CompileSets(calls []*tree.Expr, width int, layout []tree.Column, env *function.Env) (Sets, error) {
	sets, at := make([]set, len(calls)), 0
	for i, e := range calls {
		f, err := Entry(e.Func)
		if err != nil {
			return nil, err
		}
		args, err := CompileAll(e.Args, layout, env)
		if err != nil {
			return nil, err
		}
		sets[i] = set{callSet(f, &function.Call{Env: env, Args: tree.TypesOf(e.Args), Result: e.Type}, args), at}
		at += max(len(f.Columns), 1)
	}
	if at+1 != width {
		return nil, pgerr.New(pgerr.InternalError, "set-returning functions give %d columns where %d are wanted", at+1, width)
	}
	values := make(rows.Row, width)
	source := sets[0].rows
	if len(sets) > 1 {
		source = sideBySide(sets, at)
	}
	return func(row rows.Row) iter.Seq2[rows.Row, error] {
		return func(yield func(rows.Row, error) bool) {
			var ordinal int64
			for results, err := range source(row) {
				ordinal++
				copy(values, results)
				values[at] = types.NewInt(ordinal)
				if !yield(values, err) || err != nil {
					return
				}
			}
		}
	}, nil
}

func callSet(f *function.Function, call *function.Call, args []Func) Sets {
	values := make([]types.Value, len(args))
	return func(row rows.Row) iter.Seq2[rows.Row, error] {
		anyNull, err := fill(values, args, row)
		if err == nil && (!anyNull || f.SeesNull) {
			return f.Rows(call, values)
		}
		return func(yield func(rows.Row, error) bool) {
			if err != nil {
				yield(nil, err)
			}
		}
	}
}

// sideBySide runs sets in step until the longest ends.
func sideBySide(sets []set, width int) Sets {
	return func(row rows.Row) iter.Seq2[rows.Row, error] {
		return func(yield func(rows.Row, error) bool) {
			pulls := make([]func() (rows.Row, error, bool), len(sets))
			for i, s := range sets {
				next, stop := iter.Pull2(s.rows(row))
				defer stop()
				pulls[i] = next
			}
			for values := make(rows.Row, width); ; clear(values) {
				more := false
				for i, next := range pulls {
					results, err, ok := next()
					if err != nil {
						yield(nil, err)
						return
					}
					copy(values[sets[i].at:], results)
					more = more || ok
				}
				if !more || !yield(values, nil) {
					return
				}
			}
		}
	}
}

func (s streamer) expand(r *tree.Rel) (rows.Reader, error) {
	sets, err := CompileSets(r.Funcs, len(r.Columns), r.In().Output(), s.env)
	if err != nil {
		return nil, err
	}
	in, err := s.stream(r.In())
	if err != nil {
		return nil, err
	}
	next, stop := iter.Pull2(func(yield func([]rows.Row, error) bool) {
		var out []rows.Row
		for {
			chunk, err := in.Next()
			if err != nil {
				yield(nil, err)
				return
			}
			for _, row := range chunk {
				for added, err := range sets(row) {
					if err != nil {
						yield(out, err)
						return
					}
					if out = append(out, slices.Concat(row, added)); len(out) == rows.ChunkSize {
						if !yield(out, nil) {
							return
						}
						out = nil
					}
				}
			}
			if !yield(out, nil) {
				return
			}
			out = nil
		}
	})
	return s.chunks(func() ([]rows.Row, error) {
		chunk, err, _ := next()
		return chunk, err
	}, func() {
		stop()
		in.Close()
	}), nil
}
