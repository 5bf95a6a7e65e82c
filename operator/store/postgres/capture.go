package postgres

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/operator/store"
)

const rowTrigger, truncateTrigger = store.OwnPrefix + "capture", store.OwnPrefix + "capture_truncate"

var (
	captureFunction = qualified(store.OwnPrefix + "capture")
	enter           = "INSERT INTO " + qualified(store.CapturedBook.Name) + " (" + store.Names(store.CapturedBook.Columns) + ") "

	// An entry commits with its change and stays until we remove it, so the order of commits does not matter.
	// The function has our rights, so that a role needs none on the book.
	createCaptureFunction = fmt.Sprintf(`CREATE OR REPLACE FUNCTION %[1]s() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
	IF TG_OP = 'TRUNCATE' AND current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
		RAISE feature_not_supported USING MESSAGE = 'a replicated table can be truncated only at READ COMMITTED, which sees all the rows that go';
	ELSIF TG_OP = 'TRUNCATE' THEN
		EXECUTE format('%[2]s SELECT $1, $2, %[3]s, %[6]d FROM ONLY %%s', TG_RELID::regclass) USING TG_ARGV[0]::int8, TG_ARGV[1]::int8;
	ELSIF TG_OP = 'INSERT' AND NEW.%[3]s < %[4]d OR TG_OP = 'UPDATE' AND NEW.%[3]s <> OLD.%[3]s THEN
		RAISE generated_always USING MESSAGE = %[5]s;
	ELSE
		%[2]s VALUES (TG_ARGV[0]::int8, TG_ARGV[1]::int8, coalesce(NEW.%[3]s, OLD.%[3]s), CASE TG_OP WHEN 'DELETE' THEN %[6]d ELSE %[7]d END);
	END IF;
	RETURN NULL;
END $$`, captureFunction, enter, store.RowColumn, store.ForeignRows, identifier.QuoteLiteral(store.IdentityIsOurs), store.Deleted, store.Written)
)

// Capture needs no keys, and leaves a table that has its triggers unlocked.
func (w *writer) Capture(c store.Captured) error {
	table, present := qualified(c.Name), false
	err := w.do(func() error {
		return w.send("SELECT 1 FROM pg_trigger WHERE tgname = '"+rowTrigger+"' AND tgrelid = "+identifier.QuoteLiteral(table)+"::regclass", func(result *pgconn.ResultReader) error {
			present = result.NextRow()
			return nil
		})
	})
	if err != nil || present {
		return err
	}
	call := fmt.Sprintf(" WHEN (NOT %s) EXECUTE FUNCTION %s(%d, %d)", ourSession, captureFunction, c.Table, c.Segment)
	for _, sql := range []string{
		createCaptureFunction,
		"CREATE TRIGGER " + rowTrigger + " AFTER INSERT OR UPDATE OR DELETE ON " + table + " FOR EACH ROW" + call,
		"CREATE TRIGGER " + truncateTrigger + " BEFORE TRUNCATE ON " + table + " FOR EACH STATEMENT" + call,
	} {
		if err := w.exec(sql); err != nil {
			return err
		}
	}
	// Loaders set session_replication_role, which silences ordinary triggers.
	return w.Alter(c.Name, "ENABLE ALWAYS TRIGGER "+rowTrigger+", ENABLE ALWAYS TRIGGER "+truncateTrigger)
}

func (w *writer) Release(c store.Captured) error {
	if err := w.exec("DROP TRIGGER IF EXISTS " + rowTrigger + " ON " + qualified(c.Name)); err != nil {
		return err
	}
	return w.exec("DROP TRIGGER IF EXISTS " + truncateTrigger + " ON " + qualified(c.Name))
}

func (w *writer) CaptureStrays(c store.Captured, first, last int64) error {
	return w.exec(fmt.Sprintf("%sSELECT %d, %d, %s, %d FROM %s WHERE %[4]s < %[7]d OR %[4]s > %[8]d",
		enter, c.Table, c.Segment, store.RowColumn, store.Written, qualified(c.Name), first, last))
}

func integers(list []int64) string {
	return "'{" + store.List(list, func(n int64) string { return strconv.FormatInt(n, 10) }) + "}'::int8[]"
}

// Renumber updates in place, so that another program's UPDATE that is waiting for a row still finds it.
func (w *writer) Renumber(table string, from, to []int64) error {
	return w.exec(fmt.Sprintf(`WITH free AS MATERIALIZED (SELECT %[1]s FROM %[2]s WHERE %[1]s = ANY (%[3]s) FOR UPDATE SKIP LOCKED)
UPDATE %[2]s AS t SET %[1]s = pair.b FROM free JOIN unnest(%[3]s, %[4]s) AS pair (a, b) ON pair.a = free.%[1]s WHERE t.%[1]s = pair.a`,
		store.RowColumn, qualified(table), integers(from), integers(to)))
}

func (w *writer) Salvage(t store.Table, ids []int64) ([]rows.Row, error) {
	table := qualified(t.Name)
	read := func(ids []int64) (found []rows.Row, err error) {
		failure := w.do(func() error {
			found, err = w.collect("SELECT "+store.Names(t.Whole())+" FROM "+table+" WHERE "+store.RowColumn+" = ANY ("+integers(ids)+")", t.Name, t.Whole(), len(ids))
			if cause, ours := errors.AsType[*pgerr.Error](err); ours && cause.Detail != retyped {
				return nil // the server has not failed
			}
			return err
		})
		if failure != nil {
			return nil, failure
		}
		return found, err
	}
	return store.Salvager{Read: read, Captor: w, Table: t.Name}.Salvage(ids)
}

func (w *writer) SetApart(table string, id int64, column, reason string) error {
	quote, where := identifier.QuoteLiteral, fmt.Sprintf(" WHERE %s = %d", store.RowColumn, id)
	err := w.exec(fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, %d, %s, %s::text, %s FROM %s%s FOR UPDATE", qualified(store.UnreadableBook.Name),
		store.Names(store.UnreadableBook.Columns), quote(table), id, quote(column), render.Quote(column), quote(reason), qualified(table), where))
	if err != nil {
		return err
	}
	return w.exec("UPDATE " + qualified(table) + " SET " + render.Quote(column) + " = NULL" + where)
}

func (w *writer) MoveSerial(guard, limit, start int64) error {
	sequence := serialSequence(guard)
	return w.exec(fmt.Sprintf("SELECT setval(%s, %d) FROM %s WHERE last_value > %d", identifier.QuoteLiteral(sequence), start, sequence, limit))
}
