package clients

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	metricsStart = time.Date(2024, 2, 27, 0, 0, 0, 0, time.UTC)
	// twoOfFiveDays begins on a row, and ends between two.
	twoOfFiveDays = timeRange{from: metricsStart.Add(250 * metricsPace), to: metricsStart.Add(60*time.Hour + 123*time.Millisecond)}
)

const metricsPace = 7*time.Minute + 50*time.Millisecond

// loadMetrics stores five days of rows. The values are quarters, so their sums are the same in any order.
func loadMetrics(t *testing.T, s side) {
	conn := s.Connect(t, s.database)
	conn.Must(`create table metrics (ts timestamptz not null, wall timestamp, secs int, epoch bigint, nanos bigint, host varchar(20), value float8)`)
	conn.Must(`create table "Odd Name" ("When" date, price numeric(8,2), tags text[], ok boolean, doc jsonb, small real)`)
	conn.Must(`create view recent as select ts, value from metrics`)
	if s.isOurs() {
		conn.Must("partition " + s.database + " metrics using ts by 1 day")
	} else {
		conn.Must(`create function time_bucket(interval, timestamptz) returns timestamptz return date_bin($1, $2, '2000-01-03Z')`)
		conn.Must(`create function time_bucket(interval, timestamp) returns timestamp return date_bin($1, $2, '2000-01-03')`)
	}
	var data strings.Builder
	for i := range 1000 {
		at, value := metricsStart.Add(time.Duration(i)*metricsPace), fmt.Sprint(float64(i*37%101)/4)
		if i%17 == 0 {
			value = `\N`
		}
		fmt.Fprintf(&data, "%s\t%[1]s\t%d\t%[2]d\t%d\thost-%d\t%s\n", at.Format(time.RFC3339Nano), at.Unix(), at.UnixNano(), i%3, value)
	}
	if a := s.Spread(t, s.database, "metrics", data.String()); a.Err != nil {
		t.Fatal(a.Err)
	}
}

func macroQueries(t *testing.T) (queries []string) {
	for _, query := range []string{
		"select $__time(ts), value from metrics where $__timeFilter(ts) order by 1",
		"select $__time(wall), value from metrics where $__timeFilter(wall) order by 1",
		"select $__timeEpoch(ts), host as metric, value from metrics where ts >= $__timeFrom() and ts < $__timeTo() order by 1",
		"select $__timeEpoch(wall), value from metrics where wall > $__timeFrom() order by 1 limit 5",
		"select $__timeFrom(), $__timeTo()::timestamptz, $__unixEpochFrom(), $__unixEpochTo(), $__unixEpochNanoFrom(), $__unixEpochNanoTo()",
		"select $__time(epoch), value from metrics where $__unixEpochFilter(epoch) order by 1",
		"select $__time(nanos), value from metrics where $__unixEpochNanoFilter(nanos) order by 1",
		"select count(*) from metrics where secs between $__unixEpochFrom() and $__unixEpochTo() and nanos > $__unixEpochNanoFrom()",
		"select $__timeGroupAlias(ts,1h), max(value) - lag(max(value)) over (order by $__timeGroup(ts,1h)) from metrics group by 1 order by 1",
	} {
		queries = append(queries, twoOfFiveDays.expand(t, query))
	}
	timescale := twoOfFiveDays
	timescale.timescale = true
	for _, width := range []string{"200ms", "5m", "'1h'", "720h"} {
		for _, query := range []string{
			"select $__timeGroupAlias(ts,%s), host as metric, avg(value), count(*) from metrics where $__timeFilter(ts) group by 1, 2 order by 1, 2",
			"select $__timeGroup(wall,%s), min(value), sum(secs) from metrics where $__timeFilter(wall) group by $__timeGroup(wall,%[1]s) order by 1 desc limit 7",
		} {
			queries = append(queries, twoOfFiveDays.expand(t, fmt.Sprintf(query, width)), timescale.expand(t, fmt.Sprintf(query, width)))
		}
		for _, query := range []string{
			"select $__unixEpochGroupAlias(epoch,%s), avg(value) from metrics where $__unixEpochFilter(epoch) group by 1 order by 1",
			"select $__unixEpochGroup(secs,%s), host, max(value) from metrics where $__unixEpochFilter(secs) group by 1, 2 order by 1, 2",
		} {
			queries = append(queries, twoOfFiveDays.expand(t, fmt.Sprintf(query, width)))
		}
	}
	return queries
}

const searchedSchemas = `(select case trim(path[n]) when '"$user"' then user else trim(path[n]) end
	from generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
	                     array_upper(string_to_array(current_setting('search_path'), ','), 1)) as n,
	     string_to_array(current_setting('search_path'), ',') path)`

func pickerQueries() []string {
	queries := []string{
		`select current_setting('server_version_num')::int / 10000 as major`,
		`select (select extversion from pg_extension where extname = 'timescaledb')`,
		`select case when quote_ident(table_schema) in ` + searchedSchemas + ` then quote_ident(table_name)
			else quote_ident(table_schema) || '.' || quote_ident(table_name) end as "table"
		from information_schema.tables
		where table_schema = 'public' or table_name in ('pg_class', 'columns')
		order by case when quote_ident(table_schema) in ` + searchedSchemas + ` then 0 else 1 end, 1`,
		`select quote_ident(table_name) from information_schema.tables
		where quote_ident(table_schema) not in ('pg_catalog', 'information_schema') and table_schema in ` + searchedSchemas + ` order by 1`,
	}
	for _, table := range []string{"metrics", "public.recent", `"Odd Name"`, `PUBLIC."Odd Name"`} {
		queries = append(queries, fmt.Sprintf(`select quote_ident(column_name) as "column", data_type as "type" from information_schema.columns
			where table_name = (parse_ident('%s'))[array_length(parse_ident('%[1]s'), 1)]
			and case when array_length(parse_ident('%[1]s'), 1) = 1 then quote_ident(table_schema) in %s
				else quote_ident(table_schema) = (parse_ident('%[1]s'))[1] end
			order by ordinal_position`, table, searchedSchemas))
	}
	return queries
}

func TestGrafanasMacrosAndPickersAgreeWithPostgres(t *testing.T) {
	queries := append(macroQueries(t), pickerQueries()...)
	compare(t, func(s side) string {
		loadMetrics(t, s)
		var account strings.Builder
		for _, driver := range grafanaDrivers {
			source := driver.open(t, s.url.String())
			for _, query := range queries {
				f := source.must(t, query)
				fmt.Fprintf(&account, "%s: %s\n%q\n", driver.name, query, f.columns)
				for _, row := range f.rows {
					fmt.Fprintf(&account, "%q\n", row)
				}
			}
		}
		return account.String()
	})
}

var clusterReport = regexp.MustCompile(`sent (\d+) rows?, .*\n *Read metrics: (\d+) rows? from \w+; (\d+) partitions? pruned`)

func TestGrafanasMacrosArePushedDown(t *testing.T) {
	s := newOurs(t)
	loadMetrics(t, s)
	source := pgxDataSource(t, s.url.String())
	for _, c := range []struct {
		group, filter string
		timescale     bool
	}{
		{"$__timeGroupAlias(ts,12h)", "$__timeFilter(ts)", false},
		{"$__timeGroupAlias(ts,720h)", "ts >= $__timeFrom() and ts <= $__timeTo()", false},
		{"$__timeGroupAlias(ts,12h)", "$__timeFilter(ts)", true},
		{"$__unixEpochGroupAlias(epoch,12h)", "$__timeFilter(ts) and $__unixEpochFilter(epoch)", false},
	} {
		r := twoOfFiveDays
		r.timescale = c.timescale
		query := r.expand(t, "select "+c.group+", avg(value) from metrics where "+c.filter+" group by 1 order by 1")
		groups, plan := len(source.must(t, query).rows), ""
		for _, line := range source.must(t, "explain analyze "+query).rows {
			plan += line[0] + "\n"
		}
		reports := clusterReport.FindAllStringSubmatch(plan, -1)
		if len(reports) != len(s.Clusters) {
			t.Errorf("%s: not every cluster reports:\n%s", query, plan)
		}
		for _, report := range reports {
			if sent, _ := strconv.Atoi(report[1]); sent == 0 || sent > groups || report[2] == "0" || report[3] != "3" {
				t.Errorf("%s: want at most %d rows from each cluster, and 3 partitions pruned:\n%s", query, groups, plan)
			}
		}
		if !regexp.MustCompile(`SQL: SELECT .* public\..* GROUP BY`).MatchString(plan) {
			t.Errorf("%s: the PostgreSQL store does not group:\n%s", query, plan)
		}
	}
}
