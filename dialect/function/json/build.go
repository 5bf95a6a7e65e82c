package json

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func (f flavor) builders() []*function.Function {
	entry := func(name string, build func(*function.Call, []types.Value) ([]byte, error), args ...types.Type) *function.Function {
		variadic := len(args) == 1 && args[0].Kind == types.KindAny
		return &function.Function{Name: name, Args: args, Variadic: variadic, SeesNull: variadic, Result: f.Type,
			Eval: func(c *function.Call, a []types.Value) (types.Value, error) { return f.finish(build(c, a)) }}
	}
	return []*function.Function{
		entry("to_"+string(f.Kind), func(c *function.Call, a []types.Value) ([]byte, error) {
			return bounded(appendValue(nil, c.Args[0], a[0], c.Types()))
		}, types.AnyElement),
		entry(f.named("build_array"), buildArray), entry(f.named("build_array"), buildArray, types.Any),
		entry(f.named("build_object"), f.buildObject), entry(f.named("build_object"), f.buildObject, types.Any),
		entry(f.named("object"), objectOfPairs, texts), entry(f.named("object"), objectOfLists, texts, texts),
	}
}

func buildArray(c *function.Call, a []types.Value) (text []byte, err error) {
	text = append(text, '[')
	for i := 0; i < len(a) && err == nil; i++ {
		text, err = bounded(appendValue(appendComma(text, i), c.Args[i], a[i], c.Types()))
	}
	return append(text, ']'), err
}

func (f flavor) buildObject(c *function.Call, a []types.Value) ([]byte, error) {
	if len(a)%2 != 0 {
		return nil, invalid("argument list must have even number of elements").
			WithHint("The arguments of %s() must consist of alternating keys and values.", f.named("build_object"))
	}
	return object(c.Args, a, c.Types(), func(position int) error {
		if f.binary {
			return invalid("argument %d: key must not be null", position)
		}
		return invalid("argument %d cannot be null", position).WithHint("Object keys should be text.")
	})
}

// object prints keys and values that come in turn.
func object(t []types.Type, items []types.Value, c types.Context, nullKey func(position int) error) (text []byte, err error) {
	text = append(text, '{')
	for i := 0; i < len(items) && err == nil; i += 2 {
		if items[i].IsNull() {
			return nil, nullKey(i + 1)
		}
		text, err = appendMember(appendComma(text, i), t[i:], items[i:], c)
	}
	return append(text, '}'), err
}

func objectOfTexts(items []types.Value) ([]byte, error) {
	return object(slices.Repeat(function.Of(types.Text), len(items)), items, types.Context{}, func(int) error {
		return pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key")
	})
}

func objectOfPairs(_ *function.Call, a []types.Value) ([]byte, error) {
	switch dims := a[0].Dimensions(); {
	case len(dims) > 2:
		return nil, errSubscripts
	case len(dims) == 2 && dims[1].Length != 2:
		return nil, pgerr.New(pgerr.ArraySubscriptError, "array must have two columns")
	case a[0].Len()%2 != 0:
		return nil, pgerr.New(pgerr.ArraySubscriptError, "array must have even number of elements")
	}
	return objectOfTexts(a[0].Elements())
}

func objectOfLists(_ *function.Call, a []types.Value) ([]byte, error) {
	switch count := len(a[0].Dimensions()); {
	case count > 1 || count != len(a[1].Dimensions()):
		return nil, errSubscripts
	case a[0].Len() != a[1].Len():
		return nil, pgerr.New(pgerr.ArraySubscriptError, "mismatched array dimensions")
	}
	items, values := make([]types.Value, 0, 2*a[0].Len()), a[1].Elements()
	for i, key := range a[0].All() {
		items = append(items, key, values[i])
	}
	return objectOfTexts(items)
}
