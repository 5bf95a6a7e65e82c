package operator

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/limits"
	"tributary/operator/refusal"
	"tributary/operator/remote"
	"tributary/operator/write"
)

// ingest takes in all of a request before it commits, so that no slow sender holds up the store.
func (s *session) ingest(ctx context.Context, request *remote.Ingest, out *remote.Output) (outcome remote.Outcome, err error) {
	if request.Table == nil || s.Savepoint() != 0 {
		return outcome, pgerr.New(pgerr.ProtocolViolation, "malformed request: rows for no table, or within a transaction")
	}
	dir := s.operator.config.TempDir
	sieve := &sieve{session: s, ctx: ctx, def: request.Table, source: request.Rows}
	defer sieve.close()
	if err := sieve.sift(); err != nil {
		return outcome, err
	}
	early, err := request.Refused()
	if err == nil {
		err = sieve.newList().Take(early)
	}
	if err != nil {
		return outcome, err
	}
	var taken database.Taken
	if sieve.passed.Len() > 0 || request.Receipt.Source != "" {
		if taken, err = s.commitSifted(ctx, sieve, request.Receipt); err != nil {
			return outcome, err
		}
	}
	defer taken.Duplicates.Close()

	all := refusal.New(dir)
	defer all.Close()
	if outcome.Repeated = taken.Repeated; !taken.Repeated {
		outcome.Affected, err = taken.Stored, refusal.Merge(all.Add, append(sieve.refused, taken.Duplicates)...)
	} else if outcome.Receipt = taken.Receipt; taken.Sequence == request.Receipt.Sequence {
		outcome.Affected, err = taken.Stored, all.Restore(taken.Refusals)
	}
	if err == nil {
		err = rows.Each(rows.Concat(all.Open), out.Send)
	}
	return outcome, remote.Unreported(err)
}

// commitSifted first holds the rows to any rule that the table has gained while they arrived.
func (s *session) commitSifted(ctx context.Context, sieve *sieve, receipt batch.Receipt) (taken database.Taken, err error) {
	c := &s.operator.config
	def, err := s.current(sieve.def)
	for err == nil && (!write.SameRules(sieve.def, def) || !limits.SameSizes(sieve.def, def)) {
		if err = sieve.sift(); err == nil {
			def, err = s.current(sieve.def)
		}
	}
	if err != nil {
		return taken, err
	}
	h, err := s.operator.databases.create(ctx, def.Database)
	if err != nil {
		return taken, err
	}
	err = h.use(ctx, func(ctx context.Context) error {
		release, err := h.keepHosted(ctx, database.Change{Table: def, Added: sieve.source}, s.transaction.caller)
		if err != nil {
			return err
		}
		defer release()
		taken, err = h.db.Ingest(ctx, database.Intake{Table: sieve.def, Partitioning: c.Ledger.View().Partitioning(def),
			Rows: sieve.source, Refused: sieve.refused, Receipt: receipt, TempDir: c.TempDir})
		if err == nil && !taken.Repeated {
			s.transaction.note(h)
		}
		return err
	})
	return taken, err
}

// current gives the latest revision of a table, if that can take rows of an earlier one.
func (s *session) current(written *schema.Table) (*schema.Table, error) {
	view := s.operator.config.Ledger.View()
	def := view.TableOf(written.Generation)
	if def == nil {
		return nil, noTable(written.Name)
	}
	for _, c := range written.Columns {
		if !takes(def, c) {
			return nil, pgerr.New(pgerr.SerializationFailure, "column %q of table %q was redefined while its rows arrived", c.Name, def.Name)
		}
	}
	return def, def.Changeable()
}

func (s *statement) lastReceipt(source *remote.Source) (batch.Receipt, error) {
	if source.Table == nil {
		return batch.Receipt{}, pgerr.New(pgerr.ProtocolViolation, "malformed request: a receipt of no table")
	}
	t, err := s.Table(source.Table)
	if t == nil {
		return batch.Receipt{}, err
	}
	receipt, err := t.Snapshot.Receipt(source.Table.Generation, source.Name)
	return receipt, s.handle.explain(err)
}

// takes reports whether a table has a place for the values of a column, or has dropped it.
func takes(def *schema.Table, c schema.Column) bool {
	at := def.Position(c.ID)
	if at < 0 {
		return slices.Contains(def.Dropped, c.ID)
	}
	return c.Type.Equal(def.Columns[at].Type) || schema.Widens(c.Type, def.Columns[at].Type)
}
