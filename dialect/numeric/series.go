package numeric

import (
	"math"
	"math/big"
)

// precision is how many bits give that many right digits, with enough to spare
// for what the series and their reductions lose.
func precision(digits int32) uint {
	const guard = 128
	return uint(float64(max(digits, 0))/log10Of2) + guard
}

func newFloat(bits uint) *big.Float { return new(big.Float).SetPrec(bits) }

func (x Number) float(bits uint) *big.Float {
	f := newFloat(bits).SetInt(x.Coefficient())
	return f.Quo(f, newFloat(bits).SetInt(bigPower(x.scale)))
}

func rounded(f *big.Float, scale int32) Number {
	c, _ := f.Mul(f, newFloat(f.Prec()).SetInt(bigPower(scale+1))).Int(nil)
	return FromBig(c, scale+1).Round(scale)
}

// reduction is how many leading zero bits an argument is given before a series
// is summed. Each costs a bit of precision, and saves terms.
func reduction(bits uint) int { return int(math.Sqrt(float64(bits))) / 2 }

func negligible(term *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < -int(term.Prec())
}

// floatExp halves x until it is small, sums Taylor's series, and squares the sum as often.
func floatExp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+reduction(x.Prec()), 0)
	bits := x.Prec() + uint(halvings)
	small := newFloat(bits).SetMantExp(x, -halvings)
	sum, term := newFloat(bits).SetInt64(1), newFloat(bits).SetInt64(1)
	for i := 1.0; !negligible(term); i++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), big.NewFloat(i)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// floatLn takes square roots until x is near 1, where ln(x) = 2 atanh((x-1)/(x+1)) converges quickly.
func floatLn(x *big.Float) *big.Float {
	zeros := reduction(x.Prec())
	bits := x.Prec() + uint(zeros)
	x = newFloat(bits).Set(x)
	unit, z, roots := big.NewFloat(1), newFloat(bits), 0
	for z.Sub(x, unit).Sign() != 0 && z.MantExp(nil) > -zeros {
		x.Sqrt(x)
		roots++
	}
	z.Quo(z, x.Add(x, unit))
	sum, square, term := newFloat(bits).Set(z), newFloat(bits).Mul(z, z), newFloat(bits)
	for i := 3.0; !negligible(z); i += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), big.NewFloat(i)))
	}
	return sum.SetMantExp(sum, roots+1)
}

func floatPower(x *big.Float, n int64) *big.Float {
	result := newFloat(x.Prec()).SetInt64(1)
	if n < 0 {
		x.Quo(result, x)
	}
	for rest := absolute(n); rest > 0; rest >>= 1 {
		if rest&1 == 1 {
			result.Mul(result, x)
		}
		x.Mul(x, x)
	}
	return result
}
