package bench

import (
	"fmt"
	"slices"
	"time"
)

const (
	// A system stops short of the usual number of runs of a query once they have taken this long.
	slowBudget = 5 * time.Second
	// It goes on to quickFactor times that number while they have taken less than this.
	quickBudget = time.Second
	quickFactor = 9
)

// sample holds the timed runs of one query on one system.
type sample struct {
	milliseconds []float64
	bytes        []int64
	spent        time.Duration
}

func (s *sample) wantsMore(repeats int) bool {
	runs := len(s.milliseconds)
	return runs < repeats && s.spent < slowBudget || runs < repeats*quickFactor && s.spent < quickBudget
}

// timed runs a query and adds it to a sample.
func (r *run) timed(s *system, sql string, into *sample) answer {
	before := loopbackBytes()
	began := time.Now()
	a, err := ask(r.ctx, s.conn, sql)
	took := time.Since(began)
	if err != nil {
		r.t.Fatalf("%s: %v", s.name, err)
	}
	into.bytes = append(into.bytes, loopbackBytes()-before)
	into.milliseconds = append(into.milliseconds, took.Seconds()*1000)
	into.spent += took
	return a
}

// round gives the same text to each system that still wants runs, and fails the run unless they agree.
func (r *run) round(q query, samples []sample) (ran bool) {
	sql := q.draw(r.dice, r.loaded)
	var first *system
	var want answer
	for i, s := range r.systems {
		if !samples[i].wantsMore(r.Repeats) {
			continue
		}
		got := r.timed(s, sql, &samples[i])
		if first == nil {
			first, want = s, got
		} else if err := got.differs(want); err != nil {
			r.t.Errorf("%s disagrees with %s: %v\n%s", s.name, first.name, err, sql)
		}
	}
	return first != nil
}

// inTurn gives a sample for each system.
func (r *run) inTurn(q query) []sample {
	warmUp, samples := make([]sample, len(r.systems)), make([]sample, len(r.systems))
	for more := r.round(q, warmUp); more; {
		more = r.round(q, samples)
	}
	return samples
}

func (r *run) compareQueries() {
	var names []string
	for _, s := range r.systems {
		names = append(names, s.name)
	}
	rivals := slices.Contains(names, postgres) && slices.Contains(names, tributary)
	medians := map[string][]float64{}
	var speedUps []float64
	var wire [][]string

	r.heading("Query times")
	r.say("Medians in milliseconds, with the number of runs in brackets.")
	r.header(slices.Concat([]string{"Query"}, names, []string{"postgres ÷ tributary"})...)
	for i, q := range queries {
		cells, bytes, ratio := []string{q.name}, []string{q.name}, nothing
		for j, s := range r.inTurn(q) {
			medians[names[j]] = append(medians[names[j]], median(s.milliseconds))
			cells = append(cells, fmt.Sprintf("%s (%d)", figure(median(s.milliseconds)), len(s.milliseconds)))
			bytes = append(bytes, size(median(s.bytes)))
		}
		if rivals {
			speedUps = append(speedUps, medians[postgres][i]/medians[tributary][i])
			ratio = figure(speedUps[i])
		}
		r.row(append(cells, ratio)...)
		wire = append(wire, bytes)
	}
	cells, ratio := []string{"**Geometric mean**"}, nothing
	for _, name := range names {
		cells = append(cells, "**"+figure(geometricMean(medians[name]))+"**")
	}
	if rivals {
		mean, least := geometricMean(speedUps), slices.Min(speedUps)
		ratio = "**" + figure(mean) + "**"
		r.target("Geometric mean at least 4 times as fast as PostgreSQL", times(mean), mean >= 4)
		r.target("No query takes more than 3 times as long as on PostgreSQL",
			times(1/least)+", "+queries[slices.Index(speedUps, least)].name, 1/least <= 3)
	}
	r.row(append(cells, ratio)...)

	r.heading("Bytes on the wire")
	r.header(append([]string{"Query"}, names...)...)
	for _, row := range wire {
		r.row(row...)
	}
	r.heading("Peak memory")
	r.printMemory(r.systems...)
}

// printMemory gives the largest peak of any node.
func (r *run) printMemory(systems ...*system) (largest int64) {
	r.header("Node", "Peak memory")
	for _, s := range systems {
		for _, n := range s.nodes {
			peak := peakMemory(n.PID())
			r.row(s.name+", "+n.Name, size(peak))
			largest = max(largest, peak)
		}
	}
	return largest
}
