// Package datetime is PostgreSQL 15's calendar: dates, times, intervals and time
// zones, read and printed as with DateStyle "ISO, MDY" and IntervalStyle "postgres".
//
// A date is days, and a timestamp microseconds, since 1970-01-01 in the proleptic
// Gregorian calendar; the extremes of int32 and int64 are their infinities.
// PostgreSQL counts from 2000, so its last thirty years of timestamps do not fit.
// Zone rules are compiled in, because every node must give the same answer.
package datetime

// Lengths of time in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

const (
	// Date2000 and Timestamp2000 are 2000-01-01, from which PostgreSQL counts.
	Date2000      int64 = 10957
	Timestamp2000       = Date2000 * Day
	// Julian1970 is the Julian day number of 1970-01-01.
	Julian1970 int64 = 2440588

	// The calendar, weekdays included, repeats every 400 years.
	daysPerCycle = 146097
	// Counting from 0000-03-01 puts each leap day at the end of a year.
	daysSinceMarch0 = 719468
)

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(n, by int64) int64 {
	q := n / by
	if n%by < 0 {
		q--
	}
	return q
}

// FloorMod is what FloorDiv leaves, which is never negative.
func FloorMod(n, by int64) int64 {
	r := n % by
	if r < 0 {
		r += by
	}
	return r
}

// DateOf is the date of a year, month and day. Year 0 is 1 BC.
func DateOf(year, month, day int64) int64 {
	if month -= 3; month < 0 {
		year, month = year-1, month+12
	}
	y := FloorMod(year, 400)
	return FloorDiv(year, 400)*daysPerCycle + y*365 + y/4 - y/100 + (153*month+2)/5 + day - 1 - daysSinceMarch0
}

// Civil is the inverse of DateOf.
func Civil(date int64) (year, month, day int64) {
	date += daysSinceMarch0
	cycle := FloorDiv(date, daysPerCycle)
	d := uint32(date - cycle*daysPerCycle)
	y := (d - d/1460 + d/36524 - d/146096) / 365
	d -= 365*y + y/4 - y/100
	m := (5*d + 2) / 153
	year, month, day = cycle*400+int64(y), int64(m)+3, int64(d-(153*m+2)/5)+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// Split parts a finite timestamp into its date and its time of day.
func Split(timestamp int64) (date, clock int64) {
	return FloorDiv(timestamp, Day), FloorMod(timestamp, Day)
}

// DaysIn is the length of a month.
func DaysIn(year, month int64) int64 {
	switch month {
	case 4, 6, 9, 11:
		return 30
	case 2:
		if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
			return 29
		}
		return 28
	}
	return 31
}

// Weekday is 0 for a Sunday and 6 for a Saturday.
func Weekday(date int64) int64 { return FloorMod(date+4, 7) }

// Monday is the first day of a date's ISO week.
func Monday(date int64) int64 { return date - FloorMod(date+3, 7) }

// ISOWeek numbers a date's week within the year that holds its Thursday.
func ISOWeek(date int64) (year, week int64) {
	thursday := Monday(date) + 3
	year, _, _ = Civil(thursday)
	return year, (thursday-DateOf(year, 1, 1))/7 + 1
}

// AddMonths moves a date by whole months, stopping at the end of a shorter month.
func AddMonths(date, months int64) int64 {
	year, month, day := Civil(date)
	months += year*12 + month - 1
	year, month = FloorDiv(months, 12), FloorMod(months, 12)+1
	return DateOf(year, month, min(day, DaysIn(year, month)))
}
