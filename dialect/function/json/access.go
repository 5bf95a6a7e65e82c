package json

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

// finder cuts out the part of doc that some keys or indexes lead to.
type finder func(doc string, where []types.Value) (part string, ok bool)

func (f flavor) accessors() (entries []*function.Function) {
	for _, out := range f.outputs() {
		entry := func(name string, where types.Type, find finder) *function.Function {
			return &function.Function{Name: name, Args: function.Of(f.Type, where), Result: out.Type, Safe: f.binary,
				Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
					steps := a[1:]
					if where.Array {
						steps = a[1].Elements()
					}
					if slices.Contains(steps, types.Null) {
						return types.Null, nil
					}
					doc, err := f.open(a[0])
					if err != nil {
						return types.Null, err
					}
					if part, ok := find(doc, steps); ok {
						return out.value(part), nil
					}
					return types.Null, nil
				}}
		}
		extract := entry(f.named("extract_path"+out.suffix), types.Text, f.follow)
		extract.Variadic = true
		entries = append(entries, extract,
			entry("-"+out.arrow, types.Text, f.member),
			entry("-"+out.arrow, types.Int4, f.element),
			entry("#"+out.arrow, texts, f.follow))
	}
	return entries
}

func (f flavor) member(doc string, where []types.Value) (string, bool) {
	if f.binary {
		return jsonb.MemberOf(doc, where[0].Str())
	}
	return f.inObject(doc, where)
}

func (f flavor) element(doc string, where []types.Value) (string, bool) {
	index := int(where[0].Int())
	// PostgreSQL holds a bare jsonb scalar as an array of one, and here it shows.
	if f.binary && isScalar(doc) {
		return doc, index == 0 || index == -1
	}
	return jsonb.ElementOf(doc, index)
}

func (f flavor) follow(doc string, path []types.Value) (string, bool) {
	if len(path) == 0 {
		return doc, true
	}
	if jsonb.KindOf(doc) == jsonb.Object {
		return f.inObject(doc, path)
	}
	if index, ok := parseIndex(path[0].Str()); ok {
		if element, ok := jsonb.ElementOf(doc, index); ok {
			return f.follow(element, path[1:])
		}
	}
	return "", false
}

// inObject follows a path from an object. Where a json repeats a key, the last that leads somewhere counts.
func (f flavor) inObject(doc string, path []types.Value) (part string, found bool) {
	for key, value := range jsonb.Members(doc) {
		if key != path[0].Str() {
			continue
		}
		if inner, ok := f.follow(value, path[1:]); ok {
			part, found = inner, true
		}
		if f.binary {
			break
		}
	}
	return part, found
}

// parseIndex reads a step of a path as C's strtol does.
func parseIndex(step string) (int, bool) {
	n, err := strconv.ParseInt(strings.TrimLeft(step, " \t\n\v\f\r"), 10, 32)
	return int(n), err == nil
}
