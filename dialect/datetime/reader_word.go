package datetime

func (r *reader) word(i int) {
	text := r.tokens[i].text
	if a, ok := abbreviations()[text]; ok {
		r.abbreviation(a)
		return
	}
	k := keywords[text]
	switch k.kind {
	case unknownWord:
		r.zone = namedZone(text)
		r.require(r.zone != nil, badSyntax)
		r.saw(zonePart)
	case meridiemWord:
		r.meridiem = k.value
		r.saw(meridiemPart)
	case eraWord:
		r.bc = k.value == 1
		r.saw(eraPart)
	case labelWord:
		r.label, r.marked = Unit(k.value), false
	case timeMarkWord:
		r.require(r.timeOnly || r.has(dateParts), badSyntax)
		r.require(i+1 < len(r.tokens) && r.tokens[i+1].kind != wordToken && r.tokens[i+1].kind != signedToken, badSyntax)
		r.label, r.marked = NoUnit, true
	case daylightWord:
		r.offset += 3600
		r.saw(daylightPart)
	case midnightWord:
		r.special, r.offset, r.standard = keyword{}, 0, true
		r.setClock(0)
		r.saw(zonePart)
	case nowWord:
		date, clock := Split(r.session.ToLocal(r.now))
		if r.setClock(clock); !r.timeOnly {
			r.special, r.offset, r.standard = keyword{}, r.session.Offset(r.now), true
			r.setDate(date)
			r.saw(zonePart)
		}
	case noiseWord:
	default:
		r.require(!r.timeOnly, badSyntax)
		r.dateWord(k)
	}
}

func (r *reader) abbreviation(a abbreviation) {
	if a.changing {
		r.zone = a.zone()
	} else {
		r.offset = a.zone().Offset(0)
	}
	r.standard, r.abbreviated = a.standard, true
	r.saw(zonePart)
}

func (r *reader) dateWord(k keyword) {
	switch k.kind {
	case monthWord:
		// In "2 January" the number was taken for the month.
		if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth && 1 <= r.month && r.month <= 31 {
			r.day = r.month
			r.saw(dayPart)
		} else {
			r.saw(monthPart)
		}
		r.month, r.namedMonth = k.value, true
	case weekdayWord:
		r.saw(weekdayPart)
	case relativeDayWord:
		r.special = keyword{}
		r.setDate(FloorDiv(r.session.ToLocal(r.now), Day) + k.value)
	default:
		r.special = k
		r.saw(specialPart)
	}
}
