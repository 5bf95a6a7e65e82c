package columnar

import (
	"encoding/binary"
	"io"
	"os"

	"github.com/parquet-go/parquet-go"

	"tributary/dialect/duckdb"
	"tributary/dialect/numeric"
	"tributary/dialect/types"
)

// pathReader opens its file for each read, so that a file's metadata can be kept without a descriptor.
type pathReader string

func (path pathReader) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

// readBuffer holds most column chunks whole.
const readBuffer = 128 << 10

func openFile(path string) (*parquet.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return parquet.OpenFile(pathReader(path), info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBuffer))
}

// extent is the rows of a row group from one position up to another.
type extent struct{ from, to int64 }

// decode visits a column's values in extents, which are in order, counting them from 0.
func decode(chunk parquet.ColumnChunk, t types.Type, extents []extent, visit func(i int, v types.Value)) error {
	pages, d, count := chunk.Pages(), decoder{Physical: duckdb.PhysicalOf(t)}, 0
	defer pages.Close()
	var buffer [256]parquet.Value
	for start := int64(0); start < extents[len(extents)-1].to; {
		page, err := pages.ReadPage()
		if err != nil {
			return err
		}
		end := start + page.NumRows()
		for _, e := range extents {
			if e.to <= start || e.from >= end {
				continue
			}
			part := page.Slice(max(e.from, start)-start, min(e.to, end)-start)
			for values := part.Values(); err == nil; {
				var n int
				n, err = values.ReadValues(buffer[:])
				for i := range n {
					visit(count+i, d.value(&buffer[i]))
				}
				count += n
			}
			if parquet.Release(part); err != io.EOF {
				return err
			}
			err = nil
		}
		parquet.Release(page)
		start = end
	}
	return d.err
}

// decoder undoes what the engine did in saving values of one type.
type decoder struct {
	duckdb.Physical
	// last saves making a string again for each row of a run.
	last string
	err  error
}

func (d *decoder) value(v *parquet.Value) types.Value {
	var n int64
	switch v.Kind() {
	case parquet.Boolean:
		return types.NewBool(v.Boolean())
	case parquet.Int32:
		n = int64(v.Int32())
	case parquet.Int64:
		n = v.Int64()
	case parquet.Float:
		return types.NewFloat(float64(v.Float()))
	case parquet.Double:
		return types.NewFloat(v.Double())
	case parquet.ByteArray:
		return d.text(v.ByteArray())
	case parquet.FixedLenByteArray: // a decimal of more than 18 digits
		digits := v.ByteArray()
		return types.NewNumeric(numeric.FromInt128(int64(binary.BigEndian.Uint64(digits)), binary.BigEndian.Uint64(digits[8:]), d.Scale))
	default:
		return types.Null
	}
	if d.Storage == duckdb.Decimal {
		return types.NewNumeric(numeric.New(n, d.Scale))
	}
	return types.NewInt(n)
}

func (d *decoder) text(data []byte) types.Value {
	if d.last != string(data) {
		d.last = string(data)
	}
	if d.Storage != duckdb.Packed {
		return types.NewStr(d.last)
	}
	v, _, err := types.Unpack(d.last)
	if err != nil {
		d.err = err
	}
	return v
}
