package temporal_test

import (
	"fmt"
	"testing"

	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/types"
	"tributary/internal/engine/formtest"
)

// PostgreSQL has no time_bucket, so each overload is compared with what TimescaleDB's manual says that it means.
func TestTimeBucketAgreesWithItsDefinition(t *testing.T) {
	bucket := func(ts, origin string) string {
		months := func(x string) string {
			return fmt.Sprintf("(extract(year from %s) * 12 + extract(month from %[1]s))", x)
		}
		return fmt.Sprintf(`case when %[3]s = 0 then date_bin($1, %[1]s, %[2]s)
			else date_trunc('month', %[2]s) + $1 * floor((%[4]s - %[5]s) / %[3]s) end`, ts, origin, months("$1"), months(ts), months(origin))
	}
	const monday = "timestamp '2000-01-03'"
	times := split("2024-02-29 12:34:56.789|2000-01-03|1999-12-31 23:59:59.999999|1969-07-20 20:17|0100-06-01|2021-03-14 12:00")
	s := functiontest.Suite{
		Entries: named(true, "time_bucket"), Zones: []string{"Asia/Kolkata"},
		Only: map[string]functiontest.Args{"time_bucket": {
			0: split("10|7|1 day|1 week|1 month|3 months|5 months|1 year"),
			1: append(split("0|9|10|-1|-20|30000"), times...),
			2: append(split("0|3|-25|2 days|UTC|Europe/Berlin|GMT-05:30"), times...),
		}},
		Spelling: func(f *function.Function, args int) string {
			in := func(x string) string { return x + "::timestamp" }
			out := func(x string) string { return fmt.Sprintf("(%s)::%s", x, f.Result) }
			if f.Result.Kind == types.KindTimestamptz {
				in = func(x string) string { return "timezone('UTC', " + x + ")" }
				out = in
			}
			switch {
			case f.Result.IsInteger() && args == 2:
				return out("floor($2::numeric / $1) * $1")
			case f.Result.IsInteger():
				return out("floor(($2::numeric - $3) / $1) * $1 + $3")
			case args == 2:
				return out(bucket(in("$2"), monday))
			case args == 5:
				return "timezone($3, " + bucket("timezone($3, $2 - coalesce($5, '0'))", "coalesce(timezone($3, $4), "+monday+")") + ") + coalesce($5, '0')"
			case f.ArgNames[2] == "origin":
				return out(bucket(in("$2"), in("$3")))
			}
			return out(bucket(in("($2 - $3)"), monday) + " + $3")
		},
		Excused: func(c functiontest.Case, _, got functiontest.Outcome) bool {
			return c.Entry.Result.Kind == types.KindDate && got.Err != nil && got.Err.Message == "interval must not have sub-day precision"
		},
	}
	s.Only["time_bucket(interval,timestamptz,text,timestamptz,interval)"] = functiontest.Args{
		0: s.Only["time_bucket"][0], 1: times, 2: split("UTC|Europe/Berlin|GMT-05:30"),
		3: {functiontest.Null, "2001-02-03 04:05"}, 4: {functiontest.Null, "90 minutes"},
	}
	functiontest.Check(t, s)
	t.Run("in DuckDB", func(t *testing.T) { formtest.Check(t, s) })
}

func TestTimeBucketAtTheEdges(t *testing.T) {
	const plain, zoned = "time_bucket(interval,timestamptz)", "time_bucket(interval,timestamptz,text,timestamptz,interval)"
	for _, c := range [][]string{
		{zoned, "2024-11-03 05:30:00+00", "5 min", "2024-11-03 01:32-04", "America/New_York"},
		{zoned, "2024-11-03 06:30:00+00", "5 min", "2024-11-03 01:32-05", "America/New_York"},
		{zoned, "2024-11-03 04:00:00+00", "1 day", "2024-11-03 23:59-05", "America/New_York"},
		{zoned, "22023", "1 day", "2024-11-03", "Mars/Olympus"},
		{plain, "infinity", "1 day", "infinity"},
		{plain, "22023", "0", "2024-01-01"},
		{plain, "22023", "-1 month", "2024-01-01"},
		{plain, "0A000", "1 month 1 day", "2024-01-01"},
		{plain, "22008", "1 year", "4714-12-01 BC"},
		{"time_bucket(interval,date)", "22023", "36 hours", "2024-01-01"},
		{"time_bucket(int2,int2)", "22008", "10", "-32768"},
		{"time_bucket(int8,int8)", "-9223372036854775808", "2", "-9223372036854775807"},
	} {
		checkCall(t, functiontest.NewEnv(t, "UTC"), c[0], c[1], c[2:])
	}
}
