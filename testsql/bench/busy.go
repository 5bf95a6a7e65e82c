package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

const (
	connections = 16
	ingestRate  = 50_000
	ingestPace  = 100 * time.Millisecond
)

func (r *run) measureThroughput() {
	r.heading(fmt.Sprintf("Small queries from %d connections", connections))
	r.header("System", "Queries/s")
	for _, s := range r.systems {
		if s.name != postgres && s.name != tributary && s.name != clearText {
			continue
		}
		rate := r.throughput(s)
		r.row(s.name, grouped(rate))
		if s.name == tributary {
			r.target("1,000 small queries a second from 16 connections", grouped(rate), rate >= 1000)
		}
	}
}

func (r *run) throughput(s *system) int64 {
	conns := make([]*pgconn.PgConn, connections)
	for i := range conns {
		conns[i] = r.connect(s.url)
		defer conns[i].Close(r.ctx)
		r.must(conns[i], smallQuery.draw(r.dice, r.loaded))
	}
	var answered atomic.Int64
	group, ctx := errgroup.WithContext(r.ctx)
	began := time.Now()
	for _, conn := range conns {
		dice := rand.New(rand.NewPCG(r.Seed, r.dice.Uint64()))
		group.Go(func() (err error) {
			for err == nil && time.Since(began) < r.Duration {
				_, err = ask(ctx, conn, smallQuery.draw(dice, r.loaded))
				answered.Add(1)
			}
			return err
		})
	}
	r.check(group.Wait())
	return int64(float64(answered.Load()) / time.Since(began).Seconds())
}

// timeAlone gives each query's median on one system. It goes round the queries, so that each meets all phases
// of any background work, and draws their windows from what data gives at that moment.
func (r *run) timeAlone(s *system, data func() span) (medians []float64) {
	round := func(samples []sample) {
		for i, q := range queries {
			r.timed(s, q.draw(r.dice, data()), &samples[i])
		}
	}
	warmUp, samples := make([]sample, len(queries)), make([]sample, len(queries))
	round(warmUp)
	for began, rounds := time.Now(), 1; ; rounds++ {
		round(samples)
		if spent := time.Since(began); spent >= r.Duration && (rounds >= r.Repeats || spent >= 3*r.Duration) {
			break
		}
	}
	for _, s := range samples {
		medians = append(medians, median(s.milliseconds))
	}
	return medians
}

// printSlowdowns compares two results of timeAlone, and gives each query's ratio.
func (r *run) printSlowdowns(beforeName, afterName string, before, after []float64) (ratios []float64) {
	r.header("Query", beforeName+", ms", afterName+", ms", "Ratio")
	for i, q := range queries {
		ratios = append(ratios, after[i]/before[i])
		r.row(q.name, figure(before[i]), figure(after[i]), figure(ratios[i]))
	}
	r.row("**Geometric mean**", figure(geometricMean(before)), figure(geometricMean(after)), figure(geometricMean(ratios)))
	return ratios
}

// slowdownTarget holds the chosen queries to a limit on their ratios.
func (r *run) slowdownTarget(name string, limit float64, ratios []float64, chosen func(query) bool) {
	worst, where := 0.0, ""
	for i, q := range queries {
		if chosen(q) && ratios[i] > worst {
			worst, where = ratios[i], q.name
		}
	}
	r.target(name, times(worst)+", "+where, worst <= limit)
}

func (r *run) measureIngest(s *system, idle []float64) {
	writers := len(s.writers)
	rowsEach := int(ingestRate*ingestPace/time.Second) / writers
	batches := make([]atomic.Int64, writers)
	// Ending paced lets the writers finish their last COPY, so that the rows can be counted.
	paced, stop := context.WithCancel(r.ctx)
	defer stop()
	var group errgroup.Group
	began := time.Now()
	for i, writer := range s.writers {
		group.Go(func() error {
			f := newFeed(r.Seed, share(i, writers), r.loaded.to)
			// A writer that has fallen behind sends without a pause until it has caught up.
			for due := began; paced.Err() == nil; due = due.Add(ingestPace) {
				time.Sleep(time.Until(due))
				if err := copyIn(r.ctx, writer, f.batch(rowsEach, f.next.AddDate(1, 0, 0))); err != nil {
					return err
				}
				batches[i].Add(1)
			}
			return nil
		})
	}
	acknowledged := func() (counts []int64, rows int64) {
		for i := range batches {
			counts = append(counts, batches[i].Load())
			rows += counts[i] * int64(rowsEach)
		}
		return counts, rows
	}
	busy := r.timeAlone(s, func() span {
		counts, _ := acknowledged()
		ticks := slices.Min(counts) * int64(rowsEach*writers/hostCount)
		return span{r.loaded.from, r.loaded.to.Add(time.Duration(ticks) * tick)}
	})
	_, rows := acknowledged()
	took := time.Since(began)
	rate := int64(float64(rows) / took.Seconds())
	stop()
	r.check(group.Wait())
	_, rows = acknowledged()
	s.rows += rows
	r.checkCount(s)

	r.heading("Queries while rows come in")
	r.say("%s rows/s came in, for %s.", grouped(rate), seconds(took))
	ratios := r.printSlowdowns("Idle", "Busy", idle, busy)
	r.target("50,000 rows/s come in beside the queries, to within 2%", grouped(rate), rate >= ingestRate*98/100)
	r.slowdownTarget("Query times within 2 times of idle meanwhile", 2, ratios, func(query) bool { return true })
}
