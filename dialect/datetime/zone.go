package datetime

import (
	"cmp"
	"slices"
)

// Zone is a time zone. It is immutable.
type Zone struct {
	name string
	// periods[i] lasts until changes[i], in seconds since 1970, and the last one for ever.
	changes []int64
	periods []period
	// A yearly rule is written out for one cycle of the calendar, starting at
	// cycleStart. Later times, or earlier ones too, are folded into that cycle.
	cycleStart               int64
	repeatsAfter, repeatsAll bool
	// source is set if this zone is only what one abbreviation has meant in that one.
	source *Zone
}

// period is a stretch of time with one offset, in seconds east of Greenwich.
type period struct {
	offset       int64
	abbreviation string
	daylight     bool
}

const (
	secondsPerDay   = 86400
	secondsPerCycle = daysPerCycle * secondsPerDay
)

// UTC is the zone that has no offset.
var UTC = fixedZone("UTC", period{abbreviation: "UTC"})

func fixedZone(name string, p period) *Zone { return &Zone{name: name, periods: []period{p}} }

// Name is the zone as SHOW TimeZone prints it.
func (z *Zone) Name() string { return z.name }

// Fixed gives the zone's offset east of Greenwich, if it has only ever had one.
func (z *Zone) Fixed() (offsetSeconds int, ok bool) {
	return int(z.periods[0].offset), len(z.Whole().changes) == 0
}

// Whole is the zone itself or, for an abbreviation such as MSK, the zone that uses it.
func (z *Zone) Whole() *Zone { return cmp.Or(z.source, z) }

// Offset is the seconds by which the zone's clocks are ahead of UTC at a timestamptz.
func (z *Zone) Offset(n int64) int64 { return z.at(n).offset }

// OffsetRange bounds every Offset that the zone has had or will have.
func (z *Zone) OffsetRange() (least, most int64) {
	least, most = z.periods[0].offset, z.periods[0].offset
	for _, p := range z.periods {
		least, most = min(least, p.offset), max(most, p.offset)
	}
	return least, most
}

// TruncatesInOrder reports whether the start of the day, or of a unit of so many microseconds
// that divides it, is never earlier for a later time. It is where clocks go back over such a start.
func (z *Zone) TruncatesInOrder(unit int64) bool {
	if _, fixed := z.Fixed(); fixed || z.source != nil {
		return fixed
	}
	for i, second := range z.changes {
		before, after := (second+z.periods[i].offset)*Second-1, (second+z.periods[i+1].offset)*Second
		if unit == Day && (FloorDiv(after, Day) < FloorDiv(before, Day) || after-before > Day+1) ||
			unit < Day && FloorMod(after, unit) > FloorMod(before, unit)+1 {
			return false
		}
	}
	return true
}

// Abbreviation is what the zone is called at a timestamptz, such as CEST.
func (z *Zone) Abbreviation(n int64) string { return z.at(n).abbreviation }

// IsDaylight reports whether the zone keeps daylight saving time at a timestamptz.
func (z *Zone) IsDaylight(n int64) bool { return z.at(n).daylight }

// ToLocal is the timestamp that the zone's clocks show at a timestamptz. Infinities stay as they are.
func (z *Zone) ToLocal(n int64) int64 {
	if !FiniteTimestamp(n) {
		return n
	}
	return n + z.Offset(n)*Second
}

// FromLocal is the timestamptz at which the zone's clocks show a timestamp. As in
// PostgreSQL, a skipped time is read with the offset from before the change, and
// a repeated one with the offset from after it. Infinities stay as they are.
func (z *Zone) FromLocal(n int64) int64 {
	if !FiniteTimestamp(n) {
		return n
	}
	if z.source != nil {
		return n - z.Offset(z.source.FromLocal(n))*Second
	}
	i := 0
	if len(z.changes) > 0 {
		local := z.fold(FloorDiv(n, Second))
		// Only the first change after a day ago can be near enough to matter.
		if i = z.index(local - secondsPerDay); i < len(z.changes) && local-z.periods[i+1].offset >= z.changes[i] {
			i++
		}
	}
	return n - z.periods[i].offset*Second
}

func (z *Zone) at(n int64) *period {
	if len(z.changes) == 0 {
		return &z.periods[0]
	}
	return &z.periods[z.index(z.fold(FloorDiv(n, Second)))]
}

func (z *Zone) fold(second int64) int64 {
	since := second - z.cycleStart
	if z.repeatsAfter && since >= secondsPerCycle || z.repeatsAll && since < 0 {
		return z.cycleStart + FloorMod(since, secondsPerCycle)
	}
	return second
}

// index finds the period that holds a second.
func (z *Zone) index(second int64) int {
	i, found := slices.BinarySearch(z.changes, second)
	if found {
		i++
	}
	return i
}

// change starts a new period, unless it is no later than the last one or no different.
func (z *Zone) change(second int64, p period) {
	if n := len(z.changes); p != z.periods[n] && (n == 0 || second > z.changes[n-1]) {
		z.changes, z.periods = append(z.changes, second), append(z.periods, p)
	}
}
