package json

import (
	"tributary/dialect/function"
	"tributary/dialect/types"
)

func (f flavor) aggregates() []*function.Function {
	entry := func(suffix string, start func(gathered) function.Accumulator, args ...types.Type) *function.Function {
		return &function.Function{Name: f.named(suffix), Args: args, Result: f.Type, SeesNull: true, Aggregate: &function.Aggregate{
			Ordered: true,
			Start:   func(c *function.Call) function.Accumulator { return start(gathered{flavor: f, call: c}) },
		}}
	}
	return []*function.Function{
		entry("agg", func(g gathered) function.Accumulator { return &arrayState{g} }, types.AnyElement),
		entry("object_agg", func(g gathered) function.Accumulator { return &objectState{g} }, types.Any, types.Any),
	}
}

// gathered is the items so far, with commas between them.
type gathered struct {
	flavor
	call  *function.Call
	items []byte
}

func (g *gathered) between(opening, closing string) (types.Value, error) {
	if len(g.items) == 0 {
		return types.Null, nil
	}
	return g.finish(append(append([]byte(opening), g.items...), closing...), nil)
}

type arrayState struct{ gathered }

func (s *arrayState) Add(a []types.Value) (err error) {
	t := s.call.Args[0]
	if s.items = appendComma(s.items, len(s.items)); len(s.items) > 0 && isStructured(t) && !a[0].IsNull() {
		s.items = append(s.items, "\n "...)
	}
	s.items, err = bounded(appendValue(s.items, t, a[0], s.call.Types()))
	return err
}

func (s *arrayState) Result() (types.Value, error) { return s.between("[", "]") }

type objectState struct{ gathered }

func (s *objectState) Add(a []types.Value) (err error) {
	if a[0].IsNull() {
		return invalid("field name must not be null")
	}
	s.items, err = appendMember(appendComma(s.items, len(s.items)), s.call.Args, a, s.call.Types())
	return err
}

func (s *objectState) Result() (types.Value, error) { return s.between("{ ", " }") }
