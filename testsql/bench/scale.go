package bench

import (
	"fmt"
	"slices"
	"time"

	"tributary/testsql/process"
)

// sameWithin is the ratio up to which two measurements count as the same.
const sameWithin = 1.25

// measureTenfold adds nine times the data set's hours before its start.
func (r *run) measureTenfold(s *system, idle []float64) {
	earlier := span{r.loaded.from.Add(-9 * r.loaded.length()), r.loaded.from}
	r.heading("Ten times the rows")
	r.say("%s more rows, which makes %s.", grouped(earlier.rows()), grouped(s.rows+earlier.rows()))
	if r.Hours < 24 {
		r.say("Some windows are longer than the first %d hours, so they now hold more rows and their ratios mean little.", r.Hours)
	}
	r.header(loadColumns...)
	r.loadAndSettle(s, earlier)
	r.checkCount(s)
	ratios := r.printSlowdowns("1×", "10×", idle, r.timeAlone(s, func() span { return span{earlier.from, r.loaded.to} }))
	peak := r.printMemory(s)

	r.slowdownTarget(fmt.Sprintf("At 10 times the rows, windowed queries take the same time (within %v times)", sameWithin),
		sameWithin, ratios, func(q query) bool { return q.window > 0 })
	r.slowdownTarget("Whole-table queries take no more than 10 times as long", 10, ratios, func(q query) bool { return q.window == 0 })
	r.target("Each node stays under 1 GB", size(peak), 0 < peak && peak < 1e9)
}

// growNetwork spreads the same rows over more and more operators, each of which has rows of every group.
func (r *run) growNetwork() {
	const aggregate = "select extract(minute from time)::int %% %d, count(*), avg(usage_user), stddev(usage_user) from cpu group by 1 order by 1"
	first := span{origin, origin.Add(time.Hour)}
	stages := []span{first, {first.to, origin.Add(10 * time.Hour)}}
	groupCounts := []int{6, 60}

	type question struct{ stage, groups int }
	expected := map[question]answer{}
	var byRows, perOperator []float64

	r.heading("From 2 to 32 operators")
	r.header("Operators", "Rows", "Groups", "Query node's bytes", "For each operator", "All of loopback", "Time, ms")
	for _, operators := range []int{2, 8, 32} {
		s := r.startNetwork(process.Secret, make([]*server, operators))
		s.name = fmt.Sprint(operators, " operators")
		wire := map[question]int64{}
		for stage, data := range stages {
			r.load(s, data)
			for _, groups := range groupCounts {
				q := question{stage, groups}
				got, runs, moved := r.weigh(s, fmt.Sprintf(aggregate, groups))
				if want, asked := expected[q]; !asked {
					expected[q] = got
				} else if err := got.differs(want); err != nil {
					r.t.Errorf("%s disagree with 2: %v", s.name, err)
				}
				wire[q] = moved
				r.row(fmt.Sprint(operators), grouped(s.rows), fmt.Sprint(groups),
					size(moved), size(moved/int64(operators)), size(slices.Min(runs.bytes)), figure(median(runs.milliseconds)))
			}
		}
		r.checkCount(s)
		s.stop()
		for _, groups := range groupCounts {
			byRows = append(byRows, float64(wire[question{1, groups}])/float64(wire[question{0, groups}]))
		}
		perOperator = append(perOperator, float64(wire[question{1, slices.Max(groupCounts)}])/float64(operators))
	}
	growth := slices.Max(byRows)
	r.target(fmt.Sprintf("An aggregate's bytes stay the same at 10 times the rows (within %v times)", sameWithin), times(growth), growth <= sameWithin)
	growth = slices.Max(perOperator[1:]) / perOperator[0]
	r.target(fmt.Sprintf("Its bytes for each operator do not grow from 2 to 32 operators (within %v times)", sameWithin), times(growth), growth <= sameWithin)
}

// weigh repeats a query after a warm-up, and also gives the fewest bytes that the query node moved during a run. All of a
// query's traffic passes that node, whereas loopback also carries the whole network's gossip for as long as the query takes.
func (r *run) weigh(s *system, sql string) (got answer, runs sample, moved int64) {
	got = r.must(s.conn, sql)
	var counts []int64
	for range r.Repeats {
		before := bytesMoved(s.nodes[0].PID())
		r.timed(s, sql, &runs)
		counts = append(counts, bytesMoved(s.nodes[0].PID())-before)
	}
	return got, runs, slices.Min(counts)
}
