package remote

import (
	"reflect"
	"time"

	"github.com/gopcua/opcua/ua"
)

// decoder reads OPC UA's binary encoding. It allocates only for what has arrived, and bounds nesting.
type decoder struct {
	*ua.Buffer
	err error
	// rows counts those of all matrices. They take room as text, and none in the message.
	rows int
}

// decode fills the targets in turn. They are pointers to gopcua's messages, or to structs like them that hold a DataValue.
func decode(body []byte, targets ...any) error {
	d := &decoder{Buffer: ua.NewBuffer(body)}
	for _, target := range targets {
		d.into(reflect.ValueOf(target).Elem())
	}
	if d.err == nil && d.Error() != nil {
		return malformed("a message is cut short or garbled")
	}
	return d.err
}

func (d *decoder) ok() bool { return d.err == nil && d.Error() == nil }

func (d *decoder) fail(why string) {
	if d.ok() {
		d.err = malformed(why)
	}
}

func (d *decoder) into(v reflect.Value) {
	switch target := v.Addr().Interface().(type) {
	case *DataValue:
		*target = d.dataValue(0)
	case *ua.ExtensionObject:
		target.TypeID, target.Value = d.structure()
	case *ua.DiagnosticInfo:
		d.diagnostics()
	case *time.Time:
		*target = d.time()
	case *[]byte:
		*target = d.ReadBytes()
	case *ua.NodeID, *ua.ExpandedNodeID, *ua.LocalizedText:
		d.ReadStruct(target)
	default:
		d.byKind(v)
	}
}

func (d *decoder) byKind(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.into(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			d.into(v.Field(i))
		}
	case reflect.Slice:
		for left := d.ReadInt32(); left > 0 && d.ok(); left-- {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			if d.into(v.Index(v.Len() - 1)); v.Len() > longestList {
				d.fail("a list is too long")
			}
		}
	default:
		d.ReadStruct(v.Addr().Interface())
	}
}

// longestList is far more than any request here asks for.
const longestList = 1 << 20

// time gives the zero time for the least and the greatest, which both stand for none.
func (d *decoder) time() time.Time {
	const perSecond, from1601To1970, lastSecond = 10_000_000, 11_644_473_600, 253_402_300_799
	ticks := d.ReadInt64()
	seconds := ticks/perSecond - from1601To1970
	if ticks <= 0 || seconds >= lastSecond {
		return time.Time{}
	}
	return time.Unix(seconds, ticks%perSecond*100).UTC()
}

// structure leaves the body encoded.
func (d *decoder) structure() (encoding *ua.ExpandedNodeID, body []byte) {
	encoding = ua.NewTwoByteExpandedNodeID(0)
	if d.ReadStruct(encoding); d.ReadByte() != ua.ExtensionObjectEmpty {
		body = d.ReadBytes()
	}
	return encoding, body
}

// diagnostics gives the first text in a DiagnosticInfo. The rest refers to tables that are not asked for.
func (d *decoder) diagnostics() (text string) {
	for mask := byte(ua.DiagnosticInfoInnerDiagnosticInfo); mask&ua.DiagnosticInfoInnerDiagnosticInfo != 0 && d.ok(); {
		mask = d.ReadByte()
		for bit := byte(1); bit < ua.DiagnosticInfoAdditionalInfo; bit <<= 1 {
			if mask&bit != 0 {
				d.ReadInt32()
			}
		}
		if mask&ua.DiagnosticInfoAdditionalInfo != 0 {
			if more := d.ReadString(); text == "" {
				text = more
			}
		}
		if mask&ua.DiagnosticInfoInnerStatusCode != 0 {
			d.ReadUint32()
		}
	}
	return text
}
