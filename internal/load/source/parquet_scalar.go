package source

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/tidwall/gjson"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// scalar is the SQL type of a Parquet column, and how its values are written.
type scalar struct {
	sql  types.Type
	cell func(parquet.Value) Cell
}

func spelt(sql types.Type, kind Kind, text func(parquet.Value) string) scalar {
	return scalar{sql, func(v parquet.Value) Cell { return Cell{Kind: kind, Text: text(v)} }}
}

func scalarOf(t parquet.Type, interval bool) scalar {
	if interval {
		return spelt(types.Interval, String, func(v parquet.Value) string {
			b, number := v.ByteArray(), binary.LittleEndian.Uint32
			return fmt.Sprintf("%d months %d days %d milliseconds", number(b), number(b[4:]), number(b[8:]))
		})
	}
	logical := t.LogicalType()
	if logical == nil {
		return physicalScalar(t.Kind())
	}
	switch l := logical.Value.(type) {
	case *format.NullType:
		return scalar{types.Text, func(parquet.Value) Cell { return Cell{} }}
	case *format.StringType, *format.EnumType:
		return spelt(types.Text, String, func(v parquet.Value) string { return string(v.ByteArray()) })
	case *format.JsonType:
		return scalar{types.JSONB, func(v parquet.Value) Cell {
			if text := string(v.ByteArray()); gjson.Valid(text) {
				return jsonCell(0, gjson.Parse(text))
			}
			return Cell{Kind: String, Text: string(v.ByteArray())}
		}}
	case *format.UUIDType:
		return spelt(types.UUID, String, func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		})
	case *format.DecimalType:
		sql := types.Numeric
		if l.Precision <= types.MaxPrecision {
			sql = types.Decimal(l.Precision, l.Scale)
		}
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(l.Scale)), nil)
		return spelt(sql, Number, func(v parquet.Value) string {
			return new(big.Rat).SetFrac(unscaled(v), unit).FloatString(int(l.Scale))
		})
	case *format.DateType:
		return spelt(types.Date, String, func(v parquet.Value) string { return string(datetime.AppendDate(nil, whole(v))) })
	case *format.TimeType:
		return spelt(types.Time, String, func(v parquet.Value) string {
			return string(datetime.AppendTime(nil, micros(whole(v), l.Unit.Value.Duration())))
		})
	case *format.TimestampType:
		return spelt(types.Timestamp, String, func(v parquet.Value) string {
			return string(datetime.AppendTimestamp(nil, micros(whole(v), l.Unit.Value.Duration())))
		})
	case *format.Float16Type:
		return scalar{types.Float8, func(v parquet.Value) Cell { return floatCell(half(binary.LittleEndian.Uint16(v.ByteArray())), 64) }}
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 64 {
			return spelt(types.Decimal(20, 0), Number, func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) })
		} else if !l.IsSigned {
			return spelt(types.Int8, Number, func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) })
		}
	}
	return physicalScalar(t.Kind())
}

func physicalScalar(kind parquet.Kind) scalar {
	switch kind {
	case parquet.Boolean:
		return spelt(types.Bool, Bool, func(v parquet.Value) string { return strconv.FormatBool(v.Boolean()) })
	case parquet.Int32, parquet.Int64:
		return spelt(types.Int8, Number, func(v parquet.Value) string { return strconv.FormatInt(whole(v), 10) })
	case parquet.Int96:
		// The timestamp of older writers: nanoseconds of the day, then the Julian day.
		return spelt(types.Timestamp, String, func(v parquet.Value) string {
			n := v.Int96()
			clock := micros(int64(n[1])<<32|int64(n[0]), time.Nanosecond)
			return string(datetime.AppendTimestamp(nil, (int64(n[2])-datetime.Julian1970)*datetime.Day+clock))
		})
	case parquet.Float:
		return scalar{types.Float4, func(v parquet.Value) Cell { return floatCell(float64(v.Float()), 32) }}
	case parquet.Double:
		return scalar{types.Float8, func(v parquet.Value) Cell { return floatCell(v.Double(), 64) }}
	}
	return spelt(types.Bytea, String, func(v parquet.Value) string { return `\x` + hex.EncodeToString(v.ByteArray()) })
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func micros(n int64, unit time.Duration) int64 {
	if unit == time.Nanosecond {
		return datetime.FloorDiv(n, 1000) + datetime.FloorMod(n, 1000)/500
	}
	return n * unit.Microseconds()
}

// unscaled reads a decimal's digits, which as bytes are in two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(whole(v))
	}
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}

func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func floatCell(x float64, bits int) Cell {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Cell{Kind: String, Text: types.Format(types.Float8, types.NewFloat(x), types.Context{})}
	}
	return Cell{Kind: Number, Text: strconv.FormatFloat(x, 'g', -1, bits)}
}
