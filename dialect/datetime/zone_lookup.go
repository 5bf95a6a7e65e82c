package datetime

import (
	"math"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

// LoadZone reads a zone as SET TIME ZONE does: a name from the IANA database, a
// POSIX specification, a number of hours east of Greenwich, or INTERVAL '…'.
func LoadZone(name string) (*Zone, error) {
	invalid := pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, name)
	var seconds float64
	if quoted, ok := strings.CutPrefix(lower(name), "interval"); ok {
		parts := strings.Split(strings.TrimLeft(quoted, " "), "'")
		if len(parts) != 3 || parts[0] != "" || parts[2] != "" {
			return nil, invalid
		}
		iv, err := parseInterval(parts[1])
		switch {
		case err != nil:
			return nil, err
		case iv.Months != 0:
			return nil, invalid.WithDetail("Cannot specify months in time zone interval.")
		case iv.Days != 0:
			return nil, invalid.WithDetail("Cannot specify days in time zone interval.")
		}
		seconds = float64(iv.Micros / Second)
	} else if hours, err := strconv.ParseFloat(strings.TrimLeft(name, " "), 64); err == nil {
		seconds = hours * 3600
	} else if z := namedZone(name); z != nil {
		return wholeMinutes(z, name)
	} else {
		return nil, invalid
	}
	if math.IsNaN(seconds) || math.Abs(seconds) >= 7*secondsPerDay {
		return nil, invalid.WithDetail("UTC timezone offset is out of range.")
	}
	return offsetZone(int64(seconds)), nil
}

// wholeMinutes refuses what PostgreSQL takes for a zone with leap seconds. It
// lets the name of a numeric offset pass, so that every zone's name can be loaded.
func wholeMinutes(z *Zone, name string) (*Zone, error) {
	if offset := z.Offset(Timestamp2000); offset%60 == 0 || z.name == offsetZone(offset).name {
		return z, nil
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" appears to use leap seconds`, name).
		WithDetail("PostgreSQL does not support leap seconds.")
}

// LookupZone reads a zone as AT TIME ZONE does: an abbreviation, a name from the
// IANA database, or a POSIX specification.
func LookupZone(name string) (*Zone, error) {
	if a, ok := abbreviations()[lower(name)]; ok {
		return a.zone(), nil
	}
	if z := namedZone(name); z != nil {
		return z, nil
	}
	return nil, unknownZone(name)
}

// LookupZoneOrOffset reads a zone as make_timestamptz does, for which +05 is east of Greenwich.
func LookupZoneOrOffset(name string) (*Zone, error) {
	if name != "" && isDigit(name[0]) {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	switch offset, f := readOffset(name); f {
	case noFault:
		return offsetZone(offset), nil
	case offsetOverflow:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	}
	return LookupZone(name)
}

func unknownZone(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// offsetZone is named by the POSIX specification that means the same.
func offsetZone(offset int64) *Zone {
	east := string(appendOffset(nil, offset))
	west := "-" + east[1:]
	if offset < 0 {
		west = "+" + east[1:]
	}
	return fixedZone("<"+east+">"+west, period{offset: offset, abbreviation: east})
}

// namedZone finds a zone of the database or reads a POSIX specification, or gives nil.
func namedZone(name string) *Zone {
	const longestName = 255
	if len(name) > longestName {
		return nil
	}
	if load, ok := database()[lower(strings.TrimPrefix(name, ":"))]; ok {
		return load()
	}
	name = strings.ToUpper(name)
	rule, ok := parsePOSIX(name)
	if !ok || strings.HasPrefix(name, ":") {
		return nil
	}
	z := fixedZone(name, rule.standard)
	rule.extend(z, 1968, math.MinInt64)
	z.repeatsAll = z.repeatsAfter
	return z
}
