package datetime

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// isoHalf is the date or the time of an ISO 8601 duration, which can be written
// with designators (1Y2M3D), with separators (0001-02-03) or as digits alone (00010203).
type isoHalf struct {
	designators map[byte]Unit
	units       [3]Unit
	separator   byte
	digits      int
}

var (
	isoDate = isoHalf{
		designators: map[byte]Unit{'Y': UnitYear, 'M': UnitMonth, 'W': UnitWeek, 'D': UnitDay},
		units:       [3]Unit{UnitYear, UnitMonth, UnitDay}, separator: '-', digits: 8,
	}
	isoTime = isoHalf{
		designators: map[byte]Unit{'H': UnitHour, 'M': UnitMinute, 'S': UnitSecond},
		units:       [3]Unit{UnitHour, UnitMinute, UnitSecond}, separator: ':', digits: 6,
	}
	isoNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
)

// readISO reads a duration such as P1Y2M3DT4H5M6S.
func (s *intervalSum) readISO(text string) fault {
	if len(text) < 2 || text[0] != 'P' {
		return badSyntax
	}
	half := &isoDate
	for part := range strings.SplitAfterSeq(text[1:], "T") {
		part, more := strings.CutSuffix(part, "T")
		// PostgreSQL overlooks another T, but only after a designator.
		if more && half == &isoTime && part != "" && half.designators[part[len(part)-1]] == NoUnit {
			return badSyntax
		}
		if f := s.readISOHalf(part, half); f != noFault {
			return f
		}
		half = &isoTime
	}
	return noFault
}

func (s *intervalSum) readISOHalf(text string, half *isoHalf) fault {
	for rest := text; rest != ""; {
		whole, fraction, after, f := readISONumber(rest)
		if f != noFault {
			return f
		}
		unit, designated := half.designators[first(after)]
		digits, _ := span(strings.TrimPrefix(text, "-"), isDigit)
		switch {
		case designated:
			if f := s.add(whole, fraction, unit); f != noFault {
				return f
			}
			rest = after[1:]
		case rest != text:
			return badSyntax
		case after == "" && len(digits) == half.digits:
			// PostgreSQL takes the fraction of hhmmss.f for one of a microsecond.
			if half == &isoTime {
				s.addMicros(fraction)
				fraction = 0
			}
			return cmp.Or(s.add(whole/10000, 0, half.units[0]), s.add(whole/100%100, 0, half.units[1]), s.add(whole%100, fraction, half.units[2]))
		default:
			return s.readISOSeparated(text, half)
		}
	}
	return noFault
}

func (s *intervalSum) readISOSeparated(text string, half *isoHalf) fault {
	for _, unit := range half.units {
		whole, fraction, rest, f := readISONumber(text)
		if f == noFault {
			f = s.add(whole, fraction, unit)
		}
		if f != noFault || rest == "" {
			return f
		}
		if rest[0] != half.separator {
			break
		}
		text = rest[1:]
	}
	return badSyntax
}

func readISONumber(text string) (whole int64, fraction float64, rest string, f fault) {
	number := isoNumber.FindString(text)
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, 0, "", badSyntax
	}
	// Beyond this a float's whole part may not be exact.
	if math.Abs(value) > 1e15 {
		return 0, 0, "", fieldOverflow
	}
	integer, fraction := math.Modf(value)
	return int64(integer), fraction, text[len(number):], noFault
}
