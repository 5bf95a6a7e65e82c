package commands

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
)

// What uns() answers is compared with PostgreSQL in package testsql. Here is what has no counterpart there.
func TestReadingsOfABranch(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	q := p.query
	for _, text := range []string{
		"create table heat (timestamp timestamp, device text, value int)", "create index on heat (device, timestamp)",
		"create table flow (timestamp timestamp, value float8)", "create index on flow (timestamp)",
		"create table clocks (a timestamp, b timestamptz, n int)", "create table plain (n int)",
		"partition postgres flow using timestamp by 1 day",
	} {
		q.Must(text)
	}
	for _, cluster := range []string{"plant_a", "plant_b"} {
		q.Must("set tributary.cluster = " + cluster)
		q.Must("insert into heat select timestamp '2026-01-01' + i * interval '1 min', 'd' || i % 4, i % 4 from generate_series(1, 2000) i")
		q.Must("insert into flow select timestamp '2026-01-01' + i * interval '1 min', 10 from generate_series(1, 4000) i")
	}
	for _, device := range []string{"d0", "d1", "d2", "d3"} {
		q.Must("create uns acme/heat/" + device + ` where dbms = postgres and table = heat and filter = "device = '` + device + `'"`)
	}
	q.Must("create uns acme/flow where dbms = postgres and table = flow")

	t.Run("columns", func(*testing.T) {
		if got, want := q.Must("select * from uns('acme/#') limit 0").Header(), "path text | timestamp timestamp with time zone | value double precision"; got != want {
			t.Errorf("the columns are %s", got)
		}
		q.wants("select _cluster, _node, count(*) from uns('acme/#') where _cluster = 'plant_b' group by 1, 2", "plant_b | operator2 | 6000")
		q.wants("select n.name, avg(r.value) from uns('acme/#') r join tributary.uns n using (path) where n.depth = 2 group by 1", "flow | 10")
		q.wants("select count(*) from uns(null)", "0")
		q.wants("select count(*) from uns('acme/heat/' || 'd1')", "1000")
		p.operator1.wants(`sql postgres "select count(*) from uns('acme/#')"`, "6000")
	})

	t.Run("few rows are read", func(*testing.T) {
		q.Must("set timezone = 'Asia/Kolkata'")
		defer q.Must("reset timezone")
		// Each operator has 6,000 rows, of which 2,000 are of heat.
		for sql, most := range map[string]struct{ sent, read int }{
			"select path, avg(value) from uns('acme/#') group by 1":                                           {5, 2003},
			"select distinct on (path) * from uns('acme/#') order by path, timestamp desc":                    {5, 5},
			"select path, last(value, timestamp) from uns('acme/#') group by 1":                               {5, 10},
			"select * from uns('acme/#') order by timestamp desc limit 2":                                     {2, 4},
			"select * from uns('acme/#') where path = 'acme/heat/d1'":                                         {500, 500},
			"select * from uns('acme/#') where timestamp between '2026-01-01 12:00Z' and '2026-01-01 12:05Z'": {12, 12},
		} {
			plan := strings.Join(q.Must("explain analyze "+sql).Lines(true), "\n")
			total := func(pattern string) (sum int) {
				for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(plan, -1) {
					n, _ := strconv.Atoi(match[1])
					sum += n
				}
				return sum
			}
			if sent, read := total(`sent (\d+) row`), total(`Read \w+: (\d+) row`); sent != 2*most.sent || read == 0 || read > 2*most.read {
				t.Errorf("%s\nsends %d rows and reads %d:\n%s", sql, sent, read, plan)
			}
			if strings.Contains(sql, "between") && !strings.Contains(plan, "2 partitions pruned") {
				t.Errorf("%s\nprunes nothing:\n%s", sql, plan)
			}
		}
	})

	t.Run("a prepared statement follows the namespace", func(*testing.T) {
		q.Must("prepare constant as select count(*) from uns('other/#'); prepare given as select count(*) from uns($1)")
		q.wants("execute constant", "0")
		q.wants("execute given ('acme/flow')", "8000")
		q.Must("move uns acme/flow to other")
		q.wants("execute constant", "8000")
		q.wants("execute given ('acme/flow')", "0")
		q.refuses("execute given ('a/#/b')", pgerr.InvalidParameterValue, "#")
		q.Must("move uns other to acme/flow")
	})

	t.Run("rights", func(*testing.T) {
		q.Must("create user ann password 'secret'")
		q.Must("grant select on heat to ann")
		ann := &site{t: t, Conn: client.Connect(t, strings.Replace(nodetest.URL(q.Node, "postgres"), "admin@", "ann:secret@", 1))}
		ann.wants("select count(*) from uns('acme/heat/#')", "4000")
		ann.refuses("select count(*) from uns('acme/#') where path <> 'acme/flow'", pgerr.InsufficientPrivilege, "flow")
		if err := ann.Extended("select count(*) from uns($1)", []string{"acme/#"}, false).Err; err == nil || err.Code != string(pgerr.InsufficientPrivilege) {
			t.Errorf("a parameter gives %v", err)
		}
		q.Must(`create uns own where dbms = postgres and table = heat and filter = "current_user = 'ann'"`)
		ann.wants("select count(*) from uns('own')", "4000")
		q.wants("select count(*) from uns('own')", "0")
	})

	t.Run("refusals", func(*testing.T) {
		q.refuses("select * from uns('acme/li+')", pgerr.InvalidParameterValue, "whole level")
		q.refuses("select * from uns('a', 'b')", pgerr.UndefinedFunction, "one argument")
		q.refuses("select * from uns(1)", pgerr.UndefinedFunction, "text")
		q.refuses("select uns('acme/#')", pgerr.FeatureNotSupported, "FROM")
		q.refuses("select * from tributary.uns n, uns(n.path) r", pgerr.FeatureNotSupported, "join on path")
		q.refuses("select * from uns((select 'acme'))", pgerr.FeatureNotSupported, "subquery")
		q.refuses("select * from uns('acme') with ordinality", pgerr.FeatureNotSupported, "ordinality")
		q.refuses("create view v as select * from uns('acme/#')", pgerr.FeatureNotSupported, "view")
		for tie, code := range map[string]pgerr.Code{
			`plain`: pgerr.UndefinedColumn, `clocks`: pgerr.AmbiguousColumn,
			`clocks and time_column = n`:                                     pgerr.DatatypeMismatch,
			`heat and value_column = gone`:                                   pgerr.UndefinedColumn,
			`heat and filter = "value"`:                                      pgerr.DatatypeMismatch,
			`heat and filter = "true) or (true"`:                             pgerr.SyntaxError,
			`heat and filter = "true union select"`:                          pgerr.SyntaxError,
			`heat and filter = "true order by 1"`:                            pgerr.SyntaxError,
			`heat and filter = "true; select 1"`:                             pgerr.SyntaxError,
			`heat and filter = "value in (select n from plain)"`:             pgerr.FeatureNotSupported,
			`heat and filter = "period(day, 1, now(), timestamp)"`:           pgerr.FeatureNotSupported,
			`heat and filter = "max(value) > 1"`:                             pgerr.GroupingError,
			`heat and filter = "value = $1"`:                                 pgerr.UndefinedParameter,
			`heat and filter = "random() < 0.5"`:                             pgerr.InvalidObjectDefinition,
			`clocks and time_column = a and filter = "b::text > '2026'"`:     pgerr.InvalidObjectDefinition,
			`clocks and time_column = a and filter = "concat(b) > '2026'"`:   pgerr.InvalidObjectDefinition,
			`heat and filter = "to_timestamp(device, 'YYYY') < now()"`:       pgerr.InvalidObjectDefinition,
			`heat and filter = "age(timestamp) < '1 day'"`:                   pgerr.InvalidObjectDefinition,
			`heat and filter = "set_config('timezone', 'UTC', false) = 'x'"`: pgerr.InvalidObjectDefinition,
		} {
			q.refuses("create uns bad where dbms = postgres and table = "+tie, code)
		}
		q.Must("alter table heat rename device to unit")
		q.refuses("select * from (select 'd0' as device) d, lateral (select * from uns('acme/#')) r", pgerr.UndefinedColumn, `node "acme/heat/d0"`, "device")
		q.Must("drop table flow")
		q.refuses("select * from uns('acme/flow')", pgerr.UndefinedTable, `node "acme/flow"`)
	})
}
