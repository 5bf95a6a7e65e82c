// Package client asks a server over the wire and gives its answers as text, so that two servers can be compared.
// Binary results are decoded by dialect/types; the scripts check that decoder by also reading PostgreSQL with it.
package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

// patience bounds one request, so that a hang fails its test and names its SQL.
const patience = time.Minute

// Conn is a connection. A request that the server refuses has an Answer; one that breaks the connection ends the test.
type Conn struct {
	t    testing.TB
	conn *pgconn.PgConn
}

// Connect opens a connection that is closed when the test ends.
func Connect(t testing.TB, url string) *Conn {
	t.Helper()
	return &Conn{t, pgtest.Connect(t, url)}
}

// Close ends the connection before the test does.
func (c *Conn) Close() { _ = c.conn.Close(c.t.Context()) }

// Must runs SQL that has to succeed.
func (c *Conn) Must(sql string) Answer {
	c.t.Helper()
	a := c.Simple(sql)
	if a.Err != nil {
		c.t.Fatalf("%.200s: %v", sql, a.Err)
	}
	return a
}

// Simple uses the simple protocol, and gives the last statement's answer.
func (c *Conn) Simple(sql string) Answer {
	c.t.Helper()
	return c.ask(sql, func(ctx context.Context, a *Answer) (err error) {
		results := c.conn.Exec(ctx, sql)
		for err == nil && results.NextResult() {
			err = c.read(results.ResultReader(), a)
		}
		return errors.Join(err, results.Close())
	})
}

// Extended uses the extended protocol, with parameters as text whose types the server infers.
func (c *Conn) Extended(sql string, params []string, binary bool) Answer {
	c.t.Helper()
	values := make([][]byte, len(params))
	for i, param := range params {
		if param != Null {
			values[i] = []byte(param)
		}
	}
	var formats []int16
	if binary {
		formats = []int16{1}
	}
	return c.ask(sql, func(ctx context.Context, a *Answer) error {
		return c.read(c.conn.ExecParams(ctx, sql, values, nil, nil, formats), a)
	})
}

// Describe gives a statement's columns without running it.
func (c *Conn) Describe(sql string) Answer {
	c.t.Helper()
	return c.ask(sql, func(ctx context.Context, a *Answer) error {
		description, err := c.conn.Prepare(ctx, "", sql, nil)
		if err != nil {
			return err
		}
		return a.describe(description.Fields)
	})
}

// CopyIn runs a COPY FROM STDIN.
func (c *Conn) CopyIn(sql, data string) Answer {
	c.t.Helper()
	return c.ask(sql, func(ctx context.Context, a *Answer) error {
		tag, err := c.conn.CopyFrom(ctx, strings.NewReader(data), sql)
		a.Tag = tag
		return err
	})
}

// CopyOut runs a COPY TO STDOUT.
func (c *Conn) CopyOut(sql string) (data string, a Answer) {
	c.t.Helper()
	var out strings.Builder
	a = c.ask(sql, func(ctx context.Context, a *Answer) (err error) {
		a.Tag, err = c.conn.CopyTo(ctx, &out, sql)
		return err
	})
	return out.String(), a
}

func (c *Conn) ask(sql string, request func(context.Context, *Answer) error) (a Answer) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	err := request(ctx, &a)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !c.conn.IsClosed() {
		return Answer{Err: refusal}
	}
	if err != nil {
		c.t.Fatalf("%.200s: %v", sql, err)
	}
	return a
}

func (a *Answer) describe(fields []pgconn.FieldDescription) error {
	for _, field := range fields {
		t, known := types.ByOID(field.DataTypeOID)
		if !known {
			return fmt.Errorf("column %q has the unknown type %d", field.Name, field.DataTypeOID)
		}
		t, err := t.WithModifier(field.TypeModifier)
		if err != nil {
			return err
		}
		a.Columns = append(a.Columns, types.Field{Name: field.Name, Type: t})
	}
	return nil
}

func (c *Conn) read(reader *pgconn.ResultReader, a *Answer) error {
	fields := append([]pgconn.FieldDescription(nil), reader.FieldDescriptions()...)
	result := reader.Read()
	if result.Err != nil {
		return result.Err
	}
	*a = Answer{Tag: result.CommandTag}
	if err := a.describe(fields); err != nil {
		return err
	}
	zone, err := datetime.LoadZone(c.conn.ParameterStatus("TimeZone"))
	if err != nil {
		return err
	}
	for _, values := range result.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			if row[i], err = cell(a.Columns[i].Type, value, fields[i].Format == 1, types.Context{Zone: zone}); err != nil {
				return fmt.Errorf("column %q: %w", fields[i].Name, err)
			}
		}
		a.Rows = append(a.Rows, row)
	}
	return nil
}

func cell(t types.Type, data []byte, binary bool, c types.Context) (string, error) {
	switch {
	case data == nil:
		return Null, nil
	case !binary:
		return Quote(string(data)), nil
	}
	// With the modifier, decoding would round or pad a value that was sent wrong.
	t, _ = types.ByOID(t.OID())
	v, err := types.DecodeBinary(t, data, c)
	if err != nil {
		return "", err
	}
	return Quote(types.Format(t, v, c)), nil
}
