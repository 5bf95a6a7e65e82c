package duckdb

import (
	"fmt"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// exactDigits is how many decimal digits a double holds exactly.
const exactDigits = 15

// castForm is the template of a cast that DuckDB makes exactly, or "". The result is then
// cast to its physical type, so "$1" stands for DuckDB's own cast. $2 is the cast in Go.
func castForm(from, to types.Type, zone *datetime.Zone) string {
	source, target := PhysicalOf(from), PhysicalOf(to)
	toText := to.Is(types.KindText, types.KindVarchar) && !to.Sized
	switch {
	case source.Storage == Packed:
	case from.Is(types.KindBpchar) && toText:
		return "rtrim($1, ' ')"
	case from.Is(types.KindText, types.KindVarchar, types.KindName, types.KindJSON, types.KindJSONB, types.KindBool) && toText,
		from.Is(types.KindText, types.KindVarchar, types.KindBpchar) && to.Is(types.KindBpchar) && !to.Sized,
		from.Is(types.KindBool) && to.Is(types.KindInt4), from.Is(types.KindInt4) && to.Is(types.KindBool),
		from.IsInteger() && (toText || to.IsInteger() || to.IsFloat() || target.Storage == Decimal),
		from.Is(types.KindFloat4) && to.IsFloat(),
		source.Storage == Decimal && target.Storage == Decimal && target.Scale >= source.Scale:
		return "$1"
	case source.Storage == Decimal && to.Is(types.KindFloat8):
		if source.Precision <= exactDigits {
			return "$1"
		}
		return "CAST($1 AS VARCHAR)"
	case source.Storage == Decimal && to.IsInteger():
		return "CAST($1 AS HUGEINT)"
	case from.IsFloat() && to.IsInteger(): // DuckDB checks the range before it rounds
		return "CASE WHEN abs($1) < 9e18 THEN CAST($1 AS BIGINT) ELSE $2 END"
	default:
		return timeCastForm(from, to, zone)
	}
	return ""
}

// timeCastForm leaves to Go the zones that change, and the values near or at the infinities.
func timeCastForm(from, to types.Type, zone *datetime.Zone) string {
	if to.Sized {
		return ""
	}
	isStamp := func(t types.Type) bool { return t.Is(types.KindTimestamp, types.KindTimestamptz) }
	if isStamp(from) && from.SameKind(to) {
		return "$1"
	}
	var shift int64
	if fromZoned := from.Is(types.KindTimestamptz); fromZoned || to.Is(types.KindTimestamptz) {
		seconds, fixed := zone.Fixed()
		if !fixed {
			return ""
		}
		if shift = int64(seconds) * 1e6; !fromZoned {
			shift = -shift
		}
	}
	const ordinary = "CASE WHEN $1 BETWEEN 1000000000000 AND 9000000000000000000 THEN %s ELSE $2 END"
	shifted := fmt.Sprintf("($1 + (%d))", shift)
	switch {
	case isStamp(from) && isStamp(to) && shift == 0:
		return "$1"
	case isStamp(from) && isStamp(to):
		return fmt.Sprintf(ordinary, shifted)
	case isStamp(from) && to.Is(types.KindDate):
		return fmt.Sprintf(ordinary, fmt.Sprintf("%s // %d", shifted, datetime.Day))
	case isStamp(from) && to.Is(types.KindTime):
		return fmt.Sprintf(ordinary, fmt.Sprintf("%s %% %d", shifted, datetime.Day))
	case from.Is(types.KindDate) && isStamp(to):
		return fmt.Sprintf("CASE WHEN $1 BETWEEN -2000000 AND 100000000 THEN CAST($1 AS BIGINT) * %d + (%d) ELSE $2 END", datetime.Day, shift)
	}
	return ""
}
