package types

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"tributary/dialect/datetime"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
)

// fitter applies the modifiers of a type that is not an array. It is nil if there are none.
func fitter(t Type, explicit bool) Converter {
	if !t.Sized {
		return nil
	}
	return sizedFitter(t, explicit)
}

func sizedFitter(t Type, explicit bool) Converter {
	switch t.Kind {
	case KindNumeric:
		return func(v Value, _ Context) (Value, error) { return fitNumeric(v.Numeric(), t.Size, t.Scale) }
	case KindVarchar, KindBpchar:
		return func(v Value, _ Context) (Value, error) { return fitString(v.s, &t, explicit) }
	case KindInterval:
		fields, digits := t.intervalFields(), t.Size
		if digits == anyDigits {
			digits = maxTimeDigits
		}
		return func(v Value, _ Context) (Value, error) {
			iv, err := v.Interval().Restrict(fields, digits)
			return NewInterval(iv), err
		}
	}
	round := datetime.RoundTimestamp
	if t.Kind == KindTime {
		round = datetime.RoundTime
	}
	return func(v Value, _ Context) (Value, error) {
		v.n = round(v.n, t.Size)
		return v, nil
	}
}

// alwaysFits reports whether to's modifiers refuse no value that comes from the other type.
func alwaysFits(from, to Type) bool {
	switch to.Kind {
	case KindNumeric:
		digits, known := from.IntegerDigits()
		if from.Scale > to.Scale {
			digits++ // rounding may carry
		}
		return known && digits <= to.Size-to.Scale
	case KindVarchar, KindBpchar:
		return from.IsString() && from.Sized && from.Size <= to.Size
	}
	return to.Kind != KindInterval
}

func fitNumeric(x numeric.Number, precision, scale int32) (Value, error) {
	if x = x.Round(scale); x.Digits() <= precision {
		return NewNumeric(x), nil
	}
	bound := "1"
	if precision > scale {
		bound = fmt.Sprintf("10^%d", precision-scale)
	}
	return Null, pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d must round to an absolute value less than %s.", precision, scale, bound)
}

func fitString(s string, t *Type, explicit bool) (Value, error) {
	room := int(t.Size)
	if t.Kind == KindVarchar && len(s) <= room {
		return NewStr(s), nil
	}
	end := 0
	for ; room > 0 && end < len(s); room-- {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	switch {
	case !explicit && unpadded(s[end:]) != "":
		return Null, pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s", *t)
	case t.Kind == KindBpchar:
		return NewStr(s[:end] + strings.Repeat(" ", room)), nil
	}
	return NewStr(s[:end]), nil
}
