package bench

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"tributary/testsql/process"
)

var (
	parts      = flag.String("parts", strings.Join(Parts, ","), "what to measure after the load")
	systems    = flag.String("systems", strings.Join([]string{postgres, tributary, foreign, pgStores}, ","), "what to load and compare")
	seed       = flag.Uint64("seed", rand.Uint64N(1e6), "chooses the data, and the queries' hosts and times")
	hours      = flag.Int("hours", 72, "length of the data set")
	repeats    = flag.Int("repeats", 5, "usual number of timed runs of a query")
	duration   = flag.Duration("duration", 8*time.Second, "length of each measurement that goes by the clock")
	copiesWait = flag.Duration("copies-wait", time.Minute, "longest wait for columnar copies after a load")
	keep       = flag.Bool("keep", false, "leave the loaded systems running until interrupted")
)

func TestMain(m *testing.M) { os.Exit(process.Main(m)) }

// BenchmarkNetwork is the comparison with PostgreSQL.
func BenchmarkNetwork(b *testing.B) {
	// An interrupted run still has to stop its servers and remove their files.
	ctx, stop := signal.NotifyContext(b.Context(), os.Interrupt, syscall.SIGTERM)
	b.Cleanup(stop)
	list := func(names string) []string { return strings.Fields(strings.ReplaceAll(names, ",", " ")) }
	Run(ctx, b, os.Stdout, Options{
		Parts: list(*parts), Systems: list(*systems), Seed: *seed, Hours: *hours,
		Repeats: *repeats, Duration: *duration, CopiesWait: *copiesWait, Keep: *keep,
	})
}

// complaints collects the errors that would fail a run.
type complaints struct {
	testing.TB
	list []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.list = append(c.list, fmt.Sprintf(format, args...))
}

func TestAnswersAgreeUntilARowIsChanged(t *testing.T) {
	heard := &complaints{TB: t}
	r := newRun(t.Context(), heard, io.Discard, Options{Systems: []string{postgres, tributary}, Seed: 1, Repeats: 1})
	// Twenty minutes, in two partitions.
	r.loaded = span{origin.Add(-10 * time.Minute), origin.Add(10 * time.Minute)}
	r.loadSystems()
	ours := r.system(tributary)
	for _, q := range queries {
		if len(r.must(ours.conn, q.draw(r.dice, r.loaded))) == 0 {
			t.Errorf("%s gives no rows to compare", q.name)
		}
		r.round(q, make([]sample, len(r.systems)))
	}
	r.checkCount(ours)
	if len(heard.list) > 0 {
		t.Fatal(strings.Join(heard.list, "\n"))
	}

	r.must(ours.conn, "update cpu set usage_user = usage_user + 1 where hostname = 'host_7' and time = '2026-01-01 00:00:00+00'")
	r.round(queries[len(queries)-1], make([]sample, len(r.systems)))
	if len(heard.list) != 1 || !strings.Contains(heard.list[0], "tributary disagrees with postgres") {
		t.Errorf("a changed value gives the complaints %q", heard.list)
	}
}

func TestOnlyRoundingIsForgiven(t *testing.T) {
	const want = "a\t1767225600\t50.25\t\nb\t2\t\\N\t\n"
	for _, c := range []struct {
		old, new string
		differs  bool
	}{
		{"50.25", "50.25", false},
		{"50.25", "50.250000000000014", false},
		{"50.25", "50.25001", true},
		{"50.25", "NaN", true},
		{"50.25", "Infinity", true},
		{"1767225600", "1767225601", true},
		{`\N`, "0", true},
		{"a", "b", true},
		{"50.25\t", "", true},
		{"b\t2\t\\N\t\n", "", true},
	} {
		if err := answer(strings.Replace(want, c.old, c.new, 1)).differs(answer(want)); (err != nil) != c.differs {
			t.Errorf("%q for %q gives %v", c.new, c.old, err)
		}
	}
}

// BenchmarkFeed shows what making a row adds to a timed load.
func BenchmarkFeed(b *testing.B) {
	f := newFeed(1, share(0, 2), origin)
	for b.Loop() {
		f.batch(batchRows, f.next.AddDate(1, 0, 0))
	}
	b.ReportMetric(float64(b.N)*batchRows/b.Elapsed().Seconds(), "rows/s")
}
