package datetime

import "strings"

// Unit is a unit of an interval, or a field that can be extracted from a time.
type Unit uint8

// The units, the lengths of time first and in order.
const (
	NoUnit Unit = iota
	UnitMicrosecond
	UnitMillisecond
	UnitSecond
	UnitMinute
	UnitHour
	UnitDay
	UnitWeek
	UnitMonth
	UnitQuarter
	UnitYear
	UnitDecade
	UnitCentury
	UnitMillennium
	UnitZone
	UnitZoneHour
	UnitZoneMinute
	UnitEpoch
	UnitJulian
	UnitDayOfWeek
	UnitISODayOfWeek
	UnitDayOfYear
	UnitISOYear
	// UnitOther is a word such as "now" that PostgreSQL takes for a field, though no type has it.
	UnitOther
)

// Micros is the length of a unit up to a week, and 0 for the others.
func (u Unit) Micros() int64 { return unitMicros[u] }

// Months is the length of a unit from a month to a millennium, and 0 for the others.
func (u Unit) Months() int64 { return unitMonths[u] }

var (
	unitMicros = [UnitOther + 1]int64{
		UnitMicrosecond: 1, UnitMillisecond: Millisecond, UnitSecond: Second,
		UnitMinute: Minute, UnitHour: Hour, UnitDay: Day, UnitWeek: 7 * Day,
	}
	unitMonths = [UnitOther + 1]int64{
		UnitMonth: 1, UnitQuarter: 3, UnitYear: 12, UnitDecade: 120, UnitCentury: 1200, UnitMillennium: 12000,
	}
)

// Only so many letters of a keyword count.
const keywordLength = 10

var unitNames = bySpelling(map[Unit]string{
	UnitMicrosecond: "us usec usecs usecond useconds microsecon",
	UnitMillisecond: "ms msec msecs msecond mseconds millisecon",
	UnitSecond:      "s sec secs second seconds",
	UnitMinute:      "m min mins minute minutes",
	UnitHour:        "h hr hrs hour hours",
	UnitDay:         "d day days",
	UnitWeek:        "w week weeks",
	UnitMonth:       "mon mons month months",
	UnitQuarter:     "qtr quarter",
	UnitYear:        "y yr yrs year years",
	UnitDecade:      "dec decs decade decades",
	UnitCentury:     "c cent century centuries",
	UnitMillennium:  "mil mils millennia millennium",
	UnitZone:        "timezone",
	UnitZoneHour:    "timezone_h",
	UnitZoneMinute:  "timezone_m",
})

func bySpelling[T comparable](spellings map[T]string) map[string]T {
	index := map[string]T{}
	for meaning, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			index[word] = meaning
		}
	}
	return index
}

// UnitNamed reads a unit as date_trunc and intervals spell it, or gives NoUnit.
func UnitNamed(name string) Unit {
	return unitNames[lower(name[:min(len(name), keywordLength)])]
}

// FieldNamed reads a field as extract spells it, or gives NoUnit.
func FieldNamed(name string) Unit {
	if unit := UnitNamed(name); unit != NoUnit {
		return unit
	}
	switch k := keywords[lower(name)]; k.kind {
	case labelWord:
		return Unit(k.value)
	case epochWord:
		return UnitEpoch
	case infinityWord, nowWord, relativeDayWord, midnightWord:
		return UnitOther
	}
	return NoUnit
}
