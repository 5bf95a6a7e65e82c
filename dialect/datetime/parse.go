package datetime

import "tributary/dialect/pgerr"

// moment is what the text of a date or a timestamp says.
type moment struct {
	date, clock int64
	// zone is nil if the text gave an offset instead, in seconds east of Greenwich.
	zone   *Zone
	offset int64
	// infinity is the sign of an infinite value.
	infinity int64
}

// How much room PostgreSQL gives the tokens of each type.
const (
	dateRoom      = 129
	timestampRoom = 153
	intervalRoom  = 256
)

// ParseDate reads a date. The zone and the timestamptz now say what day 'today' is.
func ParseDate(text string, zone *Zone, now int64) (int64, error) {
	m, err := parseMoment(text, "date", dateRoom, zone, now)
	switch {
	case err != nil:
		return 0, err
	case m.infinity > 0:
		return DateInfinity, nil
	case m.infinity < 0:
		return DateNegativeInfinity, nil
	case m.date < MinDate || m.date > MaxDate:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return m.date, nil
}

// ParseTimestamp reads a timestamp. A zone in the text is checked and ignored.
func ParseTimestamp(text string, zone *Zone, now int64) (int64, error) {
	m, err := parseMoment(text, "timestamp", timestampRoom, zone, now)
	if err != nil {
		return 0, err
	}
	m.zone, m.offset = nil, 0
	return m.instant(text)
}

// ParseTimestamptz reads a timestamptz, in the given zone unless the text has its own.
func ParseTimestamptz(text string, zone *Zone, now int64) (int64, error) {
	m, err := parseMoment(text, "timestamp with time zone", timestampRoom, zone, now)
	if err != nil {
		return 0, err
	}
	return m.instant(text)
}

// ParseTime reads a time of day. A date or a zone in the text is checked and ignored.
func ParseTime(text string, zone *Zone, now int64) (int64, error) {
	if n, rest, ok := isoClock(text); ok && rest == "" {
		return n, nil
	}
	r := reader{session: zone, now: now, timeOnly: true}
	if err := r.read(text, "time", dateRoom); err != nil {
		return 0, err
	}
	return r.clock.total(), nil
}

func parseMoment(text, typeName string, room int, zone *Zone, now int64) (moment, error) {
	if m, ok := isoMoment(text, zone); ok {
		return m, nil
	}
	r := reader{session: zone, now: now}
	if err := r.read(text, typeName, room); err != nil {
		return moment{}, err
	}
	return r.moment(), nil
}

func (m moment) instant(text string) (int64, error) {
	switch {
	case m.infinity > 0:
		return TimestampInfinity, nil
	case m.infinity < 0:
		return TimestampNegativeInfinity, nil
	case m.zone == nil:
		m.zone, m.clock = UTC, m.clock-m.offset*Second
	}
	n, err := m.zone.Join(m.date+FloorDiv(m.clock, Day), FloorMod(m.clock, Day))
	if err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
	}
	return n, nil
}
