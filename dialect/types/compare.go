package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"tributary/dialect/jsonb"
)

// Comparable reports whether values of t have an order and an equality.
func (t Type) Comparable() bool {
	return t.Kind != KindJSON && t.Kind != KindVoid &&
		!slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.Comparable() })
}

// Canonical reports whether equal values of t are always identical.
func (t Type) Canonical() bool {
	switch t.Kind {
	case KindFloat4, KindFloat8, KindInterval, KindJSON, KindJSONB:
		return false
	case KindNumeric, KindBpchar:
		return t.Sized
	case KindRecord:
		return t.Fields != nil && !slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.Canonical() })
	}
	return true
}

// Compare orders two values that are not NULL. Inside an array or a record, NULL is greatest and equals itself.
func Compare(t Type, a, b Value) int { return Comparer(t)(a, b) }

// Comparer is Compare for one type.
func Comparer(t Type) func(a, b Value) int {
	if t = t.AsArray(); t.Array {
		element := Comparer(t.Element())
		return func(a, b Value) int {
			if order := compareParts(a, b, func(int) func(a, b Value) int { return element }); order != 0 {
				return order
			}
			return slices.Compare(a.shape(), b.shape())
		}
	}
	switch t.Kind {
	case KindFloat4, KindFloat8:
		return func(a, b Value) int { return cmp.Compare(floatRank(a.Float()), floatRank(b.Float())) }
	case KindNumeric:
		return func(a, b Value) int { return a.Numeric().Cmp(b.Numeric()) }
	case KindBpchar:
		return func(a, b Value) int { return strings.Compare(unpadded(a.s), unpadded(b.s)) }
	case KindInterval:
		return func(a, b Value) int { return a.Interval().Compare(b.Interval()) }
	case KindJSONB:
		return func(a, b Value) int { return jsonb.Compare(a.s, b.s) }
	case KindRecord:
		fields := make([]func(a, b Value) int, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = Comparer(f.Type)
		}
		return func(a, b Value) int {
			return compareParts(a, b, func(i int) func(a, b Value) int { return fields[i] })
		}
	}
	if t.Kind.heldAsInteger() {
		return func(a, b Value) int { return cmp.Compare(a.n, b.n) }
	}
	return func(a, b Value) int { return strings.Compare(a.s, b.s) }
}

func (k Kind) heldAsInteger() bool {
	switch k {
	case KindBool, KindInt2, KindInt4, KindInt8, KindDate, KindTime, KindTimestamp, KindTimestamptz,
		KindXID, KindOID, KindRegclass, KindRegtype, KindRegproc, KindRegnamespace, KindRegrole:
		return true
	}
	return false
}

func compareParts(a, b Value, comparer func(position int) func(a, b Value) int) int {
	aParts, bParts := a.parts(), b.parts()
	for i := range min(a.Len(), b.Len()) {
		switch x, y := aParts.next(), bParts.next(); {
		case x == y:
		case !x.valid:
			return 1
		case !y.valid:
			return -1
		default:
			if order := comparer(i)(x, y); order != 0 {
				return order
			}
		}
	}
	return cmp.Compare(a.Len(), b.Len())
}

// shape lists what orders two arrays with equal elements: the number of dimensions, their lengths, their lower bounds.
func (v Value) shape() []int32 {
	shape := make([]int32, 1+2*v.aux)
	shape[0] = v.aux
	for i, d := range v.Dimensions() {
		shape[1+i], shape[1+int(v.aux)+i] = d.Length, d.Lower
	}
	return shape
}

// floatRank maps floats to integers in PostgreSQL's order, with one zero and one NaN, which is last.
func floatRank(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	rank := int64(math.Float64bits(math.Abs(f)))
	if f < 0 {
		return -rank
	}
	return rank
}

// A key starts with keyValue or keyNull. keyEnd closes an array or a record, and so sorts a shorter one first.
const (
	keyEnd = iota
	keyValue
	keyNull
)

// AppendKey writes bytes that order and equal as Compare does, with NULL last. No key is a prefix
// of another, so the keys of several columns can be joined. All integer types share one form.
func AppendKey(dst []byte, t Type, v Value) []byte {
	if !v.valid {
		return append(dst, keyNull)
	}
	dst = append(dst, keyValue)
	if t = t.AsArray(); t.Array {
		for _, element := range v.All() {
			dst = AppendKey(dst, t.Element(), element)
		}
		dst = append(dst, keyEnd)
		for _, n := range v.shape() {
			dst = appendInt32(dst, n^math.MinInt32)
		}
		return dst
	}
	switch t.Kind {
	case KindFloat4, KindFloat8:
		return appendIntegerKey(dst, floatRank(v.Float()))
	case KindNumeric:
		return v.Numeric().AppendKey(dst)
	case KindBpchar:
		return appendStringKey(dst, unpadded(v.s))
	case KindInterval:
		days, micros := v.Interval().Span()
		return appendIntegerKey(appendIntegerKey(dst, days), micros)
	case KindJSONB:
		return jsonb.AppendKey(dst, v.s)
	case KindRecord:
		for i, field := range v.All() {
			dst = AppendKey(dst, t.Fields[i].Type, field)
		}
		return append(dst, keyEnd)
	}
	if t.Kind.heldAsInteger() {
		return appendIntegerKey(dst, v.n)
	}
	return appendStringKey(dst, v.s)
}

func appendIntegerKey(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n^math.MinInt64))
}

// appendStringKey writes a zero byte as 00 ff, and ends with 00 00.
func appendStringKey(dst []byte, s string) []byte {
	for {
		before, after, zero := strings.Cut(s, "\x00")
		if dst = append(append(dst, before...), 0); !zero {
			return append(dst, 0)
		}
		dst, s = append(dst, 0xff), after
	}
}
