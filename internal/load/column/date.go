package column

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tributary/dialect/datetime"
)

// The orders of a date's fields, as indexes of orderNames.
const (
	dayFirst = iota
	monthFirst
	yearFirst
)

var orderNames = []string{"dmy", "mdy", "ymd"}

const clockPattern = `(?:(?:T|,? +)(\d{1,2}:\d\d.*))?$`

var (
	yearDate   = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)` + clockPattern)
	figureDate = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)` + clockPattern)
	dayMonth   = regexp.MustCompile(`^(?:[A-Za-z]{3,9},? )?(\d\d?)(?:st|nd|rd|th|\.)?[- /]([A-Za-z]{3,9})[.,]?[- /](\d{4}|\d\d)` + clockPattern)
	monthDay   = regexp.MustCompile(`^(?:[A-Za-z]{3,9},? )?([A-Za-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})` + clockPattern)
	compact    = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)Z?)?$`)
)

// moment is what a cell says in each order of fields, in microseconds since 1970 UTC.
type moment struct {
	at       [3]int64
	valid    [3]bool
	hasClock bool
	// ordered says that the order matters to how it is read.
	ordered bool
}

func (m moment) any() bool { return m.valid != [3]bool{} }

func fixed(at int64, ok, hasClock bool) moment {
	return moment{at: [3]int64{at, at, at}, valid: [3]bool{ok, ok, ok}, hasClock: hasClock}
}

func readMoment(s string) moment {
	if len(s) < len("1/1/24") || len(s) > 64 || !strings.ContainsAny(s, "0123456789") || !strings.ContainsAny(s, "-/ ") && strings.Count(s, ".") != 2 {
		return moment{}
	}
	if len(s) >= len(time.DateTime) && s[4] == '-' && s[7] == '-' && s[13] == ':' && allDigits(s[:4]) {
		if at, err := datetime.ParseTimestamptz(s, datetime.UTC, 0); err == nil {
			return fixed(at, true, true)
		}
	}
	s = typographic.Replace(s)
	one := func(year, month, day, clock string) moment {
		at, ok := instant(year, month, day, clock)
		return fixed(at, ok, clock != "")
	}
	if f := yearDate.FindStringSubmatch(s); f != nil {
		return one(f[1], f[2], f[3], f[4])
	} else if f = dayMonth.FindStringSubmatch(s); f != nil {
		return one(f[3], monthNumber(f[2]), f[1], f[4])
	} else if f = monthDay.FindStringSubmatch(s); f != nil {
		return one(f[3], monthNumber(f[1]), f[2], f[4])
	}
	f := figureDate.FindStringSubmatch(s)
	// 1.2.10 is a version.
	if f == nil || len(s) < len("01.02.10") && !strings.Contains(s, "/") {
		return moment{}
	}
	m := moment{hasClock: f[4] != "", ordered: true}
	m.at[dayFirst], m.valid[dayFirst] = instant(f[3], f[2], f[1], f[4])
	m.at[monthFirst], m.valid[monthFirst] = instant(f[3], f[1], f[2], f[4])
	if len(f[1]) == 2 && len(f[3]) == 2 {
		m.at[yearFirst], m.valid[yearFirst] = instant(f[1], f[2], f[3], f[4])
	}
	return m
}

// readCompact reads 20240131 and 20240131101500, which are dates only where one is expected.
func readCompact(s string) (int64, bool) {
	f := compact.FindStringSubmatch(s)
	if f == nil {
		return 0, false
	}
	return instant(f[1], f[2], f[3], cmp.Or(f[4], "00")+":"+cmp.Or(f[5], "00")+":"+cmp.Or(f[6], "00"))
}

func monthNumber(name string) string {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(name)) {
			return strconv.Itoa(int(month))
		}
	}
	return "0"
}

// instant takes a year of two digits to lie in 1970 to 2069, as PostgreSQL does.
func instant(year, month, day, clock string) (int64, bool) {
	if len(year) == 2 && year < "70" {
		year = "20" + year
	} else if len(year) == 2 {
		year = "19" + year
	}
	text := fmt.Sprintf("%s-%02s-%02s %s", year, month, day, strings.Replace(clock, ",", ".", 1))
	at, err := datetime.ParseTimestamptz(text, datetime.UTC, 0)
	return at, err == nil
}

// epoch is a way to give a time as a number.
type epoch struct {
	name, meaning string
	// A count of one is so many nanoseconds, and the count at the start of 1970 is origin.
	nanos, origin int64
}

var (
	spreadsheetDays = epoch{"excel", "spreadsheet days", 86400e9, 25569}
	epochs          = []epoch{{"s", "epoch seconds", 1e9, 0}, {"ms", "epoch milliseconds", 1e6, 0}, {"us", "epoch microseconds", 1e3, 0}, {"ns", "epoch nanoseconds", 1, 0}, spreadsheetDays}
)

// likelyEpoch is the one in which a count lies between 1980 and 2100. No count does in two.
func likelyEpoch(count float64) (epoch, bool) {
	const from, to = 315532800e9, 4102444800e9
	for _, e := range epochs {
		if nanos := (count - float64(e.origin)) * float64(e.nanos); from <= nanos && nanos < to {
			return e, true
		}
	}
	return epoch{}, false
}

// micros rounds a spreadsheet's days to milliseconds, as their digits hold no more.
func (e epoch) micros(number string) (int64, bool) {
	count, ok := new(big.Rat).SetString(number)
	if !ok {
		return 0, false
	}
	step := int64(1)
	if e == spreadsheetDays {
		step = 1000
	}
	count.Sub(count, big.NewRat(e.origin, 1)).Mul(count, big.NewRat(e.nanos, 1000*step))
	at, err := strconv.ParseInt(count.FloatString(0), 10, 64)
	if err != nil || at*step/step != at {
		return 0, false
	}
	at, err = datetime.CheckTimestamp(at * step)
	return at, err == nil
}
