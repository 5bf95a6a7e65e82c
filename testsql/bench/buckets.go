package bench

import "time"

// bucketKeys are the forms of Grafana's $__timeGroup, for five minutes and for 30 days, and what one would write by hand.
var bucketKeys = []string{
	"floor(extract(epoch from time)/300)*300",
	"floor(extract(epoch from time)/2.592e+06)*2.592e+06",
	"date_bin('5 min', time, '2000-01-01')",
	"date_trunc('minute', time)",
}

func (r *run) compareBuckets() {
	names := []string{"Key"}
	for _, s := range r.systems {
		names = append(names, s.name)
	}
	r.heading("Grafana's buckets")
	r.header(names...)
	for _, key := range bucketKeys {
		cells := []string{"`" + key + "`"}
		text := "select " + key + ", region, avg(usage_user) from cpu where time between $from and $to group by 1, 2 order by 1, 2"
		for _, s := range r.inTurn(query{window: 6 * time.Hour, text: text}) {
			cells = append(cells, figure(median(s.milliseconds)))
		}
		r.row(cells...)
	}
}
