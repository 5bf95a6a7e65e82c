// Package bench measures Tributary beside PostgreSQL on a time-series workload, and checks that their answers agree.
// It prints Markdown tables. A wrong answer fails a run; a missed target is only reported. The method is in
// docs/performance.md.
package bench

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// Parts lists what a run can measure after its load, in the order in which it does so.
var Parts = []string{"queries", "buckets", "throughput", "ingest", "tenfold", "operators"}

// Options choose what a run measures.
type Options struct {
	Parts, Systems []string
	Seed           uint64
	// Hours is the length of the data set.
	Hours int
	// Repeats is the usual number of timed runs of a query.
	Repeats int
	// Duration is the length of each measurement that goes by the clock.
	Duration time.Duration
	// CopiesWait bounds the wait for columnar copies after a load.
	CopiesWait time.Duration
	// Keep leaves the loaded systems running until the run is interrupted.
	Keep bool
}

type run struct {
	Options
	t   testing.TB
	ctx context.Context
	*report
	dice *rand.Rand
	// loaded is the time that the data set covers.
	loaded  span
	systems []*system
}

func newRun(ctx context.Context, t testing.TB, out io.Writer, o Options) *run {
	return &run{
		Options: o, t: t, ctx: ctx, report: &report{out: out},
		dice:   rand.New(rand.NewPCG(o.Seed, 0)),
		loaded: span{origin, origin.Add(time.Duration(o.Hours) * time.Hour)},
	}
}

// Run loads the systems, measures them and writes the report. Ending the context stops it.
func Run(ctx context.Context, t testing.TB, out io.Writer, o Options) {
	r := newRun(ctx, t, out, o)
	r.checkOptions()
	r.checkDisk()
	r.say("Seed %d; %d cores.", o.Seed, runtime.NumCPU())
	defer r.printTargets()

	if o.Keep || !slices.Equal(o.Parts, []string{"operators"}) {
		r.loadSystems()
		r.measureSystems()
	}
	if o.Keep {
		r.keep()
		return
	}
	for _, s := range r.systems {
		s.stop()
	}
	if r.wants("operators") {
		r.growNetwork()
	}
}

func (r *run) measureSystems() {
	if r.wants("queries") {
		r.compareQueries()
	}
	if r.wants("buckets") {
		r.compareBuckets()
	}
	if r.wants("throughput") {
		r.measureThroughput()
	}
	ours := r.system(tributary)
	if ours != nil && (r.wants("ingest") || r.wants("tenfold")) {
		for _, s := range r.systems {
			if s != ours && !r.Keep {
				s.stop()
			}
		}
		idle := r.timeAlone(ours, func() span { return r.loaded })
		if r.wants("ingest") {
			r.measureIngest(ours, idle)
		}
		if r.wants("tenfold") {
			r.measureTenfold(ours, idle)
		}
	}
}

func (r *run) wants(part string) bool { return slices.Contains(r.Parts, part) }

// system is nil if the run leaves it out.
func (r *run) system(name string) *system {
	if i := slices.IndexFunc(r.systems, func(s *system) bool { return s.name == name }); i >= 0 {
		return r.systems[i]
	}
	return nil
}

func (r *run) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) checkOptions() {
	among := func(kind string, chosen, known []string) {
		for _, name := range chosen {
			if !slices.Contains(known, name) {
				r.t.Fatalf("there is no %s %q; choose among %s", kind, name, strings.Join(known, ", "))
			}
		}
	}
	among("part", r.Parts, Parts)
	among("system", r.Systems, Systems)
	if r.Hours < 1 || r.Repeats < 1 {
		r.t.Fatal("hours and repeats must be at least 1")
	}
	if (r.wants("ingest") || r.wants("tenfold")) && !slices.Contains(r.Systems, tributary) {
		r.t.Fatalf("the parts ingest and tenfold need the system %s", tributary)
	}
}

func (r *run) checkDisk() {
	// A row with its index entries takes about this much in either store, and as much again in PostgreSQL's log.
	const rowBytes = 300
	need := r.loaded.rows() * rowBytes * 2 * int64(len(r.Systems))
	if r.wants("tenfold") {
		need = max(need, r.loaded.rows()*rowBytes*10)
	}
	free, err := freeDisk(os.TempDir())
	r.check(err)
	if free < need {
		r.t.Fatalf("this run needs about %s of disk, and %s has %s free: set TMPDIR, lower -hours or leave out the part tenfold",
			size(need), os.TempDir(), size(free))
	}
}

func (r *run) keep() {
	r.heading("Running until interrupted")
	for _, s := range r.systems {
		fmt.Fprintf(r.out, "%s: psql '%s'\n", s.name, s.url)
		for _, n := range s.nodes {
			fmt.Fprintf(r.out, "  node %s: process %d, HTTP %s, folder %s\n", n.Name, n.PID(), n.HTTP, n.Data)
		}
	}
	for _, q := range queries {
		r.say("-- %s\n%s;", q.name, q.draw(r.dice, r.loaded))
	}
	<-r.ctx.Done()
}
