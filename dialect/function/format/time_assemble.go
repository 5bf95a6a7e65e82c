package format

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func toDate(c *function.Call, a []types.Value) (types.Value, error) {
	var r reading
	date, _ := r.assemble(c, a)
	if _, err := datetime.CheckDate(date); err != nil {
		r.fail(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, r.text)
	}
	return types.NewInt(date), r.err
}

func toTimestamp(c *function.Call, a []types.Value) (types.Value, error) {
	var r reading
	date, clock := r.assemble(c, a)
	if r.err != nil {
		return types.Null, r.err
	}
	zone := c.Zone
	if r.zoneSign != 0 {
		zone = datetime.UTC
		clock -= r.zoneSign * (r.fields[zoneHour]*datetime.Hour + r.fields[zoneMinute]*datetime.Minute)
	}
	n, err := zone.Join(date+datetime.FloorDiv(clock, datetime.Day), datetime.FloorMod(clock, datetime.Day))
	if err == nil && r.keptDigits > 0 {
		n, err = datetime.CheckTimestamp(datetime.RoundTimestamp(n, int32(r.keptDigits)))
	}
	return types.NewInt(n), err
}

// assemble reads a[0] by the picture a[1].
func (r *reading) assemble(c *function.Call, a []types.Value) (date, clock int64) {
	memo, err := remember(c, a[1].Str(), parseTimePicture)
	if r.text, r.err = a[0].Str(), err; err != nil {
		return 0, 0
	}
	r.read(memo.picture)
	hour := r.hour()
	date, clock = r.date(), r.clock(hour)
	if !within(r.fields[zoneHour], 0, 15) || !within(r.fields[zoneMinute], 0, 59) {
		r.fail(pgerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, r.text)
	}
	return date, clock
}

func within(n, least, most int64) bool { return least <= n && n <= most }

func (r *reading) require(inRange bool) {
	if !inRange {
		r.fail(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, r.text)
	}
}

// or gives a field, or something else if it was not given.
func (r *reading) or(f field, otherwise int64) int64 {
	if r.fields[f] != 0 {
		return r.fields[f]
	}
	return otherwise
}

func (r *reading) hour() int64 {
	hour := r.or(hour24, r.fields[secondOfDay]/3600)
	if !r.twelveHours {
		return hour
	}
	if !within(hour, 1, 12) {
		r.fail(pgerr.InvalidDatetimeFormat, `hour "%d" is invalid for the 12-hour clock`, hour)
	}
	return hour%12 + 12*r.fields[meridiem]
}

func (r *reading) clock(hour int64) int64 {
	minutes, seconds := r.or(minute, r.fields[secondOfDay]/60%60), r.or(second, r.fields[secondOfDay]%60)
	micros := r.fields[millisecond]*1000 + r.fields[microsecond]
	r.require(within(hour, 0, 23) && within(minutes, 0, 59) && within(seconds, 0, 59) && within(micros, 0, datetime.Second-1))
	return hour*datetime.Hour + minutes*datetime.Minute + seconds*datetime.Second + micros
}

// year counts 1 BC as 0.
func (r *reading) year() int64 {
	sign := 1 - 2*r.fields[era]
	given, hundreds := r.fields[year], sign*r.fields[century]
	switch inCentury := given % 100; {
	case hundreds == 0 || given != 0 && r.yearDigits > 2:
		if given *= sign; given < 0 {
			given++
		}
		return given
	case hundreds < 0 && inCentury == 0:
		return hundreds*100 + 1
	case hundreds < 0:
		return (hundreds+1)*100 - inCentury + 1
	case given == 0:
		return (hundreds-1)*100 + 1
	case inCentury == 0:
		return hundreds * 100
	default:
		return (hundreds-1)*100 + inCentury
	}
}

func isoYearStart(year int64) int64 { return datetime.Monday(datetime.DateOf(year, 1, 4)) }

func (r *reading) date() int64 {
	y, m, d := r.year(), int64(1), int64(1)
	hasYear, yearDay := r.fields[year] != 0 || r.fields[century] != 0, r.fields[dayOfYear]
	if julian := r.fields[julianDay]; julian != 0 {
		y, m, d = datetime.Civil(julian - datetime.Julian1970)
		hasYear = true
	}
	if week := r.fields[weekOfYear]; week != 0 && r.iso {
		weekday := r.or(dayOfWeek, 2) - 2
		if weekday < 0 {
			weekday = 6
		}
		y, m, d = datetime.Civil(isoYearStart(y) + (week-1)*7 + weekday)
	} else if week != 0 {
		yearDay = (week-1)*7 + 1
	}
	if m, d = r.or(month, m), r.or(dayOfMonth, d); r.fields[weekOfMonth] != 0 {
		d = (r.fields[weekOfMonth]-1)*7 + 1
	}
	if yearDay != 0 && (m <= 1 || d <= 1) {
		y, m, d = r.applyDayOfYear(yearDay, y, m, d)
	}
	r.require(within(m, 1, 12) && within(d, 1, 31) && (!hasYear || d <= datetime.DaysIn(y, m)))
	return datetime.DateOf(y, m, d)
}

// applyDayOfYear fills in the month and the day, where they are still the first.
func (r *reading) applyDayOfYear(yearDay, y, m, d int64) (_, _, _ int64) {
	if y == 0 && r.fields[era] == 0 {
		r.fail(pgerr.InvalidDatetimeFormat, "cannot calculate day of year without year information")
	}
	if r.iso {
		return datetime.Civil(isoYearStart(y) + yearDay - 1)
	}
	inMonth := int64(1)
	for ; inMonth <= 12 && yearDay > datetime.DaysIn(y, inMonth); inMonth++ {
		yearDay -= datetime.DaysIn(y, inMonth)
	}
	if m <= 1 {
		m = inMonth
	}
	if d <= 1 {
		d = yearDay
	}
	return y, m, d
}
