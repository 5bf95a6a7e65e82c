package arithmetic

import (
	"math"
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

const radiansPerDegree = math.Pi / 180

var errDomain = pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")

func trigonometry() []*entry {
	within := func(outside func(float64) bool, condition string) func(string, func(float64) float64, bool) []*entry {
		return func(name string, op func(float64) float64, inDuckDB bool) []*entry {
			f := partial(func(x float64) (float64, error) {
				if outside(x) {
					return 0, errDomain
				}
				return op(x), nil
			}, name+"($1)", guard{condition, errDomain})
			if !inDuckDB {
				f.DuckDB = nil
			}
			return named(f, name)
		}
	}
	ofAngle := within(infinite[float64], "isinf($1)")
	ofRatio := within(func(x float64) bool { return math.Abs(x) > 1 }, "abs($1) > 1 AND NOT isnan($1)")
	ofAny := func(name string, op func(float64) float64, duckdb string) []*entry {
		return named(total(types.Float8, op, duckdb), name)
	}
	ofTwo := func(name string, op func(y, x float64) float64, duckdb string) *entry {
		return &entry{
			Name: name, Args: function.Of(types.Float8, types.Float8), Result: types.Float8, Safe: true, DuckDB: function.Always(duckdb),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return types.NewFloat(op(args[0].Float(), args[1].Float())), nil
			},
		}
	}
	const perDegree = "CAST('0.017453292519943295' AS DOUBLE)"
	toDegrees := func(x float64) (float64, error) { return divideFloats(x, radiansPerDegree) }
	toRadians := func(x float64) (float64, error) { return multiplyFloats(x, radiansPerDegree) }
	return slices.Concat(
		ofAngle("sin", sin, true), ofAngle("cos", cos, true), ofAngle("tan", tan, true),
		ofAngle("cot", func(x float64) float64 { return 1 / tan(x) }, false),
		ofRatio("asin", asin, true), ofRatio("acos", acos, true), ofAny("atan", atan, "atan($1)"),

		ofAngle("sind", sind, false), ofAngle("cosd", cosd, false),
		ofAngle("tand", func(x float64) float64 { return ratio(x, sinQuadrant, cosQuadrant) }, false),
		ofAngle("cotd", func(x float64) float64 { return ratio(x, cosQuadrant, sinQuadrant) }, false),
		ofRatio("asind", asind, false), ofRatio("acosd", acosd, false),
		ofAny("atand", func(x float64) float64 { return atan(x) / atan1 * 45 }, ""),

		ofAny("sinh", sinh, ""), ofAny("cosh", cosh, ""), ofAny("tanh", tanh, ""), ofAny("asinh", asinh, ""),
		within(func(x float64) bool { return x < 1 }, "")("acosh", acosh, false), ofRatio("atanh", atanh, false),

		named(partial(toDegrees, "$1 / "+perDegree, rangeGuards("$1 / "+perDegree, "isfinite($1)")[0]), "degrees"),
		named(partial(toRadians, "$1 * "+perDegree, rangeGuards("$1 * "+perDegree, "$1 <> 0")[1]), "radians"),
		[]*entry{
			ofTwo("atan2", atan2, "atan2($1, $2)"),
			ofTwo("atan2d", func(y, x float64) float64 { return atan2(y, x) / atan1 * 45 }, ""),
			{
				Name: "pi", Result: types.Float8, Safe: true, DuckDB: function.Always("pi()"),
				Eval: func(*function.Call, []types.Value) (types.Value, error) { return types.NewFloat(math.Pi), nil },
			},
		},
	)
}

// The functions of degrees divide by these, so that 30, 45 and 60 degrees come out exact.
var (
	sin30     = sin(radians(30))
	versine60 = 1 - cos(radians(60))
	asinHalf  = asin(0.5)
	acosHalf  = acos(0.5)
	atan1     = atan(1)
)

func radians(degrees float64) float64 { return degrees * radiansPerDegree }

// sinQuadrant and cosQuadrant take from 0 to 90 degrees.
func sinQuadrant(x float64) float64 {
	if x > 30 {
		return cosQuadrant(90 - x)
	}
	return sin(radians(x)) / sin30 / 2
}

func cosQuadrant(x float64) float64 {
	if x > 60 {
		return sinQuadrant(90 - x)
	}
	return 1 - (1-cos(radians(x)))/versine60/2
}

// fold reflects an angle into the first quadrant, and gives the signs that its sine and cosine had.
func fold(x float64) (angle, sinSign, cosSign float64) {
	angle, sinSign, cosSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sinSign = -angle, -1
	}
	if angle > 180 {
		angle, sinSign = 360-angle, -sinSign
	}
	if angle > 90 {
		angle, cosSign = 180-angle, -1
	}
	return angle, sinSign, cosSign
}

func sind(x float64) float64 {
	angle, sign, _ := fold(x)
	return sign * sinQuadrant(angle)
}

func cosd(x float64) float64 {
	angle, _, sign := fold(x)
	return sign * cosQuadrant(angle)
}

// ratio is the tangent or the cotangent, which is never minus zero.
func ratio(x float64, above, below func(float64) float64) float64 {
	angle, sinSign, cosSign := fold(x)
	if r := above(angle) / below(angle) / (above(45) / below(45)); r != 0 {
		return sinSign * cosSign * r
	}
	return 0
}

// The conversions in asind and acosd keep a multiplication from being fused with what follows.
func asind(x float64) float64 {
	switch {
	case x < 0:
		return -asind(-x)
	case x > 0.5:
		return 90 - float64(acosd(x))
	}
	return asin(x) / asinHalf * 30
}

func acosd(x float64) float64 {
	if x > 0.5 {
		return acos(x) / acosHalf * 60
	}
	return 90 - float64(asind(x))
}
