package remote

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gopcua/opcua/ua"

	"tributary/dialect/jsonb"
)

// Kind is what sort of thing a value is.
type Kind uint8

// The kinds, with the form of their text.
const (
	// Null has none.
	Null Kind = iota
	// Boolean is true or false.
	Boolean
	// Integer is its digits.
	Integer
	// Float is the shortest decimal that gives a finite number back.
	Float
	// Text is valid UTF-8 with no zero byte.
	Text
	// JSON is an array or a structure.
	JSON
)

// Value is what a variable holds.
type Value struct {
	Kind Kind
	Text string
}

// DataValue is a value with its status and its times, which are zero if the server gave none.
type DataValue struct {
	Value
	Status         Status
	Source, Server time.Time
}

// deepest bounds how values may lie within each other, and an array's dimensions.
const deepest = 32

func (d *decoder) dataValue(depth int) (v DataValue) {
	mask := d.ReadByte()
	if mask&ua.DataValueValue != 0 {
		v.Value = d.variant(depth)
	}
	if mask&ua.DataValueStatusCode != 0 {
		v.Status = Status(d.ReadUint32())
	}
	if mask&ua.DataValueSourceTimestamp != 0 {
		v.Source = d.time()
	}
	if mask&ua.DataValueSourcePicoseconds != 0 {
		d.ReadUint16()
	}
	if mask&ua.DataValueServerTimestamp != 0 {
		v.Server = d.time()
	}
	if mask&ua.DataValueServerPicoseconds != 0 {
		d.ReadUint16()
	}
	return v
}

func (d *decoder) variant(depth int) Value {
	mask := d.ReadByte()
	of := ua.TypeID(mask &^ (ua.VariantArrayValues | ua.VariantArrayDimensions))
	if depth > deepest {
		d.fail("a value is nested too deeply")
	}
	if of == ua.TypeIDNull || !d.ok() {
		return Value{}
	}
	if mask&ua.VariantArrayValues == 0 {
		return d.scalar(of, depth)
	}
	return d.array(of, mask&ua.VariantArrayDimensions != 0, depth)
}

// array keeps one text and no string for each element, since a picture has millions.
func (d *decoder) array(of ua.TypeID, dimensioned bool, depth int) Value {
	var elements strings.Builder
	var ends []int32
	length := d.ReadInt32()
	elements.WriteByte('[')
	for i := int32(0); i < length && d.ok(); i++ {
		if i > 0 {
			elements.WriteByte(',')
		}
		if elements.WriteString(d.scalar(of, depth).json()); dimensioned {
			ends = append(ends, int32(elements.Len()))
		}
	}
	elements.WriteByte(']')
	var spans []int
	if dimensioned {
		spans = d.spans(len(ends))
	}
	switch {
	case length < 0 || !d.ok():
		return Value{}
	case spans == nil:
		return Value{JSON, elements.String()}
	}
	return Value{JSON, nested(elements.String(), ends, spans)}
}

// spans reads a matrix's dimensions, and gives the number of elements in a row of each level, from the innermost.
// It gives none if they do not fit the count, and the elements then stay a list.
func (d *decoder) spans(count int) (spans []int) {
	var sizes []int
	product := 1.0
	for left := d.ReadInt32(); left > 0 && d.ok(); left-- {
		size := max(0, int(d.ReadInt32()))
		sizes, product = append(sizes, size), product*float64(size)
	}
	if len(sizes) < 2 || len(sizes) > deepest || count == 0 || product != float64(count) {
		return nil
	}
	span := 1
	for _, size := range slices.Backward(sizes[1:]) {
		span *= size
		spans, d.rows = append(spans, span), d.rows+count/span
	}
	if d.rows > largestMessage {
		d.fail("its matrices have too many rows")
	}
	return spans
}

// nested puts brackets round the rows of a flat JSON array, whose elements end at those offsets.
func nested(flat string, ends []int32, spans []int) string {
	var out strings.Builder
	brackets := func(bracket byte, before int) {
		for _, span := range spans {
			if before%span == 0 {
				out.WriteByte(bracket)
			}
		}
	}
	var separator int32
	for i, end := range ends {
		out.WriteByte(flat[separator])
		brackets('[', i)
		out.WriteString(flat[separator+1 : end])
		brackets(']', i+1)
		separator = end
	}
	out.WriteByte(']')
	return out.String()
}

func (v Value) json() string {
	switch v.Kind {
	case Null:
		return "null"
	case Text:
		return string(jsonb.AppendString(nil, v.Text))
	}
	return v.Text
}

func (d *decoder) scalar(of ua.TypeID, depth int) Value {
	switch of {
	case ua.TypeIDBoolean:
		return Value{Boolean, strconv.FormatBool(d.ReadBool())}
	case ua.TypeIDSByte:
		return integer(d.ReadInt8())
	case ua.TypeIDByte:
		return integer(d.ReadByte())
	case ua.TypeIDInt16:
		return integer(d.ReadInt16())
	case ua.TypeIDUint16:
		return integer(d.ReadUint16())
	case ua.TypeIDInt32:
		return integer(d.ReadInt32())
	case ua.TypeIDUint32:
		return integer(d.ReadUint32())
	case ua.TypeIDInt64:
		return integer(d.ReadInt64())
	case ua.TypeIDUint64:
		return Value{Integer, strconv.FormatUint(d.ReadUint64(), 10)}
	case ua.TypeIDFloat:
		return float(float64(d.ReadFloat32()), 32)
	case ua.TypeIDDouble:
		return float(d.ReadFloat64(), 64)
	case ua.TypeIDString, ua.TypeIDXMLElement:
		return text(d.ReadString())
	case ua.TypeIDDateTime:
		if at := d.time(); !at.IsZero() {
			return text(at.Format(time.RFC3339Nano))
		}
		return Value{}
	case ua.TypeIDByteString:
		return hexadecimal(d.ReadBytes())
	case ua.TypeIDStatusCode:
		return text(Status(d.ReadUint32()).String())
	case ua.TypeIDDiagnosticInfo:
		return text(d.diagnostics())
	case ua.TypeIDDataValue:
		return d.dataValue(depth + 1).Value
	case ua.TypeIDVariant:
		return d.variant(depth + 1)
	}
	return d.compound(of)
}

func (d *decoder) compound(of ua.TypeID) Value {
	switch of {
	case ua.TypeIDGUID:
		var guid ua.GUID
		if d.ReadStruct(&guid); d.ok() {
			return text(strings.ToLower(guid.String()))
		}
	case ua.TypeIDNodeID, ua.TypeIDExpandedNodeID:
		var node ua.ExpandedNodeID
		if d.ReadStruct(&node); d.ok() && node.NamespaceURI != "" {
			return text(byURI(node.NamespaceURI, node.NodeID))
		} else if d.ok() {
			return text(node.NodeID.String())
		}
	case ua.TypeIDQualifiedName:
		return text(strconv.Itoa(int(d.ReadUint16())) + ":" + d.ReadString())
	case ua.TypeIDLocalizedText:
		var localized ua.LocalizedText
		d.ReadStruct(&localized)
		return text(localized.Text)
	case ua.TypeIDExtensionObject:
		if encoding, body := d.structure(); d.ok() && (body != nil || encoding.NodeID.String() != "i=0") {
			return Value{JSON, `{"encoding":` + text(encoding.NodeID.String()).json() + `,"body":"` + hex.EncodeToString(body) + `"}`}
		}
	default:
		d.fail("a value has an unknown type")
	}
	return Value{}
}

func integer[N int8 | uint8 | int16 | uint16 | int32 | uint32 | int64](n N) Value {
	return Value{Integer, strconv.FormatInt(int64(n), 10)}
}

func float(f float64, bits int) Value {
	switch {
	case math.IsNaN(f):
		return text("NaN")
	case math.IsInf(f, 1):
		return text("Infinity")
	case math.IsInf(f, -1):
		return text("-Infinity")
	}
	return Value{Float, strconv.FormatFloat(f, 'g', -1, bits)}
}

// text gives a string that PostgreSQL could not hold as the bytes that it is.
func text(s string) Value {
	if !utf8.ValidString(s) || strings.Contains(s, "\x00") {
		return hexadecimal([]byte(s))
	}
	return Value{Text, s}
}

func hexadecimal(b []byte) Value { return Value{Text, `\x` + hex.EncodeToString(b)} }
