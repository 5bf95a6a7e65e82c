package types

import (
	"regexp"
	"strings"

	"tributary/dialect/pgerr"
)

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

var leadingInteger = regexp.MustCompile(`^[+-]?[0-9]+`)

// vectorParser reads numbers between blanks. As in PostgreSQL, an error quotes all that is left of the text.
func vectorParser(t Type) Reader {
	element := t.AsArray().Element()
	parse := Parser(element)
	return func(text string, c Context) (Value, error) {
		var elements []Value
		for {
			if text = strings.TrimLeft(text, " \t\n\v\f\r"); text == "" {
				return NewVector(elements), nil
			}
			digits := leadingInteger.FindString(text)
			v, err := parse(digits, c)
			rest := text[len(digits):]
			switch {
			case pgerr.Is(err, pgerr.NumericValueOutOfRange):
				return Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, element)
			case err != nil, t.Kind == KindInt2Vector && rest != "" && rest[0] != ' ':
				return Null, invalidSyntax(element, text)
			}
			elements, text = append(elements, v), rest
		}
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
