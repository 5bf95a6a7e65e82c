package types

import (
	"math"
	"slices"

	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
)

// numberRank is a type's place in the order in which numbers convert implicitly, or -1.
func numberRank(t Type) int {
	return slices.Index([]Kind{KindInt2, KindInt4, KindInt8, KindNumeric, KindFloat4, KindFloat8}, t.Kind)
}

// IntegerDigits is the most digits that an integer or a sized numeric has before the point.
func (t Type) IntegerDigits() (digits int32, known bool) {
	if t.IsInteger() {
		_, greatest := t.Range()
		return numeric.FromInt(greatest).Digits(), true
	}
	return t.Size - t.Scale, t.Sized && t.Is(KindNumeric)
}

func numberCast(from, to Type) cast {
	switch {
	case from.Is(KindBool) && to.Is(KindInt4):
		return cast{Explicit, nil, true}
	case from.Is(KindInt4) && to.Is(KindBool):
		return infallible(Explicit, func(v Value) Value { return NewBool(v.n != 0) })
	case from.Is(KindChar) && to.Is(KindInt4):
		return infallible(Explicit, func(v Value) Value { return NewInt(int64(int8(v.char()))) })
	case from.Is(KindInt4) && to.Is(KindChar):
		return cast{Explicit, integerToChar, false}
	case numberRank(from) < 0 || numberRank(to) < 0:
		return cast{}
	case numberRank(from) > numberRank(to):
		digits, known := from.IntegerDigits()
		room, _ := to.IntegerDigits()
		return cast{Assignment, narrower(from, to), known && digits < room}
	case from.Is(KindNumeric):
		return cast{Implicit, numericToFloat(to), from.Sized}
	case from.IsInteger() && to.Is(KindFloat4):
		return infallible(Implicit, func(v Value) Value { return NewFloat(float64(float32(v.n))) })
	case from.IsInteger() && to.Is(KindFloat8):
		return infallible(Implicit, func(v Value) Value { return NewFloat(float64(v.n)) })
	}
	// An integer is held as the numeric of the same value is, and a real as the double precision.
	return cast{Implicit, nil, true}
}

func integerToChar(v Value, _ Context) (Value, error) {
	if v.n != int64(int8(v.n)) {
		return Null, Char.OutOfRange()
	}
	return newChar(byte(v.n)), nil
}

// numericToFloat goes through text, as PostgreSQL does, wherever a shorter way could differ.
func numericToFloat(to Type) Converter {
	parse, double := bareParser(to), to.Is(KindFloat8)
	return func(v Value, c Context) (Value, error) {
		if double {
			if f := v.Numeric().Float64(); (f != 0 || v.n == 0) && !math.IsInf(f, 0) {
				return NewFloat(f), nil
			}
		}
		return parse(v.Numeric().String(), c)
	}
}

func narrower(from, to Type) Converter {
	switch {
	case to.Is(KindFloat4):
		return func(v Value, _ Context) (Value, error) {
			switch f, single := v.Float(), float64(float32(v.Float())); {
			case math.IsInf(single, 0) && !math.IsInf(f, 0):
				return Null, ErrFloatOverflow
			case single == 0 && f != 0:
				return Null, ErrFloatUnderflow
			default:
				return NewFloat(single), nil
			}
		}
	case to.Is(KindNumeric) && from.Is(KindFloat4):
		return func(v Value, _ Context) (Value, error) {
			x, err := numeric.FromFloat32(float32(v.Float()))
			return NewNumeric(x), err
		}
	case to.Is(KindNumeric):
		return func(v Value, _ Context) (Value, error) {
			x, err := numeric.FromFloat(v.Float())
			return NewNumeric(x), err
		}
	}
	least, greatest := to.Range()
	if from.IsFloat() {
		return func(v Value, _ Context) (Value, error) {
			if f := math.RoundToEven(v.Float()); f >= float64(least) && f < -float64(least) {
				return NewInt(int64(f)), nil
			}
			return Null, to.Bare().OutOfRange()
		}
	}
	return func(v Value, _ Context) (Value, error) {
		if n, ok := v.Numeric().Int64(); ok && n >= least && n <= greatest {
			return NewInt(n), nil
		}
		return Null, to.Bare().OutOfRange()
	}
}

func objectCast(from, to Type) cast {
	switch {
	case from.Is(KindInt2, KindInt4) && to.IsObjectID():
		return infallible(Implicit, func(v Value) Value { return NewInt(int64(uint32(v.n))) })
	case from.Is(KindInt8) && to.IsObjectID():
		return cast{Implicit, bigintToOID, false}
	case from.Is(KindText, KindVarchar) && to.Is(KindRegclass):
		return cast{Implicit, func(v Value, c Context) (Value, error) { return objectNamed(KindRegclass, v.s, c) }, false}
	case !from.IsObjectID():
		return cast{}
	case to.Is(KindInt4):
		return infallible(Assignment, func(v Value) Value { return NewInt(int64(int32(v.n))) })
	case to.Is(KindInt8):
		return cast{Assignment, nil, true}
	case to.Is(KindOID) || from.Is(KindOID) && to.IsObjectID():
		return cast{Implicit, nil, true}
	}
	return cast{}
}

func bigintToOID(v Value, _ Context) (Value, error) {
	if v.n != int64(uint32(v.n)) {
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range")
	}
	return v, nil
}
