package temporal

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func truncations() []*function.Function {
	inZone := &function.Function{
		Name: "date_trunc", Args: function.Of(types.Text, types.Timestamptz, types.Text), Result: types.Timestamptz,
		Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
			if !datetime.FiniteTimestamp(args[1].Int()) {
				return args[1], nil
			}
			zone, err := zoneArg(c, args[2], datetime.LookupZone)
			if err != nil {
				return types.Null, err
			}
			return truncateStamp(c, args, types.Timestamptz, zone.Whole())
		},
		DuckDB: func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
			offset, fixed := constantOffset(args[2])
			return truncateForm(args[0], offset, fixed)
		},
		Rises: func(args []*tree.Expr, at int, _ *datetime.Zone) bool {
			if at != 1 {
				return false
			}
			zone, err := datetime.LookupZone(args[2].Value.Str())
			return err == nil && truncatesInOrder(args[0], zone.Whole())
		},
	}
	entries := bothStamps(func(t types.Type) []*function.Function {
		return asInUTC(t, &function.Function{
			Name: "date_trunc", Args: function.Of(types.Text, t), Result: t,
			Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
				return truncateStamp(c, args, t, zoneOf(t, c.Zone))
			},
			DuckDB: func(args []*tree.Expr, _ types.Type, zone *datetime.Zone) string {
				offset, fixed := fixedOffset(t, zone)
				return truncateForm(args[0], offset, fixed)
			},
			Rises: func(args []*tree.Expr, at int, zone *datetime.Zone) bool {
				return at == 1 && truncatesInOrder(args[0], zoneOf(t, zone))
			},
		})
	})
	return append(append(entries, inZone), function.AsInPostgres(&function.Function{
		Name: "date_trunc", Args: function.Of(types.Text, types.Interval), Result: types.Interval,
		Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
			unit := unitArg(c, args[0], datetime.UnitNamed)
			if unit == datetime.NoUnit || unit == datetime.UnitWeek || unit > datetime.UnitMillennium {
				return types.Null, unitError(args[0], unit, types.Interval)
			}
			return types.NewInterval(args[1].Interval().Truncate(unit)), nil
		},
	})...)
}

func truncateStamp(c *function.Call, args []types.Value, t types.Type, zone *datetime.Zone) (types.Value, error) {
	n, unit := args[1].Int(), unitArg(c, args[0], datetime.UnitNamed)
	switch {
	case !datetime.FiniteTimestamp(n):
		return args[1], nil
	case unit == datetime.NoUnit || unit > datetime.UnitMillennium:
		return types.Null, unitError(args[0], unit, t)
	case unit < datetime.UnitDay:
		// Keeping the offset keeps the two halves of a repeated hour apart.
		return intResult(datetime.CheckTimestamp(n - datetime.FloorMod(zone.ToLocal(n), unit.Micros())))
	}
	date := datetime.TimestampToDate(zone.ToLocal(n))
	if unit == datetime.UnitWeek {
		date = datetime.Monday(date)
	} else if unit > datetime.UnitWeek {
		date = calendarGrid(unit).floorDate(date)
	}
	return intResult(zone.Join(date, 0))
}

func truncatesInOrder(name *tree.Expr, zone *datetime.Zone) bool {
	unit := datetime.UnitNamed(name.Value.Str())
	return unit != datetime.NoUnit && zone.TruncatesInOrder(min(unit, datetime.UnitDay).Micros())
}

// calendarGrid is the grid of a unit that is whole months. Centuries and millennia start with the year 1.
func calendarGrid(unit datetime.Unit) grid {
	if unit >= datetime.UnitCentury {
		return grid{width: unit.Months(), origin: 12}
	}
	return grid{width: unit.Months()}
}

func truncateForm(name *tree.Expr, offset int64, fixed bool) string {
	if !fixed || !isConstant(name) {
		return ""
	}
	switch unit := datetime.UnitNamed(name.Value.Str()); {
	case unit.Micros() != 0:
		return grid{width: unit.Micros(), origin: monday - offset}.form("$2", datetime.MaxTimestamp)
	case unit.Months() != 0:
		return calendarGrid(unit).monthForm("$2", offset)
	}
	return ""
}
