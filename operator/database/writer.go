package database

import (
	"context"
	"errors"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/operator/store"
)

// A transaction takes no more jobs once it has so many, or has written so many rows. That bounds
// how long the first waits for the others, and what is done again when a later one fails.
const maxSharedJobs, maxSharedRows = 256, 50_000

// job is work for the writer. It may be run more than once, each time in a new transaction.
type job struct {
	ctx  context.Context
	work func(*transaction) error
	// shares says that it may have its transaction in common with others.
	shares bool
	// careful is set once it has met a duplicate key, so that its next run finds out which.
	careful bool
	done    chan error
}

func (db *Database) alone(ctx context.Context, work func(*transaction) error) error {
	return db.submit(&job{ctx: ctx, work: work})
}

func (db *Database) shared(ctx context.Context, work func(*transaction) error) error {
	return db.submit(&job{ctx: ctx, work: work, shares: true})
}

// submit outwaits the job's context once the writer has the job, so as to report what really happened.
func (db *Database) submit(j *job) error {
	j.done = make(chan error, 1)
	select {
	case db.jobs <- j:
		return <-j.done
	case <-j.ctx.Done():
		return pgerr.From(j.ctx.Err())
	case <-db.life.Done():
		return store.ErrClosed
	}
}

func (db *Database) serve() {
	defer close(db.stopped)
	var queue []*job
	for {
		if len(queue) == 0 {
			select {
			case j := <-db.jobs:
				if queue = append(queue, j); j.shares {
					time.Sleep(time.Duration(db.linger.Load()))
				}
			case <-db.life.Done():
				return
			}
		}
		queue = db.gather(queue)
		size := slices.IndexFunc(queue, func(j *job) bool { return !j.shares })
		if size < 0 {
			size = len(queue)
		}
		queue = slices.Delete(queue, 0, db.settle(queue[:max(size, 1)]))
	}
}

// gather adds the jobs that are waiting.
func (db *Database) gather(queue []*job) []*job {
	for len(queue) < maxSharedJobs {
		select {
		case j := <-db.jobs:
			queue = append(queue, j)
		default:
			return queue
		}
	}
	return queue
}

// settle runs a group of jobs and answers the first few, whose number it gives. When one fails,
// those before it are run again without it, and it goes first in the next transaction:
// so a job is refused only for what has really been committed.
func (db *Database) settle(group []*job) int {
	for {
		ran, failed, err := db.attempt(group)
		switch first := group[0]; {
		case errors.Is(err, errStalled):
			continue
		case failed && ran > 1:
			group = group[:ran-1]
			continue
		case failed && pgerr.Is(err, pgerr.UniqueViolation) && !first.careful:
			first.careful, first.shares = true, false
			return 0
		}
		for _, j := range group[:ran] {
			j.done <- err
		}
		return ran
	}
}

// attempt runs at least one job of the group in a transaction. If failed is set, the error is the last one's own.
func (db *Database) attempt(group []*job) (ran int, failed bool, err error) {
	ctx, cancel := context.WithCancel(db.life)
	defer cancel()
	if len(group) == 1 { // to interrupt the store is to give up the whole transaction
		defer context.AfterFunc(group[0].ctx, cancel)()
	}
	err = db.transact(ctx, func(tx *transaction) error {
		tx.job = &job{ctx: ctx}
		if err := db.following.catchUp(tx); err != nil {
			return err
		}
		for _, j := range group {
			if ran > 0 && tx.written >= maxSharedRows {
				break
			}
			ran, failed, tx.job = ran+1, true, j
			if err := j.ctx.Err(); err != nil {
				return err
			}
			if err := j.work(tx); err != nil {
				return err
			}
			if err := tx.decide(); err != nil {
				return err
			}
			failed = false
		}
		return nil
	})
	if ran == 0 {
		ran = len(group)
	}
	if cause := group[ran-1].ctx.Err(); err != nil && cause != nil && pgerr.From(err).Code == pgerr.QueryCanceled {
		err = pgerr.From(cause)
	}
	return ran, failed, err
}
