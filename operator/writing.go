package operator

import (
	"context"
	"maps"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/internal/spool"
	"tributary/operator/remote"
	"tributary/operator/scan"
	"tributary/operator/write"
	"tributary/planner/plan"
)

// maxAttempts bounds the tries of a statement that keeps losing to writers that take no turn: inserts, and other programs.
const maxAttempts = 20

// write carries out a write, and gives the rows of its RETURNING.
//
// Outside a transaction a statement that depends on stored rows first runs beside all others, so
// that they can share a commit. If one of them got to its rows first, it runs again with the table to itself.
func (s *session) write(ctx context.Context, q *remote.Query, in *inputs, account *scan.Account) (rows.Reader, int64, error) {
	if err := write.Validate(q.Write, q.Tree); err != nil {
		return nil, 0, err
	}
	m := waitsAlways
	if write.Plain(q.Write) {
		m = waitsToRemove
	}
	for attempt := 1; ; attempt++ {
		returned, affected, raced := spool.New(s.operator.config.TempDir), int64(0), false
		err := s.atomically([]*schema.Table{q.Write.Table}, func() (err error) {
			affected, err = s.apply(ctx, q, in, account, returned)
			return err
		}, func() error {
			err := s.transaction.commit(ctx, m)
			raced = pgerr.Is(err, pgerr.SerializationFailure) || pgerr.Is(err, pgerr.UniqueViolation) && pgerr.From(err).Row > 0
			return err
		})
		if err == nil {
			return rows.Func(rows.Concat(returned.Open).Next, returned.Close), affected, nil
		}
		if returned.Close(); !raced || write.Plain(q.Write) || attempt == maxAttempts {
			return nil, 0, err
		}
		if m != hasTheTable {
			release, err := s.transaction.exclude(ctx, q.Write.Table)
			if err != nil {
				return nil, 0, err
			}
			defer release()
			m = hasTheTable
		}
		account.Reset()
	}
}

// atomically makes a statement's changes to the write set, all or none. Outside a transaction it then commits.
func (s *session) atomically(tables []*schema.Table, change, commit func() error) (err error) {
	st, t := s.statement, s.transaction
	before := t.savepoint()
	if !st.InTransaction && before != 0 {
		return pgerr.New(pgerr.ProtocolViolation, "malformed request: a write outside the transaction that is open")
	}
	for _, def := range tables {
		if err := def.Changeable(); err != nil {
			return err
		}
		if err := st.admit(s.operator.config.Ledger.View(), def.Ref()); err != nil {
			return err
		}
	}
	if err := t.enter(st); err != nil {
		return err
	}
	err = func() (err error) {
		defer pgerr.Recover(&err)
		return change()
	}()
	// A write is its statement's last request, and a snapshot that stayed open could hold up the commit.
	st.forget()
	switch {
	case !st.InTransaction:
		defer t.reset()
		if err == nil {
			err = commit()
		}
	case err != nil:
		_ = t.rollbackTo(before) // a failure sticks, and the next request meets it
	}
	return err
}

// apply puts a write in the write set, and the rows of its RETURNING in returned.
func (s *session) apply(ctx context.Context, q *remote.Query, in *inputs, account *scan.Account, returned *spool.Spool) (int64, error) {
	site, w, dir := s.site(ctx), q.Write, s.operator.config.TempDir
	source, err := site.Run(q.Tree, in.Inputs, account)
	if err != nil {
		return 0, err
	}
	if scan.ReadsTables(q.Tree) {
		// The query must not meet the statement's own writes.
		read := spool.New(dir)
		defer read.Close()
		if err := rows.Each(source, read.Append); err != nil {
			return 0, err
		}
		if source, err = read.Open(); err != nil {
			return 0, err
		}
	}
	statement := write.Statement{
		Write: w, Site: site, CommitFollows: !s.statement.InTransaction,
		Draw: func(column tree.AttrID, dst []int64) error {
			err := s.transaction.draw(ctx, w.Table, column, dst)
			s.statement.drawn[column] = dst[len(dst)-1]
			return err
		},
	}
	if len(w.Number) > 0 {
		s.statement.drawn = map[tree.AttrID]int64{}
	}
	if w.Returning != nil {
		statement.Written = spool.New(dir)
		defer statement.Written.Close()
	}
	s.transaction.checkedBy(w.Table)
	affected, err := statement.Apply(source)
	if err == nil {
		err = in.awaitEnd()
	}
	if err != nil || w.Returning == nil {
		return affected, err
	}
	withWritten := scan.Inputs{All: maps.Clone(in.All)}
	withWritten.All[plan.Written] = engine.Input{Open: statement.Written.Open, Rows: affected}
	result, err := site.Run(w.Returning, withWritten, account)
	if err != nil {
		return 0, err
	}
	return affected, rows.Each(result, returned.Append)
}

func (s *session) truncate(ctx context.Context, request *remote.Truncation) error {
	return s.atomically(request.Tables, func() error {
		for _, def := range request.Tables {
			if s.transaction.writes.Truncate(def); request.Restart {
				s.transaction.restart(def)
			}
		}
		return nil
	}, func() error { return s.transaction.commit(ctx, waitsToRemove) })
}
