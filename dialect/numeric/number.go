// Package numeric is PostgreSQL's numeric: exact decimals that remember how many
// digits they show after the point, and PostgreSQL's choice of that scale for each
// result. It has no NaN and no infinities.
//
// A number has one representation, so == tells whether two are identical, scale
// and all. One whose coefficient fits an int64 is made and computed without allocating.
package numeric

import (
	"cmp"
	"math"
	"math/big"

	"tributary/dialect/pgerr"
)

// PostgreSQL's limits.
const (
	MaxIntegerDigits = 131072
	MaxScale         = 16383

	// An inexact result gets at least minSignificant digits, and at most maxChosenScale after the point.
	minSignificant = 16
	maxChosenScale = 1000
)

// The errors that callers share with this package.
var (
	ErrOverflow       = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
	ErrDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")
)

// Number is a coefficient divided by ten to the power of a scale. Its zero value is 0.
type Number struct {
	// small is the coefficient, or its sign if magnitude is not empty.
	small int64
	// magnitude is the big-endian absolute value of a coefficient that no int64 holds.
	magnitude string
	scale     int32
}

var one = FromInt(1)

// New is coefficient / 10^scale. A negative scale gives a whole number.
func New(coefficient int64, scale int32) Number {
	if scale < 0 {
		return Number{small: coefficient}.shifted(-scale, 0)
	}
	return Number{small: coefficient, scale: scale}
}

// FromInt is n with no digits after the point.
func FromInt(n int64) Number { return Number{small: n} }

// FromBig is coefficient / 10^scale, for a scale that is not negative.
func FromBig(coefficient *big.Int, scale int32) Number {
	if coefficient.IsInt64() {
		return Number{small: coefficient.Int64(), scale: scale}
	}
	return Number{small: int64(coefficient.Sign()), magnitude: string(coefficient.Bytes()), scale: scale}
}

// Coefficient is x without its point, in a new big.Int.
func (x Number) Coefficient() *big.Int {
	if x.isSmall() {
		return big.NewInt(x.small)
	}
	c := new(big.Int).SetBytes([]byte(x.magnitude))
	if x.small < 0 {
		c.Neg(c)
	}
	return c
}

// Parts takes x apart for storage. If magnitude is empty, small is the coefficient.
func (x Number) Parts() (small int64, magnitude string, scale int32) {
	return x.small, x.magnitude, x.scale
}

// FromParts undoes Parts.
func FromParts(small int64, magnitude string, scale int32) Number {
	return Number{small: small, magnitude: magnitude, scale: scale}
}

func (x Number) isSmall() bool { return x.magnitude == "" }

// Scale is how many digits x shows after the point.
func (x Number) Scale() int32 { return x.scale }

// Sign is -1, 0 or 1.
func (x Number) Sign() int { return cmp.Compare(x.small, 0) }

// Neg is -x.
func (x Number) Neg() Number {
	if x.small == math.MinInt64 || len(x.magnitude) == 8 {
		c := x.Coefficient()
		return FromBig(c.Neg(c), x.scale)
	}
	x.small = -x.small
	return x
}

// Abs is x without its sign.
func (x Number) Abs() Number {
	if x.small < 0 {
		return x.Neg()
	}
	return x
}

// Cmp orders two numbers by value, whatever their scales.
func (x Number) Cmp(y Number) int {
	if a, b, _, ok := alignSmall(x, y); ok {
		return cmp.Compare(a, b)
	}
	if order := cmp.Compare(x.Sign(), y.Sign()); order != 0 {
		return order
	}
	a, b, _ := alignBig(x, y)
	return a.Cmp(b)
}

// Digits counts the digits of the coefficient. Zero has none.
func (x Number) Digits() int32 {
	if x.isSmall() {
		return countDigits(absolute(x.small))
	}
	c := x.Coefficient()
	digits := int32(float64(c.BitLen()-1)*log10Of2) + 1
	if c.CmpAbs(bigPower(digits)) >= 0 {
		digits++
	}
	return digits
}

// Checked is x, or an error if it has more digits than PostgreSQL's numeric holds.
func (x Number) Checked() (Number, error) {
	const bytesThatAlwaysFit = MaxIntegerDigits * 4 / 10
	if x.scale > MaxScale || len(x.magnitude) > bytesThatAlwaysFit && x.Digits()-x.scale > MaxIntegerDigits {
		return Number{}, ErrOverflow
	}
	return x, nil
}
