package numeric

import (
	"math"
	"math/big"
	"math/bits"
)

// Add is x + y, at the greater of their scales.
func (x Number) Add(y Number) (Number, error) {
	if a, b, scale, ok := alignSmall(x, y); ok {
		if sum := a + b; (sum > a) == (b > 0) {
			return Number{small: sum, scale: scale}, nil
		}
	}
	a, b, scale := alignBig(x, y)
	return FromBig(a.Add(a, b), scale).Checked()
}

// Sub is x - y, at the greater of their scales.
func (x Number) Sub(y Number) (Number, error) { return x.Add(y.Neg()) }

// Mul is x * y, at the sum of their scales.
func (x Number) Mul(y Number) (Number, error) {
	product := x.times(y)
	if product.scale > MaxScale {
		product = product.Round(MaxScale)
	}
	return product.Checked()
}

func (x Number) times(y Number) Number {
	if x.isSmall() && y.isSmall() {
		if hi, lo := bits.Mul64(absolute(x.small), absolute(y.small)); hi == 0 && lo <= math.MaxInt64 {
			return Number{small: signed(lo, x.small^y.small < 0), scale: x.scale + y.scale}
		}
	}
	c := x.Coefficient()
	return FromBig(c.Mul(c, y.Coefficient()), x.scale+y.scale)
}

// Div is x / y, rounded at the scale that PostgreSQL chooses.
func (x Number) Div(y Number) (Number, error) { return x.DivAt(y, x.divScale(y)) }

// divScale is the scale that PostgreSQL chooses for x / y.
func (x Number) divScale(y Number) int32 {
	xWeight, xGroup := x.leadingGroup()
	yWeight, yGroup := y.leadingGroup()
	weight := xWeight - yWeight
	if xGroup <= yGroup {
		weight--
	}
	return chooseScale(4*weight, max(x.scale, y.scale))
}

// DivAt is x / y, rounded at a scale that is not negative.
func (x Number) DivAt(y Number, scale int32) (Number, error) { return x.divide(y, scale, true) }

// Quo is the whole part of x / y.
func (x Number) Quo(y Number) (Number, error) { return x.divide(y, 0, false) }

func (x Number) divide(y Number, scale int32, round bool) (Number, error) {
	if y.small == 0 {
		return Number{}, ErrDivisionByZero
	}
	places := scale - x.scale + y.scale
	if x.isSmall() && y.isSmall() && places >= 0 && int(places) < len(powers) {
		divisor := absolute(y.small)
		if hi, lo := bits.Mul64(absolute(x.small), powers[places]); hi < divisor {
			if q, r := bits.Div64(hi, lo, divisor); q < math.MaxInt64 {
				if round && r >= divisor-r {
					q++
				}
				return Number{small: signed(q, x.small^y.small < 0), scale: scale}, nil
			}
		}
	}
	a, b := shiftBig(x.Coefficient(), max(places, 0)), shiftBig(y.Coefficient(), max(-places, 0))
	return FromBig(divideBig(a, b, round), scale).Checked()
}

// divideBig divides a by b in place, towards zero or else rounding halves away from it.
func divideBig(a, b *big.Int, round bool) *big.Int {
	var r big.Int
	away := int64(a.Sign() * b.Sign())
	a.QuoRem(a, b, &r)
	if round && r.Lsh(&r, 1).CmpAbs(b) >= 0 {
		a.Add(a, big.NewInt(away))
	}
	return a
}

// Mod is the remainder of x / y, with the sign of x.
func (x Number) Mod(y Number) (Number, error) {
	if y.small == 0 {
		return Number{}, ErrDivisionByZero
	}
	if a, b, scale, ok := alignSmall(x, y); ok {
		return Number{small: a % b, scale: scale}, nil
	}
	a, b, scale := alignBig(x, y)
	return FromBig(a.Rem(a, b), scale), nil
}

// GCD is the greatest number that divides both x and y.
func (x Number) GCD(y Number) Number {
	a, b, scale := alignBig(x, y)
	return FromBig(a.GCD(nil, nil, a, b), scale)
}

// Round gives x exactly that scale, halves going away from zero. A negative scale
// rounds to tens, hundreds and so on, and gives a whole number.
func (x Number) Round(scale int32) Number { return x.rescale(scale, true) }

// Trunc is like Round, but goes towards zero.
func (x Number) Trunc(scale int32) Number { return x.rescale(scale, false) }

func (x Number) rescale(scale int32, round bool) Number {
	switch {
	case scale == x.scale:
		return x
	case scale > x.scale:
		return x.shifted(scale-x.scale, scale)
	case scale < -MaxIntegerDigits:
		return Number{}
	}
	var kept Number
	if dropped := x.scale - scale; x.isSmall() && int(dropped) < len(powers) {
		unit := powers[dropped]
		q, r := absolute(x.small)/unit, absolute(x.small)%unit
		if round && r >= unit/2 {
			q++
		}
		kept = Number{small: signed(q, x.small < 0), scale: scale}
	} else {
		kept = FromBig(divideBig(x.Coefficient(), bigPower(dropped), round), scale)
	}
	if scale < 0 {
		return kept.shifted(-scale, 0)
	}
	return kept
}

// Floor is the greatest whole number that is not above x.
func (x Number) Floor() (Number, error) {
	whole := x.Trunc(0)
	if x.small < 0 && whole.Cmp(x) != 0 {
		return whole.Sub(one)
	}
	return whole, nil
}

// Ceil is the least whole number that is not below x.
func (x Number) Ceil() (Number, error) {
	floor, err := x.Neg().Floor()
	return floor.Neg(), err
}

// isInteger reports whether x has only zeros after the point.
func (x Number) isInteger() bool { return x.Trunc(0).Cmp(x) == 0 }

// Trimmed is x at the least scale that keeps its value.
func (x Number) Trimmed() Number {
	if x.isSmall() {
		for x.scale > 0 && x.small%10 == 0 {
			x.small, x.scale = x.small/10, x.scale-1
		}
		return x
	}
	digits := x.appendDigits(nil)
	zeros := int32(len(digits) - len(trimZeros(digits)))
	return x.Trunc(max(x.scale-zeros, 0))
}
