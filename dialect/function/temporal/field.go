package temporal

import (
	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// hasField reports whether a field can be extracted from a type.
func hasField(t types.Type, unit datetime.Unit) bool {
	switch {
	case unit == datetime.NoUnit || unit == datetime.UnitOther:
		return false
	case unit == datetime.UnitEpoch:
		return true
	case t.Kind == types.KindTime:
		return unit < datetime.UnitDay
	case t.Kind == types.KindInterval:
		return unit <= datetime.UnitMillennium && unit != datetime.UnitWeek
	case isZoneField(unit):
		return t.Kind == types.KindTimestamptz
	}
	return t.Kind != types.KindDate || unit >= datetime.UnitDay
}

func isZoneField(unit datetime.Unit) bool {
	return unit == datetime.UnitZone || unit == datetime.UnitZoneHour || unit == datetime.UnitZoneMinute
}

// grows reports whether a field rises with time, and so is infinite at infinity. The others are NULL there.
func grows(unit datetime.Unit) bool {
	return datetime.UnitYear <= unit && unit <= datetime.UnitMillennium ||
		unit == datetime.UnitEpoch || unit == datetime.UnitJulian || unit == datetime.UnitISOYear
}

// fieldScale is how many digits of what the functions below give are after the point.
func fieldScale(t types.Type, unit datetime.Unit) int32 {
	switch {
	case unit == datetime.UnitMillisecond:
		return 3
	case unit == datetime.UnitSecond, unit == datetime.UnitEpoch && t.Kind != types.KindDate:
		return 6
	}
	return 0
}

func clockField(micros int64, unit datetime.Unit) int64 {
	switch unit {
	case datetime.UnitEpoch:
		return micros
	case datetime.UnitHour:
		return micros / datetime.Hour
	case datetime.UnitMinute:
		return micros / datetime.Minute % 60
	}
	return micros % datetime.Minute
}

func dateField(date int64, unit datetime.Unit) int64 {
	year, month, day := datetime.Civil(date)
	switch unit {
	case datetime.UnitDay:
		return day
	case datetime.UnitMonth:
		return month
	case datetime.UnitQuarter:
		return (month + 2) / 3
	case datetime.UnitDecade:
		return datetime.FloorDiv(year, 10)
	case datetime.UnitWeek:
		_, week := datetime.ISOWeek(date)
		return week
	case datetime.UnitISOYear:
		year, _ = datetime.ISOWeek(date)
		return skipZero(year)
	case datetime.UnitDayOfWeek:
		return datetime.Weekday(date)
	case datetime.UnitISODayOfWeek:
		return date - datetime.Monday(date) + 1
	case datetime.UnitDayOfYear:
		return date - datetime.DateOf(year, 1, 1) + 1
	case datetime.UnitJulian:
		return date + datetime.Julian1970
	case datetime.UnitEpoch:
		return date * (datetime.Day / datetime.Second)
	}
	return skipZero(datetime.FloorDiv(year-1, unit.Months()/12) + 1)
}

// skipZero numbers years, centuries and millennia as people do, with -1 just before 1.
func skipZero(n int64) int64 {
	if n <= 0 {
		return n - 1
	}
	return n
}

// stampField leaves out the fraction of a Julian day.
func stampField(n int64, unit datetime.Unit, zone *datetime.Zone) int64 {
	switch unit {
	case datetime.UnitEpoch:
		return n
	case datetime.UnitZone:
		return zone.Offset(n)
	case datetime.UnitZoneHour:
		return zone.Offset(n) / 3600
	case datetime.UnitZoneMinute:
		return zone.Offset(n) / 60 % 60
	}
	date, clock := datetime.Split(zone.ToLocal(n))
	if unit < datetime.UnitDay {
		return clockField(clock, unit)
	}
	return dateField(date, unit)
}

// intervalField gives any field but the epoch, which may not fit.
func intervalField(iv datetime.Interval, unit datetime.Unit) int64 {
	switch months := int64(iv.Months); {
	case unit < datetime.UnitDay:
		return clockField(iv.Micros, unit)
	case unit == datetime.UnitDay:
		return int64(iv.Days)
	case unit == datetime.UnitMonth:
		return months % 12
	case unit == datetime.UnitQuarter:
		return months%12/3 + 1
	default:
		return months / unit.Months()
	}
}

// calendarSeconds are the lengths of an interval's years, months and days, with 365¼ days to a year.
func calendarSeconds(iv datetime.Interval) (years, months, days int64) {
	const day = datetime.Day / datetime.Second
	return int64(iv.Months/12) * (1461 * day / 4), int64(iv.Months%12) * datetime.DaysPerMonth * day, int64(iv.Days) * day
}

func intervalEpoch(iv datetime.Interval) float64 {
	years, months, days := calendarSeconds(iv)
	return float64(iv.Micros)/1e6 + float64(years) + float64(months) + float64(days)
}
