package schedule

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// recorder notes at which hours since its start a task ran.
type recorder struct {
	t     *testing.T
	path  string
	start time.Time
	takes time.Duration

	mu    sync.Mutex
	hours []float64
}

// serve runs a scheduler for some hours of the test's own clock.
func (r *recorder) serve(hours int, first func(*Scheduler) error) {
	s, err := Open(Config{Path: r.path, Now: time.Now, Log: slog.New(slog.DiscardHandler), Run: func(context.Context, Task, int) error {
		r.mu.Lock()
		r.hours = append(r.hours, time.Since(r.start).Hours())
		r.mu.Unlock()
		time.Sleep(r.takes)
		return errors.New("a failure does not end the schedule")
	}})
	if err == nil && first != nil {
		err = first(s)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Duration(hours)*time.Hour)
	defer cancel()
	s.Serve(ctx)
}

func scenario(t *testing.T, want []float64, play func(*recorder)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &recorder{t: t, path: filepath.Join(t.TempDir(), "schedules.json"), start: time.Now()}
		if play(r); !slices.Equal(r.hours, want) {
			t.Errorf("it ran at hours %v, want %v", r.hours, want)
		}
	})
}

func everyTenHours(s *Scheduler) error { return s.add(Task{Name: "a", Text: "x", Seconds: 36000}) }

func TestARestartKeepsTheSchedule(t *testing.T) {
	scenario(t, []float64{0, 10, 20}, func(r *recorder) {
		r.serve(13, everyTenHours)
		r.serve(9, everyTenHours) // as a script that runs at each start would
	})
}

func TestRunsMissedWhileDownAreMadeUpOnce(t *testing.T) {
	scenario(t, []float64{0, 35, 40}, func(r *recorder) {
		r.serve(1, everyTenHours)
		time.Sleep(34 * time.Hour)
		r.serve(6, nil)
	})
}

func TestASlowTaskNeverRunsBesideItself(t *testing.T) {
	scenario(t, []float64{0, 25}, func(r *recorder) {
		r.takes = 25 * time.Hour
		r.serve(30, everyTenHours)
	})
}

func TestAStoppedTaskStaysStopped(t *testing.T) {
	scenario(t, []float64{0, 31}, func(r *recorder) {
		r.serve(1, everyTenHours)
		r.serve(15, func(s *Scheduler) error { return s.edit("a", func(t *Task) { t.Stopped = true }) })
		r.serve(15, everyTenHours)
		r.serve(1, func(s *Scheduler) error { return s.edit("a", func(t *Task) { t.Stopped = false }) })
	})
}

func TestAClockThatWasFarAheadDelaysATaskByOneInterval(t *testing.T) {
	scenario(t, []float64{10}, func(r *recorder) {
		r.serve(11, func(s *Scheduler) error {
			return errors.Join(everyTenHours(s), s.edit("a", func(t *Task) { t.Next = t.Next.AddDate(5, 0, 0) }))
		})
	})
}
