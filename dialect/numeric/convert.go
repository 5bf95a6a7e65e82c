package numeric

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// FromFloat converts a double precision as PostgreSQL does, keeping 15 significant digits.
func FromFloat(f float64) (Number, error) { return fromFloat(f, 15) }

// FromFloat32 converts a real as PostgreSQL does, keeping 6 significant digits.
func FromFloat32(f float32) (Number, error) { return fromFloat(float64(f), 6) }

func fromFloat(f float64, digits int) (Number, error) {
	var buffer [32]byte
	return Parse(string(strconv.AppendFloat(buffer[:0], f, 'g', digits, 64)))
}

// Float64 is the float nearest to x, which may be zero or infinite.
func (x Number) Float64() float64 {
	// Both operands are exact floats here, so their quotient is correctly rounded.
	if x.isSmall() && absolute(x.small) <= 1<<53 && x.scale <= 22 {
		return float64(x.small) / math.Pow10(int(x.scale))
	}
	f, _ := strconv.ParseFloat(x.String(), 64)
	return f
}

// Int64 is x rounded to a whole number, if that fits.
func (x Number) Int64() (n int64, ok bool) {
	whole := x.Round(0)
	return whole.small, whole.isSmall()
}

// FromInt128 makes a number of a 128-bit two's complement coefficient.
func FromInt128(hi int64, lo uint64, scale int32) Number {
	if hi == int64(lo)>>63 {
		return Number{small: int64(lo), scale: scale}
	}
	sign := int64(1)
	if hi < 0 {
		sign = -1
		hi, lo = negate128(hi, lo)
	}
	var buffer [16]byte
	binary.BigEndian.PutUint64(buffer[:], uint64(hi))
	binary.BigEndian.PutUint64(buffer[8:], lo)
	return Number{small: sign, magnitude: strings.TrimLeft(string(buffer[:]), "\x00"), scale: scale}
}

// Int128 is the coefficient of x rounded at that scale, if its magnitude fits in 127 bits.
func (x Number) Int128(scale int32) (hi int64, lo uint64, ok bool) {
	if x = x.Round(scale); x.isSmall() {
		return x.small >> 63, uint64(x.small), true
	}
	var buffer [16]byte
	if len(x.magnitude) > len(buffer) {
		return 0, 0, false
	}
	copy(buffer[len(buffer)-len(x.magnitude):], x.magnitude)
	hi, lo = int64(binary.BigEndian.Uint64(buffer[:])), binary.BigEndian.Uint64(buffer[8:])
	if hi < 0 {
		return 0, 0, false
	}
	if x.small < 0 {
		hi, lo = negate128(hi, lo)
	}
	return hi, lo, true
}

func negate128(hi int64, lo uint64) (int64, uint64) {
	lo, borrow := bits.Sub64(0, lo, 0)
	return -hi - int64(borrow), lo
}
