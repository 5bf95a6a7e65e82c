package compact

import (
	"encoding/binary"
	"reflect"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

var errTooDeep = pgerr.New(pgerr.StatementTooComplex, "the query is nested too deeply")

// Append appends the compact form of a value.
func (c Codec[T]) Append(dst []byte, value *T) ([]byte, error) {
	w := writer{out: dst}
	w.write(c.root, reflect.ValueOf(value).Elem(), 0)
	return w.out, w.err
}

type writer struct {
	out []byte
	err error
}

func (w *writer) write(s *shape, v reflect.Value, depth int) {
	if depth > maxDepth {
		w.err = errTooDeep
		return
	}
	switch s.kind {
	case reflect.Bool:
		w.flag(v.Bool())
	case reflect.String:
		w.out = append(binary.AppendUvarint(w.out, uint64(v.Len())), v.String()...)
	case reflect.Pointer:
		if w.flag(!v.IsNil()); !v.IsNil() {
			w.write(s.element, v.Elem(), depth+1)
		}
	case reflect.Slice:
		w.out = binary.AppendUvarint(w.out, uint64(v.Len()))
		if s.bytes {
			w.out = append(w.out, v.Bytes()...)
			break
		}
		for i := range v.Len() {
			w.write(s.element, v.Index(i), depth+1)
		}
	case reflect.Struct:
		w.structure(s, v, depth)
	default:
		w.out = binary.AppendVarint(w.out, v.Int())
	}
}

func (w *writer) flag(set bool) {
	if w.out = append(w.out, 0); set {
		w.out[len(w.out)-1] = 1
	}
}

func (w *writer) structure(s *shape, v reflect.Value, depth int) {
	if s.packed {
		value, _ := reflect.TypeAssert[*types.Value](v.Addr())
		w.out = types.AppendPacked(w.out, *value)
		return
	}
	for _, f := range s.fields {
		part := v.Field(f.index)
		if part.IsZero() || f.omitEmpty && f.kind == reflect.Slice && part.Len() == 0 {
			continue
		}
		w.out = binary.BigEndian.AppendUint16(w.out, f.tag)
		w.write(f.shape, part, depth)
	}
	w.out = append(w.out, 0, 0)
}
