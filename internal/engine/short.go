package engine

import (
	"errors"
	"io"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
)

// Up to so many rows, Go is done before DuckDB has planned the query and taken them in. A sort
// that gives every row back also pays for bringing them out again, so Go stays ahead for longer.
const (
	mostShortRows  = 16 << 10
	mostSortedRows = 256 << 10
)

// chain is operators of one input each, over a feed that streams. It is what the short path computes.
type chain struct {
	// steps are the operators from the lowest up.
	steps []*tree.Rel
	feed  *tree.Rel
}

// chainOf takes apart a tree that does not stream, if it is a chain whose steps may be begun in Go and then again in DuckDB.
func chainOf(q *tree.Rel, env *function.Env) (c chain, ok bool) {
	repeatable := func(e *tree.Expr) bool { return !e.HasSubquery() && builtin.Repeatable(e) }
	for ; q.Op == tree.Filter || q.Op == tree.Project || !eval.Streams(q); q = q.In() {
		if !isStep(q, env) || !q.AllExprs(repeatable) {
			return c, false
		}
		c.steps = append(c.steps, q)
	}
	slices.Reverse(c.steps)
	c.feed = q
	return c, true
}

func isStep(r *tree.Rel, env *function.Env) bool {
	switch r.Op {
	case tree.Filter, tree.Project, tree.Sort, tree.First:
		return true
	case tree.Aggregate:
		return len(r.Sets) == 0 && !slices.ContainsFunc(r.Calls, func(c tree.GroupCall) bool { return !accumulates(c) })
	case tree.Limit: // one of no rows must not read its input
		constant := func(e *tree.Expr) bool { return e.Op == tree.OpConst }
		if r.AllExprs(constant) {
			count, _, err := eval.Bounds(r, env)
			return err == nil && count > 0
		}
	}
	return false
}

func (c chain) mostRows() int {
	if slices.ContainsFunc(c.steps, func(r *tree.Rel) bool { return r.Op == tree.Aggregate || r.Op == tree.First || r.Op == tree.Limit }) {
		return mostShortRows
	}
	return mostSortedRows
}

// short is one chain at work.
type short struct {
	chain
	engine *Engine
	env    *function.Env
	share  share

	// read is what has been taken from the feed, and rest the feed, unless it has ended.
	read []rows.Row
	rest rows.Reader
}

// runShort computes a chain in Go if its feed turns out to be small. If not, DuckDB gets what was read and then the rest.
func (e *Engine) runShort(env *function.Env, c chain, from *sources) rows.Reader {
	from.expect(c.feed, false)
	s := &short{chain: c, engine: e, env: env, share: share{of: &e.allowance}}
	result := rows.Concat(func() (reader rows.Reader, err error) {
		if s.rest, err = eval.Stream(c.feed, env, from.open); err != nil {
			return nil, err
		}
		if err = s.gather(); err == nil {
			reader, err = s.compute()
		}
		if errors.Is(err, errTooLarge) {
			return s.handOver(from.estimate(c.feed))
		}
		return reader, err
	})
	var failure error
	return rows.Func(func() (chunk []rows.Row, _ error) {
		if failure == nil {
			failure = eval.Canceled(env)
		}
		if failure == nil {
			chunk, failure = result.Next()
		}
		return chunk, failure
	}, func() {
		result.Close()
		if s.rest != nil {
			s.rest.Close()
		}
		s.share.release()
	})
}

func (s *short) gather() error {
	for most := s.mostRows(); len(s.read) <= most; {
		if err := eval.Canceled(s.env); err != nil {
			return err
		}
		chunk, err := s.rest.Next()
		if errors.Is(err, io.EOF) {
			s.rest.Close()
			s.rest = nil
			return nil
		} else if err != nil {
			return err
		}
		s.read = append(s.read, chunk...)
		if err := s.share.take(sizeOf(chunk...)); err != nil {
			return err
		}
	}
	return errTooLarge
}

// compute does all that holds rows before it returns, so no row has been given if that takes too much.
func (s *short) compute() (reader rows.Reader, err error) {
	reader = rows.Of(s.read...)
	// made says that the rows are new ones, which have not been counted.
	made, most := false, len(s.read)
	for _, step := range s.steps {
		in := reader
		var all []rows.Row
		switch step.Op {
		case tree.Aggregate:
			all, err = s.aggregate(step, in)
		case tree.Sort:
			all, err = s.sort(step, in, most, made)
		case tree.First:
			all, err = s.first(step, in)
		default:
			made = made || step.Op == tree.Project
			if reader, err = eval.Stream(step.Over(inputLike(step.In())), s.env, func(int) (rows.Reader, error) { return in, nil }); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		reader, made, most = rows.Of(all...), false, len(all)
	}
	return reader, nil
}

// eachRow visits the rows of a step's input for as long as the statement lasts.
func (s *short) eachRow(in rows.Reader, visit func(rows.Row) error) error {
	return rows.Each(in, func(chunk []rows.Row) error {
		for _, row := range chunk {
			if err := visit(row); err != nil {
				return err
			}
		}
		return eval.Canceled(s.env)
	})
}

func (s *short) handOver(estimate int64) (rows.Reader, error) {
	q := inputLike(s.feed)
	for _, step := range s.steps {
		q = step.Over(q)
	}
	estimate = max(estimate, int64(len(s.read)))
	all := rows.Func(func() (chunk []rows.Row, _ error) {
		if n := min(len(s.read), rows.ChunkSize); n > 0 {
			chunk, s.read = s.read[:n:n], s.read[n:]
			return chunk, nil
		}
		s.read = nil
		if s.share.release(); s.rest == nil {
			return nil, io.EOF
		}
		return s.rest.Next()
	}, nil)
	input := Input{Open: func() (rows.Reader, error) { return all, nil }, Once: true, Rows: estimate}
	return s.engine.inDuckDB(s.env, q, map[int]Input{0: input})
}

// inDuckDB runs q over inputs of its own.
func (e *Engine) inDuckDB(env *function.Env, q *tree.Rel, inputs map[int]Input) (rows.Reader, error) {
	from := newSources(env, inputs, e.config.TempDir)
	result, err := e.start(env, q, from)
	if err != nil {
		return nil, err
	}
	return rows.Func(result.Next, func() {
		result.Close()
		from.close()
	}), nil
}

func inputLike(r *tree.Rel) *tree.Rel { return &tree.Rel{Op: tree.Input, Columns: r.Output()} }
