package format

import (
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// moment is a time as a clock and a calendar show it, or the parts of an interval.
type moment struct {
	interval               bool
	date, year, month, day int64
	clock                  int64
	zone                   *datetime.Zone
	instant, offset        int64
}

func momentOf(c *function.Call, v types.Value) moment {
	if c.Args[0].Is(types.KindInterval) {
		iv := v.Interval()
		return moment{interval: true, year: int64(iv.Months / 12), month: int64(iv.Months % 12), day: int64(iv.Days), clock: iv.Micros}
	}
	m := moment{instant: v.Int()}
	if c.Args[0].Is(types.KindTimestamptz) {
		m.zone, m.offset = c.Zone, c.Zone.Offset(m.instant)
	}
	m.date, m.clock = datetime.Split(m.instant + m.offset*datetime.Second)
	m.year, m.month, m.day = datetime.Civil(m.date)
	return m
}

func timeToChar(c *function.Call, a []types.Value) (types.Value, error) {
	if a[1].Str() == "" || !c.Args[0].Is(types.KindInterval) && !datetime.FiniteTimestamp(a[0].Int()) {
		return types.Null, nil
	}
	memo, err := remember(c, a[1].Str(), parseTimePicture)
	if err != nil {
		return types.Null, err
	}
	m, out := momentOf(c, a[0]), memo.buffer[:0]
	for i := range memo.picture {
		item := &memo.picture[i]
		if m.interval {
			if err := item.checkForInterval(); err != nil {
				return types.Null, err
			}
		}
		out = m.append(out, item)
	}
	memo.buffer = out
	return types.NewStr(string(out)), nil
}

func (item *timeItem) checkForInterval() error {
	switch item.field {
	case era, monthName, dayName, dayOfWeek, isoDayOfWeek, zoneName, zoneOffset, zoneHour, zoneMinute:
		return pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
			WithHint("Intervals are not tied to specific calendar dates.")
	case isoYear, isoWeek, isoDayOfYear, julianDay:
		return pgerr.Unsupported("the pattern %s for an interval", item.name)
	}
	return nil
}

func (m *moment) append(out []byte, item *timeItem) []byte {
	switch item.field {
	case literal:
		return append(out, item.name...)
	case fixedLayout:
		return out
	case meridiem, era, monthName, dayName, romanMonth:
		return m.appendWord(out, item)
	case zoneName, zoneOffset, zoneHour, zoneMinute:
		return m.appendZone(out, item)
	}
	if item.field == quarter && m.month == 0 {
		return out
	}
	start, n, width := len(out), m.number(item), item.width
	switch item.field {
	case commaYear:
		out, n = append(strconv.AppendInt(out, n/1000, 10), ','), n%1000
	case millisecond, microsecond, fraction:
	default:
		if item.fill || item.field == secondOfDay || width == 1 {
			width = 0
		} else if m.leavesRoomForSign(item, n) {
			width++
		}
	}
	if out = appendPadded(out, n, width); item.ordinal != "" {
		out = append(out, ordinal(out[start:], item.ordinal)...)
	}
	return out
}

func (m *moment) leavesRoomForSign(item *timeItem, n int64) bool {
	switch item.field {
	case hour12:
		return m.clock <= -datetime.Hour
	case year:
		return m.interval && m.year < 0
	case dayOfMonth, dayOfYear, weekOfYear:
		return false
	}
	return n < 0
}

// appendPadded writes a number with zeros before it, up to a width that includes its sign.
func appendPadded(out []byte, n int64, width int) []byte {
	if n < 0 {
		out, n, width = append(out, '-'), -n, width-1
	}
	for ; width > 1 && n < powersOfTen[width-1]; width-- {
		out = append(out, '0')
	}
	return strconv.AppendInt(out, n, 10)
}

func (m *moment) number(item *timeItem) int64 {
	switch item.field {
	case hour12:
		if hour := m.clock / datetime.Hour % 12; hour != 0 {
			return hour
		}
		return 12
	case hour24:
		return m.clock / datetime.Hour
	case minute:
		return m.clock / datetime.Minute % 60
	case second:
		return m.clock / datetime.Second % 60
	case secondOfDay:
		return m.clock / datetime.Second
	case millisecond, microsecond, fraction:
		return m.clock % datetime.Second / powersOfTen[6-item.width]
	case century:
		return m.century()
	case commaYear:
		return m.shownYear(m.year, 4)
	case year:
		return m.shownYear(m.year, item.width)
	case quarter:
		return (m.month-1)/3 + 1
	case month:
		return m.month
	case weekOfYear:
		return (m.dayOfYear()-1)/7 + 1
	case weekOfMonth:
		return (m.day-1)/7 + 1
	case dayOfYear:
		return m.dayOfYear()
	case dayOfMonth:
		return m.day
	case dayOfWeek:
		return datetime.Weekday(m.date) + 1
	case julianDay:
		return m.date + datetime.Julian1970
	}
	weekYear, week := datetime.ISOWeek(m.date)
	day := m.date - datetime.Monday(m.date) + 1
	switch item.field {
	case isoYear:
		return m.shownYear(weekYear, item.width)
	case isoWeek:
		return week
	case isoDayOfYear:
		return (week-1)*7 + day
	}
	return day
}

func (m *moment) century() int64 {
	switch {
	case m.interval:
		return m.year / 100
	case m.year > 0:
		return (m.year-1)/100 + 1
	}
	return m.year/100 - 1
}

func (m *moment) shownYear(year int64, digits int) int64 {
	if !m.interval && year <= 0 {
		year = 1 - year
	}
	if digits < 4 {
		year %= powersOfTen[digits]
	}
	return year
}

func (m *moment) dayOfYear() int64 {
	if m.interval {
		return int64(int32((m.year*12+m.month)*datetime.DaysPerMonth + m.day))
	}
	return m.date - datetime.DateOf(m.year, 1, 1) + 1
}

func (m *moment) appendWord(out []byte, item *timeItem) []byte {
	var index int64
	switch {
	case item.field == meridiem:
		index = max(m.clock/datetime.Hour%24/12, 0)
	case item.field == era && m.year <= 0:
		index = 1
	case item.field == era:
	case item.field == dayName:
		index = datetime.Weekday(m.date)
	// The months of an interval count back from December when negative.
	case m.month == 0 && m.year == 0:
		return out
	case m.month == 0 && m.year < 0:
	case m.month < 0:
		index = 12 + m.month
	default:
		index = (m.month + 11) % 12
	}
	word := item.words[index]
	out = append(out, word...)
	if !item.fill && (!item.translated || item.field == romanMonth) {
		for range item.width - len(word) {
			out = append(out, ' ')
		}
	}
	return out
}

func (m *moment) appendZone(out []byte, item *timeItem) []byte {
	sign, offset := byte('+'), m.offset
	if offset < 0 {
		sign, offset = '-', -offset
	}
	switch {
	case item.field == zoneName && m.zone == nil:
		return out
	case item.name == "TZ":
		return append(out, m.zone.Abbreviation(m.instant)...)
	case item.name == "tz":
		return append(out, strings.ToLower(m.zone.Abbreviation(m.instant))...)
	case item.field == zoneMinute:
		return appendPadded(out, offset/60%60, 2)
	case item.field == zoneOffset && item.fill:
		out = appendPadded(append(out, sign), offset/3600, 0)
	default:
		out = appendPadded(append(out, sign), offset/3600, 2)
	}
	if item.field == zoneOffset && offset%3600 != 0 {
		out = appendPadded(append(out, ':'), offset/60%60, 2)
	}
	return out
}
