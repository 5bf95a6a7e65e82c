package datetime

import "strings"

// number reads digits, perhaps with a fraction.
func (r *reader) number(i int) {
	text := r.tokens[i].text
	point := strings.IndexByte(text, '.')
	switch {
	case r.marked || r.label != NoUnit:
		r.announced(text)
	case point >= 0 && (r.timeOnly && r.startsWithDate(i) || !r.timeOnly && r.seen&dateParts == 0):
		r.date(text)
	case r.timeOnly:
		r.require(point < 0 || point > 2, badSyntax)
		r.compact(text, true)
	case point > 2, len(text) >= 6 && (r.seen&dateParts == 0 || r.seen&clockParts == 0):
		r.compact(text, false)
	default:
		r.nextPart(text, r.namedMonth)
	}
}

// announced reads the number after a label or a T.
func (r *reader) announced(text string) {
	n, rest, fits := leadingInt32(text)
	fraction, _ := readFraction(rest)
	r.require(fits, fieldOverflow)
	r.require(rest == "" || r.marked || r.label == UnitSecond || r.label == UnitJulian, badSyntax)
	set := func(field *int64, p parts) {
		*field = n
		r.saw(p)
	}
	switch label := r.label; {
	case r.marked:
		r.compact(text, true)
	case label == UnitYear:
		set(&r.year, yearPart)
	case label == UnitMinute, label == UnitMonth && r.has(monthPart|hourPart):
		set(&r.clock.minute, minutePart)
	case label == UnitMonth:
		set(&r.month, monthPart)
	case label == UnitDay:
		set(&r.day, dayPart)
	case label == UnitHour:
		set(&r.clock.hour, hourPart)
	case label == UnitSecond:
		set(&r.clock.second, secondPart)
		r.clock.micros = fractionMicros(fraction)
	case label == UnitJulian:
		if r.setDate(n - Julian1970); rest != "" {
			r.setClock(int64(fraction * float64(Day)))
		}
	default:
		r.fail(badSyntax)
	}
	r.label, r.marked, r.special = NoUnit, false, keyword{}
}

// date reads a whole date whose parts are joined by punctuation.
func (r *reader) date(text string) {
	var numbers []string
	namedMonth := false
	for text != "" {
		_, text = span(text, func(c byte) bool { return !isAlphanumeric(c) })
		var piece string
		if piece, text = span(text, isDigit); piece != "" {
			numbers = append(numbers, piece)
		} else {
			piece, text = span(text, isLetter)
			k := keywords[piece]
			r.require(k.kind == monthWord, badSyntax)
			r.month, namedMonth = k.value, true
			r.saw(monthPart)
		}
		// Whatever ends a piece counts as its separator.
		text = text[min(1, len(text)):]
	}
	for _, number := range numbers {
		r.nextPart(number, namedMonth)
	}
	// Only a zone may come before such a date, and of the abbreviations only a standard time's.
	r.require(r.seen&^(dayOfYearPart|zonePart) == dateParts && (r.standard || !r.abbreviated), badSyntax)
}

// nextPart takes a number for the part of a date that comes next: month, day and
// year, unless a number of three digits or more shows that the year comes first.
func (r *reader) nextPart(text string, namedMonth bool) {
	n, rest, fits := leadingInt32(text)
	r.require(fits, fieldOverflow)
	r.require(rest != text, badSyntax)
	if rest != "" {
		fraction, _ := readFraction(rest)
		r.clock.micros = fractionMicros(fraction)
	}
	switch known, long := r.seen&dateParts, len(text) >= 3; {
	case known == yearPart && len(text) == 3 && 1 <= n && n <= 366:
		r.dayOfYear = n
		r.saw(dayOfYearPart | monthPart | dayPart)
	case known == 0 && long, known == monthPart && namedMonth && long, known == monthPart|dayPart:
		r.year, r.shortYear = n, !long
		r.saw(yearPart)
	case known == 0, known == yearPart, known == dayPart:
		r.month = n
		r.saw(monthPart)
	case known == yearPart|monthPart && namedMonth && long && r.shortYear:
		r.year, r.day, r.shortYear = n, r.year, false
		r.saw(dayPart)
	case known == monthPart, known == yearPart|monthPart:
		r.day = n
		r.saw(dayPart)
	case known == dateParts:
		r.compact(text, true)
	default:
		r.fail(badSyntax)
	}
}

// compact reads digits without separators: yyyymmdd or yymmdd if a date is still wanted, or else hhmmss or hhmm.
func (r *reader) compact(text string, clockOnly bool) {
	value := func(digits string) int64 {
		n, _, fits := leadingInt32(digits)
		r.require(fits, fieldOverflow)
		return n
	}
	digits, _, hasFraction := strings.Cut(text, ".")
	if hasFraction {
		fraction, ok := readFraction(text[len(digits):])
		r.require(ok, badSyntax)
		r.clock.micros = fractionMicros(fraction)
	}
	switch n := len(digits); {
	case n >= 6 && !hasFraction && !clockOnly && !r.has(dateParts):
		r.year, r.month, r.day, r.shortYear = value(digits[:n-4]), value(digits[n-4:n-2]), value(digits[n-2:]), n == 6
		r.saw(dateParts)
	case n == 6 || n == 4:
		r.clock.hour, r.clock.minute, r.clock.second = value(digits[:2]), value(digits[2:4]), value(digits[4:])
		r.saw(clockParts)
	default:
		r.fail(badSyntax)
	}
}
