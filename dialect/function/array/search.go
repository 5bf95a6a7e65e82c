package array

import (
	"math"
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// matcher tells whether two elements are not distinct.
type matcher func(a, b types.Value) bool

// search is the body of a function that compares the elements of its first argument.
type search func(same matcher, a []types.Value) (types.Value, error)

func searches() []*function.Function {
	relation := func(name string, holds func(same matcher, left, right types.Value) bool) *function.Function {
		return &function.Function{Name: name, Args: function.Of(anyArray, anyArray), Result: types.Bool,
			Eval: matching(func(same matcher, a []types.Value) (types.Value, error) {
				return types.NewBool(holds(same, a[0], a[1])), nil
			})}
	}
	finder := func(name string, result types.Type, body search, more ...types.Type) *function.Function {
		return &function.Function{Name: name, Args: append(function.Of(compatibleArray, types.AnyCompatible), more...), Result: result,
			SeesNull: true, Eval: matching(body)}
	}
	return []*function.Function{
		relation("@>", contains),
		relation("<@", func(same matcher, left, right types.Value) bool { return contains(same, right, left) }),
		relation("&&", overlaps),
		finder("array_position", types.Int4, position),
		finder("array_position", types.Int4, position, types.Int4),
		finder("array_positions", integers, positions),
		finder("array_remove", compatibleArray, remove),
		finder("array_replace", compatibleArray, replace, types.AnyCompatible),
	}
}

func matching(body search) function.Eval {
	return func(c *function.Call, a []types.Value) (types.Value, error) {
		if a[0].IsNull() {
			return types.Null, nil
		}
		same, ok := c.Memo.(matcher)
		if !ok {
			element := c.Args[0].Element()
			if !element.Comparable() {
				return types.Null, pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", element)
			}
			compare := types.Comparer(element)
			same = func(a, b types.Value) bool { return a == b || !a.IsNull() && !b.IsNull() && compare(a, b) == 0 }
			c.Memo = same
		}
		return body(same, a)
	}
}

// has never finds a NULL.
func has(same matcher, array, wanted types.Value) bool {
	for _, v := range array.All() {
		if same(v, wanted) {
			return !wanted.IsNull()
		}
	}
	return false
}

func contains(same matcher, whole, part types.Value) bool {
	for _, v := range part.All() {
		if !has(same, whole, v) {
			return false
		}
	}
	return true
}

func overlaps(same matcher, left, right types.Value) bool {
	for _, v := range left.All() {
		if has(same, right, v) {
			return true
		}
	}
	return false
}

// subscriptsOf lists where a list has an element, from a subscript on.
func subscriptsOf(same matcher, list, wanted types.Value, from int64) (found []types.Value, err error) {
	dims := list.Dimensions()
	if len(dims) > 1 {
		return nil, pgerr.Unsupported("searching for elements in multidimensional arrays")
	}
	for i, v := range list.All() {
		if at := int64(dims[0].Lower) + int64(i); at >= from && same(v, wanted) {
			found = append(found, types.NewInt(at))
		}
	}
	return found, nil
}

func position(same matcher, a []types.Value) (types.Value, error) {
	from := types.NewInt(math.MinInt32)
	if len(a) > 2 {
		from = a[2]
	}
	found, err := subscriptsOf(same, a[0], a[1], from.Int())
	switch {
	case err != nil:
		return types.Null, err
	// PostgreSQL does not look at the start of a search that it knows to be futile.
	case from.IsNull() && a[0].Len() > 0 && (!a[1].IsNull() || slices.Contains(a[0].Elements(), types.Null)):
		return types.Null, pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null")
	case len(found) == 0:
		return types.Null, nil
	}
	return found[0], nil
}

func positions(same matcher, a []types.Value) (types.Value, error) {
	found, err := subscriptsOf(same, a[0], a[1], math.MinInt32)
	return types.NewArray(found), err
}

func remove(same matcher, a []types.Value) (types.Value, error) {
	dims := a[0].Dimensions()
	if len(dims) > 1 {
		return types.Null, pgerr.Unsupported("removing elements from multidimensional arrays")
	}
	kept := slices.DeleteFunc(a[0].Elements(), func(v types.Value) bool { return same(v, a[1]) })
	if len(kept) > 0 {
		dims[0].Length = int32(len(kept))
	}
	return types.NewShapedArray(dims, kept), nil
}

func replace(same matcher, a []types.Value) (types.Value, error) {
	elements, added := a[0].Elements(), 0
	for i, v := range elements {
		if same(v, a[1]) {
			elements[i], added = a[2], added+len(a[2].Str())
		}
	}
	if added > maxBytes {
		return types.Null, errTooLarge
	}
	return types.NewShapedArray(a[0].Dimensions(), elements), nil
}
