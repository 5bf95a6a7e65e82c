package copyformat_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/copyformat"
	"tributary/internal/pgtest"
	"tributary/planner/plan"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var inUTC = types.Context{Zone: datetime.UTC}

// variant is a format, and the options that ask PostgreSQL for it.
type variant struct {
	options string
	plan.CopyFormat
}

var (
	text   = variant{"format text", plan.CopyFormat{Encoding: plan.CopyText, Delimiter: '\t', Null: `\N`}}
	csv    = variant{"format csv", plan.CopyFormat{Encoding: plan.CopyCSV, Delimiter: ',', Quote: '"', Escape: '"'}}
	binary = variant{"format binary", plan.CopyFormat{Encoding: plan.CopyBinary}}
)

func (v variant) with(options string, change func(*plan.CopyFormat)) variant {
	v.options += ", " + options
	change(&v.CopyFormat)
	return v
}

func (v variant) withHeader() variant {
	return v.with("header", func(f *plan.CopyFormat) { f.Header = true })
}

// variants can be both read and written.
var variants = []variant{
	text, csv, text.withHeader(), csv.withHeader(),
	text.with("delimiter ',', null ''", func(f *plan.CopyFormat) { f.Delimiter, f.Null = ',', "" }),
	csv.with(`escape '\', null 'a'`, func(f *plan.CopyFormat) { f.Escape, f.Null = '\\', "a" }),
	csv.with(`delimiter '|', quote '''', escape '"'`, func(f *plan.CopyFormat) { f.Delimiter, f.Quote = '|', '\'' }),
}

// fieldsOf names its fields a, b, and so on.
func fieldsOf(columns ...types.Type) (fields []types.Field) {
	for i, t := range columns {
		fields = append(fields, types.Field{Name: string(rune('a' + i)), Type: t})
	}
	return fields
}

// table is the table t of a real PostgreSQL.
type table struct {
	t      *testing.T
	conn   *pgconn.PgConn
	fields []types.Field
}

func newTable(t *testing.T, fields []types.Field) table {
	var columns []string
	for _, f := range fields {
		columns = append(columns, f.Name+" "+f.Type.String())
	}
	tb := table{t, pgtest.Connect(t, pgtest.Shared(t).URL("postgres")), fields}
	tb.query("set time zone 'UTC'")
	tb.query("create temporary table t (" + strings.Join(columns, ", ") + ")")
	return tb
}

func (tb table) query(sql string) [][][]byte {
	tb.t.Helper()
	result := tb.conn.ExecParams(tb.t.Context(), sql, nil, nil, nil, nil).Read()
	if result.Err != nil {
		tb.t.Fatal(result.Err)
	}
	return result.Rows
}

// load describes the rows that PostgreSQL reads, or its error.
func (tb table) load(v variant, data string) string {
	_, err := tb.conn.CopyFrom(tb.t.Context(), strings.NewReader(data), "copy t from stdin ("+v.options+")")
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return describe(&pgerr.Error{Code: pgerr.Code(e.Code), Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where})
	} else if err != nil {
		tb.t.Fatal(err)
	}
	var loaded []string
	for _, row := range tb.query("with gone as (delete from t returning t::text) select * from gone") {
		loaded = append(loaded, string(row[0]))
	}
	return strings.Join(loaded, " ")
}

func (tb table) dump(v variant) string {
	var data strings.Builder
	if _, err := tb.conn.CopyTo(tb.t.Context(), &data, "copy t to stdout ("+v.options+")"); err != nil {
		tb.t.Fatal(err)
	}
	return data.String()
}

func describe(err error) string {
	e := pgerr.From(err)
	return strings.Join([]string{string(e.Code), e.Message, e.Detail, e.Hint, e.Where}, "|")
}

func (tb table) reader(v variant, from io.Reader) *copyformat.Reader {
	return copyformat.NewReader(from, v.CopyFormat, "t", tb.fields, inUTC)
}

// checkReading compares with PostgreSQL, however the data is cut up as it arrives.
func (tb table) checkReading(v variant, data string) {
	tb.t.Helper()
	want := tb.load(v, data)
	for _, from := range []io.Reader{iotest.DataErrReader(strings.NewReader(data)), iotest.OneByteReader(strings.NewReader(data))} {
		all, err := rows.Collect(tb.reader(v, from))
		var read []string
		for _, row := range all {
			read = append(read, types.Format(types.RecordOf(tb.fields), types.NewRecord(row), inUTC))
		}
		got := strings.Join(read, " ")
		if err != nil {
			got = describe(err)
		}
		if got != want {
			tb.t.Errorf("%s: %.300q\n got %.400q\nwant %.400q", v.options, data, got, want)
			return
		}
	}
}
