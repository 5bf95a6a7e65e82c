package numeric

import (
	"math"
	"math/big"
	"math/bits"
)

const log10Of2 = math.Ln2 / math.Ln10

// powers holds every power of ten that a uint64 can.
var powers = func() (p [20]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = p[i-1] * 10
	}
	return p
}()

var bigPowers = func() (p [128]*big.Int) {
	p[0] = big.NewInt(1)
	for i := 1; i < len(p); i++ {
		p[i] = new(big.Int).Mul(p[i-1], big.NewInt(10))
	}
	return p
}()

// bigPower is 10^n, which the caller must not change.
func bigPower(n int32) *big.Int {
	if int(n) < len(bigPowers) {
		return bigPowers[n]
	}
	return new(big.Int).Exp(bigPowers[1], big.NewInt(int64(n)), nil)
}

func absolute(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func signed(u uint64, negative bool) int64 {
	if negative {
		return -int64(u)
	}
	return int64(u)
}

func countDigits(u uint64) int32 {
	digits := int32(bits.Len64(u) * 1233 >> 12) // 1233/4096 is just under log10(2)
	if u >= powers[digits] {
		digits++
	}
	return digits
}

// shiftSmall is n * 10^places, if that fits.
func shiftSmall(n int64, places int32) (int64, bool) {
	if places == 0 || n == 0 {
		return n, true
	}
	if int(places) >= len(powers) {
		return 0, false
	}
	hi, lo := bits.Mul64(absolute(n), powers[places])
	return signed(lo, n < 0), hi == 0 && lo <= math.MaxInt64
}

// shiftBig multiplies c by 10^places, in place.
func shiftBig(c *big.Int, places int32) *big.Int {
	if places == 0 {
		return c
	}
	return c.Mul(c, bigPower(places))
}

// shifted has x's coefficient times 10^places, and the given scale.
func (x Number) shifted(places, scale int32) Number {
	if n, ok := shiftSmall(x.small, places); ok && x.isSmall() {
		return Number{small: n, scale: scale}
	}
	return FromBig(shiftBig(x.Coefficient(), places), scale)
}

// alignSmall gives both coefficients at the greater scale, if they fit.
func alignSmall(x, y Number) (a, b int64, scale int32, ok bool) {
	scale = max(x.scale, y.scale)
	a, aFits := shiftSmall(x.small, scale-x.scale)
	b, bFits := shiftSmall(y.small, scale-y.scale)
	return a, b, scale, aFits && bFits && x.isSmall() && y.isSmall()
}

func alignBig(x, y Number) (a, b *big.Int, scale int32) {
	scale = max(x.scale, y.scale)
	return shiftBig(x.Coefficient(), scale-x.scale), shiftBig(y.Coefficient(), scale-y.scale), scale
}

// leadingGroup gives the position and value of the first digit of x in base 10000,
// which is how PostgreSQL holds a numeric and so what its choices of scale depend on.
func (x Number) leadingGroup() (weight int32, group int64) {
	if x.small == 0 {
		return 0, 0
	}
	weight = (x.Digits() - x.scale - 1) >> 2
	return weight, x.leading(x.scale + 4*weight)
}

// leading is the absolute coefficient without its last digits, of which few must be left.
func (x Number) leading(dropped int32) int64 {
	switch {
	case !x.isSmall():
		c := x.Coefficient()
		return c.Quo(c.Abs(c), bigPower(dropped)).Int64()
	case dropped < 0:
		return int64(absolute(x.small) * powers[-dropped])
	}
	return int64(absolute(x.small) / powers[dropped])
}

// chooseScale is the scale of an inexact result whose first digit is near 10^weight.
func chooseScale(weight, atLeast int32) int32 {
	return min(max(minSignificant-weight, atLeast), maxChosenScale)
}
