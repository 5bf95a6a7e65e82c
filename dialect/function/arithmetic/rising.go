package arithmetic

import (
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// rising is an entry's Rises. A numeric quotient has none: it is rounded at a place that depends on its size.
func rising(f *entry) function.Rising {
	switch binary := len(f.Args) == 2; f.Name {
	case "floor", "ceil", "ceiling", "round", "trunc":
		return function.RisesWith(0)
	case "+", "-", "*", "/":
		if !binary || f.Name == "/" && f.Result.Is(types.KindNumeric) {
			return nil
		}
		commutes, scales := f.Name == "+" || f.Name == "*", f.Name == "*" || f.Name == "/"
		return func(args []*tree.Expr, at int, _ *datetime.Zone) bool {
			finite, positive := classify(args[1-at])
			return (at == 0 || commutes) && finite && (positive || !scales)
		}
	}
	return nil
}

func classify(constant *tree.Expr) (finite, positive bool) {
	switch v := constant.Value; {
	case constant.Type.IsFloat():
		return math.Abs(v.Float()) <= math.MaxFloat64, v.Float() > 0
	case constant.Type.IsInteger():
		return true, v.Int() > 0
	default:
		return true, v.Numeric().Sign() > 0
	}
}
