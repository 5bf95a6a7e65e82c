package types

import (
	"encoding/binary"
	"iter"
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
)

// NewNumeric makes a numeric. That of a sized type must have the type's scale.
func NewNumeric(x numeric.Number) Value {
	small, magnitude, scale := x.Parts()
	return Value{n: small, s: magnitude, aux: scale, valid: true}
}

// Numeric reads a numeric. An integer reads as the same number.
func (v Value) Numeric() numeric.Number { return numeric.FromParts(v.n, v.s, v.aux) }

// NewInterval makes an interval. Months are the rarest part, so only they allocate.
func NewInterval(iv datetime.Interval) Value {
	v := Value{n: iv.Micros, aux: iv.Days, valid: true}
	if iv.Months != 0 {
		v.s = string(appendInt32(nil, iv.Months))
	}
	return v
}

// Interval reads an interval.
func (v Value) Interval() datetime.Interval {
	iv := datetime.Interval{Micros: v.n, Days: v.aux}
	if v.s != "" {
		iv.Months = readInt32(v.s)
	}
	return iv
}

// Dimension is the extent of an array along one subscript.
type Dimension struct{ Length, Lower int32 }

// PostgreSQL's limits on an array.
const (
	MaxDimensions = 6
	maxElements   = 1<<27 - 1
)

const dimensionBytes = 8

// CheckShape counts the elements of an array with these dimensions, or tells why there can be none.
func CheckShape(dims []Dimension) (count int, err error) {
	if len(dims) > MaxDimensions {
		return 0, tooManyDimensions(len(dims))
	}
	count = min(len(dims), 1)
	for _, d := range dims {
		if count *= int(d.Length); d.Length < 0 || count > maxElements {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElements)
		}
		if int64(d.Lower)+int64(d.Length) > math.MaxInt32 {
			return 0, pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return count, nil
}

func tooManyDimensions(count int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", count, MaxDimensions)
}

// NewArray makes an array of one dimension, whose subscripts start at 1.
func NewArray(elements []Value) Value {
	return NewShapedArray([]Dimension{{Length: int32(len(elements)), Lower: 1}}, elements)
}

// NewShapedArray makes an array of as many elements as the dimensions hold, the last
// subscript varying fastest. An array without elements has no dimensions.
//
// It is held as the counts of both, then each dimension, then each element packed.
func NewShapedArray(dims []Dimension, elements []Value) Value {
	if len(elements) == 0 {
		dims = nil
	}
	var buffer [128]byte
	packed := buffer[:0]
	for _, d := range dims {
		packed = appendInt32(appendInt32(packed, d.Length), d.Lower)
	}
	for _, element := range elements {
		packed = AppendPacked(packed, element)
	}
	return Value{n: int64(len(elements)), aux: int32(len(dims)), s: string(packed), valid: true}
}

// NewRecord makes a record.
func NewRecord(fields []Value) Value { return NewShapedArray(nil, fields) }

// Dimensions gives an array's shape.
func (v Value) Dimensions() []Dimension {
	dims := make([]Dimension, v.aux)
	for i := range dims {
		at := v.s[i*dimensionBytes:]
		dims[i] = Dimension{Length: readInt32(at), Lower: readInt32(at[4:])}
	}
	return dims
}

// Len counts an array's elements or a record's fields.
func (v Value) Len() int { return int(v.n) }

// All gives an array's elements or a record's fields, with their positions from 0, without allocating.
func (v Value) All() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		parts := v.parts()
		for i := range v.Len() {
			if !yield(i, parts.next()) {
				return
			}
		}
	}
}

// Elements lists an array's elements in a new slice, the last subscript varying fastest.
func (v Value) Elements() []Value {
	elements := make([]Value, 0, min(v.Len(), len(v.s)))
	for _, element := range v.All() {
		elements = append(elements, element)
	}
	return elements
}

// Fields lists a record's fields in a new slice.
func (v Value) Fields() []Value { return v.Elements() }

// packedParts is what is left to read of an array or a record.
type packedParts string

func (v Value) parts() packedParts { return packedParts(v.s[v.aux*dimensionBytes:]) }

// next panics on a value that is no array or record, as reading it as one is a bug.
func (p *packedParts) next() Value {
	v, rest, err := Unpack(string(*p))
	if err != nil {
		panic(err)
	}
	*p = packedParts(rest)
	return v
}

func appendInt32(dst []byte, n int32) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }

func appendInt64(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

func readInt32(s string) int32 { return int32(binary.BigEndian.Uint32([]byte(s[:4]))) }
