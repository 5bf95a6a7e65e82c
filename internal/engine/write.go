package engine

import (
	"math"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// writer fills vectors, and keeps its buffer from one to the next.
type writer struct{ long []byte }

// write fills a vector with one column of chunk.
func (w *writer) write(v duck.Vector, p duckdb.Physical, chunk []rows.Row, at int) error {
	writeNulls(v, chunk, at)
	switch p.Storage {
	case duckdb.Boolean:
		writeIntegers[uint8](v, chunk, at)
	case duckdb.SmallInt:
		writeIntegers[int16](v, chunk, at)
	case duckdb.Integer:
		writeIntegers[int32](v, chunk, at)
	case duckdb.BigInt:
		writeIntegers[int64](v, chunk, at)
	case duckdb.Float:
		writeFloats[float32](v, chunk, at)
	case duckdb.Double:
		writeFloats[float64](v, chunk, at)
	case duckdb.Decimal:
		return writeDecimals(v, p, chunk, at)
	default:
		return w.writeStrings(v, p, chunk, at)
	}
	return nil
}

func writeNulls(v duck.Vector, chunk []rows.Row, at int) {
	present := validityOf(v, len(chunk))
	for i := range present { // DuckDB may have used the vector before
		present[i] = math.MaxUint64
	}
	for i, row := range chunk {
		if row[at].IsNull() {
			if present == nil {
				duck.VectorEnsureValidityWritable(v)
				present = validityOf(v, len(chunk))
			}
			present[i>>6] &^= 1 << (i & 63)
		}
	}
}

func writeIntegers[T integer](v duck.Vector, chunk []rows.Row, at int) {
	data := dataOf[T](v, len(chunk))
	for i, row := range chunk {
		data[i] = T(row[at].Int())
	}
}

func writeFloats[T float32 | float64](v duck.Vector, chunk []rows.Row, at int) {
	data := dataOf[T](v, len(chunk))
	for i, row := range chunk {
		data[i] = T(row[at].Float())
	}
}

func writeDecimals(v duck.Vector, p duckdb.Physical, chunk []rows.Row, at int) error {
	var set func(i int, n int128)
	switch {
	case p.Precision <= digits16:
		set = narrowing[int16](v, len(chunk))
	case p.Precision <= digits32:
		set = narrowing[int32](v, len(chunk))
	case p.Precision <= digits64:
		set = narrowing[int64](v, len(chunk))
	default:
		data := dataOf[int128](v, len(chunk))
		set = func(i int, n int128) { data[i] = n }
	}
	for i, row := range chunk {
		x := row[at].Numeric()
		hi, lo, ok := x.Int128(p.Scale)
		if !ok || x.Sign() != 0 && x.Digits()-x.Scale() > p.Precision-p.Scale {
			return pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")
		}
		set(i, int128{lo, hi})
	}
	return nil
}

func narrowing[T integer](v duck.Vector, count int) func(int, int128) {
	data := dataOf[T](v, count)
	return func(i int, n int128) { data[i] = T(n.lo) }
}

// writeStrings has DuckDB copy all the long strings as one, and then points each at its part: one call into C for the vector.
func (w *writer) writeStrings(v duck.Vector, p duckdb.Physical, chunk []rows.Row, at int) error {
	data, last := dataOf[duckString](v, len(chunk)), -1
	w.long = w.long[:0]
	for i, row := range chunk {
		start := len(w.long)
		if p.Storage == duckdb.Packed {
			w.long = types.AppendPacked(w.long, row[at])
		} else {
			w.long = append(w.long, row[at].Str()...)
		}
		data[i] = duckString{length: uint32(len(w.long) - start)}
		if copy(data[i].inline[:], w.long[start:]); data[i].length <= longestInline {
			w.long = w.long[:start]
		} else {
			last = i
		}
	}
	if last < 0 {
		return nil
	}
	if len(w.long) > math.MaxInt32 {
		return pgerr.New(pgerr.ProgramLimitExceeded, "the values of %d rows exceed %d bytes together", len(chunk), math.MaxInt32)
	}
	borrowed := data[last]
	if err := assignString(v, last, w.long); err != nil {
		clear(data) // No string may be left with a length and no address.
		return err
	}
	address := *(*uintptr)(data[last].address())
	data[last] = borrowed
	for i := range data {
		if s := &data[i]; s.length > longestInline {
			*(*uintptr)(s.address()) = address
			address += uintptr(s.length)
		}
	}
	return nil
}
