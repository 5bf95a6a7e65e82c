package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tributary/testsql/chaos/history"
)

// kinds are the writes that a user chooses among. One that does not set the outcome leaves that to its error.
var kinds = []struct {
	name string
	run  func(*user, *history.Write) error
}{
	{"insert", func(u *user, w *history.Write) error { return u.insert(w, u.newBatch(w, events)) }},
	{"claim", (*user).claim},
	{"update", (*user).update},
	{"delete", (*user).delete},
	{"transaction", (*user).transact},
	{"insert on two replicas", (*user).insertOnTwo},
	{"put", (*user).put},
}

// repeatedPut may be stored by two replicas, one of which later gives its rows up. What was done to those
// is then undone, so nothing is done to them.
const repeatedPut = "repeated put"

// writesPerKey is how many writes in a row claim the same key.
const writesPerKey = 12

const jsonRow = `{"ts": "%s", "batch": %d, "item": %d, "version": %d, "amount": 0, "k": %d}`

func (u *user) newBatch(w *history.Write, table string) history.Effect {
	return history.Effect{Action: history.Insert, Batch: history.Batch{Table: table, ID: w.ID}, Rows: 2 + u.dice.IntN(12)}
}

// rows writes out a batch, whose rows lie in several partitions.
func (u *user) rows(e history.Effect, format, separator string) string {
	rows := make([]string, e.Rows)
	for item := range rows {
		rows[item] = fmt.Sprintf(format, u.day(), e.Batch.ID, item, e.Batch.ID, e.Key)
	}
	return strings.Join(rows, separator)
}

func (u *user) day() string { return fmt.Sprint("2026-01-0", 1+u.dice.IntN(3), " 12:00") }

// do runs a statement and records its effect.
func (u *user) do(w *history.Write, e history.Effect, sql string) error {
	_, count, err := ask(u.ctx, u.conn, sql)
	if err == nil && e.Action != history.Insert {
		e.Rows = count
	}
	w.Effects = append(w.Effects, e)
	return err
}

func (u *user) insert(w *history.Write, e history.Effect) error {
	return u.do(w, e, "insert into "+e.Batch.Table+" values "+u.rows(e, "('%s', %d, %d, %d, 0, %d)", ", "))
}

func (u *user) claim(w *history.Write) error {
	e := u.newBatch(w, claims)
	e.Rows, e.Key = 1, 1+w.ID/writesPerKey
	if u.dice.IntN(2) == 0 {
		return u.insert(w, e)
	}
	// A PUT stays on the replica that takes it, so it can collide even where all are connected.
	w.Session, w.Effects = 0, []history.Effect{e}
	_, err := put(u.ctx, u.through, u.cluster, claims, fmt.Sprint(w.ID), u.rows(e, jsonRow, "\n"))
	return err
}

// change updates or deletes a recent batch, if there is one.
func (u *user) change(w *history.Write, action history.Action, statement func(table string) string) error {
	targets := u.recentTargets(u.cluster)
	if len(targets) == 0 {
		return nil
	}
	e := targets[u.dice.IntN(len(targets))]
	// A read looks only at the writes that began since its first batch, and a row that is set aside has no version to check.
	if e.Batch.ID > w.ID || e.Key != 0 && action == history.Update {
		return nil
	}
	e.Action = action
	return u.do(w, e, fmt.Sprintf("%s where batch = %d and _cluster = '%s'", statement(e.Batch.Table), e.Batch.ID, u.cluster))
}

// update also moves the rows to one partition.
func (u *user) update(w *history.Write) error {
	return u.change(w, history.Update, func(table string) string {
		return fmt.Sprintf("update %s set ts = '%s', version = %d, amount = amount + case item when 0 then %[3]d when 1 then -%[3]d else 0 end", table, u.day(), w.ID)
	})
}

func (u *user) delete(w *history.Write) error {
	return u.change(w, history.Delete, func(table string) string { return "delete from " + table })
}

func (u *user) transact(w *history.Write) error {
	// Nothing may be stored unless COMMIT is sent.
	w.Outcome = history.Refused
	for _, step := range []func() error{
		func() error { return u.exec("begin") },
		func() error { return u.insert(w, u.newBatch(w, events)) },
		func() error { return u.update(w) },
		func() error { return u.insert(w, u.newBatch(w, accounts)) },
	} {
		if err := step(); err != nil {
			return errors.Join(err, u.exec("rollback"))
		}
	}
	if u.dice.IntN(8) == 0 {
		return u.exec("rollback")
	}
	err := u.exec("commit")
	w.Outcome = outcome(err)
	return err
}

// insertOnTwo asks each replica for the rows as soon as they are acknowledged.
func (u *user) insertOnTwo(w *history.Write) error {
	if u.cluster != north {
		return nil
	}
	if err := u.exec("set tributary.ack_replicas = 2"); err != nil {
		return err
	}
	if err := u.insert(w, u.newBatch(w, accounts)); err != nil {
		return err
	}
	w.Outcome, w.Copies = history.Acknowledged, 2
	for _, replica := range u.replicas {
		ctx, cancel := context.WithTimeout(u.ctx, 200*time.Millisecond)
		// One that does not answer may have them.
		if rows, err := askAlone(ctx, replica, fmt.Sprintf("select 1 from %s where batch = %d", accounts, w.ID)); err != nil || len(rows) > 0 {
			w.MostHolders++
		}
		cancel()
	}
	return u.exec("reset tributary.ack_replicas")
}

// put goes to any node. While the outcome is unknown, and now and then when it is not, it is repeated at others.
func (u *user) put(w *history.Write) error {
	e := u.newBatch(w, events)
	body := u.rows(e, jsonRow, "\n")
	w.Session, w.Effects, w.Outcome, w.Note = 0, []history.Effect{e}, history.Refused, "through"
	for attempt := range 5 {
		if attempt > 0 {
			w.Kind = repeatedPut
		}
		to := u.all[u.dice.IntN(len(u.all))]
		stored, err := put(u.ctx, to, u.cluster, events, fmt.Sprint(w.ID), body)
		if err != nil {
			u.failed(err)
		} else if stored != e.Rows {
			u.t.Errorf("%v stored %d rows of %d", w, stored, e.Rows)
		}
		result := outcome(err)
		w.Note += fmt.Sprintf(" %s (%s)", to.Name, result)
		if w.Outcome != history.Acknowledged && result != history.Refused {
			w.Outcome = result
		}
		if w.Outcome != history.Unknown && u.dice.IntN(4) > 0 {
			break
		}
	}
	return nil
}
