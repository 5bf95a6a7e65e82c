package format

import (
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

// reading is what a text has said so far. As in PostgreSQL, a field that is zero counts as not given.
type reading struct {
	text string
	at   int
	err  error

	fields                 [julianDay + 1]int64
	fixed, twelveHours     bool
	gregorian, iso         bool
	yearDigits, keptDigits int
	zoneSign               int64
	// spare counts the spaces skipped beyond those in the picture.
	spare int
}

func (r *reading) rest() string { return r.text[r.at:] }

func (r *reading) skip(n int) { r.at = len(r.text) - len(skip(r.rest(), n)) }

func (r *reading) skipSpaces() int {
	n := len(r.rest()) - len(strings.TrimLeft(r.rest(), spaces))
	r.at += n
	return n
}

func (r *reading) fail(code pgerr.Code, format string, args ...any) {
	if r.err == nil {
		r.err = pgerr.New(code, format, args...)
	}
}

func (r *reading) failValue(value string, item *timeItem) {
	r.fail(pgerr.InvalidDatetimeFormat, `invalid value "%s" for "%s"`, strings.ToValidUTF8(value, ""), item.name)
}

func (r *reading) read(items []timeItem) {
	for i := 0; i < len(items) && r.rest() != "" && r.err == nil; i++ {
		item := &items[i]
		if !r.fixed && item.field != fixedLayout && (item.field != literal || i == 0) {
			r.spare += r.skipSpaces()
		}
		switch {
		case item.field != literal:
			if r.readField(item, item.fill || item.ordinal != "" || !beginsWithNumber(items[i+1:])); !r.fixed {
				r.spare = r.skipSpaces()
			}
		case r.fixed, item.separator && r.rest() != "" && isSeparator(r.text[r.at]), !item.separator && r.spare <= 0:
			r.skip(1)
		default:
			r.spare--
		}
	}
}

func beginsWithNumber(items []timeItem) bool {
	return len(items) > 0 && (items[0].field >= zoneMinute || startsWithDigit(items[0].name))
}

func (r *reading) set(f field, n int64, item *timeItem) {
	if r.fields[f] != 0 && r.fields[f] != n {
		r.fail(pgerr.InvalidDatetimeFormat, `conflicting values for "%s" field in formatting string`, item.name)
	}
	r.fields[f] = n
}

// readField reads one pattern. A free number takes every digit, and any other just its width.
func (r *reading) readField(item *timeItem, free bool) {
	f := item.field
	r.gregorian = r.gregorian || f == monthName || f == romanMonth || commaYear <= f && f <= dayOfWeek && f != quarter
	r.iso = r.iso || isoYear <= f && f <= isoDayOfWeek
	if r.twelveHours = r.twelveHours || f == meridiem || f == hour12; r.gregorian && r.iso {
		r.fail(pgerr.InvalidDatetimeFormat, "invalid combination of date conventions")
	}
	switch f {
	case fixedLayout:
		r.fixed = true
	case zoneName, zoneOffset:
		r.fail(pgerr.FeatureNotSupported, `formatting field "%s" is only supported in to_char`, item.name)
	case meridiem, era:
		r.set(f, r.word(item), item)
	case monthName, romanMonth:
		r.set(month, r.word(item)+1, item)
	case dayName:
		r.set(dayOfWeek, r.word(item), item)
		r.fields[dayOfWeek]++
	case zoneHour:
		r.readZoneSign()
		r.set(f, r.number(item, free), item)
	case zoneMinute:
		if r.set(f, r.number(item, free), item); r.zoneSign == 0 {
			r.zoneSign = 1
		}
	default:
		if r.readNumber(item, free); item.ordinal != "" {
			r.skip(2)
		}
	}
}

func (r *reading) readZoneSign() {
	sign, _ := cutAny(r.rest(), "+", "-", " ")
	// A minus sign may have been taken for a separator.
	if r.zoneSign = 1; sign == "-" || sign == "" && r.spare > 0 && r.text[r.at-1] == '-' {
		r.zoneSign = -1
	}
	r.at += len(sign)
}

// storedAs gives the field that holds what a pattern reads, where it is not the pattern's own.
var storedAs = [julianDay + 1]field{
	hour12: hour24, fraction: microsecond, isoYear: year, isoWeek: weekOfYear, isoDayOfYear: dayOfYear, isoDayOfWeek: dayOfWeek,
}

func (r *reading) readNumber(item *timeItem, free bool) {
	if item.field == commaYear {
		r.readCommaYear(item)
		return
	}
	start, f := r.at, item.field
	n := r.number(item, free)
	if storedAs[f] != literal {
		f = storedAs[f]
	}
	if f == quarter || r.err != nil {
		return
	}
	r.set(f, n, item)
	switch length := r.at - start; {
	case f == millisecond:
		r.fields[f] *= powersOfTen[max(3-length, 0)]
	case f == microsecond:
		if r.fields[f] *= powersOfTen[max(6-length, 0)]; item.field == fraction {
			r.keptDigits = item.width
		}
	case f == year:
		if r.yearDigits = item.width; item.width < 4 && length < 4 {
			r.fields[f] = yearNear2020(n)
		}
	case item.field == isoDayOfWeek:
		if r.fields[f]++; r.fields[f] > 7 {
			r.fields[f] = 1
		}
	}
}

func yearNear2020(n int64) int64 {
	switch {
	case n < 70, 100 <= n && n < 520:
		return n + 2000
	case n < 100:
		return n + 1900
	}
	return n + 1000
}

func (r *reading) readCommaYear(item *timeItem) {
	r.skipSpaces()
	thousands := leadingInteger(r.rest())
	rest, comma := strings.CutPrefix(r.rest()[len(thousands):], ",")
	rest = strings.TrimLeft(rest, spaces)
	units := leadingInteger(rest[:min(3, len(rest))])
	if thousands == "" || !comma || units == "" {
		r.fail(pgerr.InvalidDatetimeFormat, `invalid input string for "Y,YYY"`)
	}
	r.set(year, r.integer(thousands, item)*1000+r.integer(units, item), item)
	r.at, r.yearDigits = len(r.text)-len(rest)+len(units), 4
}

func leadingInteger(s string) string {
	_, rest := cutAny(s, "+", "-")
	if !startsWithDigit(rest) {
		return ""
	}
	for startsWithDigit(rest) {
		rest = rest[1:]
	}
	return s[:len(s)-len(rest)]
}

func (r *reading) integer(digits string, item *timeItem) int64 {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil && digits != "" {
		r.fail(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, item.name)
	}
	return n
}

func (r *reading) number(item *timeItem, free bool) int64 {
	start := r.at
	r.skipSpaces()
	window := r.rest()[:min(item.width, len(r.rest()))]
	digits := leadingInteger(window)
	if free {
		if digits = leadingInteger(r.rest()); digits == "" {
			r.at = start
		}
	} else if len(window) < item.width {
		r.fail(pgerr.InvalidDatetimeFormat, `source string too short for "%s" formatting field`, item.name)
	}
	if r.at += len(digits); r.at == start || !free && digits != "" && len(digits) < item.width {
		r.failValue(window, item)
	}
	return r.integer(digits, item)
}

// word reads the longest of a pattern's words, in any case, and gives its index.
func (r *reading) word(item *timeItem) (index int64) {
	rest, length := r.rest(), 0
	for i, word := range item.words {
		if len(word) > length && len(word) <= len(rest) && strings.EqualFold(word, rest[:len(word)]) {
			index, length = int64(i), len(word)
		}
	}
	if r.at += length; length == 0 {
		r.failValue(rest[:strings.IndexAny(rest+" ", spaces)], item)
	}
	return index
}
