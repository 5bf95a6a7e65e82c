package datetime

import "strings"

// posixZone is a specification such as UTC+3 or CET-1CEST,M3.5.0,M10.5.0/3.
type posixZone struct {
	standard, daylight period
	// start and end are nil if there is no daylight-saving time.
	start, end *yearlyChange
}

// yearlyChange is when in each year the clocks change, by the time that they show before it.
type yearlyChange struct {
	date    func(year int64) int64
	seconds int64
}

func (c *yearlyChange) in(year int64, before period) int64 {
	return c.date(year)*secondsPerDay + c.seconds - before.offset
}

// extend writes the rule out for a cycle of the calendar that starts after a year, with a margin at each end.
func (p posixZone) extend(z *Zone, year, after int64) {
	if p.start == nil {
		return
	}
	z.cycleStart, z.repeatsAfter = DateOf(year+2, 1, 1)*secondsPerDay, true
	change := func(second int64, to period) {
		if second > after {
			z.change(second, to)
		}
	}
	for y := year; y <= year+402; y++ {
		start, end := p.start.in(y, p.standard), p.end.in(y, p.daylight)
		if end < start {
			change(end, p.standard)
		}
		change(start, p.daylight)
		if start < end && end < p.start.in(y+1, p.standard) {
			change(end, p.standard)
		}
	}
}

// posixReader reads a specification from the left, and remembers any fault.
type posixReader struct {
	rest string
	bad  bool
}

func parsePOSIX(spec string) (p posixZone, ok bool) {
	r := posixReader{rest: spec}
	// POSIX counts offsets westwards.
	p.standard = period{abbreviation: r.name(), offset: -r.seconds()}
	if r.rest == "" {
		return p, !r.bad
	}
	p.daylight = period{abbreviation: r.name(), offset: p.standard.offset + 3600, daylight: true}
	if r.rest != "" && r.rest[0] != ',' {
		p.daylight.offset = -r.seconds()
	}
	if r.rest == "" {
		r.rest = ",M3.2.0,M11.1.0"
	}
	p.start, p.end = r.change(), r.change()
	return p, !r.bad && r.rest == "" && p.daylight.abbreviation != ""
}

func (r *posixReader) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *posixReader) need(prefix string) {
	if !r.take(prefix) {
		r.bad = true
	}
}

func (r *posixReader) name() (name string) {
	if r.take("<") {
		name, r.rest = span(r.rest, func(c byte) bool { return c != '>' })
		r.need(">")
		return name
	}
	name, r.rest = span(r.rest, func(c byte) bool { return !isDigit(c) && c != ',' && c != '+' && c != '-' })
	return name
}

func (r *posixReader) number(least, most int64) int64 {
	digits, rest := span(r.rest, isDigit)
	n, _, fits := leadingInt32(digits)
	if r.rest = rest; digits == "" || !fits || n < least || n > most {
		r.bad = true
	}
	return n
}

func (r *posixReader) seconds() int64 {
	sign := int64(1)
	if !r.take("+") && r.take("-") {
		sign = -1
	}
	seconds := r.number(0, 7*24-1) * 3600
	if r.take(":") {
		if seconds += r.number(0, 59) * 60; r.take(":") {
			seconds += r.number(0, 60)
		}
	}
	return sign * seconds
}

func (r *posixReader) change() *yearlyChange {
	r.need(",")
	c := &yearlyChange{date: r.date(), seconds: 2 * 3600}
	if r.take("/") {
		c.seconds = r.seconds()
	}
	return c
}

func (r *posixReader) date() func(year int64) int64 {
	switch {
	case r.take("J"):
		// These days are numbered as if no year had a leap day, like those of 1970.
		_, month, day := Civil(r.number(1, 365) - 1)
		return func(year int64) int64 { return DateOf(year, month, day) }
	case r.take("M"):
		month := r.number(1, 12)
		r.need(".")
		week := r.number(1, 5)
		r.need(".")
		weekday := r.number(0, 6)
		return func(year int64) int64 {
			first := DateOf(year, month, 1)
			days := FloorMod(weekday-Weekday(first), 7) + 7*(week-1)
			if days >= DaysIn(year, month) {
				days -= 7
			}
			return first + days
		}
	}
	days := r.number(0, 365)
	return func(year int64) int64 { return DateOf(year, 1, 1) + days }
}
