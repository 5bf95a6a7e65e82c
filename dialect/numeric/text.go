package numeric

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

const blanks = " \t\n\r\v\f"

var errNotFinite = pgerr.Unsupported("NaN or infinity as a numeric")

// Parse reads a number as PostgreSQL's numeric input does.
func Parse(text string) (Number, error) {
	rest, negative := cutSign(strings.Trim(text, blanks))
	var fraction string
	whole, rest := cutDigits(rest)
	if rest != "" && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	if whole == "" && fraction == "" {
		return Number{}, syntaxError(text)
	}
	exponent := 0
	if rest != "" && rest[0]|0x20 == 'e' {
		unsigned, down := cutSign(strings.TrimLeft(rest[1:], blanks))
		var digits string
		if digits, rest = cutDigits(unsigned); digits == "" {
			return Number{}, syntaxError(text)
		}
		var err error
		if exponent, err = strconv.Atoi(digits); err != nil || exponent >= math.MaxInt32/2 {
			return Number{}, ErrOverflow
		}
		if down {
			exponent = -exponent
		}
	}
	if rest != "" {
		return Number{}, syntaxError(text)
	}
	return fromDigits(whole, fraction, len(fraction)-exponent, negative)
}

// fromDigits checks the limits first, so that no text costs more than the largest number does.
func fromDigits(whole, fraction string, scale int, negative bool) (Number, error) {
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		fraction = strings.TrimLeft(fraction, "0")
	}
	count := len(whole) + len(fraction)
	if scale > MaxScale || count > 0 && count-scale > MaxIntegerDigits {
		return Number{}, ErrOverflow
	}
	var x Number
	if count <= 18 {
		for _, part := range [...]string{whole, fraction} {
			for i := range len(part) {
				x.small = x.small*10 + int64(part[i]-'0')
			}
		}
	} else {
		c, _ := new(big.Int).SetString(whole+fraction, 10)
		x = FromBig(c, 0)
	}
	if negative {
		x = x.Neg()
	}
	if scale < 0 {
		return x.shifted(int32(-scale), 0), nil
	}
	x.scale = int32(scale)
	return x, nil
}

func syntaxError(text string) error {
	word := strings.ToLower(strings.Trim(text, blanks))
	if unsigned, _ := cutSign(word); word == "nan" || unsigned == "inf" || unsigned == "infinity" {
		return errNotFinite
	}
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

// Append writes x as PostgreSQL prints it.
func (x Number) Append(dst []byte) []byte {
	if x.small < 0 {
		dst = append(dst, '-')
	}
	for range x.scale + 1 - max(x.Digits(), 1) {
		dst = append(dst, '0')
	}
	dst = x.appendDigits(dst)
	if x.scale > 0 {
		dst = slices.Insert(dst, len(dst)-int(x.scale), '.')
	}
	return dst
}

// String is x as PostgreSQL prints it.
func (x Number) String() string {
	var buffer [24]byte
	return string(x.Append(buffer[:0]))
}

func (x Number) appendDigits(dst []byte) []byte {
	if x.isSmall() {
		return strconv.AppendUint(dst, absolute(x.small), 10)
	}
	c := x.Coefficient()
	return c.Abs(c).Append(dst, 10)
}

func trimZeros(digits []byte) []byte { return bytes.TrimRight(digits, "0") }
