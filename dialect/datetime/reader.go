package datetime

import "strings"

// parts is a set of the things that text can state, each at most once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	dayOfYearPart
	hourPart
	minutePart
	secondPart
	zonePart
	daylightPart
	meridiemPart
	eraPart
	weekdayPart
	specialPart

	dateParts  = yearPart | monthPart | dayPart
	clockParts = hourPart | minutePart | secondPart
)

// reader reads the many spellings of a date or a time from left to right. What a
// token means depends on which parts have been seen before it.
type reader struct {
	session  *Zone
	now      int64
	timeOnly bool

	tokens []token
	seen   parts
	// label is the unit that a word has announced for the next number, and marked says that a T has.
	label  Unit
	marked bool
	// fault is the first thing that went wrong, unless that was a zone's name.
	fault       fault
	unknownZone string

	year, month, day, dayOfYear int64
	clock                       clock
	meridiem                    int64
	// exactYear says that the year was computed, and so has no era or century to add.
	namedMonth, shortYear, exactYear, bc bool
	special                              keyword
	// zone is set by a name and offset by a number. standard says that DST may be added to them.
	zone                  *Zone
	offset                int64
	standard, abbreviated bool
}

func (r *reader) read(text, typeName string, room int) error {
	var ok bool
	if r.tokens, ok = tokenize(text, room); !ok {
		r.fail(badSyntax)
	}
	for i := 0; i < len(r.tokens) && r.fault == noFault; i++ {
		r.token(i)
	}
	if r.unknownZone != "" {
		return unknownZone(r.unknownZone)
	}
	r.finishDate()
	r.finishClock()
	r.checkComplete()
	return r.fault.error(typeName, text)
}

func (r *reader) fail(f fault) {
	if r.fault == noFault {
		r.fault = f
	}
}

func (r *reader) require(ok bool, f fault) {
	if !ok {
		r.fail(f)
	}
}

func (r *reader) has(p parts) bool { return r.seen&p == p }

// saw records parts, which must be new.
func (r *reader) saw(p parts) {
	r.require(r.seen&p == 0, badSyntax)
	r.seen |= p
}

func (r *reader) token(i int) {
	switch t := r.tokens[i]; t.kind {
	case numberToken:
		r.number(i)
	case joinedToken:
		r.joined(i)
	case wordToken:
		r.word(i)
	case signedToken:
		r.numericZone(t.text)
	case clockToken:
		if !r.timeOnly {
			r.endMark()
		}
		c, f := readClock(t.text, false)
		r.fail(f)
		r.require(r.timeOnly || c.withinDay(), fieldOverflow)
		r.clock = c
		r.saw(clockParts)
	}
}

// endMark is called at a time of day, which only a T may announce.
func (r *reader) endMark() {
	r.require(r.label == NoUnit, badSyntax)
	r.marked = false
}

// startsWithDate reports whether a time's text has a date before it.
func (r *reader) startsWithDate(i int) bool {
	if i > 0 || len(r.tokens) < 2 {
		return false
	}
	return r.tokens[len(r.tokens)-1].kind == joinedToken || r.tokens[0].kind == joinedToken && r.tokens[1].kind == clockToken
}

// joined reads a date, a zone's name, or digits that run into a negative offset.
func (r *reader) joined(i int) {
	text, announced := r.tokens[i].text, !r.timeOnly && (r.label != NoUnit || r.marked)
	switch {
	case announced && r.label == UnitJulian:
		day, rest, fits := leadingInt32(text)
		r.require(fits, fieldOverflow)
		r.label = NoUnit
		r.numericZone(rest)
		r.setDate(day - Julian1970)
		r.saw(clockParts)
	case r.timeOnly && r.startsWithDate(i), !r.timeOnly && !announced && !r.has(monthPart|dayPart):
		r.date(text)
	case announced || isDigit(text[0]):
		if announced {
			r.endMark()
		}
		dash := strings.IndexByte(text, '-')
		if dash < 0 || r.has(clockParts) {
			r.fail(badSyntax)
			return
		}
		r.numericZone(text[dash:])
		r.compact(text[:dash], r.timeOnly)
	default:
		if r.zone, r.standard = namedZone(text), false; r.zone == nil {
			r.unknownZone = text
			r.fail(badSyntax)
		}
		r.saw(zonePart)
	}
}

func (r *reader) numericZone(text string) {
	offset, f := readOffset(text)
	r.fail(f)
	r.offset, r.standard = offset, true
	r.saw(zonePart)
}

func (r *reader) setDate(date int64) {
	r.year, r.month, r.day = Civil(date)
	r.exactYear = true
	r.saw(dateParts)
}

func (r *reader) setClock(n int64) {
	r.clock = clock{hour: n / Hour, minute: n / Minute % 60, second: n / Second % 60, micros: n % Second}
	r.saw(clockParts)
}

func (r *reader) finishDate() {
	switch {
	case !r.has(yearPart) || r.exactYear:
	case r.shortYear && !r.bc && r.year < 70:
		r.year += 2000
	case r.shortYear && !r.bc && r.year < 100:
		r.year += 1900
	case r.year <= 0:
		r.fail(fieldOverflow)
	case r.bc:
		r.year = 1 - r.year
	}
	if r.has(dayOfYearPart) {
		r.year, r.month, r.day = Civil(DateOf(r.year, 1, r.dayOfYear))
	}
	r.require(!r.has(monthPart) || 1 <= r.month && r.month <= 12, monthOrDayOverflow)
	r.require(!r.has(dayPart) || 1 <= r.day && r.day <= 31, monthOrDayOverflow)
	r.require(!r.has(dateParts) || r.day <= DaysIn(r.year, r.month), fieldOverflow)
}

func (r *reader) finishClock() {
	if r.has(meridiemPart) {
		r.require(r.clock.hour <= 12, fieldOverflow)
		r.clock.hour = r.clock.hour%12 + r.meridiem
	}
	r.require(!r.timeOnly || r.clock.withinDay(), fieldOverflow)
}

func (r *reader) checkComplete() {
	if r.special.kind != unknownWord {
		return
	}
	r.require(r.standard || !r.has(daylightPart), badSyntax)
	if !r.timeOnly {
		r.require(r.has(dateParts), badSyntax)
		return
	}
	r.require(r.has(clockParts), badSyntax)
	// Where the offset depends on the date, a zone's name needs one, and today will do otherwise.
	switch {
	case r.has(dateParts):
	case r.zone != nil && !r.abbreviated:
		r.require(len(r.zone.changes) == 0, badSyntax)
	case r.zone != nil || !r.has(zonePart):
		r.require(r.seen&dateParts == 0, badSyntax)
	}
}

func (r *reader) moment() moment {
	switch r.special.kind {
	case epochWord:
		return moment{}
	case infinityWord:
		return moment{infinity: r.special.value}
	}
	m := moment{date: DateOf(r.year, r.month, r.day), clock: r.clock.total(), zone: r.zone, offset: r.offset}
	if !r.has(zonePart) {
		m.zone = r.session
	}
	return m
}
