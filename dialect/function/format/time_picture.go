package format

import (
	"slices"
	"strings"
)

// field is what a pattern of a time's picture stands for.
type field uint8

const (
	literal field = iota
	fixedLayout
	// These are words.
	meridiem
	era
	monthName
	dayName
	romanMonth
	zoneName
	zoneOffset
	zoneHour
	// These are numbers.
	zoneMinute
	hour12
	hour24
	minute
	second
	millisecond
	microsecond
	fraction
	secondOfDay
	century
	commaYear
	year
	quarter
	month
	weekOfYear
	weekOfMonth
	dayOfYear
	dayOfMonth
	dayOfWeek
	isoYear
	isoWeek
	isoDayOfYear
	isoDayOfWeek
	julianDay
)

// timePattern is a keyword. Its width is in digits, or for a word what it is padded to.
type timePattern struct {
	name  string
	field field
	width int
	words []string
}

var timePatterns = func() (all []timePattern) {
	months := strings.Fields("January February March April May June July August September October November December")
	days := strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
	mapped := func(words []string, change func(string) string) (out []string) {
		for _, word := range words {
			out = append(out, change(word))
		}
		return out
	}
	short := func(word string) string { return word[:3] }
	all = []timePattern{
		{"Month", monthName, 9, months}, {"Mon", monthName, 0, mapped(months, short)},
		{"Day", dayName, 9, days}, {"Dy", dayName, 0, mapped(days, short)},
		{"RM", romanMonth, 4, strings.Fields("I II III IV V VI VII VIII IX X XI XII")},
	}
	for field, pairs := range map[field][]string{meridiem: {"AM PM", "A.M. P.M."}, era: {"AD BC", "A.D. B.C."}} {
		for _, pair := range pairs {
			words := strings.Fields(pair)
			all = append(all, timePattern{words[0], field, 0, words}, timePattern{words[1], field, 0, words})
		}
	}
	for _, p := range []struct {
		name  string
		field field
		width int
	}{
		{"FX", fixedLayout, 0}, {"TZ", zoneName, 0}, {"OF", zoneOffset, 2}, {"TZH", zoneHour, 2}, {"TZM", zoneMinute, 2},
		{"HH", hour12, 2}, {"HH12", hour12, 2}, {"HH24", hour24, 2}, {"MI", minute, 2}, {"SS", second, 2},
		{"MS", millisecond, 3}, {"US", microsecond, 6}, {"SSSS", secondOfDay, 4}, {"SSSSS", secondOfDay, 5},
		{"FF1", fraction, 1}, {"FF2", fraction, 2}, {"FF3", fraction, 3}, {"FF4", fraction, 4}, {"FF5", fraction, 5}, {"FF6", fraction, 6},
		{"CC", century, 2}, {"Y,YYY", commaYear, 3}, {"YYYY", year, 4}, {"YYY", year, 3}, {"YY", year, 2}, {"Y", year, 1},
		{"IYYY", isoYear, 4}, {"IYY", isoYear, 3}, {"IY", isoYear, 2}, {"I", isoYear, 1},
		{"Q", quarter, 1}, {"MM", month, 2}, {"WW", weekOfYear, 2}, {"W", weekOfMonth, 1}, {"IW", isoWeek, 2},
		{"DDD", dayOfYear, 3}, {"DD", dayOfMonth, 2}, {"D", dayOfWeek, 1}, {"IDDD", isoDayOfYear, 3}, {"ID", isoDayOfWeek, 1}, {"J", julianDay, 1},
	} {
		all = append(all, timePattern{name: p.name, field: p.field, width: p.width})
	}
	for _, p := range all {
		for _, change := range []func(string) string{strings.ToUpper, strings.ToLower} {
			if change(p.name) != p.name {
				all = append(all, timePattern{change(p.name), p.field, p.width, mapped(p.words, change)})
			}
		}
	}
	slices.SortFunc(all, func(a, b timePattern) int { return len(b.name) - len(a.name) })
	return all
}()

// timeItem is a pattern with its modifiers, or a literal character, whose text is then its name.
type timeItem struct {
	timePattern
	// fill drops padding, and translated only that of names.
	fill, translated bool
	// ordinal is TH, th or nothing.
	ordinal string
	// separator marks an unquoted space or ASCII symbol.
	separator bool
}

func parseTimePicture(picture string) (items []timeItem, _ error) {
	for picture != "" {
		prefix, rest := cutAny(picture, "FM", "fm", "TM", "tm")
		if i := slices.IndexFunc(timePatterns, func(p timePattern) bool { return strings.HasPrefix(rest, p.name) }); i >= 0 {
			item := timeItem{timePattern: timePatterns[i], fill: strings.EqualFold(prefix, "FM"), translated: strings.EqualFold(prefix, "TM")}
			if item.ordinal, picture = cutAny(rest[len(item.name):], "TH", "th", "SP"); item.ordinal == "SP" {
				item.ordinal = ""
			}
			items = append(items, item)
			continue
		}
		text, rest, quoted := cutLiteral(rest)
		for char := range strings.SplitSeq(text, "") {
			items = append(items, timeItem{timePattern: timePattern{name: char}, separator: !quoted && isSeparator(char[0])})
		}
		picture = rest
	}
	return items, nil
}

const spaces = " \t\n\v\f\r"

func isSeparator(b byte) bool {
	return strings.IndexByte(spaces+"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", b) >= 0
}

var powersOfTen = [...]int64{1, 10, 100, 1000, 10_000, 100_000, 1_000_000}
