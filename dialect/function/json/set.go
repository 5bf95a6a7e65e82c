package json

import (
	"iter"

	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

type row = []types.Value

// rowsOf makes a set-returning function of a body that can only fail before its rows or after them.
func rowsOf(body func(c *function.Call, v types.Value, yield func(row) bool) error) function.Rows {
	return func(c *function.Call, a []types.Value) iter.Seq2[row, error] {
		v := a[0]
		return func(yield func(row, error) bool) {
			if err := body(c, v, func(r row) bool { return yield(r, nil) }); err != nil {
				yield(nil, err)
			}
		}
	}
}

func (f flavor) sets() []*function.Function {
	args := function.Of(f.Type)
	entries := []*function.Function{{Name: f.named("object_keys"), Args: args, Result: types.Text, Rows: rowsOf(f.keys)}}
	for _, out := range f.outputs() {
		value := types.Field{Name: "value", Type: out.Type}
		entries = append(entries,
			&function.Function{Name: f.named("each" + out.suffix), Args: args, Result: types.Record,
				Columns: []types.Field{{Name: "key", Type: types.Text}, value}, Rows: f.each(out)},
			&function.Function{Name: f.named("array_elements" + out.suffix), Args: args, Result: out.Type,
				Columns: []types.Field{value}, Rows: f.elements(out)})
	}
	return entries
}

func (f flavor) keys(_ *function.Call, v types.Value, yield func(row) bool) error {
	doc, err := f.open(v)
	switch {
	case jsonb.KindOf(doc) == jsonb.Array:
		return invalid("cannot call %s on an array", f.named("object_keys"))
	case err != nil:
		return err
	case isScalar(doc):
		return invalid("cannot call %s on a scalar", f.named("object_keys"))
	}
	for key := range jsonb.Members(doc) {
		if !yield(row{types.NewStr(key)}) {
			break
		}
	}
	return nil
}

func (f flavor) each(out output) function.Rows {
	return rowsOf(func(_ *function.Call, v types.Value, yield func(row) bool) error {
		doc, err := f.open(v)
		switch kind := jsonb.KindOf(doc); {
		case f.binary && kind != jsonb.Object:
			return invalid("cannot call jsonb_each%s on a non-object", out.suffix)
		case kind == jsonb.Array:
			return invalid("cannot deconstruct an array as an object")
		case err != nil:
			return err
		case kind != jsonb.Object:
			return invalid("cannot deconstruct a scalar")
		}
		for key, value := range jsonb.Members(doc) {
			if !yield(row{types.NewStr(key), out.value(value)}) {
				break
			}
		}
		return nil
	})
}

func (f flavor) elements(out output) function.Rows {
	return rowsOf(func(_ *function.Call, v types.Value, yield func(row) bool) error {
		doc, err := f.open(v)
		switch {
		case !f.binary && jsonb.KindOf(doc) == jsonb.Object:
			return invalid("cannot call json_array_elements%s on a non-array", out.suffix)
		case err != nil && out.Is(types.KindText):
			return err
		case f.binary && isScalar(doc):
			return invalid("cannot extract elements from a scalar")
		case jsonb.KindOf(doc) == jsonb.Object:
			return invalid("cannot extract elements from an object")
		case isScalar(doc):
			return invalid("cannot call json_array_elements%s on a scalar", out.suffix)
		}
		for element := range jsonb.Elements(doc) {
			if !yield(row{out.value(element)}) {
				break
			}
		}
		return nil
	})
}
