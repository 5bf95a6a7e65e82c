package temporal_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/function/temporal"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/engine/formtest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func split(list string) []string { return strings.Split(list, "|") }

var (
	units = strings.Fields(`microseconds ms Second minute hour day week month quarter year decade century millennium
		timezone timezone_hour timezone_minute epoch julian dow isodow doy isoyear now nonsense`)
	zoneNames = split("UTC|america/new_york|Australia/Lord_Howe|PST|MSK|UTC+3|+05:30|-16|5|Mars/Olympus")
	// moments are at the ends of the range, of eras and of ISO years, at changes of the clocks, and at random.
	moments = func() []string {
		texts := split("4714-11-24 00:00:00+00 BC|4714-12-31 12:00 BC|0001-12-31 23:59:59.5 BC|0101-01-01 BC|2021-01-03 10:00|2024-12-30|" +
			"2021-11-07 01:30-04|2021-11-07 01:30-05|2021-03-13 02:30|1883-11-18 11:59:30|290000-03-31 01:02:03.456")
		random := rand.New(rand.NewPCG(1, 2))
		for range 8 {
			texts = append(texts, string(datetime.AppendTimestamp(nil, (random.Int64N(1<<58)-1<<57)>>random.IntN(10))))
		}
		return texts
	}()
	widths = split("1 us|7 s|5 min|1 hour|1 day|1 week|1 day -1 hour|1 month|3 months|5 months|1 year|1 month 1 day|0|-1 hour|2147483647 days")
)

func named(keep bool, names ...string) []*function.Function {
	return slices.DeleteFunc(temporal.Entries(), func(f *function.Function) bool { return slices.Contains(names, f.Name) != keep })
}

func suite(entries []*function.Function) functiontest.Suite {
	dateAndTime := functiontest.Args{
		0: split("2024|2021|1|-1|0|-4714|6000000"), 1: split("2|3|11|13"), 2: split("7|14|29|0"),
		3: split("0|1|2|24"), 4: split("0|30|60"), 5: split("0|59.9999995|60|60.1"), 6: zoneNames,
	}
	few := split("0|1|-7|1000")
	ends := split("2020-01-01 01:00|2020-01-01 02:00|2020-01-02 01:00|1 hour|-1 hour|1 day|" + functiontest.Null)
	return functiontest.Suite{
		Entries: entries, Zones: []string{"America/New_York", "GMT-05:30"}, Messages: true,
		Only: map[string]functiontest.Args{
			"extract": {0: units}, "date_part": {0: units}, "date_trunc": {0: units, 2: zoneNames},
			"timezone(text,timestamp)": {0: zoneNames}, "timezone(text,timestamptz)": {0: zoneNames},
			"make_timestamp": dateAndTime, "make_timestamptz": dateAndTime, "make_date": dateAndTime,
			"make_time":     {0: dateAndTime[3], 1: dateAndTime[4], 2: dateAndTime[5]},
			"make_interval": {0: few, 1: few, 2: few, 3: few, 4: few, 5: few, 6: split("0|1.5|-0.0000015|1e9|NaN")},
			"overlaps":      {0: ends, 1: ends, 2: ends, 3: ends},
			"date_bin":      {0: widths},
			"epoch_bucket":  {1: split("1|7|300000000|9223372036854775807")},
			"generate_series": {
				0: split("2021-01-31|2021-11-06 01:30|-infinity"), 1: split("2021-01-31|2021-11-09|infinity"),
				2: split("0|1 month|1 day|-1 day|5 hours|1 month -30 days"),
			},
		},
		Extra: map[string]functiontest.Args{
			"extract": {1: moments}, "date_part": {1: moments}, "date_trunc": {1: moments}, "timezone": {1: moments},
			"date_bin":     {1: moments},
			"epoch_bucket": {0: slices.Concat(moments, split("1969-12-31 23:59:59.999999|2105-12-31 23:54:59.999999|2105-12-31 23:59:59.999997|2250-01-01 00:00:00.000001"))},
			"+":            {0: moments}, "-": {0: moments}, "age": {0: moments, 1: moments},
			"*": {1: split("0.3|1.7|-33.333")}, "/": {1: split("3|7|-0.7")},
			"justify_interval": {0: split("1 month -1 hour|-1 month 1 hour|29 days 48 hours|-35 days 1 us|2147483647 months 30 days")},
			"to_timestamp":     {0: split("0.0000005|-210866803200|-210866803201|1234567890.1234565")},
		},
	}
}

func TestEntriesAgreeWithPostgres(t *testing.T) {
	s := suite(named(false, "time_bucket"))
	s.Spelling = func(f *function.Function, _ int) string {
		if f.Name == "epoch_bucket" {
			return "floor(extract(epoch from $1) * 1e6::numeric(40, 30) / $2)::int8"
		}
		return ""
	}
	s.Excused = func(c functiontest.Case, want, got functiontest.Outcome) bool {
		switch name := c.Entry.Name; {
		case name == "age":
			// PostgreSQL 15 takes infinity for a day in the year 294277.
			return got.Err != nil && slices.Contains(c.Texts(), "infinity")
		case name == "epoch_bucket", strings.HasPrefix(name, "make_") && c.Args[0].Int() < 0:
			// Only the wording may differ: PostgreSQL's for a year BC is one out in make_date.
			return got.Agrees(want)
		}
		return false
	}
	functiontest.Check(t, s)
}

func TestDuckDBForms(t *testing.T) { formtest.Check(t, suite(named(false, "time_bucket"))) }

func TestWaitingAndSeriesEndWithTheStatement(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	call := &function.Call{Env: &function.Env{Context: ctx, Zone: datetime.UTC}}
	if _, err := builtin.Lookup("pg_sleep(float8)").Eval(call, []types.Value{types.NewFloat(1e300)}); !errors.Is(err, context.Canceled) {
		t.Errorf("pg_sleep: %v", err)
	}
	endless := []types.Value{types.NewInt(0), types.NewInt(datetime.TimestampInfinity), types.NewInterval(datetime.Interval{Days: 1})}
	var last error
	for _, last = range builtin.Lookup("generate_series(timestamp,timestamp,interval)").Rows(call, endless) {
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("generate_series: %v", last)
	}
}

func TestClocksReadTheStatementsTimes(t *testing.T) {
	env := functiontest.NewEnv(t, "Asia/Tokyo")
	env.Now, env.StatementStart = 20*datetime.Hour, 21*datetime.Hour
	for _, c := range [][]string{
		{"now()", "1970-01-02 05:00:00+09"},
		{"transaction_timestamp()", "1970-01-02 05:00:00+09"},
		{"statement_timestamp()", "1970-01-02 06:00:00+09"},
		{"age(timestamp)", "1 day", "1970-01-01"},
		{"age(timestamptz)", "09:00:00", "1970-01-01 15:00"},
	} {
		checkCall(t, env, c[0], c[1], c[2:])
	}
}

// PostgreSQL 15 wraps round in these cases, or has room for the result.
func TestOverflowIsAnError(t *testing.T) {
	for _, c := range [][]string{
		{"make_interval(int4,int4,int4,int4,int4,int4,float8)", "2147483647", "0", "0", "0", "0", "0", "0"},
		{"-(timestamp,timestamp)", "294246-01-01", "4000-01-01 BC"},
		{"+(timestamp,interval)", "294246-12-31", "1 day"},
	} {
		checkCall(t, functiontest.NewEnv(t, "UTC"), c[0], string(pgerr.DatetimeFieldOverflow), c[1:])
	}
}

// checkCall compares a call's result, or its SQLSTATE, with the text wanted.
func checkCall(t *testing.T, env *function.Env, signature, want string, texts []string) {
	t.Helper()
	f := builtin.Lookup(signature)
	c := functiontest.Case{Entry: f, Env: env, Types: f.Args, Args: make([]types.Value, len(f.Args))}
	for i, text := range texts {
		var err error
		if c.Args[i], err = types.Parse(f.Args[i], text, env.Types()); err != nil {
			t.Fatal(err)
		}
	}
	if got := c.Outcome(); got.Err != nil && string(got.Err.Code) != want || got.Err == nil && got.Values[0] != want {
		t.Errorf("%s = %s, want %s", c, got, want)
	}
}
