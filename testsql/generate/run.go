package generate

import (
	"fmt"
	"sync"
	"testing"

	"tributary/operator/columnar"
	"tributary/testsql/network"
)

// Run is a range of one seed's statements.
type Run struct {
	Seed         uint64
	First, Count int
	// MostFaults ends the run early.
	MostFaults int
	// Samples is how many statements to describe for each verdict that is neither agreement nor a fault.
	Samples int
}

// Finding is a statement on which the servers did not agree.
type Finding struct {
	Number  int
	Verdict Verdict
	// Description has the statement, reduced, and how the answers to that differ.
	Description string
}

// Report is what a run found.
type Report struct {
	Counts          map[Verdict]int
	Faults, Samples []Finding
}

// workers is how many worlds are tried at once.
const workers = 2

var topology = network.Topology{Stores: []network.Store{network.SQLite, network.Postgres, network.SQLite}}

// Compare starts a network, and gives each statement to it and to PostgreSQL.
func (r Run) Compare(t *testing.T) Report { return r.compare(t, func(trial) {}) }

// Definition is the SQL that makes the first statement's tables and views on the clusters a, b and c.
func (r Run) Definition(database string) []string {
	return r.world(r.First).definition(database, []string{"a", "b", "c"})
}

func (r Run) world(statement int) *world {
	return newWorld(r.Seed, statement/worldLength, len(topology.Stores))
}

// compare calls prepare on each world before its first statement.
func (r Run) compare(t *testing.T, prepare func(trial)) Report {
	// The tables are small, so worlds must be made to use DuckDB and columnar copies as large ones would.
	inDuckDB, inCopies := topology, topology
	inDuckDB.NoShortPath, inCopies.Copies = true, columnar.Always
	ours, theirs := [...]*network.Network{topology.Start(t), inDuckDB.Start(t), inCopies.Start(t)}, network.Reference.Start(t)
	tally := &tally{Run: r, report: Report{Counts: map[Verdict]int{}}}
	var running sync.WaitGroup
	places := make(chan struct{}, workers)
	for next, end := r.First, r.First+r.Count; next < end && !tally.full(); {
		first, last := next, min(end, (next/worldLength+1)*worldLength)-1
		next = last + 1
		places <- struct{}{}
		running.Go(func() {
			defer func() { <-places }()
			t.Run(fmt.Sprint(first, "-", last), func(t *testing.T) {
				w := r.world(first)
				x := trial{install(t, w, ours[first/worldLength%len(ours)]), install(t, w, theirs)}
				prepare(x)
				for number := first; number <= last && !tally.full(); number++ {
					st := w.statement(number)
					if o := x.try(st); tally.count(o.verdict) {
						tally.add(Finding{number, o.verdict, x.explain(st, o)})
					}
				}
				x.ours.remove(t)
				x.theirs.remove(t)
			})
		})
	}
	running.Wait()
	return tally.report
}

// tally is the report that the workers share.
type tally struct {
	Run
	mu     sync.Mutex
	report Report
}

func (t *tally) full() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.report.Faults) >= t.MostFaults
}

// count notes a verdict, and reports whether its statement should be described.
func (t *tally) count(v Verdict) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report.Counts[v]++
	return v.IsFault() || !v.Agrees() && t.report.Counts[v] <= t.Samples
}

func (t *tally) add(f Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f.Verdict.IsFault() {
		t.report.Faults = append(t.report.Faults, f)
	} else {
		t.report.Samples = append(t.report.Samples, f)
	}
}
