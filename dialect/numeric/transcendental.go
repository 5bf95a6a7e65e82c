package numeric

import (
	"math"
	"math/big"

	"tributary/dialect/pgerr"
)

// The errors of roots, logarithms and powers, which the floats share.
var (
	ErrNegativeRoot      = pgerr.New(pgerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	ErrZeroLogarithm     = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero")
	ErrNegativeLogarithm = pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number")
	ErrZeroPower         = pgerr.New(pgerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	ErrComplexPower      = pgerr.New(pgerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")
)

const (
	// log10OfE has the digits with which PostgreSQL estimates a result's size.
	log10OfE = 0.434294481903252
	// PostgreSQL computes e^x for x below maxExponent only.
	maxExponent = 6000
)

// Sqrt is the square root of x, at the scale that PostgreSQL chooses.
func (x Number) Sqrt() (Number, error) {
	weight, _ := x.leadingGroup()
	return x.SqrtAt(chooseScale(2*weight+1, x.scale))
}

// SqrtAt is the square root of x, rounded at a scale that is not negative.
func (x Number) SqrtAt(scale int32) (Number, error) {
	if x.small < 0 {
		return Number{}, ErrNegativeRoot
	}
	c := x.Trunc(2 * (scale + 1)).Coefficient()
	return FromBig(c.Sqrt(c), scale+1).Round(scale), nil
}

// Exp is e to the power of x.
func (x Number) Exp() (Number, error) {
	f := x.Float64()
	weight := int32(max(-2*maxChosenScale, min(f*log10OfE, maxExponent)))
	scale := chooseScale(weight, x.scale)
	return exponential(x.float(precision(weight+scale)), scale)
}

func exponential(x *big.Float, scale int32) (Number, error) {
	switch f, _ := x.Float64(); {
	case f >= maxExponent:
		return Number{}, ErrOverflow
	case f <= -maxExponent:
		return New(0, scale), nil
	}
	return rounded(floatExp(x), scale), nil
}

// Ln is the natural logarithm of x.
func (x Number) Ln() (Number, error) {
	if err := x.checkLogarithm(); err != nil {
		return Number{}, err
	}
	return x.lnAt(chooseScale(x.lnWeight(), x.scale)), nil
}

func (x Number) lnAt(scale int32) Number { return rounded(floatLn(x.float(precision(scale))), scale) }

// Log is the logarithm of x to a base.
func (x Number) Log(base Number) (Number, error) {
	for _, operand := range [...]Number{base, x} {
		if err := operand.checkLogarithm(); err != nil {
			return Number{}, err
		}
	}
	if base.Cmp(one) == 0 {
		return Number{}, ErrDivisionByZero
	}
	baseWeight := base.lnWeight()
	scale := chooseScale(x.lnWeight()-baseWeight, max(x.scale, base.scale))
	bits := precision(scale + 2*max(-baseWeight, 0))
	ln := floatLn(x.float(bits))
	return rounded(ln.Quo(ln, floatLn(base.float(bits))), scale), nil
}

func (x Number) checkLogarithm() error {
	switch {
	case x.small == 0:
		return ErrZeroLogarithm
	case x.small < 0:
		return ErrNegativeLogarithm
	}
	return nil
}

// lnWeight is PostgreSQL's estimate of the position of the first digit of ln(x), for a positive x.
func (x Number) lnWeight() int32 {
	if x.Cmp(New(9, 1)) >= 0 && x.Cmp(New(11, 1)) <= 0 {
		near, _ := x.Sub(one)
		if near.small == 0 {
			return 0
		}
		return near.Digits() - near.scale - 1
	}
	weight, _ := x.leadingGroup()
	twoGroups := x.leading(x.scale + 4*(weight-1))
	return int32(math.Log10(math.Abs(math.Log(float64(twoGroups)) + float64(4*(weight-1))*math.Ln10)))
}

// Pow is x to the power of y.
func (x Number) Pow(y Number) (Number, error) {
	whole := y.isInteger()
	switch n, fits := y.Int64(); {
	case x.small == 0 && y.small < 0:
		return Number{}, ErrZeroPower
	case whole && fits && n == int64(int32(n)):
		return x.wholePower(n, chooseScale(0, x.scale))
	case x.small == 0:
		return New(0, minSignificant), nil
	case x.small > 0:
		return x.realPower(y)
	case !whole:
		return Number{}, ErrComplexPower
	}
	result, err := x.Neg().realPower(y)
	if y.Trunc(0).Coefficient().Bit(0) == 1 {
		result = result.Neg()
	}
	return result, err
}

func (x Number) realPower(y Number) (Number, error) {
	// The result's scale comes from this rough product, so it must be rough in PostgreSQL's way.
	lnWeight := x.lnWeight()
	roughScale := max(8-lnWeight, 0)
	rough := x.lnAt(roughScale).times(y).Round(roughScale).Float64()
	switch {
	case rough > maxExponent+20:
		return Number{}, ErrOverflow
	case rough < -maxExponent-20:
		return New(0, maxChosenScale), nil
	}
	weight := int32(rough * log10OfE)
	scale := chooseScale(weight, max(x.scale, y.scale))
	bits := precision(max(weight+scale, 0) + max(-lnWeight, 0))
	ln := floatLn(x.float(bits))
	return exponential(ln.Mul(ln, y.float(bits)), scale)
}

func (x Number) wholePower(n int64, scale int32) (Number, error) {
	const exactDigits = 20000
	count := big.NewInt(int64(absolute(n)))
	if count.Int64()*int64(max(x.Digits(), x.scale)) <= exactDigits {
		c := x.Coefficient()
		exact := FromBig(c.Exp(c, count, nil), x.scale*int32(count.Int64()))
		if n < 0 {
			return one.DivAt(exact, scale)
		}
		return exact.Round(scale), nil
	}
	if x.small == 0 {
		return New(0, scale), nil
	}
	var mantissa big.Float
	exponent := x.Abs().float(64).MantExp(&mantissa)
	fraction, _ := mantissa.Float64()
	weight := float64(n) * (float64(exponent) + math.Log2(fraction)) * log10Of2
	switch {
	case weight > MaxIntegerDigits+1:
		return Number{}, ErrOverflow
	case weight < float64(-scale-2):
		return New(0, scale), nil
	}
	return rounded(floatPower(x.float(precision(int32(weight)+scale)), n), scale).Checked()
}
