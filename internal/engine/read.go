package engine

import (
	"strings"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/numeric"
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// readColumns fills chunk from the vectors of data that start at first.
func readColumns(data duck.DataChunk, first int, columns []duckdb.Physical, chunk []rows.Row) error {
	for at, p := range columns {
		if err := readColumn(duck.DataChunkGetVector(data, duck.IdxT(first+at)), p, chunk, at); err != nil {
			return err
		}
	}
	return nil
}

func readColumn(v duck.Vector, p duckdb.Physical, chunk []rows.Row, at int) error {
	present := validityOf(v, len(chunk))
	switch p.Storage {
	case duckdb.Boolean:
		readIntegers[uint8](v, chunk, at)
	case duckdb.SmallInt:
		readIntegers[int16](v, chunk, at)
	case duckdb.Integer:
		readIntegers[int32](v, chunk, at)
	case duckdb.BigInt:
		readIntegers[int64](v, chunk, at)
	case duckdb.Float:
		readFloats[float32](v, chunk, at)
	case duckdb.Double:
		readFloats[float64](v, chunk, at)
	case duckdb.Decimal:
		readDecimals(v, p, present, chunk, at)
	default:
		if err := readStrings(v, p, present, chunk, at); err != nil {
			return err
		}
	}
	if present != nil {
		for i, row := range chunk {
			if !present.has(i) {
				row[at] = types.Null
			}
		}
	}
	return nil
}

type integer interface{ uint8 | int16 | int32 | int64 }

func readIntegers[T integer](v duck.Vector, chunk []rows.Row, at int) {
	for i, n := range dataOf[T](v, len(chunk)) {
		chunk[i][at] = types.NewInt(int64(n))
	}
}

func readFloats[T float32 | float64](v duck.Vector, chunk []rows.Row, at int) {
	for i, f := range dataOf[T](v, len(chunk)) {
		chunk[i][at] = types.NewFloat(float64(f))
	}
}

func readDecimals(v duck.Vector, p duckdb.Physical, present validity, chunk []rows.Row, at int) {
	switch {
	case p.Precision <= digits16:
		readIntegers[int16](v, chunk, at)
	case p.Precision <= digits32:
		readIntegers[int32](v, chunk, at)
	case p.Precision <= digits64:
		readIntegers[int64](v, chunk, at)
	default:
		for i, n := range dataOf[int128](v, len(chunk)) {
			if present.has(i) {
				chunk[i][at] = types.NewNumeric(numeric.FromInt128(n.hi, n.lo, p.Scale))
			}
		}
		return
	}
	for _, row := range chunk {
		row[at] = types.NewNumeric(numeric.New(row[at].Int(), p.Scale))
	}
}

// joined copies strings into one allocation.
func joined(list []duckString, present validity) string {
	size := 0
	for i := range list {
		if present.has(i) {
			size += int(list[i].length)
		}
	}
	var all strings.Builder
	all.Grow(size)
	for i := range list {
		if present.has(i) {
			all.Write(list[i].bytes())
		}
	}
	return all.String()
}

func readStrings(v duck.Vector, p duckdb.Physical, present validity, chunk []rows.Row, at int) (err error) {
	list := dataOf[duckString](v, len(chunk))
	rest := joined(list, present)
	for i, row := range chunk {
		switch {
		case !present.has(i):
		case p.Storage != duckdb.Packed:
			row[at], rest = types.NewStr(rest[:list[i].length]), rest[list[i].length:]
		default:
			if row[at], rest, err = types.Unpack(rest); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendUnpacked reads packed values, none of which is NULL.
func appendUnpacked(values []types.Value, list []duckString) (_ []types.Value, err error) {
	for rest := joined(list, nil); rest != "" && err == nil; {
		var v types.Value
		v, rest, err = types.Unpack(rest)
		values = append(values, v)
	}
	return values, err
}
