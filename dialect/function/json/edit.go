package json

import (
	"slices"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func editors() []*function.Function {
	entry := func(name string, edit func(a []types.Value) (string, error), more ...types.Type) *function.Function {
		return &function.Function{Name: name, Args: append(function.Of(types.JSONB), more...), Result: types.JSONB,
			Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
				doc, err := edit(a)
				if err != nil || doc == "" {
					return types.Null, err
				}
				return types.NewStr(doc), nil
			}}
	}
	set := entry("jsonb_set", setPath, texts, types.JSONB, types.Bool)
	set.ArgNames, set.Defaults = []string{"jsonb_in", "path", "replacement", "create_if_missing"}, []string{"true"}
	insert := entry("jsonb_insert", insertPath, texts, types.JSONB, types.Bool)
	insert.ArgNames, insert.Defaults = []string{"jsonb_in", "path", "replacement", "insert_after"}, []string{"false"}
	lax := entry("jsonb_set_lax", setPathLax, texts, types.JSONB, types.Bool, types.Text)
	lax.ArgNames, lax.Defaults, lax.SeesNull = append(slices.Clone(set.ArgNames), "null_value_treatment"), []string{"true", "use_json_null"}, true
	return []*function.Function{
		set, insert, lax,
		entry("||", concatenate, types.JSONB),
		entry("#-", deletePath, texts),
		entry("-", deleteElement, types.Int4),
		entry("-", func(a []types.Value) (string, error) { return deleteKeys(a[0].Str(), a[1:]) }, types.Text),
		entry("-", func(a []types.Value) (string, error) {
			if len(a[1].Dimensions()) > 1 {
				return "", errSubscripts
			}
			return deleteKeys(a[0].Str(), a[1].Elements())
		}, texts),
	}
}

// concatenate merges two objects. Of anything else it makes one array.
func concatenate(a []types.Value) (string, error) {
	left, right := a[0].Str(), a[1].Str()
	if len(left)+len(right) > maxLength {
		return "", errTooLong
	}
	brackets, kind := "[]", jsonb.Array
	if jsonb.KindOf(left) == jsonb.Object && jsonb.KindOf(right) == jsonb.Object {
		brackets, kind = "{}", jsonb.Object
	}
	var items []string
	for _, doc := range []string{left, right} {
		if jsonb.KindOf(doc) == kind {
			doc = doc[1 : len(doc)-1]
		}
		if doc != "" {
			items = append(items, doc)
		}
	}
	return jsonb.Normalize(brackets[:1] + strings.Join(items, ",") + brackets[1:])
}

// edited parses an array or an object, and prints it once it has been changed.
func edited(doc, ofScalar string, change func(v *jsonb.Value) error) (string, error) {
	if isScalar(doc) {
		return "", invalid("cannot %s scalar", ofScalar)
	}
	v, err := jsonb.Parse(doc)
	if err == nil {
		err = change(&v)
	}
	return v.String(), err
}

func deleteKeys(doc string, keys []types.Value) (string, error) {
	listed := func(key string) bool { return slices.Contains(keys, types.NewStr(key)) }
	return edited(doc, "delete from", func(v *jsonb.Value) error {
		v.Members = slices.DeleteFunc(v.Members, func(m jsonb.Member) bool { return listed(m.Key) })
		v.Elements = slices.DeleteFunc(v.Elements, func(e jsonb.Value) bool { return e.Kind == jsonb.String && listed(e.Text) })
		return nil
	})
}

func deleteElement(a []types.Value) (string, error) {
	return edited(a[0].Str(), "delete from", func(v *jsonb.Value) error {
		if v.Kind == jsonb.Object {
			return invalid("cannot delete from object using integer index")
		}
		pathEdit{action: remove}.atIndex(v, int(a[1].Int()))
		return nil
	})
}

func deletePath(a []types.Value) (string, error) {
	return pathEdit{action: remove}.run(a[0].Str(), a[1])
}

func setPath(a []types.Value) (string, error) {
	if a[3].Bool() {
		return put(a, replaceOrAdd)
	}
	return put(a, replace)
}

func insertPath(a []types.Value) (string, error) {
	if a[3].Bool() {
		return put(a, insertAfter)
	}
	return put(a, insertBefore)
}

func put(a []types.Value, how action) (string, error) {
	value, err := jsonb.Parse(a[2].Str())
	if err != nil {
		return "", err
	}
	return pathEdit{action: how, value: value}.run(a[0].Str(), a[1])
}

// setPathLax gives "" for NULL.
func setPathLax(a []types.Value) (string, error) {
	switch treatment := a[4].Str(); {
	case a[0].IsNull() || a[1].IsNull() || a[3].IsNull():
		return "", nil
	case !a[4].IsNull() && !a[2].IsNull():
		return setPath(a)
	case treatment == "use_json_null":
		return setPath([]types.Value{a[0], a[1], types.NewStr("null"), a[3]})
	case treatment == "delete_key":
		return deletePath(a)
	case treatment == "return_target":
		return a[0].Str(), nil
	case treatment == "raise_exception":
		return "", pgerr.New(pgerr.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`)
	}
	return "", invalid(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
}
