package engine

import (
	"sync"

	"tributary/dialect/duckdb"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/spool"
)

// sources are the inputs of one run.
type sources struct {
	env     *function.Env
	tempDir string
	byRef   map[int]*source
	files   duckdb.Files
}

type source struct {
	Input
	// readings counts how often it may be opened, as far as that is more than once.
	readings int

	mu     sync.Mutex
	opened bool
	kept   *spool.Spool
	err    error
}

func newSources(env *function.Env, inputs map[int]Input, tempDir string) *sources {
	s := &sources{env: env, tempDir: tempDir, files: FilesOf(inputs), byRef: make(map[int]*source, len(inputs))}
	for ref, input := range inputs {
		s.byRef[ref] = &source{Input: input}
	}
	return s
}

// expect notes that q will be computed, perhaps repeatedly.
func (s *sources) expect(q *tree.Rel, repeated bool) {
	for _, in := range q.Inputs {
		s.expect(in, repeated)
	}
	if source := s.byRef[q.Ref]; q.Op == tree.Input && source != nil {
		if source.readings++; repeated {
			source.readings++
		}
	}
}

// unknownRows is the guess for an input without an estimate, and for a set-returning function.
const unknownRows = 1000

// estimate guesses how many rows a tree that streams will give.
func (s *sources) estimate(q *tree.Rel) (count int64) {
	for _, in := range q.Inputs {
		count += s.estimate(in)
	}
	switch source := s.byRef[q.Ref]; {
	case q.Op == tree.Input && source != nil && source.Rows > 0:
		return source.Rows
	case q.Op == tree.Input, q.Op == tree.Expand:
		return count + unknownRows
	}
	return count + int64(len(q.Rows))
}

func (s *sources) open(ref int) (rows.Reader, error) {
	source := s.byRef[ref]
	if source == nil {
		return nil, pgerr.New(pgerr.InternalError, "the query has no input %d", ref)
	}
	if !source.Once {
		return source.Open()
	}
	source.mu.Lock()
	defer source.mu.Unlock()
	first := !source.opened
	source.opened = true
	switch {
	case first && source.readings <= 1:
		return source.Open()
	case first:
		source.kept = spool.New(s.tempDir)
		source.err = s.keep(source)
	case source.kept == nil:
		return nil, pgerr.New(pgerr.InternalError, "input %d can be read only once", ref)
	}
	if source.err != nil {
		return nil, source.err
	}
	return source.kept.Open()
}

func (s *sources) keep(source *source) (err error) {
	defer pgerr.Recover(&err)
	reader, err := source.Open()
	if err != nil {
		return err
	}
	return rows.Each(reader, func(chunk []rows.Row) error {
		if err := eval.Canceled(s.env); err != nil {
			return err
		}
		return source.kept.Append(chunk)
	})
}

func (s *sources) close() {
	for _, source := range s.byRef {
		if source.kept != nil {
			source.kept.Close()
		}
	}
}
