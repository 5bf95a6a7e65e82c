package regex

import (
	"iter"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func splitEntries() []*function.Function {
	return append(
		overloads(function.Function{Name: "regexp_split_to_array", Args: threeTexts, Result: types.ArrayOf(text), Eval: splitToArray}, 2),
		overloads(function.Function{Name: "regexp_split_to_table", Args: threeTexts, Result: text, Rows: splitToTable}, 2)...)
}

// fields gives what lies between matches. An empty match at either end, or just after another, does not count.
func (s *search) fields(yield func(types.Value) bool) {
	from := 0
	for match := range s.matches(1) {
		if match.Start == len(s.text) || match.End == from {
			continue
		}
		if !yield(types.NewStr(s.text[from:match.Start])) {
			return
		}
		from = match.End
	}
	yield(types.NewStr(s.text[from:]))
}

func splitToArray(c *function.Call, a []types.Value) (types.Value, error) {
	s, err := searchOnce(c, "regexp_split_to_array", a, 2)
	if err != nil {
		return types.Null, err
	}
	var elements []types.Value
	for field := range s.fields {
		if elements = append(elements, field); len(elements) > maxElements {
			return types.Null, pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElements)
		}
	}
	return types.NewArray(elements), s.Err()
}

func splitToTable(c *function.Call, a []types.Value) iter.Seq2[[]types.Value, error] {
	s, err := searchOnce(c, "regexp_split_to_table", a, 2)
	if err != nil {
		return failure(err)
	}
	return s.rows(c, s.fields)
}
