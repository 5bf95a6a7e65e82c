package types

import (
	"fmt"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
)

const (
	// modifierBase is what PostgreSQL adds to the typmods of strings and numerics.
	modifierBase    = 4
	maxStringLength = 10 << 20
	maxTimeDigits   = 6
	// anyDigits is the Size of an interval type that names its fields but no precision.
	anyDigits = -1
)

var intervalQualifiers = map[datetime.Fields]string{
	datetime.AllFields:   "",
	datetime.YearField:   " year",
	datetime.MonthField:  " month",
	datetime.DayField:    " day",
	datetime.HourField:   " hour",
	datetime.MinuteField: " minute",
	datetime.SecondField: " second",

	datetime.YearField | datetime.MonthField:    " year to month",
	datetime.DayField | datetime.HourField:      " day to hour",
	datetime.HourField | datetime.MinuteField:   " hour to minute",
	datetime.MinuteField | datetime.SecondField: " minute to second",

	datetime.DayField | datetime.HourField | datetime.MinuteField:                        " day to minute",
	datetime.HourField | datetime.MinuteField | datetime.SecondField:                     " hour to second",
	datetime.DayField | datetime.HourField | datetime.MinuteField | datetime.SecondField: " day to second",
}

func (t Type) intervalFields() datetime.Fields {
	if t.Scale == 0 {
		return datetime.AllFields
	}
	return datetime.Fields(t.Scale)
}

func (t Type) intervalQualifier() string {
	if t.Size == anyDigits {
		return intervalQualifiers[t.intervalFields()]
	}
	return fmt.Sprintf("%s(%d)", intervalQualifiers[t.intervalFields()], t.Size)
}

// Modifier is t's typmod, which is -1 if it has no modifiers.
func (t Type) Modifier() int32 {
	if !t.Sized {
		return -1
	}
	switch t.Kind {
	case KindVarchar, KindBpchar:
		return t.Size + modifierBase
	case KindNumeric:
		return t.Size<<16 + t.Scale + modifierBase
	case KindInterval:
		return int32(t.intervalFields())<<16 | t.Size&0xffff
	}
	return t.Size
}

// WithModifier gives t the modifiers that a typmod stands for.
func (t Type) WithModifier(typmod int32) (Type, error) {
	switch t = t.Bare(); {
	case typmod < 0:
		return t, nil
	case t.Kind == KindVarchar || t.Kind == KindBpchar:
		return t.modified([]int32{typmod - modifierBase})
	case t.Kind == KindNumeric:
		typmod -= modifierBase
		return t.modified([]int32{typmod >> 16, typmod << 21 >> 21}) // the scale is 11 bits with a sign
	case t.Kind == KindInterval && typmod&0xffff == 0xffff:
		return t.modified([]int32{typmod >> 16})
	case t.Kind == KindInterval:
		return t.modified([]int32{typmod >> 16, typmod & 0xffff})
	}
	return t.modified([]int32{typmod})
}

func badModifier(format string, args ...any) (Type, error) {
	return Type{}, pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func (t Type) modified(modifiers []int32) (Type, error) {
	if len(modifiers) == 0 {
		return t, nil
	}
	t.Sized, t.Size = true, modifiers[0]
	switch t.Kind {
	case KindNumeric:
		return t.modifiedNumeric(modifiers)
	case KindInterval:
		return t.modifiedInterval(modifiers)
	case KindVarchar, KindBpchar, KindTime, KindTimestamp, KindTimestamptz:
	default:
		return Type{}, pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, t.Kind)
	}
	switch name, isString := strings.TrimPrefix(string(t.Kind), "bp"), t.Element().IsString(); {
	case len(modifiers) > 1:
		return badModifier("invalid type modifier")
	case isString && t.Size < 1:
		return badModifier("length for type %s must be at least 1", name)
	case isString && t.Size > maxStringLength:
		return badModifier("length for type %s cannot exceed %d", name, maxStringLength)
	case t.Size < 0:
		return badModifier("%s(%d) precision must not be negative", strings.ToUpper(name), t.Size)
	case !isString:
		t.Size = min(t.Size, maxTimeDigits)
	}
	return t, nil
}

func (t Type) modifiedNumeric(modifiers []int32) (Type, error) {
	const limit = 1000
	if len(modifiers) > 1 {
		t.Scale = modifiers[1]
	}
	switch {
	case len(modifiers) > 2:
		return badModifier("invalid NUMERIC type modifier")
	case t.Size < 1 || t.Size > limit:
		return badModifier("NUMERIC precision %d must be between 1 and %d", t.Size, limit)
	case t.Scale < -limit || t.Scale > limit:
		return badModifier("NUMERIC scale %d must be between %d and %d", t.Scale, -limit, limit)
	case t.Size > MaxPrecision || t.Scale < 0 || t.Scale > t.Size:
		return Type{}, pgerr.Unsupported("%s", t).
			WithHint("The precision can be at most %d, and the scale from 0 to the precision.", MaxPrecision)
	}
	return t, nil
}

func (t Type) modifiedInterval(modifiers []int32) (Type, error) {
	fields := datetime.Fields(modifiers[0])
	if fields != datetime.AllFields {
		t.Scale = int32(fields)
	}
	switch _, known := intervalQualifiers[fields]; {
	case !known || len(modifiers) > 2:
		return badModifier("invalid INTERVAL type modifier")
	case len(modifiers) == 1 && fields == datetime.AllFields:
		return t.Bare(), nil
	case len(modifiers) == 1:
		t.Size = anyDigits
	case modifiers[1] < 0:
		return badModifier("INTERVAL(%d) precision must not be negative", modifiers[1])
	default:
		t.Size = min(modifiers[1], maxTimeDigits)
	}
	return t, nil
}
