package temporal

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// zoneConversions are AT TIME ZONE.
func zoneConversions() []*function.Function {
	return slices.Concat(
		zoneConversion(types.Timestamptz, types.Timestamp, datetime.TimestamptzToTimestamp, 1),
		zoneConversion(types.Timestamp, types.Timestamptz, datetime.TimestampToTimestamptz, -1),
		[]*function.Function{fromUTC()})
}

// fromUTC is AT TIME ZONE 'UTC' of a timestamp, in a form that is known to change no value, so that plans can see through it.
func fromUTC() *function.Function {
	form := func(sql string) function.Form {
		return func([]*tree.Expr, types.Type, *datetime.Zone) string { return sql }
	}
	return &function.Function{
		Name: "from_utc", Args: function.Of(types.Timestamp), Result: types.Timestamptz, Internal: true, Safe: true, Rises: function.RisesWith(0),
		Eval:   func(_ *function.Call, args []types.Value) (types.Value, error) { return args[0], nil },
		DuckDB: form("$1"), SQLite: form("$1"), Postgres: form("pg_catalog.timezone('UTC', $1)"),
	}
}

// zoneConversion makes one direction, in which the zone's offset is added with the sign.
func zoneConversion(from, to types.Type, convert func(int64, *datetime.Zone) (int64, error), sign int64) []*function.Function {
	byName := &function.Function{
		Name: "timezone", Args: function.Of(types.Text, from), Result: to,
		Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
			if !datetime.FiniteTimestamp(args[1].Int()) {
				return args[1], nil
			}
			zone, err := zoneArg(c, args[0], datetime.LookupZone)
			if err != nil {
				return types.Null, err
			}
			return intResult(convert(args[1].Int(), zone))
		},
		DuckDB: func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
			offset, ok := constantOffset(args[0])
			if !ok {
				return ""
			}
			offset *= sign
			return stampCase("$2", stampBranch("$2", datetime.MinTimestamp-offset, datetime.MaxTimestamp-offset, plus("$2", offset)))
		},
		Postgres: func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
			if offset, ok := constantOffset(args[0]); !ok || offset != 0 {
				return ""
			}
			return "pg_catalog.timezone('UTC', $2)"
		},
	}
	return append(function.AsInPostgres(&function.Function{
		Name: "timezone", Args: function.Of(types.Interval, from), Result: to,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			offset := args[0].Interval()
			if datetime.FiniteTimestamp(args[1].Int()) && (offset.Months != 0 || offset.Days != 0) {
				return types.Null, pgerr.New(pgerr.InvalidParameterValue,
					`interval time zone "%s" must not include months or days`, datetime.AppendInterval(nil, offset))
			}
			return intResult(datetime.UTC.Shift(args[1].Int(), offset.Truncate(datetime.UnitSecond), sign))
		},
	}), byName)
}

// constantOffset is the one offset, in microseconds, of a zone that a constant names.
func constantOffset(name *tree.Expr) (micros int64, ok bool) {
	if !isConstant(name) {
		return 0, false
	}
	zone, err := datetime.LookupZone(name.Value.Str())
	if err != nil {
		return 0, false
	}
	return fixedOffset(types.Timestamptz, zone)
}
