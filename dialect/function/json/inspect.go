package json

import (
	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

var kindNames = [...]string{
	jsonb.Null: "null", jsonb.String: "string", jsonb.Number: "number", jsonb.Bool: "boolean", jsonb.Array: "array", jsonb.Object: "object",
}

func (f flavor) inspectors() []*function.Function {
	typeOf := &function.Function{Name: f.named("typeof"), Args: function.Of(f.Type), Result: types.Text, Safe: true,
		Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
			return types.NewStr(kindNames[jsonb.KindOf(jsonb.Trim(a[0].Str()))]), nil
		}}
	if f.binary {
		typeOf.DuckDB = function.Always(`CASE WHEN $1 IS NOT NULL THEN CASE ascii($1) WHEN 110 THEN 'null' WHEN 34 THEN 'string'` +
			` WHEN 116 THEN 'boolean' WHEN 102 THEN 'boolean' WHEN 91 THEN 'array' WHEN 123 THEN 'object' ELSE 'number' END END`)
	}
	return []*function.Function{
		typeOf,
		{Name: f.named("array_length"), Args: function.Of(f.Type), Result: types.Int4, Eval: arrayLength},
		{Name: f.named("strip_nulls"), Args: function.Of(f.Type), Result: f.Type, Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
			doc, err := f.open(a[0])
			return f.finish(appendStripped(nil, doc), err)
		}},
	}
}

func arrayLength(_ *function.Call, a []types.Value) (types.Value, error) {
	doc, count := jsonb.Trim(a[0].Str()), int64(0)
	switch {
	case isScalar(doc):
		return types.Null, invalid("cannot get array length of a scalar")
	case jsonb.KindOf(doc) == jsonb.Object:
		return types.Null, invalid("cannot get array length of a non-array")
	}
	for range jsonb.Elements(doc) {
		count++
	}
	return types.NewInt(count), nil
}

// appendStripped prints doc without spaces, and without the members that are null.
func appendStripped(dst []byte, doc string) []byte {
	separator := ""
	switch jsonb.KindOf(doc) {
	case jsonb.String:
		return jsonb.AppendString(dst, jsonb.Unquote(doc))
	case jsonb.Array:
		dst = append(dst, '[')
		for element := range jsonb.Elements(doc) {
			dst, separator = appendStripped(append(dst, separator...), element), ","
		}
		return append(dst, ']')
	case jsonb.Object:
		dst = append(dst, '{')
		for key, value := range jsonb.Members(doc) {
			if jsonb.KindOf(value) != jsonb.Null {
				dst = jsonb.AppendString(append(dst, separator...), key)
				dst, separator = appendStripped(append(dst, ':'), value), ","
			}
		}
		return append(dst, '}')
	}
	return append(dst, doc...)
}

func predicates() []*function.Function {
	entry := func(name string, right types.Type, holds func(doc string, right types.Value) bool) *function.Function {
		return &function.Function{Name: name, Args: function.Of(types.JSONB, right), Result: types.Bool, Safe: true,
			Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
				return types.NewBool(holds(a[0].Str(), a[1])), nil
			}}
	}
	exists := func(doc string, key types.Value) bool { return jsonb.Exists(doc, key.Str()) }
	existsAny := func(doc string, keys types.Value) bool { return anyKey(doc, keys, true) }
	existsAll := func(doc string, keys types.Value) bool { return !anyKey(doc, keys, false) }
	return []*function.Function{
		entry("@>", types.JSONB, func(doc string, part types.Value) bool { return jsonb.Contains(doc, part.Str()) }),
		entry("<@", types.JSONB, func(part string, doc types.Value) bool { return jsonb.Contains(doc.Str(), part) }),
		entry("?", types.Text, exists), entry("?|", texts, existsAny), entry("?&", texts, existsAll),
		// Drivers in which ? marks a parameter call the operators by these names.
		entry("jsonb_exists", types.Text, exists), entry("jsonb_exists_any", texts, existsAny), entry("jsonb_exists_all", texts, existsAll),
	}
}

// anyKey reports whether one of the keys that are not NULL is present, or else whether one is absent.
func anyKey(doc string, keys types.Value, present bool) bool {
	for _, key := range keys.All() {
		if !key.IsNull() && jsonb.Exists(doc, key.Str()) == present {
			return true
		}
	}
	return false
}
