package compact

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"tributary/dialect/types"
)

var errCut = errors.New("it ends too soon")

// A list gets room for at most so many elements before they are read, so that memory follows the bytes that are really there.
const firstRoom = 16

// Read fills a zero value from all of src, whose memory it does not share.
func (c Codec[T]) Read(src []byte, value *T) error {
	r := reader{in: src}
	if err := r.read(c.root, reflect.ValueOf(value).Elem(), 0); err != nil {
		return err
	}
	if len(r.in) > 0 {
		return fmt.Errorf("%d bytes follow its end", len(r.in))
	}
	return nil
}

type reader struct {
	in []byte
	// text is a copy of the input's end, made for the first packed value.
	text string
}

func (r *reader) read(s *shape, v reflect.Value, depth int) error {
	switch {
	case depth > maxDepth:
		return errTooDeep
	case s.packed:
		return r.packed(v)
	case s.kind == reflect.Struct:
		return r.structure(s, v, depth)
	}
	n, size := binary.Uvarint(r.in)
	if size <= 0 {
		return errCut
	}
	r.in = r.in[size:]
	switch s.kind {
	case reflect.Bool:
		v.SetBool(n != 0)
	case reflect.Pointer:
		if n != 0 {
			v.Set(reflect.New(v.Type().Elem()))
			return r.read(s.element, v.Elem(), depth+1)
		}
	case reflect.String, reflect.Slice:
		if n > uint64(len(r.in)) {
			return errCut
		}
		switch {
		case s.bytes:
			v.SetBytes(append([]byte{}, r.in[:n]...))
		case s.kind == reflect.Slice:
			return r.list(s.element, v, int(n), depth+1)
		default:
			v.SetString(string(r.in[:n]))
		}
		r.in = r.in[n:]
	default:
		signed := int64(n>>1) ^ -int64(n&1)
		if v.OverflowInt(signed) {
			return fmt.Errorf("%d is no %s", signed, v.Type())
		}
		v.SetInt(signed)
	}
	return nil
}

func (r *reader) list(element *shape, v reflect.Value, count, depth int) error {
	if count == 0 {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	}
	for i := range count {
		if i == v.Cap() {
			v.Grow(min(count-i, max(i, firstRoom)))
		}
		v.SetLen(i + 1)
		if err := r.read(element, v.Index(i), depth); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) structure(s *shape, v reflect.Value, depth int) error {
	for {
		if len(r.in) < 2 {
			return errCut
		}
		tag := binary.BigEndian.Uint16(r.in)
		if r.in = r.in[2:]; tag == 0 {
			return nil
		}
		at := slices.IndexFunc(s.fields, func(f field) bool { return f.tag == tag })
		if at < 0 {
			return fmt.Errorf("a %s has a field that this version does not know", v.Type())
		}
		if err := r.read(s.fields[at].shape, v.Field(s.fields[at].index), depth); err != nil {
			return err
		}
	}
}

func (r *reader) packed(v reflect.Value) (err error) {
	if r.text == "" {
		r.text = string(r.in)
	}
	value, _ := reflect.TypeAssert[*types.Value](v.Addr())
	var rest string
	*value, rest, err = types.Unpack(r.text[len(r.text)-len(r.in):])
	r.in = r.in[len(r.in)-len(rest):]
	return err
}
