package temporal

import (
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// extractions are extract, which gives an exact numeric, and date_part, which gives a float.
func extractions() []*function.Function {
	var entries []*function.Function
	for _, t := range function.Of(types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval) {
		entries = append(entries, asInUTC(t,
			&function.Function{
				Name: "extract", Args: function.Of(types.Text, t), Result: types.Numeric,
				Eval: extractor(t, true), Refine: extractType(t), DuckDB: extractInDuckDB(t), Postgres: extractInPostgres(t), Rises: epochRises(t),
			},
			&function.Function{
				Name: "date_part", Args: function.Of(types.Text, t), Result: types.Float8,
				Eval: datePart(t), DuckDB: datePartInDuckDB(t), Rises: epochRises(t),
			})...)
	}
	return entries
}

// epochRises leaves out intervals, whose years count 360 days in a comparison and more in an epoch.
func epochRises(t types.Type) function.Rising {
	return func(args []*tree.Expr, at int, _ *datetime.Zone) bool {
		return at == 1 && t.Kind != types.KindInterval && datetime.FieldNamed(args[0].Value.Str()) == datetime.UnitEpoch
	}
}

// datePart reads a date as its midnight, so unlike extract it knows a date's hour.
func datePart(t types.Type) function.Eval {
	if t.Kind != types.KindDate {
		return extractor(t, false)
	}
	ofStamp := extractor(types.Timestamp, false)
	return func(c *function.Call, args []types.Value) (types.Value, error) {
		midnight, err := datetime.DateToTimestamp(args[1].Int())
		if err != nil {
			return types.Null, err
		}
		return ofStamp(c, []types.Value{args[0], types.NewInt(midnight)})
	}
}

func extractor(t types.Type, exact bool) function.Eval {
	isStamp := t.Is(types.KindTimestamp, types.KindTimestamptz)
	return func(c *function.Call, args []types.Value) (types.Value, error) {
		unit, n := unitArg(c, args[0], datetime.FieldNamed), args[1].Int()
		infinite := isStamp && !datetime.FiniteTimestamp(n) || t.Kind == types.KindDate && !datetime.FiniteDate(n)
		switch {
		case isStamp && infinite && isZoneField(unit):
			return types.Null, nil
		case unit == datetime.UnitOther && t.Is(types.KindTime, types.KindInterval):
			return types.Null, unitError(args[0], datetime.NoUnit, t)
		case !hasField(t, unit):
			return types.Null, unitError(args[0], unit, t)
		case infinite && !grows(unit):
			return types.Null, nil
		case infinite && exact:
			return types.Null, errInfiniteNumber
		case infinite:
			return types.NewFloat(math.Copysign(math.Inf(1), float64(n))), nil
		case isStamp && unit == datetime.UnitJulian:
			return julianDay(zoneOf(t, c.Zone).ToLocal(n), exact)
		case isStamp:
			n = stampField(n, unit, zoneOf(t, c.Zone))
		case t.Kind == types.KindDate:
			n = dateField(n, unit)
		case t.Kind == types.KindTime:
			n = clockField(n, unit)
		case unit == datetime.UnitEpoch:
			return intervalSeconds(args[1].Interval(), exact)
		default:
			n = intervalField(args[1].Interval(), unit)
		}
		if exact {
			return types.NewNumeric(numeric.New(n, fieldScale(t, unit))), nil
		}
		return types.NewFloat(floatField(n, unit)), nil
	}
}

// floatField takes PostgreSQL's steps, since each one rounds.
func floatField(n int64, unit datetime.Unit) float64 {
	switch unit {
	case datetime.UnitMillisecond:
		return float64(n/datetime.Second*1000) + float64(n%datetime.Second)/1e3
	case datetime.UnitSecond:
		return float64(n/datetime.Second) + float64(n%datetime.Second)/1e6
	case datetime.UnitEpoch:
		return float64(n) / 1e6
	}
	return float64(n)
}

func julianDay(local int64, exact bool) (types.Value, error) {
	date, clock := datetime.Split(local)
	day := date + datetime.Julian1970
	if !exact {
		return types.NewFloat(float64(day) + floatField(clock, datetime.UnitSecond)/86400), nil
	}
	fraction, err := numeric.FromInt(clock).Div(numeric.FromInt(datetime.Day))
	if err != nil {
		return types.Null, err
	}
	sum, err := fraction.Add(numeric.FromInt(day))
	return types.NewNumeric(sum), err
}

func intervalSeconds(iv datetime.Interval, exact bool) (types.Value, error) {
	if !exact {
		return types.NewFloat(intervalEpoch(iv)), nil
	}
	years, months, days := calendarSeconds(iv)
	sum, err := numeric.New(iv.Micros, 6).Add(numeric.FromInt(years + months + days))
	return types.NewNumeric(sum), err
}

// constantField is the field that a call names, if that is a constant and the type has it.
func constantField(t types.Type, name *tree.Expr) (unit datetime.Unit, ok bool) {
	if !isConstant(name) {
		return datetime.NoUnit, false
	}
	unit = datetime.FieldNamed(name.Value.Str())
	// The scale of a timestamp's Julian day varies.
	return unit, hasField(t, unit) && (unit != datetime.UnitJulian || t.Kind == types.KindDate)
}

func extractType(t types.Type) func(args []*tree.Expr) types.Type {
	return func(args []*tree.Expr) types.Type {
		unit, ok := constantField(t, args[0])
		if !ok {
			return types.Numeric
		}
		// The digits before the point.
		digits := int32(7)
		switch {
		case unit == datetime.UnitEpoch && t.Kind == types.KindInterval:
			digits = 16
		case unit == datetime.UnitEpoch && t.Kind == types.KindDate:
			digits = 15
		case unit == datetime.UnitEpoch:
			digits = 13
		case t.Kind == types.KindInterval, unit == datetime.UnitJulian, unit == datetime.UnitMicrosecond:
			digits = 10
		}
		scale := fieldScale(t, unit)
		return types.Decimal(digits+scale, scale)
	}
}
