package clients

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/lib/pq"
)

// driverValues has a literal of each type.
var driverValues = []struct{ kind, text string }{
	{"boolean", "t"}, {"smallint", "-32768"}, {"integer", "70000"}, {"bigint", "9223372036854775807"},
	{"real", "0.1"}, {"double precision", "-1.5e300"}, {"numeric", "-12345678901234567890.00120"}, {"numeric(6,2)", "1.005"},
	{"text", `it's \ "é" {😀},`}, {"varchar(5)", "abc"}, {"char(5)", "abc"}, {"bytea", `\x00ff5c`},
	{"date", "1999-12-31"}, {"time", "23:59:59.999999"}, {"timestamp", "1969-07-20 20:17:40.000005"},
	{"timestamptz", "2024-03-31 01:30-03"}, {"interval", "1 year -3 days 00:00:05.000007"},
	{"uuid", "80000000-0000-0000-0000-000000000005"}, {"json", `{"b": [1, 2.5],  "a": "é"}`}, {"jsonb", `{"b": [1, 2.5], "a": "é"}`},
}

// everyType gives a table with each type alone and in an array, a statement that fills it from text, and one that takes a row.
func everyType() (create, fill, insert string) {
	var columns, literals, marks []string
	for i, v := range driverValues {
		literal := "$$" + v.text + "$$::" + v.kind
		columns = append(columns, fmt.Sprintf("c%d %s, a%[1]d %[2]s[]", i, v.kind))
		literals = append(literals, literal+", array["+literal+", null]")
		marks = append(marks, fmt.Sprintf("$%d, $%d", 2*i+1, 2*i+2))
	}
	list := func(items []string) string { return "(" + strings.Join(items, ", ") + ")" }
	return "create table every " + list(columns), "insert into every values " + list(literals), "insert into every values " + list(marks)
}

// driverLog is a driver's account of one side.
type driverLog struct {
	strings.Builder
	t *testing.T
}

func (l *driverLog) say(values ...any) { _, _ = fmt.Fprintln(l, values...) }

func (l *driverLog) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// refused notes the SQLSTATE of an error that is expected.
func (l *driverLog) refused(err error) {
	l.t.Helper()
	var coded interface{ SQLState() string }
	if !errors.As(err, &coded) {
		l.t.Fatalf("got %v, want an error from the server", err)
	}
	l.say(coded.SQLState(), err)
}

func TestPgx(t *testing.T) {
	compare(t, func(s side) string {
		ctx, log := t.Context(), &driverLog{t: t}
		conn, err := pgx.Connect(ctx, s.url.String()+"&timezone=Europe/Berlin")
		log.must(err)
		defer func() { _ = conn.Close(ctx) }()
		run := func(sql string, args ...any) {
			t.Helper()
			tag, err := conn.Exec(ctx, sql, args...)
			log.must(err)
			log.say(tag, string(conn.PgConn().TxStatus()))
		}
		show := func(sql string, args ...any) (all [][]any) {
			t.Helper()
			rows, err := conn.Query(ctx, sql, args...)
			log.must(err)
			for rows.Next() {
				values, err := rows.Values()
				log.must(err)
				for i, f := range rows.FieldDescriptions() {
					log.say(f.Name, f.DataTypeOID, f.DataTypeSize, f.TypeModifier, f.Format, fmt.Sprintf("%q", rows.RawValues()[i]))
				}
				all = append(all, values)
			}
			log.must(rows.Err())
			return all
		}

		create, fill, insert := everyType()
		run(create)
		run(fill)
		described, err := conn.Prepare(ctx, "", "select * from every")
		log.must(err)
		row := show("delete from every returning *")[0]
		for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec} {
			run(insert, append([]any{mode}, row...)...)
			show("delete from every returning *", mode)
		}
		var names []string
		for _, f := range described.Fields {
			names = append(names, f.Name)
		}
		copied, err := conn.CopyFrom(ctx, pgx.Identifier{"every"}, names, pgx.CopyFromRows([][]any{row, make([]any, len(row))}))
		log.say(copied, err)
		for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
			show("select * from every where c2 = $1 or c2 is null order by c0", mode, 70000)
		}

		run("create table t (id int primary key, name text)")
		for _, ids := range [][]int{{1, 2, 3}, {4, 2, 5}} {
			batch := &pgx.Batch{}
			for _, id := range ids {
				batch.Queue("insert into t values ($1, $2)", id, "batched")
			}
			log.say(conn.SendBatch(ctx, batch).Close())
		}
		log.must(pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			log.refused(pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
				_, err := tx.Exec(ctx, "update t set id = 1")
				return err
			}))
			run("declare rest cursor for select * from t where id = any($1) order by id", []int{2, 3, 4})
			show("fetch 1 from rest")
			show("fetch all from rest")
			return nil
		}))
		// A cached statement whose result has changed fails once, and pgx prepares it again.
		show("select * from t order by id")
		run("alter table t add column added int default 7")
		log.refused(conn.QueryRow(ctx, "select * from t order by id").Scan())
		show("select * from t order by id")

		log.refused(sleepUntilCanceled(ctx, conn.PgConn()))
		return log.String()
	})
}

// sleepUntilCanceled cancels again and again, since a request that overtakes the statement does nothing.
func sleepUntilCanceled(ctx context.Context, conn *pgconn.PgConn) error {
	ended := make(chan error, 1)
	results := conn.Exec(ctx, "select pg_sleep(50)")
	go func() { ended <- results.Close() }()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(20 * time.Millisecond):
			_ = conn.CancelRequest(ctx) // if none arrives, the statement ends without the error that is expected
		}
	}
}

func TestLibPQ(t *testing.T) {
	compare(t, func(s side) string {
		return libPQAccount(t, s, "") + libPQAccount(t, s, "&binary_parameters=yes")
	})
}

//nolint:rowserrcheck // show checks it.
func libPQAccount(t *testing.T, s side, options string) string {
	log := &driverLog{t: t}
	connector, err := pq.NewConnector(s.url.String() + "&timezone=Europe/Berlin" + options)
	log.must(err)
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }()
	affected := func(result sql.Result, err error) {
		t.Helper()
		log.must(err)
		log.say(result.RowsAffected())
	}
	show := func(rows *sql.Rows, err error) (last []any) {
		t.Helper()
		log.must(err)
		for more := true; more; more = rows.NextResultSet() {
			columns, err := rows.ColumnTypes()
			log.must(err)
			for rows.Next() {
				last = make([]any, len(columns))
				into := make([]any, len(columns))
				for i := range into {
					into[i] = &last[i]
				}
				log.must(rows.Scan(into...))
				for i, c := range columns {
					length, _ := c.Length()
					precision, scale, _ := c.DecimalSize()
					log.say(c.Name(), c.DatabaseTypeName(), length, precision, scale, last[i])
				}
			}
		}
		log.must(rows.Err())
		return last
	}

	create, fill, insert := everyType()
	affected(db.Exec(create + ";" + fill))
	var asText []string
	for i := range driverValues {
		asText = append(asText, fmt.Sprintf("c%d::text, a%[1]d::text", i))
	}
	row := show(db.Query("select " + strings.Join(asText, ", ") + " from every"))
	affected(db.Exec(insert, row...))
	// Only a prepared statement has some of its results in binary.
	show(db.Query("select * from every; select count(*) from every"))
	prepared, err := db.Prepare("select *, $1::bytea, $2::timestamptz, $3::float8, $4::bool from every where c2 = any($5)")
	log.must(err)
	show(prepared.Query([]byte{0, 255}, time.Unix(1e9, 1000).UTC(), 0.1, true, pq.Array([]int{1, 70000})))

	for _, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
		tx, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		log.must(err)
		copying, err := tx.Prepare("copy every (c2, c8, c11) from stdin")
		log.must(err)
		affected(copying.Exec(1, "a\tb\n", []byte{0, '\\'}))
		affected(copying.Exec())
		log.must(end(tx))
		show(db.Query("select c2, c8, c11 from every order by c2"))
	}
	_, err = db.Exec("insert into every (c1) values ($1)", 1<<20)
	log.refused(err)
	affected(db.Exec("drop table every"))
	return log.String()
}
