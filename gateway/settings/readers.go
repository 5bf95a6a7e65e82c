package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
)

const (
	on  = "on"
	off = "off"
)

func invalid(name, value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, "invalid value for parameter %q: %q", name, value)
}

func refused(name, value string) *pgerr.Error {
	return pgerr.Unsupported("setting %s to %q", name, value)
}

func anyText(_ *Values, _, value string) (string, error) { return value, nil }

// sameUser takes only the session's own user, which lets a pool reset what it never set.
func sameUser(v *Values, name, value string) (string, error) {
	if value != v.changed[name] {
		return "", refused(name, value)
	}
	return value, nil
}

func noRole(_ *Values, name, value string) (string, error) {
	if value != "none" {
		return "", refused(name, value)
	}
	return value, nil
}

func cluster(v *Values, _, value string) (string, error) {
	v.Cluster = value
	return value, nil
}

func ackReplicas(v *Values, name, value string) (string, error) {
	count, err := strconv.ParseInt(strings.TrimSpace(value), 10, 32)
	if err != nil || count < 1 {
		return "", invalid(name, value).WithHint("Give a number of replicas, from 1 up.")
	}
	v.AckReplicas = int(count)
	return strconv.Itoa(v.AckReplicas), nil
}

// choice reads one of several words. Those in unsupported are PostgreSQL's alone.
func choice(supported []string, unsupported ...string) reader {
	return func(_ *Values, name, value string) (string, error) {
		word, available := strings.ToLower(value), strings.Join(supported, ", ")
		switch {
		case slices.Contains(supported, word):
			return word, nil
		case slices.Contains(unsupported, word):
			return "", refused(name, value).WithHint("Available values: %s.", available)
		}
		return "", invalid(name, value).WithHint("Available values: %s.", available)
	}
}

func boolean(note func(*Values, bool)) reader {
	return func(v *Values, name, value string) (string, error) {
		word := strings.ToLower(value)
		begins := func(whole string) bool { return word != "" && strings.HasPrefix(whole, word) }
		switch {
		case begins("true") || begins("yes") || word == on || word == "1":
			note(v, true)
			return on, nil
		case begins("false") || begins("no") || word == off || word == "of" || word == "0":
			note(v, false)
			return off, nil
		}
		return "", pgerr.New(pgerr.InvalidParameterValue, "parameter %q requires a Boolean value", name)
	}
}

func alwaysOn(v *Values, name, value string) (string, error) {
	shown, err := anyBool(v, name, value)
	if shown == off {
		return "", refused(name, value)
	}
	return shown, err
}

// clientEncoding takes the encodings that need no conversion. Like PostgreSQL it reads only letters and digits.
func clientEncoding(_ *Values, name, value string) (string, error) {
	if value == "UNICODE" {
		// Old drivers check that this name comes back as they sent it.
		return value, nil
	}
	words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch strings.Join(words, "") {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	}
	return "", refused(name, value).WithHint("Use UTF8.")
}

func messageLevel(v *Values, name, value string) (string, error) {
	levels := []string{"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error"}
	level, err := choice(levels)(v, name, value)
	v.ShowWarnings = level != "error"
	v.ShowNotices = v.ShowWarnings && level != "warning"
	return level, err
}

func dateStyle(_ *Values, name, value string) (string, error) {
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		switch strings.TrimSpace(word) {
		case "iso", "mdy", "us", "noneuro", "noneuropean", "default":
		case "sql", "postgres", "german", "dmy", "ymd", "euro", "european":
			return "", refused(name, value).WithHint("Use ISO, MDY.")
		default:
			return "", invalid(name, value)
		}
	}
	return "ISO, MDY", nil
}

func floatDigits(_ *Values, name, value string) (string, error) {
	n, err := strconv.Atoi(strings.TrimSpace(value))
	switch {
	case err != nil || n < -15 || n > 3:
		return "", invalid(name, value)
	case n < 1:
		return "", refused(name, value).WithHint("Floats are always printed exactly, as with 1, 2 or 3.")
	}
	return strconv.Itoa(n), nil
}

// searchPath takes the paths under which names mean what they do by default: other schemas that it lists do not exist.
func searchPath(_ *Values, name, value string) (string, error) {
	var schemas []string
	for item := range strings.SplitSeq(value, ",") {
		if item = strings.TrimSpace(item); !strings.HasPrefix(item, `"`) {
			item = strings.ToLower(item)
		}
		schemas = append(schemas, strings.Trim(item, `"`))
	}
	if !slices.Contains(schemas, "public") || slices.Contains(schemas, "information_schema") || slices.Contains(schemas, "tributary") {
		return "", refused(name, value).WithHint("Names are looked up in pg_catalog and public.")
	}
	return value, nil
}

func timeZone(v *Values, _, value string) (string, error) {
	zone, err := datetime.LoadZone(value)
	if err != nil {
		return "", err
	}
	v.Zone = zone
	return zone.Name(), nil
}

func statementTimeout(v *Values, name, value string) (shown string, err error) {
	v.StatementTimeout, shown, err = readDuration(name, value)
	return shown, err
}

func lockTimeout(_ *Values, name, value string) (string, error) {
	_, shown, err := readDuration(name, value)
	return shown, err
}

func noTimeout(_ *Values, name, value string) (string, error) {
	d, shown, err := readDuration(name, value)
	if d != 0 {
		return "", refused(name, value)
	}
	return shown, err
}

type timeUnit struct {
	name string
	size time.Duration
}

var timeUnits = []timeUnit{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"us", time.Microsecond}}

// readDuration reads whole milliseconds, and shows them in the largest unit that divides them.
func readDuration(name, value string) (d time.Duration, shown string, err error) {
	text := strings.TrimSpace(value)
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	size := time.Millisecond
	if unit := text[len(number):]; unit != "" {
		at := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return u.name == unit })
		if at < 0 {
			return 0, "", invalid(name, value).WithHint("The units are us, ms, s, min, h and d.")
		}
		size = timeUnits[at].size
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	milliseconds := math.RoundToEven(count * float64(size) / float64(time.Millisecond))
	if err != nil || milliseconds < 0 || milliseconds > math.MaxInt32 {
		return 0, "", invalid(name, value)
	}
	if d = time.Duration(milliseconds) * time.Millisecond; d == 0 {
		return 0, "0", nil
	}
	unit := timeUnits[slices.IndexFunc(timeUnits, func(u timeUnit) bool { return d%u.size == 0 })]
	return d, strconv.FormatInt(int64(d/unit.size), 10) + unit.name, nil
}
