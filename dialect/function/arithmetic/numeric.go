package arithmetic

import (
	"math/big"
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

type number = numeric.Number

func numerics() []*entry {
	ten := numeric.FromInt(10)
	return slices.Concat(
		named(sized(ofNumbers(number.Add), sumShape, additiveForm("+")), "+"),
		named(sized(ofNumbers(number.Sub), sumShape, additiveForm("-")), "-"),
		named(sized(ofNumbers(number.Mul), productShape, productForm), "*"),
		named(sized(ofNumbers(number.Mod), remainderShape, remainderForm), "%", "mod"),
		named(ofNumbers(number.Div), "/"),
		named(ofNumbers(number.Quo), "div"),
		named(ofNumbers(number.Pow), "^", "pow", "power"),
		named(ofNumbers(func(base, x number) (number, error) { return x.Log(base) }), "log"),
		named(ofNumbers(func(x, y number) (number, error) { return x.GCD(y), nil }), "gcd"),
		named(ofNumbers(leastCommonMultiple), "lcm"),

		named(sized(*unaryPlus(types.Numeric), sameShape, callForm("")), "+"),
		named(sized(exact(number.Neg), sameShape, callForm("-")), "-"),
		named(sized(exact(number.Abs), sameShape, callForm("abs")), "@", "abs"),
		named(sized(exact(func(x number) number { return numeric.FromInt(int64(x.Sign())) }), signShape, callForm("sign")), "sign"),
		named(sized(ofNumber(number.Ceil), roundedShape, roundingForm("ceil")), "ceil", "ceiling"),
		named(sized(ofNumber(number.Floor), roundedShape, roundingForm("floor")), "floor"),
		rounders("round", number.Round),
		rounders("trunc", number.Trunc),
		named(exact(number.Trimmed), "trim_scale"),
		named(ofNumber(number.Sqrt), "sqrt"),
		named(ofNumber(number.Exp), "exp"),
		named(ofNumber(number.Ln), "ln"),
		named(ofNumber(func(x number) (number, error) { return x.Log(ten) }), "log", "log10"),
		[]*entry{
			scaleOf("scale", func(x number) number { return x }),
			scaleOf("min_scale", number.Trimmed),
			{Name: "factorial", Args: function.Of(types.Int8), Result: types.Numeric, Eval: factorial},
		},
	)
}

func ofNumber(op func(number) (number, error)) entry {
	return entry{
		Args: function.Of(types.Numeric), Result: types.Numeric,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			x, err := op(args[0].Numeric())
			return types.NewNumeric(x), err
		},
	}
}

func exact(op func(number) number) entry {
	f := ofNumber(func(x number) (number, error) { return op(x), nil })
	f.Safe = true
	return f
}

func ofNumbers(op func(x, y number) (number, error)) entry {
	return entry{
		Args: function.Of(types.Numeric, types.Numeric), Result: types.Numeric,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			x, err := op(args[0].Numeric(), args[1].Numeric())
			return types.NewNumeric(x), err
		},
	}
}

// rounders gives a function that rounds to a whole number, and one that takes a scale.
func rounders(name string, op func(number, int32) number) []*entry {
	whole := ofNumber(func(x number) (number, error) { return op(x, 0).Checked() })
	scaled := entry{
		Args: function.Of(types.Numeric, types.Int4), Result: types.Numeric,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			x, err := op(args[0].Numeric(), int32(min(args[1].Int(), numeric.MaxScale))).Checked()
			return types.NewNumeric(x), err
		},
	}
	return slices.Concat(
		named(sized(whole, roundedShape, roundingForm(name)), name),
		named(sized(scaled, roundedShape, roundingForm(name)), name),
	)
}

func scaleOf(name string, prepare func(number) number) *entry {
	return &entry{
		Name: name, Args: function.Of(types.Numeric), Result: types.Int4, Safe: true,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return types.NewInt(int64(prepare(args[0].Numeric()).Scale())), nil
		},
	}
}

func leastCommonMultiple(x, y number) (number, error) {
	divisor := x.GCD(y)
	if divisor.Sign() == 0 {
		return divisor, nil
	}
	times, err := x.Quo(divisor)
	if err != nil {
		return times, err
	}
	multiple, err := times.Mul(y)
	return multiple.Abs().Round(divisor.Scale()), err
}

func factorial(_ *function.Call, args []types.Value) (types.Value, error) {
	const greatestThatFits = 32177
	switch n := args[0].Int(); {
	case n < 0:
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > greatestThatFits:
		return types.Null, numeric.ErrOverflow
	default:
		return types.NewNumeric(numeric.FromBig(new(big.Int).MulRange(1, n), 0)), nil
	}
}
