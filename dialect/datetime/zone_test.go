package datetime_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tributary/dialect/datetime"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
)

func TestZonesAreNamedAsInPostgres(t *testing.T) {
	oracle := functiontest.NewOracle(t, "UTC")
	for _, name := range split(`utc|GMT|etc/utc|Zulu|america/new_york|EST5EDT|gmt-05:30|UTC+3|+05:30|-7|5.5|0|-0.25|1.0001|167|168|<+03>-3|abc3def
CET-1CEST,M3.5.0,M10.5.0/3|ab1cd,J60,300/-1|ab1cd,M13.1.0,M1.1.0|interval '-08:00'|INTERVAL '1 day'|interval 'x'|PST|Mars/Olympus|../UTC|abc|abc1:2:3|:UTC`) {
		want := oracle.Ask(functiontest.Query{
			SQL: "select set_config('TimeZone', $1, true), timestamptz '2020-07-01 00:00Z'", Args: []string{name},
		})[0]
		var got functiontest.Outcome
		if zone, err := datetime.LoadZone(name); err != nil {
			got.Err = pgerr.From(err)
		} else if again, err := datetime.LoadZone(zone.Name()); err != nil {
			t.Errorf("%q is named %q, which does not load: %v", name, zone.Name(), err)
		} else {
			got.Values = []string{again.Name(), string(datetime.AppendTimestamptz(nil, datetime.DateOf(2020, 7, 1)*datetime.Day, again))}
		}
		if !got.Matches(want) {
			t.Errorf("%q = %s, want %s", name, got, want)
		}
	}
}

func TestOnlyZonesWithOneOffsetAreFixed(t *testing.T) {
	for name, want := range map[string]string{
		"UTC": "0 true", "Etc/UTC": "0 true", "GMT": "0 true", "Zulu": "0 true", "UTC+3": "-10800 true", "Etc/GMT-2": "7200 true", "abc0def": "0 false",
	} {
		if got := fmt.Sprint(functiontest.NewEnv(t, name).Zone.Fixed()); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

// nearChanges gives the hours around each change of offset in some years, and seeded times from the whole range.
func nearChanges(zone *datetime.Zone) (times []int64) {
	for _, year := range []int64{-500, 1883, 1945, 1970, 1972, 2007, 2011, 2024, 2038, 2371, 2372, 2408, 2409, 2410, 100000} {
		for n := datetime.DateOf(year, 1, 1) * datetime.Day; n < datetime.DateOf(year+1, 1, 1)*datetime.Day; n += datetime.Hour {
			if zone.Offset(n) != zone.Offset(n+datetime.Hour) {
				for step := range int64(8) {
					near := n + (step-3)*30*datetime.Minute
					times = append(times, near, near-1, zone.ToLocal(n)+near-n)
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		times = append(times, random.Int64N(1<<62)>>random.IntN(14), -random.Int64N(1<<57)>>random.IntN(9))
	}
	return times
}

func TestZonesConvertAsInPostgres(t *testing.T) {
	oracle := functiontest.NewOracle(t, "UTC")
	for _, name := range split(`America/New_York|Europe/Dublin|Europe/Moscow|Australia/Lord_Howe|Pacific/Apia|America/Sao_Paulo|Asia/Kolkata
Africa/Casablanca|America/Nuuk|abc3def|ab-10cd,M10.1.0,M4.1.0/3|ab1cd,J60,300/-1|MSK|PDT`) {
		zone, err := datetime.LookupZone(name)
		if err != nil {
			t.Fatal(err)
		}
		show := func(n int64) string { return string(datetime.AppendTimestamp(nil, n)) }
		times := nearChanges(zone)
		least, most := zone.OffsetRange()
		queries := make([]functiontest.Query, len(times))
		for i, n := range times {
			if offset := zone.Offset(n); offset < least || offset > most {
				t.Fatalf("%s: the offset %d is not from %d to %d", name, offset, least, most)
			}
			queries[i] = functiontest.Query{
				SQL:  "select timezone($1::text, timezone('UTC', $2::timestamp)), timezone('UTC', timezone($1, $2))",
				Args: []string{name, show(n)},
			}
		}
		complaints := functiontest.Complaints{T: t}
		for i, want := range oracle.Ask(queries...) {
			n := times[i]
			if got := (functiontest.Outcome{Values: []string{show(zone.ToLocal(n)), show(zone.FromLocal(n))}}); !got.Matches(want) {
				complaints.Add("%s to and from %s = %s, want %s", show(n), name, got, want)
			}
		}
	}
}

func TestEveryZoneAndAbbreviationOfPostgresIsKnown(t *testing.T) {
	all := functiontest.NewOracle(t, "UTC").Ask(functiontest.Query{SQL: `
		select name, timezone(name, timestamptz '2020-07-01 00:00Z') from (
			select abbrev from pg_timezone_abbrevs
			union select name from pg_timezone_names where name ~ '^[A-Z]') as known (name)`})[0]
	if len(all.Values) < 1000 {
		t.Fatalf("PostgreSQL lists %s", all)
	}
	for pair := range slices.Chunk(all.Values, 2) {
		zone, err := datetime.LookupZone(pair[0])
		if err != nil {
			t.Error(err)
		} else if got := datetime.AppendTimestamp(nil, zone.ToLocal(datetime.DateOf(2020, 7, 1)*datetime.Day)); string(got) != pair[1] {
			t.Errorf("%s shows %s, want %s", pair[0], got, pair[1])
		}
	}
}

func TestCalendarAgreesWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		date := datetime.MinDate + random.Int64N(datetime.MaxDate-datetime.MinDate)>>random.IntN(10)
		want := time.Unix(date*86400, 0).UTC()
		year, month, day := datetime.Civil(date)
		isoYear, week := datetime.ISOWeek(date)
		wantISOYear, wantWeek := want.ISOWeek()
		if [...]int64{year, month, day, isoYear, week, datetime.Weekday(date), datetime.DateOf(year, month, day)} !=
			[...]int64{int64(want.Year()), int64(want.Month()), int64(want.Day()), int64(wantISOYear), int64(wantWeek), int64(want.Weekday()), date} {
			t.Fatalf("%v is taken for %d-%d-%d, in week %d of %d", want, year, month, day, week, isoYear)
		}
	}
}

func BenchmarkToLocal(b *testing.B) {
	zone, n := functiontest.NewEnv(b, "America/New_York").Zone, datetime.Timestamp2000
	for b.Loop() {
		n += datetime.Second
		zone.ToLocal(n)
	}
}
