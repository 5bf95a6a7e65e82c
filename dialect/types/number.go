package types

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
)

// The errors of a float result that is too large or too small to hold.
var (
	ErrFloatOverflow  = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	ErrFloatUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
)

// Range gives the least and greatest value of an integer type or of oid.
func (t Type) Range() (least, greatest int64) {
	switch t.Kind {
	case KindInt2:
		return math.MinInt16, math.MaxInt16
	case KindInt4:
		return math.MinInt32, math.MaxInt32
	case KindInt8:
		return math.MinInt64, math.MaxInt64
	}
	return 0, math.MaxUint32
}

// OutOfRange is the error of a result that the integer type t cannot hold.
func (t Type) OutOfRange() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t)
}

func parseInteger(t Type, text string, least, greatest int64) (Value, error) {
	s := trimBlanks(text)
	limit, negative := uint64(greatest), s != "" && s[0] == '-'
	if negative {
		limit = -uint64(least)
	}
	if negative || s != "" && s[0] == '+' {
		s = s[1:]
	}
	var u uint64
	i := 0
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		if u > math.MaxInt64/10 {
			u = math.MaxUint64
		} else {
			u = u*10 + uint64(s[i]-'0')
		}
	}
	// PostgreSQL notices one more than the greatest value only after it has seen what follows.
	malformed := i == 0 || i < len(s)
	switch {
	case u > limit && (!malformed || t.IsInteger() && u > -uint64(least)):
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t)
	case malformed:
		return Null, invalidSyntax(t, text)
	case negative:
		return NewInt(-int64(u)), nil
	}
	return NewInt(int64(u)), nil
}

func integerParser(t Type) Reader {
	least, greatest := t.Range()
	return func(text string, _ Context) (Value, error) {
		if n, scale, ok := plainDecimal(text); ok && scale < 0 && n >= least && n <= greatest {
			return NewInt(n), nil
		}
		return parseInteger(t, text, least, greatest)
	}
}

// plainDecimal reads what most numbers in a load are: a few digits, with at most a minus
// sign and a point. The scale counts the digits after the point, and is -1 without one.
func plainDecimal(s string) (digits int64, scale int, ok bool) {
	negative := len(s) > 1 && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if s == "" || s == "." || len(s) > 18 {
		return 0, 0, false
	}
	scale = -1
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			digits = digits*10 + int64(digit)
		} else if s[i] == '.' && scale < 0 {
			scale = len(s) - i - 1
		} else {
			return 0, 0, false
		}
	}
	if negative {
		digits = -digits
	}
	return digits, scale, true
}

func parseOID(text string, _ Context) (Value, error) {
	v, err := parseInteger(OID, text, math.MinInt32, math.MaxUint32)
	if err != nil {
		return Null, err
	}
	return NewInt(int64(uint32(v.n))), nil
}

func parseNumeric(text string, _ Context) (Value, error) {
	if digits, scale, ok := plainDecimal(text); ok {
		return NewNumeric(numeric.New(digits, int32(max(scale, 0)))), nil
	}
	x, err := numeric.Parse(text)
	if err != nil {
		return Null, err
	}
	return NewNumeric(x), nil
}

func parseFloat4(text string, _ Context) (Value, error) { return parseFloat(&Float4, 32, text) }

func parseFloat8(text string, _ Context) (Value, error) { return parseFloat(&Float8, 64, text) }

func parseFloat(t *Type, bits int, text string) (Value, error) {
	if digits, scale, ok := plainDecimal(text); ok && bits == 64 && digits != 0 && max(digits, -digits) <= 1<<53 {
		// Both operands are exact, so the quotient is correctly rounded.
		return NewFloat(float64(digits) / math.Pow10(max(scale, 0))), nil
	}
	s := trimBlanks(text)
	f, err := strconv.ParseFloat(s, bits)
	if err == nil && (f != 0 || s == "0") && strings.IndexByte(s, '_') < 0 {
		return NewFloat(f), nil
	}
	// What is left is where C's strtod differs from Go, and the errors.
	lower := strings.ToLower(s)
	digits, hex := strings.CutPrefix(strings.TrimLeft(lower, "+-"), "0x")
	marker := "e"
	if hex {
		marker = "p"
	}
	digits, _, hasExponent := strings.Cut(digits, marker)
	switch {
	case lower == "+nan" || lower == "-nan":
		return NewFloat(math.NaN()), nil
	case hex && !hasExponent:
		f, err = strconv.ParseFloat(s+"p0", bits)
	}
	switch {
	case math.IsInf(f, 0), err == nil && f == 0 && strings.Trim(digits, "0._") != "":
		if bits == 64 {
			text = s
		}
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, text, *t)
	case err != nil || strings.Contains(s, "_"):
		return Null, invalidSyntax(*t, text)
	}
	return NewFloat(f), nil
}

// appendFloat writes the fewest digits that identify f, with an exponent if f is far from 1.
func appendFloat(dst []byte, f float64, bits int) []byte {
	least, beyond, wholeFrom := 1e-4, 1e15, float64(1<<53)
	if bits == 32 {
		least, beyond, wholeFrom = float64(float32(1e-4)), 1e6, 1<<24
	}
	switch size := math.Abs(f); {
	case size >= least && size < beyond || f == 0:
		if bits == 64 && size >= least && size < 1e9 {
			if millionths := int64(size*1e6 + 0.5); float64(millionths)/1e6 == size {
				return appendMillionths(dst, f < 0, millionths)
			}
		}
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size >= wholeFrom && size < 1e41:
		return append(dst, unambiguousDigits(f, bits)...)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bits)
}

// appendMillionths prints what most measurements are, a short decimal, without a search for its digits.
// No two decimals of up to 15 digits read as the same double, so one that reads as it is its shortest.
func appendMillionths(dst []byte, negative bool, n int64) []byte {
	if negative {
		dst = append(dst, '-')
	}
	dst = strconv.AppendInt(dst, n/1e6, 10)
	fraction := uint32(n % 1e6)
	if fraction != 0 {
		dst = append(dst, '.')
	}
	for ; fraction != 0; fraction = fraction % 1e5 * 10 {
		dst = append(dst, '0'+byte(fraction/1e5))
	}
	return dst
}

// unambiguousDigits is for the large floats whose shortest digits may lie exactly halfway
// to a neighbour, as 1e+23 does. Go accepts those, and PostgreSQL writes more digits.
func unambiguousDigits(f float64, bits int) string {
	const exact = 256
	text := strconv.FormatFloat(f, 'e', -1, bits)
	for {
		// The neighbour, if the digits are halfway to it, is 2 * digits - f.
		mirror, _, _ := big.ParseFloat(text, 10, exact, big.ToNearestEven)
		mirror.Sub(mirror.Add(mirror, mirror), big.NewFloat(f))
		other, accuracy := mirror.Float64()
		neighbour := math.Nextafter(f, other)
		if bits == 32 {
			neighbour = float64(math.Nextafter32(float32(f), float32(math.Copysign(math.Inf(1), other-f))))
		}
		if accuracy != big.Exact || other == f || other != neighbour {
			return text
		}
		mantissa, _, _ := strings.Cut(text, "e")
		_, fraction, _ := strings.Cut(mantissa, ".")
		text = strconv.FormatFloat(f, 'e', len(fraction)+1, bits)
	}
}
