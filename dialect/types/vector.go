package types

import "strings"

// IsVector reports whether t is int2vector or oidvector, whose values are arrays counted from 0.
func (t Type) IsVector() bool { return t.Is(KindInt2Vector, KindOIDVector) }

// AsArray is the array type that a vector also is, or else t itself.
func (t Type) AsArray() Type {
	switch {
	case t.Is(KindInt2Vector):
		return ArrayOf(Int2)
	case t.Is(KindOIDVector):
		return ArrayOf(OID)
	}
	return t
}

// NewVector makes an int2vector or an oidvector.
func NewVector(elements []Value) Value {
	return NewShapedArray([]Dimension{{Length: int32(len(elements))}}, elements)
}

func vectorParser(t Type) Reader {
	parse := Parser(t.AsArray().Element())
	return func(text string, c Context) (Value, error) {
		var elements []Value
		for word := range strings.FieldsSeq(text) {
			element, err := parse(word, c)
			if err != nil {
				return Null, err
			}
			elements = append(elements, element)
		}
		return NewVector(elements), nil
	}
}

func appendVector(dst []byte, v Value) []byte {
	for i, element := range v.All() {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = AppendText(dst, Int8, element, Context{})
	}
	return dst
}
