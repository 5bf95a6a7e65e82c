package columnar

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/operator/store"
)

const (
	// Rounds are at least roundEvery apart once there is nothing to do, and looking takes at most one part in lookingShare of the time.
	roundEvery, lookingShare = time.Second / 2, 50
	// A load that keeps the store busy for one part in busyShare has the processor while no query asks for copies, but for no longer than longestYield.
	busyShare, longestYield = 4, 30 * time.Second
)

// work runs rounds until ctx ends.
func (c *Copies) work(ctx context.Context) {
	defer close(c.stopped)
	for pause, level := roundEvery, time.Now(); ; {
		began, effort := time.Now(), c.Database.Effort()
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		busy, asked := c.Database.Effort()-effort > time.Since(began)/busyShare, time.Since(time.Unix(c.asked.Load(), 0)) < longestYield
		if busy && !asked && time.Since(level) < longestYield {
			continue
		}
		pause = max(roundEvery, lookingShare*c.CatchUp(ctx))
		level = time.Now()
	}
}

// CatchUp makes the copies that are due, and tells how long it took to find that no more are. A failure costs only speed, so it is logged.
func (c *Copies) CatchUp(ctx context.Context) time.Duration {
	looking, err := c.catchUp(ctx)
	if err != nil && ctx.Err() == nil {
		c.Log.Warn("could not make a columnar copy; its rows are read from the store", "folder", c.Folder, "error", err)
	}
	return looking
}

func (c *Copies) catchUp(ctx context.Context) (looking time.Duration, err error) {
	defer pgerr.Recover(&err)
	c.working.Lock()
	defer c.working.Unlock()
	for {
		began := time.Now()
		tasks, useless, err := c.look(ctx, began)
		looking = time.Since(began)
		if err != nil || len(tasks)+len(useless) == 0 {
			return looking, err
		}
		if len(useless) > 0 {
			if err := c.Database.Unlist(ctx, useless); err != nil {
				return looking, err
			}
		}
		for _, t := range tasks {
			err = errors.Join(err, c.make(ctx, t))
		}
		if err != nil {
			return looking, err
		}
	}
}

// look finds one task for each segment that has one, the newest first, and the ranges that lack a sound copy. It sweeps the folder.
func (c *Copies) look(ctx context.Context, now time.Time) (tasks []task, useless []store.Range, err error) {
	s, err := c.Database.Snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	listed := map[int64]bool{}
	for _, def := range s.Tables() {
		if def.Registered { // it has neither our row numbers nor our triggers
			continue
		}
		for _, segment := range slices.Backward(s.Segments(def.Generation)) {
			copies, bare, err := c.listed(s, segment)
			if err != nil {
				return nil, nil, err
			}
			useless = append(useless, bare...)
			copies = slices.DeleteFunc(copies, func(known *Copy) bool {
				if listed[known.ID] = known.soundOnDisk(); !listed[known.ID] {
					c.Log.Warn("a columnar copy is missing or damaged, and will be made again", "file", known.path)
					useless = append(useless, known.Range)
				}
				return !listed[known.ID]
			})
			t := task{table: def.Generation, segment: segment, parts: c.nextMerge(segment, copies, now)}
			found := len(t.parts) > 0
			if found {
				t.span = store.Span{First: t.parts[0].First, Last: t.parts[len(t.parts)-1].Last}
			} else if t.span, found, err = c.nextCopy(s, segment, copies, now); err != nil {
				return nil, nil, err
			}
			if found && len(def.Columns) > 0 {
				tasks = append(tasks, t)
			}
		}
	}
	c.sweep(listed)
	maps.DeleteFunc(c.waits, func(_ place, w *wait) bool { return now.Sub(w.since) > 2*longestWait })
	return tasks, useless, nil
}
