// Package compact is a binary spelling of the JSON form of typed trees and of the messages that hold them.
// It is several times quicker to write and read. Nothing is stored in it.
//
// A struct is its fields that are not zero, each after a 16-bit hash of its JSON name, and then a zero hash. So, as in
// JSON, fields may be added and reordered; but one that the reader does not know is an error, as it may change an answer.
// Integers are varints, a list and a string follow their length, a pointer follows a byte that says whether it is
// nil, and a types.Value is packed.
package compact

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"

	"tributary/dialect/types"
)

// maxDepth bounds how deeply pointers and lists may nest, and with that the stack of whoever walks the result.
const maxDepth = 10_000

// Codec writes and reads values of one type. Any number of goroutines may use it.
type Codec[T any] struct{ root *shape }

// For makes the codec of a type. It panics if a part of the type has no compact form.
func For[T any]() Codec[T] { return Codec[T]{shapes{}.of(reflect.TypeFor[T]())} }

// shape is what the codec needs to know of a type.
type shape struct {
	kind reflect.Kind
	// packed marks types.Value, and bytes []byte.
	packed, bytes bool
	element       *shape
	fields        []field
}

type field struct {
	*shape
	tag       uint16
	index     int
	omitEmpty bool
}

// shapes holds those that have been begun, as types refer to themselves.
type shapes map[reflect.Type]*shape

func (known shapes) of(t reflect.Type) *shape {
	if s := known[t]; s != nil {
		return s
	}
	s := &shape{kind: t.Kind(), packed: t == reflect.TypeFor[types.Value]()}
	known[t] = s
	switch s.kind {
	case reflect.Bool, reflect.Int, reflect.Int32, reflect.Int64, reflect.String:
	case reflect.Pointer, reflect.Slice:
		if s.bytes = t == reflect.TypeFor[[]byte](); s.bytes {
			break
		}
		s.element = known.of(t.Elem())
	case reflect.Struct:
		if !s.packed {
			s.fields = known.fieldsOf(t)
		}
	default:
		panic(fmt.Sprintf("%s has no compact form", t))
	}
	return s
}

func (known shapes) fieldsOf(t reflect.Type) (fields []field) {
	for i := range t.NumField() {
		f := t.Field(i)
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "-" {
			continue
		}
		tag := uint16(crc32.ChecksumIEEE([]byte(cmp.Or(name, f.Name))))
		if !f.IsExported() || tag == 0 || slices.ContainsFunc(fields, func(other field) bool { return other.tag == tag }) {
			panic(fmt.Sprintf("the field %s of %s is not exported, or needs another JSON name", f.Name, t))
		}
		fields = append(fields, field{known.of(f.Type), tag, i, options == "omitempty"})
	}
	return fields
}
