package temporal

import (
	"fmt"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// DuckDB's functions for the calendar's fields that it numbers as PostgreSQL does.
var duckDBFields = map[datetime.Unit]string{
	datetime.UnitDay: "day", datetime.UnitWeek: "week", datetime.UnitMonth: "month", datetime.UnitQuarter: "quarter",
	datetime.UnitDayOfWeek: "dayofweek", datetime.UnitISODayOfWeek: "isodow", datetime.UnitDayOfYear: "dayofyear",
}

// fieldInDuckDB is clockField, dateField or stampField of a finite $2, or "".
func fieldInDuckDB(t types.Type, unit datetime.Unit, zone *datetime.Zone) string {
	offset, fixed := fixedOffset(t, zone)
	clock, calendar := floorMod(plus("$2", offset), datetime.Day), "make_timestamp("+plus("$2", offset)+")"
	switch t.Kind {
	case types.KindInterval:
		return ""
	case types.KindTime:
		clock = "$2"
	case types.KindDate:
		calendar = "DATE '1970-01-01' + $2"
	}
	switch {
	case unit == datetime.UnitEpoch && t.Kind == types.KindDate:
		return "(CAST($2 AS BIGINT) * 86400)"
	case unit == datetime.UnitEpoch:
		return "$2"
	case !fixed:
		return ""
	case unit == datetime.UnitHour:
		return fmt.Sprintf("(%s // %d)", clock, datetime.Hour)
	case unit == datetime.UnitMinute:
		return fmt.Sprintf("(%s // %d %% 60)", clock, datetime.Minute)
	case unit < datetime.UnitMinute:
		return floorMod(plus("$2", offset), datetime.Minute)
	case unit == datetime.UnitYear:
		return fmt.Sprintf("(year(%s) - CAST(year(%[1]s) <= 0 AS BIGINT))", calendar)
	case duckDBFields[unit] != "":
		return duckDBFields[unit] + "(" + calendar + ")"
	}
	return ""
}

// whenFinite gives a field's value for a finite $2, and for an infinite one what is given if the field grows.
func whenFinite(t types.Type, unit datetime.Unit, value, infinite string) string {
	switch {
	case t.Kind == types.KindTime:
		return value
	case !grows(unit):
		return fmt.Sprintf("CASE WHEN %s THEN %s END", isFinite("$2", t), value)
	}
	return fmt.Sprintf("CASE WHEN %s THEN %s WHEN $2 IS NOT NULL THEN %s END", isFinite("$2", t), value, infinite)
}

// lastPlace is 1 in the last of so many decimal places.
func lastPlace(scale int32) string { return "0." + strings.Repeat("0", int(scale)-1) + "1" }

func extractInDuckDB(t types.Type) function.Form {
	return func(args []*tree.Expr, result types.Type, zone *datetime.Zone) string {
		unit, ok := constantField(t, args[0])
		value := fieldInDuckDB(t, unit, zone)
		if !ok || value == "" || !result.Sized {
			return ""
		}
		if result.Scale > 0 {
			value = fmt.Sprintf("CAST(%s AS DECIMAL(%d,0)) * %s", value, result.Size, lastPlace(result.Scale))
		}
		return whenFinite(t, unit, fmt.Sprintf("CAST(%s AS DECIMAL(%d,%d))", value, result.Size, result.Scale), raise(errInfiniteNumber))
	}
}

func datePartInDuckDB(t types.Type) function.Form {
	// A date must be checked against the range of timestamps, which Go does.
	if t.Kind == types.KindDate {
		return nil
	}
	return func(args []*tree.Expr, _ types.Type, zone *datetime.Zone) string {
		unit, ok := constantField(t, args[0])
		n := fieldInDuckDB(t, unit, zone)
		if !ok || n == "" {
			return ""
		}
		value := "CAST(" + n + " AS DOUBLE)"
		switch unit {
		case datetime.UnitMillisecond:
			value = fmt.Sprintf("%s // 1000000 * 1000 + CAST(%[1]s %% 1000000 AS DOUBLE) / 1e3", n)
		case datetime.UnitSecond:
			value = fmt.Sprintf("%s // 1000000 + CAST(%[1]s %% 1000000 AS DOUBLE) / 1e6", n)
		case datetime.UnitEpoch:
			value += " / 1e6"
		}
		return whenFinite(t, unit, value, "sign($2) * CAST('infinity' AS DOUBLE)")
	}
}

func extractInPostgres(t types.Type) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		const call = "pg_catalog.extract($1, $2)"
		unit, ok := constantField(t, args[0])
		switch {
		case !ok:
			return ""
		case !grows(unit) || t.Is(types.KindTime, types.KindInterval):
			return call
		// The way through bigint raises 0A000 for an infinity.
		case fieldScale(t, unit) == 0:
			return "CAST(CAST(" + call + " AS bigint) AS numeric)"
		}
		return "CAST(" + call + " * 1000000 AS bigint) * 0.000001"
	}
}
