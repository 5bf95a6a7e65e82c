package types

import (
	"encoding/binary"
	"math"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/identifier"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
)

const (
	jsonbVersion = 1
	// The NaNs that PostgreSQL reads "NaN" as. Go's has another payload.
	nan32 = 0x7fc00000
	nan64 = 0x7ff8000000000000
)

var (
	errShortBinary = pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

// AppendBinary writes a value that is not NULL in the wire protocol's binary format.
func AppendBinary(dst []byte, t Type, v Value) []byte {
	if t.IsVector() && v.Len() == 0 {
		// Unlike an empty array, it is sent with a dimension.
		v.aux, v.s = 1, string(make([]byte, dimensionBytes))
	}
	if t = t.AsArray(); t.Array {
		return appendBinaryArray(dst, t.Element(), v)
	}
	switch t.Kind {
	case KindBool:
		return append(dst, byte(v.n))
	case KindChar:
		return append(dst, v.char())
	case KindInt2:
		return binary.BigEndian.AppendUint16(dst, uint16(v.n))
	case KindInt4, KindXID, KindOID, KindRegclass, KindRegtype, KindRegproc, KindRegnamespace, KindRegrole:
		return appendInt32(dst, int32(v.n))
	case KindInt8, KindTime:
		return appendInt64(dst, v.n)
	case KindFloat4:
		if math.IsNaN(v.Float()) {
			return appendInt32(dst, nan32)
		}
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Float())))
	case KindFloat8:
		return appendInt64(dst, v.n)
	case KindNumeric:
		return v.Numeric().AppendBinary(dst)
	case KindDate:
		return appendInt32(dst, int32(since(v.n, datetime.Date2000, math.MaxInt32)))
	case KindTimestamp, KindTimestamptz:
		return appendInt64(dst, since(v.n, datetime.Timestamp2000, math.MaxInt64))
	case KindInterval:
		iv := v.Interval()
		return appendInt32(appendInt32(appendInt64(dst, iv.Micros), iv.Days), iv.Months)
	case KindJSONB:
		dst = append(dst, jsonbVersion)
	case KindRecord:
		dst = appendInt32(dst, int32(v.Len()))
		for i, field := range v.All() {
			dst = appendCounted(appendInt32(dst, int32(t.Fields[i].Type.OID())), t.Fields[i].Type, field)
		}
		return dst
	}
	return append(dst, v.s...)
}

// appendCounted writes a value after its length, which is -1 for NULL.
func appendCounted(dst []byte, t Type, v Value) []byte {
	start := len(dst)
	if dst = appendInt32(dst, -1); v.valid {
		dst = AppendBinary(dst, t, v)
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	}
	return dst
}

func appendBinaryArray(dst []byte, element Type, v Value) []byte {
	elements := v.Elements()
	hasNull := NewBool(slices.Contains(elements, Null))
	dst = appendInt32(appendInt32(appendInt32(dst, v.aux), int32(hasNull.n)), int32(element.OID()))
	dst = append(dst, v.s[:v.aux*dimensionBytes]...)
	for _, e := range elements {
		dst = appendCounted(dst, element, e)
	}
	return dst
}

// DecodeBinary reads the wire protocol's binary format, and applies t's modifiers as an
// assignment does. The value does not share data's memory.
func DecodeBinary(t Type, data []byte, c Context) (Value, error) {
	if t.IsVector() {
		return decodeBinaryVector(t, data, c)
	}
	if t.Array {
		return decodeBinaryArray(t.Element(), data, c)
	}
	v, err := decodeBare(t, data, c)
	if err != nil {
		return Null, err
	}
	if fit := fitter(t, false); fit != nil {
		return fit(v, c)
	}
	return v, nil
}

func decodeBare(t Type, data []byte, c Context) (Value, error) {
	switch t.Kind {
	case KindBytea:
		return NewStr(string(data)), nil
	case KindNumeric:
		x, err := numeric.DecodeBinary(data)
		return NewNumeric(x), err
	case KindText, KindVarchar, KindBpchar, KindUnknown, KindJSON, KindVoid:
		return Parse(t.Bare(), string(data), c)
	case KindName:
		if len(data) > identifier.MaxBytes {
			return Null, pgerr.New(pgerr.NameTooLong, "identifier too long")
		}
		return Parse(t, string(data), c)
	case KindJSONB:
		switch {
		case len(data) == 0:
			return Null, errShortBinary
		case data[0] != jsonbVersion:
			return Null, pgerr.New(pgerr.InternalError, "unsupported jsonb version number %d", data[0])
		}
		return Parse(t, string(data[1:]), c)
	case KindRecord, KindNodeTree, KindACLItem:
		return Null, noInput(t)
	}
	switch length := int(t.Length()); {
	case len(data) < length:
		return Null, errShortBinary
	case len(data) > length:
		return Null, errLongBinary
	}
	return decodeFixed(t, data)
}

func decodeFixed(t Type, data []byte) (Value, error) {
	switch t.Kind {
	case KindBool:
		return NewBool(data[0] != 0), nil
	case KindChar:
		return newChar(data[0]), nil
	case KindUUID:
		return NewStr(string(data)), nil
	case KindInt2:
		return NewInt(int64(int16(binary.BigEndian.Uint16(data)))), nil
	case KindInt4:
		return NewInt(int64(int32(binary.BigEndian.Uint32(data)))), nil
	case KindInt8:
		return NewInt(int64(binary.BigEndian.Uint64(data))), nil
	case KindFloat4:
		return NewFloat(float64(math.Float32frombits(binary.BigEndian.Uint32(data)))), nil
	case KindFloat8:
		return NewFloat(math.Float64frombits(binary.BigEndian.Uint64(data))), nil
	case KindDate, KindTime, KindTimestamp, KindTimestamptz, KindInterval:
		return decodeTemporal(t.Kind, data)
	}
	if !t.IsObjectID() && t.Kind != KindXID {
		return Null, noInput(t)
	}
	return NewInt(int64(binary.BigEndian.Uint32(data))), nil
}

// decodeBinaryVector takes only an array of one dimension that counts from 0 and has no NULL.
func decodeBinaryVector(t Type, data []byte, c Context) (Value, error) {
	v, err := decodeBinaryArray(t.AsArray().Element(), data, c)
	if err != nil {
		return Null, err
	}
	if elements := v.Elements(); v != NewVector(elements) || slices.Contains(elements, Null) {
		return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid %s data", t.Kind)
	}
	return v, nil
}

func decodeBinaryArray(element Type, data []byte, c Context) (Value, error) {
	short := false
	word := func() (n int32) {
		if short = short || len(data) < 4; !short {
			n, data = int32(binary.BigEndian.Uint32(data)), data[4:]
		}
		return n
	}
	depth, flags, oid := word(), word(), uint32(word())
	switch {
	case short:
		return Null, errShortBinary
	case depth < 0:
		return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", depth)
	case depth > MaxDimensions:
		return Null, tooManyDimensions(int(depth))
	case flags != 0 && flags != 1:
		return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array flags")
	case oid != element.OID():
		return Null, pgerr.New(pgerr.DatatypeMismatch, "binary data has array element type %d instead of expected %d (%s)", oid, element.OID(), element.Bare())
	}
	dims := make([]Dimension, depth)
	for i := range dims {
		dims[i] = Dimension{Length: word(), Lower: word()}
	}
	count, err := CheckShape(dims)
	if err != nil {
		return Null, err
	}
	if short || count > len(data)/4 {
		return Null, errShortBinary
	}
	elements := make([]Value, count)
	for i := range elements {
		switch length := int(word()); {
		case short:
			return Null, errShortBinary
		case length < -1 || length > len(data):
			return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message")
		case length >= 0:
			if elements[i], err = DecodeBinary(element, data[:length], c); err != nil {
				return Null, err
			}
			data = data[length:]
		}
	}
	if len(data) > 0 {
		return Null, errLongBinary
	}
	return NewShapedArray(dims, elements), nil
}
