package datetime

import (
	"math"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

// fault is why text could not be read. The caller, which knows the type, words the error.
type fault uint8

const (
	noFault fault = iota
	badSyntax
	fieldOverflow
	monthOrDayOverflow
	offsetOverflow
)

func (f fault) error(typeName, text string) error {
	switch f {
	case noFault:
		return nil
	case badSyntax:
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case offsetOverflow:
		return pgerr.New(pgerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	}
	err := pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	if f == monthOrDayOverflow {
		return err.WithHint(`Perhaps you need a different "datestyle" setting.`)
	}
	return err
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
func isSpace(c byte) bool        { return c == ' ' || '\t' <= c && c <= '\r' }

// lower changes ASCII letters only.
func lower(s string) string {
	var changed []byte
	for i := range len(s) {
		if c := s[i]; 'A' <= c && c <= 'Z' {
			if changed == nil {
				changed = []byte(s)
			}
			changed[i] = c + 'a' - 'A'
		}
	}
	if changed == nil {
		return s
	}
	return string(changed)
}

// first is the first byte, or 0 if there is none.
func first(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// span splits s after the bytes that it starts with.
func span(s string, in func(byte) bool) (head, rest string) {
	i := 0
	for i < len(s) && in(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

// leadingInt reads a signed integer. Without digits it reads nothing, and gives 0.
func leadingInt(s string) (n int64, rest string, fits bool) {
	unsigned := s
	if c := first(s); c == '+' || c == '-' {
		unsigned = s[1:]
	}
	digits, rest := span(unsigned, isDigit)
	if digits == "" {
		return 0, s, true
	}
	n, err := strconv.ParseInt(s[:len(s)-len(rest)], 10, 64)
	return n, rest, err == nil
}

func leadingInt32(s string) (n int64, rest string, fits bool) {
	n, rest, fits = leadingInt(s)
	return n, rest, fits && fitsInt32(n)
}

// readFraction reads a point and any digits, and nothing else. No text at all is 0.
func readFraction(s string) (fraction float64, ok bool) {
	if s == "" || s == "." {
		return 0, true
	}
	fraction, err := strconv.ParseFloat(s, 64)
	return fraction, s[0] == '.' && err == nil
}

// fractionMicros rounds through a float, as PostgreSQL does, which decides where halves go.
func fractionMicros(ofSecond float64) int64 { return int64(math.RoundToEven(ofSecond * 1e6)) }

// clock is a time of day, or an interval's time, as it was written.
type clock struct{ hour, minute, second, micros int64 }

func (c clock) total() int64 { return c.hour*Hour + c.minute*Minute + c.second*Second + c.micros }

// withinDay allows a leap second, and 24:00:00.
func (c clock) withinDay() bool {
	return c.hour <= 24 && c.minute < 60 && c.second <= 60 && c.total() <= Day
}

// readClock reads h:m, h:m:s, h:m:s.f or m:s.f; with minutesFirst, two numbers are always m:s.
func readClock(s string, minutesFirst bool) (c clock, f fault) {
	var fits bool
	if c.hour, s, fits = leadingInt(s); !fits {
		return c, fieldOverflow
	}
	if first(s) != ':' {
		return c, badSyntax
	}
	if c.minute, s, fits = leadingInt32(s[1:]); !fits {
		return c, fieldOverflow
	}
	if first(s) == ':' {
		if c.second, s, fits = leadingInt32(s[1:]); !fits {
			return c, fieldOverflow
		}
	} else if s != "" || minutesFirst {
		c = clock{minute: c.hour, second: c.minute}
	}
	fraction, ok := readFraction(s)
	if !ok {
		return c, badSyntax
	}
	if c.micros = fractionMicros(fraction); c.hour < 0 || c.minute < 0 || c.minute > 59 || c.second < 0 || c.second > 60 {
		return c, fieldOverflow
	}
	return c, noFault
}

// readOffset reads ±h, ±hhmm, ±h:m or ±h:m:s as seconds east of Greenwich.
func readOffset(s string) (int64, fault) {
	if !strings.HasPrefix(s, "+") && !strings.HasPrefix(s, "-") {
		return 0, badSyntax
	}
	// A number too large to fit fails the range check as well.
	var minutes, seconds int64
	hours, rest, _ := leadingInt(s[1:])
	if first(rest) == ':' {
		if minutes, rest, _ = leadingInt(rest[1:]); first(rest) == ':' {
			seconds, rest, _ = leadingInt(rest[1:])
		}
	} else if rest == "" && len(s) > 3 {
		hours, minutes = hours/100, hours%100
	}
	switch {
	case min(hours, minutes, seconds) < 0 || hours > 15 || minutes > 59 || seconds > 59:
		return 0, offsetOverflow
	case rest != "":
		return 0, badSyntax
	case s[0] == '-':
		return -(hours*3600 + minutes*60 + seconds), noFault
	}
	return hours*3600 + minutes*60 + seconds, noFault
}
