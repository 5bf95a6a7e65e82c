package datetime

import (
	"math"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
)

// parseInterval reads an interval in PostgreSQL's, the SQL standard's or ISO 8601's style.
func parseInterval(text string) (Interval, error) { return ParseIntervalFields(text, AllFields) }

// ParseIntervalFields reads a value of a type such as INTERVAL DAY TO HOUR, whose
// least field is the unit of a bare number. What is below that field is dropped.
func ParseIntervalFields(text string, fields Fields) (Interval, error) {
	var sum intervalSum
	f := badSyntax
	if tokens, ok := tokenize(text, intervalRoom); ok {
		f = sum.readTokens(tokens, fields)
	}
	if f == badSyntax {
		sum = intervalSum{}
		f = sum.readISO(text)
	}
	if f == fieldOverflow {
		return Interval{}, pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	}
	if f != noFault {
		return Interval{}, f.error("interval", text)
	}
	iv, err := NewInterval(sum.years.Total*12+sum.months.Total, sum.days.Total, sum.micros.Total)
	if err != nil {
		return Interval{}, err
	}
	return iv.Restrict(fields, 6)
}

// intervalSum gathers the quantities in an interval's text.
type intervalSum struct{ years, months, days, micros Sum }

func (s *intervalSum) check() fault {
	for _, part := range [...]Sum{s.years, s.months, s.days} {
		if part.Overflow || !fitsInt32(part.Total) {
			return fieldOverflow
		}
	}
	if s.micros.Overflow {
		return fieldOverflow
	}
	return noFault
}

// add adds a quantity. A fraction spills into the smaller parts, but that of a year only as far as months.
func (s *intervalSum) add(whole int64, fraction float64, unit Unit) fault {
	switch {
	case unit == NoUnit || unit == UnitQuarter || unit > UnitMillennium:
		return badSyntax
	case unit >= UnitDay && !fitsInt32(whole):
		return fieldOverflow
	case unit >= UnitYear:
		years := unit.Months() / 12
		s.years.Add(whole, years)
		s.months.Add(int64(math.RoundToEven(fraction*float64(years)*12)), 1)
	case unit == UnitMonth:
		s.months.Add(whole, 1)
		s.addDays(fraction * DaysPerMonth)
	case unit >= UnitDay:
		days := unit.Micros() / Day
		s.days.Add(whole, days)
		s.addDays(fraction * float64(days))
	default:
		s.micros.Add(whole, unit.Micros())
		s.addMicros(fraction * float64(unit.Micros()))
	}
	return s.check()
}

func (s *intervalSum) addDays(days float64) {
	whole, fraction := math.Modf(days)
	s.days.Add(int64(whole), 1)
	s.addMicros(fraction * float64(Day))
}

// addMicros rounds halves towards zero.
func (s *intervalSum) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	s.micros.Add(int64(whole)+int64(math.RoundToEven(fraction)), 1)
}

// readTokens reads from the right, since a unit follows its number.
func (s *intervalSum) readTokens(tokens []token, fields Fields) fault {
	const (
		secondUnits = 1<<UnitSecond | 1<<UnitMillisecond | 1<<UnitMicrosecond
		clockUnits  = 1<<UnitHour | 1<<UnitMinute | secondUnits
	)
	unit, seen, ago := fields.least(), 0, false
	for _, t := range slices.Backward(tokens) {
		if t.kind == wordToken {
			if unit = UnitNamed(t.text); t.text == "ago" {
				ago = true
			} else if unit == NoUnit {
				return badSyntax
			}
			continue
		}
		stated, f := clockUnits, badSyntax
		if strings.Contains(t.text, ":") && t.kind != joinedToken {
			f = s.readClock(t.text, fields == MinuteField|SecondField)
		}
		if f != noFault && t.kind != clockToken {
			var fractional bool
			unit, fractional, f = s.readQuantity(t.text, unit)
			if stated = 1 << unit; unit == UnitSecond && fractional {
				stated = secondUnits
			}
		}
		if f != noFault {
			return f
		}
		if seen&stated != 0 {
			return badSyntax
		}
		// A bare number before the hours counts days.
		if seen |= stated; stated&(1<<UnitHour) != 0 {
			unit = UnitDay
		}
	}
	if seen == 0 {
		return badSyntax
	}
	if ago {
		for _, part := range [...]*Sum{&s.years, &s.months, &s.days, &s.micros} {
			total := part.Total
			part.Total = 0
			part.Add(total, -1)
		}
	}
	return s.check()
}

// readClock reads a signed h:m:s. As in PostgreSQL, it replaces what fractions to its right have spilled into the time.
func (s *intervalSum) readClock(text string, minutesFirst bool) fault {
	c, f := readClock(strings.TrimLeft(text, "+-"), minutesFirst)
	if f != noFault {
		return f
	}
	micros := Sum{Total: clock{minute: c.minute, second: c.second, micros: c.micros}.total()}
	if micros.Add(c.hour, Hour); micros.Overflow {
		return fieldOverflow
	}
	if text[0] == '-' {
		micros.Total = -micros.Total
	}
	s.micros = micros
	return noFault
}

// readQuantity reads a number of the given unit, or the SQL standard's years-months.
func (s *intervalSum) readQuantity(text string, unit Unit) (used Unit, fractional bool, f fault) {
	whole, rest, fits := leadingInt(text)
	if !fits {
		return unit, false, fieldOverflow
	}
	sign := int64(1)
	if text[0] == '-' {
		sign = -1
	}
	if first(rest) == '-' {
		months, rest, _ := leadingInt(rest[1:])
		switch {
		case months < 0 || months > 11:
			return unit, false, fieldOverflow
		case rest != "":
			return unit, false, badSyntax
		case !fitsInt32(whole):
			return unit, false, fieldOverflow
		}
		return UnitMonth, false, s.add(whole*12+sign*months, 0, UnitMonth)
	}
	fraction, ok := readFraction(rest)
	if !ok {
		return unit, false, badSyntax
	}
	return unit, fraction != 0, s.add(whole, float64(sign)*fraction, unit)
}
