package infer

import (
	"regexp"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/ingest/record"
)

// isDateTime reports whether a string is a date and a time of day in ISO 8601's order, which nobody writes for anything else.
func isDateTime(text string) bool {
	const least = len("2024-01-02T03:04")
	if len(text) < least || text[4] != '-' || text[7] != '-' || text[10] != 'T' && text[10] != ' ' || text[13] != ':' {
		return false
	}
	rest := strings.TrimSuffix(strings.TrimSuffix(text[least:], "Z"), "UTC")
	if strings.ContainsFunc(rest, func(c rune) bool { return (c < '0' || c > ':') && c != '.' && c != '+' && c != '-' && c != ' ' }) {
		return false
	}
	_, err := datetime.ParseTimestamptz(text, datetime.UTC, 0)
	return err == nil
}

// momentReader reads into a timestamp or a date. An offset is converted to UTC, where PostgreSQL would drop it from a timestamp.
func momentReader(t types.Type, c types.Context) reader {
	fit, parse := types.Caster(types.Timestamptz, t, false), datetime.ParseTimestamptz
	if t.Is(types.KindDate) {
		parse = datetime.ParseTimestamp // The day is the one that is written.
	} else if !t.Sized {
		fit = nil
	}
	return func(kind record.Kind, text string) (types.Value, error) {
		if kind != record.String && kind != record.Integer && kind != record.Float {
			return types.Null, mismatch(t, kind)
		}
		var micros int64
		var err error
		if kind == record.String && len(text) > 4 && text[4] == '-' && text[2]-'0' <= 9 && text[1]-'0' <= 9 {
			micros, err = parse(text, datetime.UTC, c.Now)
		} else if count, ok := sinceEpoch(text); ok {
			micros = count
		} else if kind != record.String {
			err = pgerr.New(pgerr.DatetimeFieldOverflow, "%s is no time since 1970", text).
				WithDetail("A number counts seconds, milliseconds, microseconds or nanoseconds, to a time between 1985 and 2286.")
		} else if err = refuseAmbiguous(text); err == nil {
			micros, err = parse(text, datetime.UTC, c.Now)
		}
		if err != nil && kind == record.String { // PostgreSQL's error names the column's own type.
			if _, own := types.Parse(t, text, c); own != nil && pgerr.From(own).Code == pgerr.From(err).Code && pgerr.From(err).Hint == "" {
				err = own
			}
		}
		if err != nil || fit == nil {
			return types.NewInt(micros), err
		}
		return fit(types.NewInt(micros), c)
	}
}

// sinceEpoch reads a count since 1970, whose size tells its unit. Between the units' ranges it does not guess.
func sinceEpoch(text string) (micros int64, ok bool) {
	const earliest, latest = 5e8, 1e10 // seconds
	if text == "" || text[0]-'1' > 8 {
		return 0, false
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, false
	}
	for perSecond := int64(1); perSecond <= 1e9; perSecond *= 1000 {
		if seconds := f / float64(perSecond); seconds < earliest || seconds >= latest {
			continue
		}
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n/perSecond*1e6 + (n%perSecond*1e6+perSecond/2)/perSecond, true
		}
		return datetime.RoundMicros(f * (1e6 / float64(perSecond)))
	}
	return 0, false
}

var dayOrMonthFirst = regexp.MustCompile(`(?:^|[\s,])(\d\d?)[-/. ](\d\d?)[-/. ](\d\d(?:\d\d)?)(?:\D|$)`)

// refuseAmbiguous refuses a date that is another in another country.
func refuseAmbiguous(text string) error {
	parts := dayOrMonthFirst.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[2])
	if len(parts[3]) == 4 && first <= 12 && (second > 12 || first == second) {
		return nil
	}
	return pgerr.New(pgerr.InvalidDatetimeFormat, "the order of day, month and year in %q is not certain", text).
		WithHint("Write the year first, as in 2024-01-31 15:04:05.")
}
