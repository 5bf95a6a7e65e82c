package bench

import (
	"math/rand/v2"
	"strings"
	"time"
)

// query is a statement with places for hosts and times. Each orders its rows fully, so answers compare row by row.
type query struct {
	name  string
	hosts int
	// window is zero if the query reads the whole table.
	window time.Duration
	text   string
}

var smallQuery = query{"single-groupby-1-1-1", 1, time.Hour, maxima("minute", 1)}

var queries = []query{
	smallQuery,
	{"single-groupby-5-1-12", 1, 12 * time.Hour, maxima("minute", 5)},
	{"single-groupby-5-8-1", 8, time.Hour, maxima("minute", 5)},
	{"cpu-max-all-8", 8, 8 * time.Hour, maxima("hour", 10)},
	{"double-groupby-1", 0, 12 * time.Hour, hourlyMeans(1)},
	{"double-groupby-all", 0, 12 * time.Hour, hourlyMeans(10)},
	{"high-cpu-all", 0, 12 * time.Hour,
		"select * from cpu where usage_user > 90 and time >= $from and time < $to order by time, hostname"},
	{"lastpoint", 0, 0, "select distinct on (hostname) * from cpu order by hostname, time desc"},
	{"groupby-orderby-limit", 0, time.Hour,
		"select date_trunc('minute', time) as minute, max(usage_user) from cpu where time < $to group by 1 order by 1 desc limit 5"},
	{"dashboard-24h", 0, 24 * time.Hour,
		"select floor(extract(epoch from time) / 300) * 300 as bucket, region, avg(usage_user) from cpu " +
			"where time between $from and $to group by 1, 2 order by 1, 2"},
	{"whole-table", 0, 0, "select region, count(*), avg(usage_user), stddev(usage_user) from cpu group by 1 order by 1"},
}

func maxima(unit string, metrics int) string {
	return "select date_trunc('" + unit + "', time) as " + unit + ", " + eachMetric(metrics, "max(%s)") +
		" from cpu where hostname in ($hosts) and time >= $from and time < $to group by 1 order by 1"
}

func hourlyMeans(metrics int) string {
	return "select date_trunc('hour', time) as hour, hostname, " + eachMetric(metrics, "avg(%s)") +
		" from cpu where time >= $from and time < $to group by 1, 2 order by 1, 2"
}

// draw chooses the hosts, and a window that starts at any second and lies within the data if that is long enough.
func (q query) draw(dice *rand.Rand, data span) string {
	slack := max(data.length()-q.window, 0) / time.Second
	from := data.from.Add(time.Duration(dice.Int64N(int64(slack)+1)) * time.Second)
	return strings.NewReplacer(
		"$hosts", hostList(dice.Perm(hostCount)[:q.hosts]),
		"$from", from.Format("'"+timeLayout+"'"),
		"$to", from.Add(q.window).Format("'"+timeLayout+"'"),
	).Replace(q.text)
}
