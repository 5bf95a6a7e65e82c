package json

import (
	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

const indentation = "    "

func printers() (entries []*function.Function) {
	add := func(name string, t types.Type) {
		entries = append(entries,
			&function.Function{Name: name, Args: function.Of(t), Result: types.JSON, Eval: printStructured},
			&function.Function{Name: name, Args: function.Of(t, types.Bool), Result: types.JSON, Eval: printStructured})
	}
	add("array_to_json", types.ArrayOf(types.AnyElement))
	add("row_to_json", types.Record)
	return append(entries, &function.Function{Name: "jsonb_pretty", Args: function.Of(types.JSONB), Result: types.Text, Eval: pretty})
}

func printStructured(c *function.Call, a []types.Value) (types.Value, error) {
	separator := compact
	if len(a) > 1 && a[1].Bool() {
		separator = lineFeed
	}
	text, err := bounded(appendStructured(nil, c.Args[0], a[0], separator, c.Types()))
	return types.NewStr(string(text)), err
}

func pretty(_ *function.Call, a []types.Value) (types.Value, error) {
	text, err := bounded(appendIndented(nil, a[0].Str(), "\n"))
	return types.NewStr(string(text)), err
}

// appendIndented prints doc with each item on a line of its own, and gives up once dst is too long.
func appendIndented(dst []byte, doc, newLine string) []byte {
	if isScalar(doc) {
		return append(dst, doc...)
	}
	dst = append(dst, doc[0])
	inner, comma := newLine+indentation, ""
	item := func(label []byte, value string) {
		if len(dst) <= maxLength {
			dst, comma = appendIndented(append(append(append(dst, comma...), inner...), label...), value, inner), ","
		}
	}
	for key, value := range jsonb.Members(doc) {
		item(append(jsonb.AppendString(nil, key), ": "...), value)
	}
	for element := range jsonb.Elements(doc) {
		item(nil, element)
	}
	return append(append(dst, newLine...), doc[len(doc)-1])
}
