package json

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// records read objects into the fields of the call's result type, which come from its column definition list.
func (f flavor) records() []*function.Function {
	return []*function.Function{
		{Name: f.named("to_record"), Args: function.Of(f.Type), Result: types.Record, Eval: f.toRecord},
		{Name: f.named("to_recordset"), Args: function.Of(f.Type), Result: types.Record, Rows: rowsOf(f.toRecordset)},
	}
}

func (f flavor) openForRecords(c *function.Call, v types.Value, name string) (string, error) {
	if len(c.Result.Fields) == 0 {
		return "", pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", name).
			WithHint("Call the function in the FROM clause using a column definition list.")
	}
	return f.open(v)
}

func (f flavor) toRecord(c *function.Call, a []types.Value) (types.Value, error) {
	doc, err := f.openForRecords(c, a[0], f.named("to_record"))
	switch {
	case err != nil:
		return types.Null, err
	case isScalar(doc):
		return types.Null, invalid("cannot call populate_composite on a scalar")
	case jsonb.KindOf(doc) == jsonb.Array:
		return types.Null, invalid("cannot call populate_composite on an array")
	}
	return readRecord(c, doc)
}

func (f flavor) toRecordset(c *function.Call, v types.Value, yield func(row) bool) error {
	name := f.named("to_recordset")
	doc, err := f.openForRecords(c, v, name)
	switch {
	case err != nil:
		return err
	case jsonb.KindOf(doc) != jsonb.Array:
		return invalid("cannot call %s on a non-array", name)
	}
	for element := range jsonb.Elements(doc) {
		if jsonb.KindOf(element) != jsonb.Object {
			return invalid("argument of %s must be an array of objects", name)
		}
		record, err := readRecord(c, element)
		if err != nil || !yield(row{record}) {
			return err
		}
	}
	return nil
}

func readRecord(c *function.Call, object string) (record types.Value, err error) {
	fields := c.Result.Fields
	parts, values := make([]string, len(fields)), make([]types.Value, len(fields))
	for key, part := range jsonb.Members(object) {
		if i := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == key }); i >= 0 {
			parts[i] = part
		}
	}
	for i, field := range fields {
		if values[i], err = readValue(field.Type, parts[i], c.Types()); err != nil {
			return types.Null, err
		}
	}
	return types.NewRecord(values), nil
}

// readValue takes a string as the text of a value of any type but json and jsonb.
func readValue(t types.Type, part string, c types.Context) (types.Value, error) {
	switch kind := jsonb.KindOf(part); {
	case kind == jsonb.Null:
		return types.Null, nil
	case t.Array && kind != jsonb.String:
		return readArray(t.Element(), part, c)
	case !t.Is(types.KindJSON, types.KindJSONB):
		part = jsonb.Unquote(part)
	case kind == jsonb.String:
		part = string(jsonb.AppendString(nil, jsonb.Unquote(part)))
	}
	return types.Parse(t, part, c)
}

// readArray takes as many dimensions as there are arrays around the first element.
func readArray(element types.Type, doc string, c types.Context) (types.Value, error) {
	var dims []types.Dimension
	level := []string{doc}
	for len(dims) == 0 || len(level) > 0 && jsonb.KindOf(level[0]) == jsonb.Array {
		var inner []string
		length := 0
		for i, array := range level {
			if jsonb.KindOf(array) != jsonb.Array {
				return types.Null, pgerr.New(pgerr.InvalidTextRepresentation, "expected JSON array")
			}
			if inner = slices.AppendSeq(inner, jsonb.Elements(array)); i == 0 {
				length = len(inner)
			}
			if len(inner) != length*(i+1) {
				return types.Null, pgerr.New(pgerr.InvalidTextRepresentation, "malformed JSON array").
					WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
			}
		}
		dims, level = append(dims, types.Dimension{Length: int32(length), Lower: 1}), inner
		if _, err := types.CheckShape(dims); err != nil {
			return types.Null, err
		}
	}
	elements := make([]types.Value, len(level))
	for i, part := range level {
		var err error
		if elements[i], err = readValue(element, part, c); err != nil {
			return types.Null, err
		}
	}
	return types.NewShapedArray(dims, elements), nil
}
