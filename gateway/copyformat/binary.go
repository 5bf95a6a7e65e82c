package copyformat

import (
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	// A reader must understand the high half of the header's flags, of which only one has a meaning.
	oidsFlag      = 1 << 16
	criticalFlags = ^0xFFFF
	// absent is the field count of the trailer, and the length of a NULL.
	absent = -1
)

type binaryDecoder struct {
	*source
	scratch []byte
}

// integer takes a signed big-endian number of this many bytes.
func (d *binaryDecoder) integer(size int) (n int, ok bool) {
	if !d.has(size) {
		return 0, false
	}
	data := d.take(size)
	n = int(int8(data[0]))
	for i := 1; i < size; i++ {
		n = n<<8 | int(data[i])
	}
	return n, true
}

func (d *binaryDecoder) begin() error {
	if !d.has(len(binarySignature)) || d.take(len(binarySignature)) != binarySignature {
		return d.failureOr(badFormat("COPY file signature not recognized"))
	}
	invalid := func(why string) error { return d.failureOr(badFormat("invalid COPY file header (%s)", why)) }
	switch flags, ok := d.integer(4); {
	case !ok:
		return invalid("missing flags")
	case flags&oidsFlag != 0:
		return invalid("WITH OIDS")
	case flags&criticalFlags != 0:
		return badFormat("unrecognized critical flags in COPY file header")
	}
	extension, ok := d.integer(4)
	if !ok || extension < 0 {
		return invalid("missing length")
	}
	for extension > 0 {
		if !d.has(1) {
			return invalid("wrong length")
		}
		extension -= len(d.take(min(extension, len(d.window))))
	}
	return nil
}

func (d *binaryDecoder) decode(row rows.Row) error {
	d.line++
	limit := d.taken + maxRowSize
	switch count, ok := d.integer(2); {
	case ok && count == absent && d.has(1):
		return d.locate(badFormat("received copy data after EOF marker"), "")
	case !ok || count == absent:
		return d.locate(d.drain(), "")
	case count != len(row):
		return d.locate(badFormat("row field count is %d, expected %d", count, len(row)), "")
	}
	for i := range row {
		var err error
		if row[i], err = d.field(d.fields[i].Type, limit); err != nil {
			return d.locate(d.failureOr(err), ", column "+d.fields[i].Name)
		}
	}
	return nil
}

func (d *binaryDecoder) field(t types.Type, limit int64) (types.Value, error) {
	size, ok := d.integer(4)
	switch {
	case size == absent:
		return types.Null, nil
	case size < 0:
		return types.Null, badFormat("invalid field size")
	case d.taken+int64(size) > limit:
		return types.Null, rowTooLong()
	case !ok || !d.has(size):
		return types.Null, badFormat("unexpected EOF in COPY data")
	}
	d.scratch = append(d.scratch[:0], d.take(size)...)
	return types.DecodeBinary(t, d.scratch, d.values)
}
