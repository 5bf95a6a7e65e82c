package aggregate

import (
	"slices"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// longestString is PostgreSQL's limit on one value.
const longestString = 1<<30 - 1

func collectors() []*function.Function {
	entry := func(name string, args []types.Type, result types.Type, begin start) *function.Function {
		return &function.Function{Name: name, Args: args, Result: result, SeesNull: true, Aggregate: &function.Aggregate{Ordered: true, Start: begin}}
	}
	join := func(*function.Call) function.Accumulator { return new(joiner) }
	text := entry("string_agg", function.Of(types.Text, types.Text), types.Text, join)
	text.DuckDB = func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		if args[1].Op == tree.OpConst && !args[1].Value.IsNull() {
			return "string_agg($1, $2)"
		}
		return ""
	}
	anyArray := types.ArrayOf(types.AnyElement)
	return []*function.Function{
		text,
		entry("string_agg", function.Of(types.Bytea, types.Bytea), types.Bytea, join),
		entry("array_agg", function.Of(types.AnyNonArray), anyArray, func(*function.Call) function.Accumulator { return new(lister) }),
		entry("array_agg", function.Of(anyArray), anyArray, func(*function.Call) function.Accumulator { return new(stacker) }),
	}
}

type joiner struct {
	joined  strings.Builder
	started bool
}

func (j *joiner) Add(args []types.Value) error {
	if args[0].IsNull() {
		return nil
	}
	if j.joined.Len()+len(args[0].Str())+len(args[1].Str()) > longestString {
		return pgerr.New(pgerr.ProgramLimitExceeded, "the result of string_agg would exceed %d bytes", longestString)
	}
	if j.started {
		j.joined.WriteString(args[1].Str())
	}
	j.joined.WriteString(args[0].Str())
	j.started = true
	return nil
}

func (j *joiner) Result() (types.Value, error) {
	if !j.started {
		return types.Null, nil
	}
	return types.NewStr(j.joined.String()), nil
}

type lister []types.Value

func (l *lister) Add(args []types.Value) error {
	*l = append(*l, args[0])
	return nil
}

func (l *lister) Result() (types.Value, error) {
	return shaped([]types.Dimension{{Length: int32(len(*l)), Lower: 1}}, *l)
}

func shaped(dims []types.Dimension, elements []types.Value) (types.Value, error) {
	if _, err := types.CheckShape(dims); err != nil || len(elements) == 0 {
		return types.Null, err
	}
	return types.NewShapedArray(dims, elements), nil
}

// stacker gathers arrays of one shape into an array with one more dimension.
type stacker struct {
	inner    []types.Dimension
	count    int32
	elements []types.Value
}

func (s *stacker) Add(args []types.Value) error {
	switch dims := args[0].Dimensions(); {
	case args[0].IsNull():
		return pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
	case s.count == 0 && len(dims) == 0:
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate empty arrays")
	case s.count == 0:
		s.inner = dims
	case !slices.Equal(dims, s.inner):
		return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
	}
	s.count++
	s.elements = append(s.elements, args[0].Elements()...)
	return nil
}

func (s *stacker) Result() (types.Value, error) {
	return shaped(append([]types.Dimension{{Length: s.count, Lower: 1}}, s.inner...), s.elements)
}
