package postgres

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	dialect "tributary/dialect/postgres"
	"tributary/internal/ceiling"
	"tributary/operator/store"
)

// takeTurn makes a write wait for an earlier one whose connection was lost but which may still commit.
const takeTurn = "SELECT pg_advisory_xact_lock(x'7472696275746172'::int8)"

// database has a connection apart for writing, so that readers cannot starve it.
type database struct{ readers, writer *pgxpool.Pool }

func connect(ctx context.Context, config *pgxpool.Config) (store.Store, error) {
	single := config.Copy()
	single.MaxConns = 1
	readers, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, translate(ctx, err)
	}
	writer, err := pgxpool.NewWithConfig(ctx, single)
	if err != nil {
		readers.Close()
		return nil, translate(ctx, err)
	}
	return &database{readers: readers, writer: writer}, nil
}

func (d *database) Traits() store.Traits {
	return store.Traits{Name: store.Postgres, Dialect: dialect.Dialect{}, MaxName: identifier.MaxBytes}
}

func (d *database) Close() error {
	d.readers.Close()
	d.writer.Close()
	return nil
}

type snapshot struct {
	*session
	once sync.Once
}

func (d *database) Snapshot(ctx context.Context) (store.Snapshot, error) {
	patient, cancel := context.WithTimeout(ctx, ceiling.Turn)
	defer cancel()
	s, err := begin(patient, d.readers, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
	if err != nil && patient.Err() != nil && ctx.Err() == nil {
		return nil, pgerr.New(pgerr.TooManyConnections, "all %d readers of the PostgreSQL store stayed in use for %v", maxReaders, ceiling.Turn).
			WithHint("Each open cursor holds one, as does each client that has stopped reading its rows.")
	}
	if err != nil {
		return nil, err
	}
	s.ctx = ctx
	return &snapshot{session: s}, nil
}

func (s *snapshot) Close() { s.once.Do(s.end) }

func (d *database) Write(ctx context.Context, change func(store.Writer) error) error {
	s, err := begin(ctx, d.writer, "BEGIN ISOLATION LEVEL READ COMMITTED", takeTurn)
	if err != nil {
		return err
	}
	defer s.end()
	if err := change(&writer{session: s, Standard: store.Standard{Dialect: dialect.Dialect{}, Exec: s.exec}}); err != nil {
		return err
	}
	return s.do(func() error {
		if err := ctx.Err(); err != nil || s.conn.TxStatus() == 'I' { // the change ran nothing
			return err
		}
		// To cancel now would only leave the outcome unknown.
		patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
		defer cancel()
		err := s.conn.Exec(patient, "COMMIT").Close()
		if err != nil && s.conn.IsClosed() {
			return pgerr.New(pgerr.TransactionResolutionUnknown, "the write may or may not have been stored: %v", err)
		}
		return err
	})
}

// translate keeps the server's own error, and takes any other to be the connection's.
func translate(ctx context.Context, err error) error {
	if _, ours := errors.AsType[*pgerr.Error](err); ours || err == nil {
		return err
	}
	if ctx.Err() != nil {
		return pgerr.From(ctx.Err())
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	e, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case !answered:
		return pgerr.New(pgerr.ConnectionFailure, "the PostgreSQL store cannot be reached: %v", err)
	case connecting || e.SeverityUnlocalized != "ERROR":
		return pgerr.New(pgerr.Code(e.Code), "the PostgreSQL store cannot be reached: %s", e.Message)
	case pgerr.Code(e.Code) == pgerr.LockNotAvailable:
		return pgerr.New(pgerr.LockNotAvailable, "another program or a running query has kept a table or a row of the PostgreSQL store locked for %s", settings["lock_timeout"]).
			WithHint("Nothing was written. Try again once it has ended its transaction.")
	}
	return &pgerr.Error{
		Code: pgerr.Code(e.Code), Message: e.Message, Detail: e.Detail, Hint: e.Hint,
		Table: e.TableName, Column: e.ColumnName, Constraint: e.ConstraintName,
	}
}
