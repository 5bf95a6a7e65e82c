package datetime_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == '|' || r == '\n' })
}

// compareText reads and prints each text here and in PostgreSQL.
func compareText(t *testing.T, zone string, texts []string, kinds ...types.Type) {
	t.Helper()
	oracle, c := functiontest.NewOracle(t, zone), functiontest.NewEnv(t, zone).Types()
	for _, kind := range kinds {
		queries := make([]functiontest.Query, len(texts))
		for i, text := range texts {
			queries[i] = functiontest.Query{SQL: "select $1", Types: []types.Type{kind}, Args: []string{text}}
		}
		complaints := functiontest.Complaints{T: t}
		for i, want := range oracle.Ask(queries...) {
			v, err := types.Parse(kind, texts[i], c)
			if got := functiontest.OutcomeOf(kind, v, err, c); !got.Matches(want) {
				complaints.Add("%s %q in %s = %s, want %s", kind, texts[i], zone, got, want)
			}
		}
	}
}

// mixtures joins a few pieces at random.
func mixtures(count int, pieces, separators []string) []string {
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, count)
	for i := range texts {
		texts[i] = pieces[random.IntN(len(pieces))]
		for range random.IntN(4) {
			texts[i] += separators[random.IntN(len(separators))] + pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

var (
	dates = split(`2024-02-29|2023-02-29|1999-01-08|1999-1-8|1/8/1999|1/18/99|18/1/1999|01/02/03|1.8.1999|January 8, 1999|1999-Jan-08
Jan-08-1999|08-Jan-1999|99-Jan-08|08-Jan-99|8 sept 69|1999 8 jan|19990108|990108|1999.008|1999 366|J2451187|J2451187.75|J2451187-08
y2001m02d04|0099-01-08|0000-01-01|0001-01-01|4714-11-24 BC|4714-11-23 BC|January 8, 99 BC|12345-06-07|5874897-12-31|5874898-01-01
2147483648-01-01|2021-03-14|2021-11-07|1883-11-18|Fri Dec 25 2026|2024-13-01|2024-00-10|2024-01-32|2024-01-|1999-08jan|1969-12-31`)
	clocks = split(`00:00:00|04:05|4:5:6|04:05:06.789|02:30:00|01:30:00|12:00 AM|12:00 PM|4:05 pm|13:00 pm|040506|0405|040506.5|040506-08
24:00:00|24:00:00.1|23:59:60|23:59:60.5|12:34:60|25:00|10:60|10:11.5|10:|10:11:12.|10:11:12.1.2|23:59:59.9999995|00:00:00.0000005
00:00:00.0000015|01:02:03.123456789|01:02:03.1234565000001|h04mm05s06.5|allballs`)
	zones = split(`Z|z|+00|-8|+0530|+05:30|-03:30:15|+530|+15:59|+16|+05:60|- 8|+5.5|UTC|zulu|PST|pdt|CET DST|MSK|SGT|EST5EDT|UTC+3|GMT-05:30
America/New_York|europe/london|Japan|Etc/GMT+5|Mars/Olympus|abc3def|BC|AD`)
	oddities = split(`epoch|infinity|-infinity|+infinity| Infinity |at|on|T|t|dst|mon|feb|1|12|31|99|123|2001|.5|.|-|é|,|j|y|m|doy|nonsense`)
)

func TestMomentsAreReadAsInPostgres(t *testing.T) {
	texts := slices.Concat(dates, clocks, zones, oddities, []string{"", strings.Repeat("1 ", 30), "2020-01-01 1:2:3." + strings.Repeat("1", 130)})
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for _, date := range dates {
		for _, clock := range clocks {
			texts = append(texts, date+pick(" ", " ", "T")+clock+pick("", pick(zones...), " "+pick(zones...)))
		}
	}
	for _, zone := range zones {
		texts = append(texts, "2012-07-01 12:00:00 "+zone, "2012-07-01T12:00:00"+zone, "12:00 "+zone)
	}
	texts = append(texts, mixtures(3000, slices.Concat(dates, clocks, zones, oddities), []string{" ", " ", " ", " ", ", ", ""})...)
	compareText(t, "America/New_York", texts, types.Timestamptz, types.Timestamp, types.Date, types.Time)
}

func TestIntervalsAreReadAsInPostgres(t *testing.T) {
	pieces := split(`1|-1|+2|0|1.5|-.5|.25|5.|1 day|-2 days|1.5 weeks|1.75 months|-1.04 years|3 mons|2 decades|0.5 century|1 millennium|4h|5m|6 s
1.5 sec|7ms|0.5 us|1.5 microseconds|2.5 milliseconds|1 quarter|1 timezone|ago|@|day|hours|1-2|-1-2|1-12|0-11|1-2-3|1/2|04:05|-04:05:06.7|+100:00
1:2.5|1:60|1:2:60|-1:60|2147483647 days|-2147483648 days|2147483648 days|178956970 years|178956971 years|2147483647 months
9223372036854775807 us|-9223372036854775808 us|9223372036854775808|2562047788:00:54.775807|2562047789:00|1 fortnight|infinity|1d2h`)
	iso := split(`P|PT|P1Y2M3DT4H5M6S|P1.5Y|P1.5M|P-1.5W|PT1.5H|PT-0.0000015S|P1Y1Y|P0001-02-03T04:05:06|P0001-02|P1|P1-2T3:4|PT1|P00010203T040506
P00010203.5|PT040506.7|P1Y2|P1H|PT1D|p1y|P1Y |P1e2D|P.5D|P1e16D|P1e400D|P2147483648D|P1-2-3-4|PT1:2:3:4|P1YT|PT1HT1M|P-00010203|P1-|PT1:2T3`)
	texts := slices.Concat(pieces, iso, []string{""}, mixtures(4000, pieces, []string{" ", " ", " ", ""}))
	compareText(t, "UTC", texts, types.Interval)
}

func TestIntervalFieldsChooseTheUnitAndTruncate(t *testing.T) {
	const y, mo, d, h, mi, s = datetime.YearField, datetime.MonthField, datetime.DayField, datetime.HourField, datetime.MinuteField, datetime.SecondField
	oracle := functiontest.NewOracle(t, "UTC")
	for name, fields := range map[string]datetime.Fields{
		"year": y, "month": mo, "day": d, "hour": h, "minute": mi, "second(2)": s, "year to month": y | mo, "day to hour": d | h,
		"day to minute": d | h | mi, "day to second(2)": d | h | mi | s, "hour to minute": h | mi, "minute to second(2)": mi | s,
	} {
		for _, text := range split(`1|-1.555|1 2|1 2:03|12:34|-1 2:03:04.565|1-11|14 months 3 days 25:61|-14 months -25:31:07.005|P1Y5M3DT4H5M6.789S`) {
			want := oracle.Ask(functiontest.Query{SQL: fmt.Sprintf("select interval '%s' %s", text, name)})[0]
			iv, err := datetime.ParseIntervalFields(text, fields)
			if err == nil {
				iv, err = iv.Restrict(fields, 2)
			}
			if got := functiontest.OutcomeOf(types.Interval, types.NewInterval(iv), err, types.Context{}); !got.Matches(want) {
				t.Errorf("interval %q %s = %s, want %s", text, name, got, want)
			}
		}
	}
}

func TestRelativeWordsFollowTheClockAndZone(t *testing.T) {
	const zone = "Pacific/Kiritimati"
	oracle, c := functiontest.NewOracle(t, zone), functiontest.NewEnv(t, zone).Types()
	for _, kind := range []types.Type{types.Date, types.Time, types.Timestamp, types.Timestamptz} {
		for _, text := range split(`now|today|Yesterday|tomorrow 04:05|today allballs|today PST|now UTC`) {
			want := oracle.Ask(functiontest.Query{SQL: fmt.Sprintf("select $1::text::%s, now()", kind), Args: []string{text}})[0]
			if want.Err == nil {
				now, err := datetime.ParseTimestamptz(want.Values[1], c.Zone, 0)
				if err != nil {
					t.Fatal(err)
				}
				c.Now, want.Values = now, want.Values[:1]
			}
			v, err := types.Parse(kind, text, c)
			if got := functiontest.OutcomeOf(kind, v, err, c); !got.Matches(want) {
				t.Errorf("%s %q = %s, want %s", kind, text, got, want)
			}
		}
	}
}

func TestTimestampsEndBeforePostgreSQLs(t *testing.T) {
	if n, err := datetime.ParseTimestamp("294246-12-31 23:59:59.999999", datetime.UTC, 0); n != datetime.MaxTimestamp || err != nil {
		t.Errorf("the last timestamp is %d, %v", n, err)
	}
	for _, text := range []string{"294247-01-01", "294276-12-31", "294246-12-31 23:00-02"} {
		if _, err := datetime.ParseTimestamptz(text, datetime.UTC, 0); !pgerr.Is(err, pgerr.DatetimeFieldOverflow) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func BenchmarkParseTimestamptz(b *testing.B) {
	for b.Loop() {
		if _, err := datetime.ParseTimestamptz("2024-02-29T12:34:56.789012+05:30", datetime.UTC, 0); err != nil {
			b.Fatal(err)
		}
	}
}
