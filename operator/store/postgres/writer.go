package postgres

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/identifier"
	dialect "tributary/dialect/postgres"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/store"
)

const (
	// rowSequence numbers the rows that other programs insert, in all tables.
	rowSequence = "_tributary_foreign_rows"
	copyHeader  = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
)

var qualified = dialect.Dialect{}.Table

type writer struct {
	*session
	store.Standard
	buffer []byte
}

func (w *writer) Insert(t store.Table, chunk []rows.Row) error {
	columns := t.Whole()
	data := append(w.buffer[:0], copyHeader...)
	for _, row := range chunk {
		data = binary.BigEndian.AppendUint16(data, uint16(len(columns)))
		for i := range columns {
			data = binary.BigEndian.AppendUint32(data, math.MaxUint32) // the length of a NULL
			if start := len(data); !row[i].IsNull() {
				data = types.AppendBinary(data, columns[i].Type, row[i])
				binary.BigEndian.PutUint32(data[start-4:], uint32(len(data)-start))
			}
		}
	}
	w.buffer = append(data, copyTrailer...)
	return w.do(func() error {
		// COPY is a simple query, which may be several statements.
		statements := append(w.deferred, "COPY "+qualified(t.Name)+" ("+store.Names(columns)+") FROM STDIN (FORMAT binary)")
		w.deferred = nil
		_, err := w.conn.CopyFrom(w.ctx, bytes.NewReader(w.buffer), strings.Join(statements, "; "))
		return err
	})
}

func tuple(columns []store.Column, row rows.Row) string {
	literals := make([]string, len(columns))
	for i, c := range columns {
		literals[i] = dialect.Literal(c.Type, row[i])
	}
	return "(" + strings.Join(literals, ", ") + ")"
}

func (w *writer) Put(t store.Table, row rows.Row) error {
	columns := t.Whole()
	replace := store.List(columns, func(c store.Column) string { return render.Quote(c.Name) + " = excluded." + render.Quote(c.Name) })
	return w.exec("INSERT INTO " + qualified(t.Name) + " AS t (" + store.Names(columns) + ") VALUES " + tuple(columns, row) +
		" ON CONFLICT (" + store.RowColumn + ") DO UPDATE SET " + replace)
}

func (w *writer) Delete(t store.Table, ids []int64) ([]rows.Row, error) {
	return w.returning("DELETE FROM "+qualified(t.Name)+" WHERE "+store.RowColumn+" = ANY ("+integers(ids)+") RETURNING "+store.Names(t.Whole()), t)
}

func (w *writer) Clear(table string) error { return w.exec("TRUNCATE " + qualified(table)) }

// Taken also counts types, as a table brings one of its name. PostgreSQL moves an array type out of the way by itself.
func (w *writer) Taken(name string) (taken bool, err error) {
	here := " = " + identifier.QuoteLiteral(name) + " AND "
	schema := "namespace = '" + dialect.Schema + "'::regnamespace"
	sql := "SELECT 1 FROM pg_class WHERE relname" + here + "rel" + schema +
		" UNION ALL SELECT 1 FROM pg_type WHERE typname" + here + "typelem = 0 AND typ" + schema
	err = w.do(func() error {
		return w.send(sql, func(result *pgconn.ResultReader) error {
			taken = result.NextRow()
			return nil
		})
	})
	return taken, err
}

func definition(c store.Column) string {
	return render.Quote(c.Name) + " " + dialect.ColumnType(c.Type)
}

func (w *writer) CreateTable(t store.Table) error {
	sequence := qualified(rowSequence)
	if err := w.exec("CREATE SEQUENCE IF NOT EXISTS " + sequence + " START " + strconv.FormatInt(store.ForeignRows+1, 10)); err != nil {
		return err
	}
	// A PRIMARY KEY's index would take the name that the table's own key is to have.
	return w.exec("CREATE TABLE " + qualified(t.Name) + " (" + store.List(t.Whole(), definition) +
		" NOT NULL UNIQUE DEFAULT nextval(" + identifier.QuoteLiteral(sequence) + "))")
}

// AddColumn rewrites nothing: PostgreSQL remembers the default that the old rows had.
func (w *writer) AddColumn(table string, c store.Column, missing types.Value) error {
	if err := w.Alter(table, "ADD COLUMN "+definition(c)+" DEFAULT "+dialect.Literal(c.Type, missing)); err != nil {
		return err
	}
	return w.Alter(table, "ALTER COLUMN "+render.Quote(c.Name)+" DROP DEFAULT")
}

func (w *writer) RetypeColumn(table string, c store.Column, to types.Type) error {
	return w.Alter(table, "ALTER COLUMN "+render.Quote(c.Name)+" TYPE "+dialect.ColumnType(to))
}
