package sqlite

import (
	"math"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// Dates are 'YYYY-MM-DD', and timestamps add ' HH:MM:SS' and, unless it is zero, '.ffffff'.
// Years count as astronomers do, so 1 BC is 0000. Those that do not fit four digits begin with
// a mark that puts them in order: '-infinity' < ancient < '0000' … '9999' < remote < 'infinity'.
const (
	ancientMark = '.' // then 10000 plus the negative year, in four digits
	remoteMark  = '>' // then the year in seven digits
	ancientBase = 10000

	past   = "-infinity"
	future = "infinity"

	// PostgreSQL's dates run from 4714-11-24 BC to 5874897-12-31.
	firstDay, lastDay = -2440588, 2145042905

	daySeconds   = 86400
	secondMicros = 1_000_000
	dayMicros    = daySeconds * secondMicros
)

func appendDate(dst []byte, v types.Value) []byte {
	switch v.Int() {
	case math.MinInt32:
		return append(dst, past...)
	case math.MaxInt32:
		return append(dst, future...)
	}
	return appendDay(dst, v.Int())
}

func appendTimestamp(dst []byte, v types.Value) []byte {
	switch v.Int() {
	case math.MinInt64:
		return append(dst, past...)
	case math.MaxInt64:
		return append(dst, future...)
	}
	day, micros := v.Int()/dayMicros, v.Int()%dayMicros
	if micros < 0 {
		day, micros = day-1, micros+dayMicros
	}
	return appendClock(append(appendDay(dst, day), ' '), micros)
}

func appendDay(dst []byte, days int64) []byte {
	year, month, day := time.Unix(days*daySeconds, 0).UTC().Date()
	switch {
	case year < 0:
		dst = appendDigits(append(dst, ancientMark), int64(year+ancientBase), 4)
	case year > 9999:
		dst = appendDigits(append(dst, remoteMark), int64(year), 7)
	default:
		dst = appendDigits(dst, int64(year), 4)
	}
	dst = appendDigits(append(dst, '-'), int64(month), 2)
	return appendDigits(append(dst, '-'), int64(day), 2)
}

func appendClock(dst []byte, micros int64) []byte {
	seconds := micros / secondMicros
	dst = appendDigits(dst, seconds/3600, 2)
	dst = appendDigits(append(dst, ':'), seconds/60%60, 2)
	dst = appendDigits(append(dst, ':'), seconds%60, 2)
	if fraction := micros % secondMicros; fraction != 0 {
		dst = appendDigits(append(dst, '.'), fraction, 6)
	}
	return dst
}

func appendDigits(dst []byte, n int64, width int) []byte {
	dst = append(dst, "0000000"[:width]...)
	for i := len(dst) - 1; width > 0; i, width, n = i-1, width-1, n/10 {
		dst[i] += byte(n % 10)
	}
	return dst
}

func calendarReader(own func(string) (int64, bool), other func(string) (types.Value, error)) func(string) (types.Value, error) {
	return func(text string) (types.Value, error) {
		if n, ok := own(text); ok {
			return types.NewInt(n), nil
		}
		if text != past && text != future && (text == "" || digits(text[:1]) < 0) { // such as 'now', which is no one time
			return types.Null, pgerr.New(pgerr.InvalidDatetimeFormat, "it does not begin with a date")
		}
		return other(text)
	}
}

func readDate(text string) (int64, bool) {
	days, rest, ok := cutDay(text)
	return days, ok && rest == "" && days <= lastDay
}

func readTimestamp(text string) (int64, bool) {
	days, clock, ok := cutDay(text)
	var fraction int64
	if len(clock) == 16 && clock[9] == '.' {
		clock, fraction = clock[:9], digits(clock[10:])
	}
	if !ok || len(clock) != 9 || clock[0] != ' ' || clock[3] != ':' || clock[6] != ':' {
		return 0, false
	}
	hour, minute, second := digits(clock[1:3]), digits(clock[4:6]), digits(clock[7:])
	if min(hour, minute, second, fraction) < 0 || hour > 23 || max(minute, second) > 59 {
		return 0, false
	}
	micros := ((hour*60+minute)*60+second)*secondMicros + fraction
	return days*dayMicros + micros, days <= (math.MaxInt64-1-micros)/dayMicros
}

func cutDay(text string) (days int64, rest string, ok bool) {
	width, base := 4, int64(0)
	switch {
	case text == "":
	case text[0] == ancientMark:
		text, base = text[1:], ancientBase
	case text[0] == remoteMark:
		text, width = text[1:], 7
	}
	if len(text) < width+6 || text[width] != '-' || text[width+3] != '-' {
		return 0, "", false
	}
	year, month, day := digits(text[:width]), digits(text[width+1:width+3]), digits(text[width+4:width+6])
	if year < 0 || month < 1 || month > 12 || day < 1 {
		return 0, "", false
	}
	date := time.Date(int(year-base), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	days = date.Unix() / daySeconds
	return days, text[width+6:], days >= firstDay && (day <= 28 || date.Day() == int(day))
}

// digits reads a few decimal digits, or gives -1.
func digits(text string) int64 {
	var n int64
	for i := range len(text) {
		d := text[i] - '0'
		if d > 9 {
			return -1
		}
		n = n*10 + int64(d)
	}
	return n
}
