package arithmetic

import (
	"fmt"

	"tributary/dialect/datetime"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// shape is what is known of every value of a numeric expression: at most so many
// digits before the point, and exactly so many after it.
type shape struct{ whole, scale int32 }

// unbounded has too many digits for a sized type, and so has whatever is computed from it.
var unbounded = shape{numeric.MaxIntegerDigits, numeric.MaxScale}

// DuckDB holds a decimal of up to narrowDigits in 64 bits, and lets a result overflow rather than widen it.
const narrowDigits = 18

func (s shape) typed() types.Type { return types.Decimal(s.whole+s.scale, s.scale) }

func shapeOf(e *tree.Expr) shape {
	if v, ok := constant(e); ok {
		x := v.Numeric()
		return shape{max(x.Digits()-x.Scale(), 0), x.Scale()}
	}
	if whole, known := e.Type.IntegerDigits(); known {
		return shape{whole, e.Type.Scale}
	}
	if e.Op == tree.OpCast && (e.Args[0].Type.IsInteger() || e.Args[0].Type.Is(types.KindNumeric)) {
		return shapeOf(e.Args[0])
	}
	return unbounded
}

func sameShape(args []*tree.Expr) shape { return shapeOf(args[0]) }

func signShape([]*tree.Expr) shape { return shape{1, 0} }

func commonShape(args []*tree.Expr) shape {
	a, b := shapeOf(args[0]), shapeOf(args[1])
	return shape{max(a.whole, b.whole), max(a.scale, b.scale)}
}

func sumShape(args []*tree.Expr) shape {
	common := commonShape(args)
	return shape{common.whole + 1, common.scale}
}

func productShape(args []*tree.Expr) shape {
	a, b := shapeOf(args[0]), shapeOf(args[1])
	return shape{a.whole + b.whole, a.scale + b.scale}
}

func remainderShape(args []*tree.Expr) shape {
	return shape{min(shapeOf(args[0]).whole, shapeOf(args[1]).whole), commonShape(args).scale}
}

// places is the scale that a rounding function is asked for, if that is known.
func places(args []*tree.Expr) (scale int32, known bool) {
	if len(args) == 1 {
		return 0, true
	}
	v, known := constant(args[1])
	return int32(min(v.Int(), numeric.MaxScale)), known
}

func roundedShape(args []*tree.Expr) shape {
	from := shapeOf(args[0])
	switch scale, known := places(args); {
	case !known:
		return unbounded
	case scale < from.scale:
		return shape{from.whole + 1, max(scale, 0)}
	default:
		return shape{from.whole, scale}
	}
}

// decimalForm makes a template from the SQL of the numeric arguments, which are all DECIMALs.
type decimalForm func(operands []string, args []*tree.Expr) string

// sized keeps an entry's result a sized numeric where the digits fit, and then computes it in DuckDB.
func sized(f entry, result func([]*tree.Expr) shape, form decimalForm) entry {
	f.Refine = func(args []*tree.Expr) types.Type { return result(args).typed() }
	f.DuckDB = func(args []*tree.Expr, result types.Type, _ *datetime.Zone) string {
		operands := make([]string, len(args))
		for i, arg := range args {
			t := shapeOf(arg).typed()
			if v, ok := constant(arg); ok && t.Sized {
				operands[i] = decimal("'"+v.Numeric().String()+"'", t)
			} else if arg.Type.Sized {
				operands[i] = fmt.Sprintf("$%d", i+1)
			} else {
				return ""
			}
		}
		if !result.Sized {
			return ""
		}
		return decimal(form(operands, args), result)
	}
	return f
}

// decimal casts a template. It gives none for none, or for a type that DuckDB does not have.
func decimal(template string, t types.Type) string {
	if template == "" || !t.Sized {
		return ""
	}
	return fmt.Sprintf("CAST(%s AS DECIMAL(%d,%d))", template, t.Size, t.Scale)
}

func callForm(name string) decimalForm {
	return func(operands []string, _ []*tree.Expr) string { return name + "(" + operands[0] + ")" }
}

// infix applies an operator after giving both operands one type.
func infix(operands []string, symbol string, t types.Type) string {
	if !t.Sized {
		return ""
	}
	return decimal(operands[0], t) + " " + symbol + " " + decimal(operands[1], t)
}

func additiveForm(symbol string) decimalForm {
	return func(operands []string, args []*tree.Expr) string {
		return infix(operands, symbol, sumShape(args).typed())
	}
}

func productForm(operands []string, args []*tree.Expr) string {
	a, b := shapeOf(args[0]).typed(), shapeOf(args[1]).typed()
	if a.Size+b.Size > narrowDigits && max(a.Size, b.Size) <= narrowDigits {
		return decimal(operands[0], types.Decimal(narrowDigits+1, a.Scale)) + " * " + operands[1]
	}
	return operands[0] + " * " + operands[1]
}

// remainderForm is for a constant divisor, which needs no guard.
func remainderForm(operands []string, args []*tree.Expr) string {
	if v, ok := constant(args[1]); !ok || v.Numeric().Sign() == 0 {
		return ""
	}
	return infix(operands, "%", commonShape(args).typed())
}

func roundingForm(name string) decimalForm {
	return func(operands []string, args []*tree.Expr) string {
		switch scale, known := places(args); {
		case !known || scale < 0:
			return ""
		case scale >= shapeOf(args[0]).scale:
			return operands[0]
		case scale == 0:
			return name + "(" + operands[0] + ")"
		default:
			return fmt.Sprintf("%s(%s, %d)", name, operands[0], scale)
		}
	}
}
