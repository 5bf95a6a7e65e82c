package types

import (
	"slices"
	"strconv"

	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
)

// Coercion says where PostgreSQL makes a conversion. Each implies those before it, but the first.
type Coercion int

// The coercions.
const (
	NoCoercion Coercion = iota
	Explicit            // only where a cast is written
	Assignment          // also when a value is stored in a column
	Implicit            // also in any expression
)

// Converter converts a value that is not NULL.
type Converter = func(Value, Context) (Value, error)

// cast is a conversion between two types, before the target's modifiers are applied.
type cast struct {
	coercion Coercion
	// convert is nil where the value stays as it is.
	convert Converter
	safe    bool
}

// CoercionOf tells where a value of one type may become one of another.
func CoercionOf(from, to Type) Coercion { return findCast(from, to, false).coercion }

// Caster gives the conversion of values that are not NULL, to's modifiers included, or nil if
// there is none. An explicit cast cuts a long string short, where any other fails. The result is
// NULL in one case: an infinite timestamp as a time.
func Caster(from, to Type, explicit bool) Converter {
	switch found := fullCast(from, to, explicit); {
	case found.coercion == NoCoercion:
		return nil
	case found.convert != nil:
		return found.convert
	}
	return func(v Value, _ Context) (Value, error) { return v, nil }
}

// SafeCast reports whether there is a conversion, and no value makes it fail.
func SafeCast(from, to Type) bool { return fullCast(from, to, false).safe }

// fullCast is findCast followed by the target's modifiers.
func fullCast(from, to Type, explicit bool) cast {
	found := findCast(from, to, explicit)
	if to.Array || from.Equal(to) || found.coercion == NoCoercion {
		return found
	}
	if fit := fitter(to, explicit); fit != nil {
		found.convert, found.safe = chain(found.convert, fit), found.safe && alwaysFits(from, to)
	}
	return found
}

func chain(first, second Converter) Converter {
	if first == nil {
		return second
	}
	return func(v Value, c Context) (Value, error) {
		v, err := first(v, c)
		if err != nil {
			return Null, err
		}
		return second(v, c)
	}
}

// findCast applies the modifiers of elements and fields, but not to's own.
func findCast(from, to Type, explicit bool) cast {
	switch {
	case from.Array && to.Array:
		return arrayCast(fullCast(from.Element(), to.Element(), explicit))
	case from.IsVector() && to.Array:
		return findCast(from.AsArray(), to, explicit)
	case from.Is(KindRecord) && to.Is(KindRecord):
		return recordCast(from.Fields, to.Fields, explicit)
	case from.SameKind(to):
		return cast{Implicit, nil, true}
	case from.Is(KindUnknown) && to.Is(KindInterval):
		// In a literal, and only there, the type's fields say what unit a plain number has.
		parse := Parser(to)
		return cast{Implicit, func(v Value, c Context) (Value, error) { return parse(v.s, c) }, false}
	case from.Is(KindUnknown):
		return cast{Implicit, readAs(to, explicit), to.IsString()}
	}
	if !from.Array && !to.Array {
		for _, family := range [...]func(from, to Type) cast{numberCast, objectCast, stringCast, temporalCast, jsonCast} {
			if found := family(from, to); found.coercion != NoCoercion {
				return found
			}
		}
	}
	switch {
	case to.IsString():
		write := func(v Value, c Context) (Value, error) { return NewStr(Format(from, v, c)), nil }
		if to.Is(KindName) {
			write = chain(write, readAs(to, explicit))
		}
		return cast{Assignment, write, true}
	case from.IsString():
		return cast{Explicit, readAs(to, explicit), false}
	}
	return cast{}
}

// readAs converts a string by reading it as the text of another type.
func readAs(to Type, explicit bool) Converter {
	read := to.Bare()
	parse := Parser(read)
	convert := func(v Value, c Context) (Value, error) { return parse(v.s, c) }
	if to.Array && to.Sized {
		return chain(convert, Caster(read, to, explicit))
	}
	return convert
}

func arrayCast(element cast) cast {
	if convert := element.convert; convert != nil {
		element.convert = convertParts(func(int) Converter { return convert })
	}
	return element
}

// recordCast converts field by field. A target without fields takes any record as it is.
func recordCast(from, to []Field, explicit bool) cast {
	whole := cast{Implicit, nil, true}
	if to == nil {
		return whole
	}
	if len(from) != len(to) {
		return cast{}
	}
	converters := make([]Converter, len(to))
	for i := range to {
		field := fullCast(from[i].Type, to[i].Type, explicit)
		converters[i], whole.coercion, whole.safe = field.convert, min(whole.coercion, field.coercion), whole.safe && field.safe
	}
	if slices.ContainsFunc(converters, func(c Converter) bool { return c != nil }) {
		whole.convert = convertParts(func(i int) Converter { return converters[i] })
	}
	return whole
}

func convertParts(converter func(position int) Converter) Converter {
	return func(v Value, c Context) (_ Value, err error) {
		parts := v.Elements()
		for i, part := range parts {
			if convert := converter(i); convert != nil && part.valid {
				if parts[i], err = convert(part, c); err != nil {
					return Null, err
				}
			}
		}
		return NewShapedArray(v.Dimensions(), parts), nil
	}
}

// infallible makes a cast of a conversion that needs no context and cannot fail.
func infallible(coercion Coercion, convert func(Value) Value) cast {
	return cast{coercion, func(v Value, _ Context) (Value, error) { return convert(v), nil }, true}
}

func stringCast(from, to Type) cast {
	plain := to.IsString() && !to.Is(KindName)
	switch {
	case from.Is(KindBool) && plain:
		return infallible(Assignment, func(v Value) Value { return NewStr(strconv.FormatBool(v.Bool())) })
	case from.Is(KindChar) && to.Is(KindText):
		return infallible(Implicit, func(v Value) Value { return NewStr(string(appendChar(nil, v))) })
	case from.Is(KindNodeTree) && to.Is(KindText):
		return cast{Implicit, nil, true}
	case from.Is(KindName) && to.Is(KindVarchar, KindBpchar):
		return cast{Assignment, nil, true}
	case from.Is(KindText, KindVarchar, KindBpchar) && to.Is(KindChar):
		return cast{Assignment, readAs(to, false), true}
	case !from.IsString() || !to.IsString():
		return cast{}
	case from.Is(KindBpchar) && plain:
		return infallible(Implicit, func(v Value) Value { return NewStr(unpadded(v.s)) })
	case from.Is(KindBpchar):
		return infallible(Implicit, func(v Value) Value { return NewStr(unpadded(clipName(v.s))) })
	case !plain:
		return infallible(Implicit, func(v Value) Value { return NewStr(clipName(v.s)) })
	}
	return cast{Implicit, nil, true}
}

var jsonKindNames = [...]string{
	jsonb.Null: "null", jsonb.String: "string", jsonb.Number: "numeric",
	jsonb.Bool: "boolean", jsonb.Array: "array", jsonb.Object: "object",
}

func jsonCast(from, to Type) cast {
	switch {
	case from.Is(KindJSON) && to.Is(KindJSONB):
		return cast{Assignment, readAs(to, false), false}
	case !from.Is(KindJSONB):
		return cast{}
	case to.Is(KindJSON):
		return cast{Assignment, nil, true}
	case to.Is(KindBool):
		return jsonScalarCast(jsonb.Bool, to, readAs(to, false))
	case numberRank(to) >= 0:
		return jsonScalarCast(jsonb.Number, to, chain(readAs(Numeric, false), Caster(Numeric, to.Bare(), false)))
	}
	return cast{}
}

func jsonScalarCast(wanted jsonb.Kind, to Type, convert Converter) cast {
	return cast{Explicit, func(v Value, c Context) (Value, error) {
		if kind := jsonb.KindOf(v.s); kind != wanted {
			return Null, pgerr.New(pgerr.InvalidParameterValue, "cannot cast jsonb %s to type %s", jsonKindNames[kind], to.Bare())
		}
		return convert(v, c)
	}, false}
}
