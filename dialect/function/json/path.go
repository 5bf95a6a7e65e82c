package json

import (
	"slices"

	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// action is what an edit does at the end of its path. Those from replaceOrAdd on add what is not there.
type action int

const (
	remove action = iota
	replace
	replaceOrAdd
	insertBefore
	insertAfter
)

// pathEdit changes a document at one place. A path that breaks off before its last step changes nothing.
type pathEdit struct {
	action action
	value  jsonb.Value
}

func (e pathEdit) adds() bool { return e.action >= replaceOrAdd }

func (e pathEdit) run(doc string, path types.Value) (string, error) {
	if len(path.Dimensions()) > 1 {
		return "", errSubscripts
	}
	ofScalar := "set path in"
	if e.action == remove {
		ofScalar = "delete path in"
	}
	return edited(doc, ofScalar, func(v *jsonb.Value) error {
		if len(v.Members)+len(v.Elements) == 0 && !e.adds() {
			return nil
		}
		return e.walk(v, path.Elements())
	})
}

func (e pathEdit) walk(v *jsonb.Value, path []types.Value) error {
	for i, step := range path {
		last := i == len(path)-1
		switch {
		case step.IsNull():
			return pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", i+1)
		case v.Kind == jsonb.Object:
			at := slices.IndexFunc(v.Members, func(m jsonb.Member) bool { return m.Key == step.Str() })
			if last {
				return e.atKey(v, step.Str(), at)
			}
			if at < 0 {
				return nil
			}
			v = &v.Members[at].Value
		case v.Kind == jsonb.Array:
			index, ok := parseIndex(step.Str())
			if !ok {
				return pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, i+1, step.Str())
			}
			if last {
				e.atIndex(v, index)
				return nil
			}
			if index, ok = locate(v.Elements, index); !ok {
				return nil
			}
			v = &v.Elements[index]
		default:
			return nil
		}
	}
	return nil
}

// locate turns an index, which may count from the end, into a position, or into the nearer end if it lies outside.
func locate(elements []jsonb.Value, index int) (at int, inside bool) {
	if index < 0 {
		index += len(elements)
	}
	return min(max(index, 0), len(elements)), 0 <= index && index < len(elements)
}

// atKey edits the member that is at a position, or at -1 is missing.
func (e pathEdit) atKey(v *jsonb.Value, key string, at int) error {
	switch {
	case at < 0 && e.adds():
		*v = jsonb.NewObject(append(v.Members, jsonb.Member{Key: key, Value: e.value}))
	case at < 0:
	case e.action == remove:
		v.Members = slices.Delete(v.Members, at, at+1)
	case e.action >= insertBefore:
		return invalid("cannot replace existing key").WithHint("Try using the function jsonb_set to replace key value.")
	default:
		v.Members[at].Value = e.value
	}
	return nil
}

func (e pathEdit) atIndex(v *jsonb.Value, index int) {
	switch at, inside := locate(v.Elements, index); {
	case !inside && !e.adds():
	case !inside || e.action == insertBefore:
		v.Elements = slices.Insert(v.Elements, at, e.value)
	case e.action == insertAfter:
		v.Elements = slices.Insert(v.Elements, at+1, e.value)
	case e.action == remove:
		v.Elements = slices.Delete(v.Elements, at, at+1)
	default:
		v.Elements[at] = e.value
	}
}
