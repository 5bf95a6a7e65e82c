// Package postgres keeps each logical database in a PostgreSQL database. Rows go in
// by COPY and come out through cursors, both in binary, so that the streams of one
// repeatable-read snapshot can share its connection.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/operator/store"
)

const (
	// maxReaders bounds a database's open snapshots. Any more wait their turn.
	maxReaders = 32
	// createdMark is the comment on a database that Remove may drop.
	createdMark = "Created by Tributary"
)

// settings keep the server's and the user's own from changing an answer or weakening a commit.
var settings = map[string]string{
	"application_name": "tributary", "client_encoding": "UTF8", "TimeZone": "UTC", "DateStyle": "ISO, MDY",
	"IntervalStyle": "postgres", "extra_float_digits": "1", "standard_conforming_strings": "on", "array_nulls": "on",
	"search_path": "public", "synchronous_commit": "on", "cursor_tuple_fraction": "1",
	"statement_timeout": "0", "idle_in_transaction_session_timeout": "0",
	// A change of schema waits for the table's readers, and all other writes wait behind it.
	"lock_timeout": "10s",
}

// Server is the store.Location that keeps the database NAME in the PostgreSQL database Prefix+NAME.
type Server struct {
	// URL's own database is used only to look for, create and drop the others.
	URL    string
	Prefix string
	// Database, if set, is the one PostgreSQL database that is meant, whatever the name.
	Database string
	// Unsynced commits may be lost, the last of them, if the server crashes.
	Unsynced bool
}

// Place implements store.Location.
func (s Server) Place(name string) store.Place {
	address := cmp.Or(s.Database, s.Prefix+name)
	if config, err := pgconn.ParseConfig(s.URL); err == nil {
		address = net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + address
	}
	return store.Place{Kind: store.Postgres, Address: address}
}

func (s Server) config(name string) (config *pgxpool.Config, database string, err error) {
	if database = cmp.Or(s.Database, s.Prefix+name); len(database) > identifier.MaxBytes {
		return nil, "", pgerr.New(pgerr.NameTooLong, "the database name %q is longer than PostgreSQL's %d bytes", database, identifier.MaxBytes)
	}
	if config, err = pgxpool.ParseConfig(s.URL); err != nil { // which may quote a password
		return nil, "", pgerr.New(pgerr.InvalidParameterValue, "the PostgreSQL store's URL is not valid")
	}
	conn := config.ConnConfig
	maps.Copy(conn.RuntimeParams, settings)
	if s.Unsynced {
		conn.RuntimeParams["synchronous_commit"] = "off"
	}
	if conn.Database == "" || conn.Database == s.Database {
		conn.Database = "postgres"
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = 5 * time.Second
	}
	config.MaxConns, config.MaxConnIdleTime, config.HealthCheckPeriod = maxReaders, 30*time.Second, 10*time.Second
	return config, database, nil
}

// entry is a database as the server lists it.
type entry struct {
	name, encoding  string
	exists, created bool
	admin           *pgconn.PgConn
}

// inspect lends use the entry of a logical database.
func (s Server) inspect(ctx context.Context, name string, use func(entry) error) error {
	config, database, err := s.config(name)
	if err != nil {
		return err
	}
	admin, err := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
	if _, refused := errors.AsType[*pgconn.PgError](err); refused { // the user may be let into its own database only
		config.ConnConfig.Database = database
		if own, failure := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config); failure == nil {
			admin, err = own, nil
		}
	}
	if err != nil {
		return translate(ctx, err)
	}
	defer func() { _ = admin.Close(ctx) }()
	const sql = "SELECT pg_encoding_to_char(encoding), shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = $1"
	result := admin.ExecParams(ctx, sql, [][]byte{[]byte(database)}, nil, nil, nil).Read()
	if result.Err != nil {
		return translate(ctx, result.Err)
	}
	e := entry{name: database, admin: admin}
	for _, row := range result.Rows {
		e.exists, e.encoding, e.created = true, string(row[0]), string(row[1]) == createdMark
	}
	return translate(ctx, use(e))
}

func (e entry) create(ctx context.Context) error {
	name := render.Quote(e.name)
	if err := e.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'").Close(); err != nil {
		return err
	}
	return e.admin.Exec(ctx, "COMMENT ON DATABASE "+name+" IS "+identifier.QuoteLiteral(createdMark)).Close()
}

// Open implements store.Location.
func (s Server) Open(ctx context.Context, name string) (store.Store, error) {
	err := s.inspect(ctx, name, func(e entry) error {
		if !e.exists {
			return e.create(ctx)
		}
		if e.encoding != "UTF8" {
			return pgerr.Unsupported("the encoding %s of the PostgreSQL database %q", e.encoding, e.name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	config, database, err := s.config(name)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.Database = database
	return connect(ctx, config)
}

// Exists implements store.Location.
func (s Server) Exists(ctx context.Context, name string) (exists bool, err error) {
	err = s.inspect(ctx, name, func(e entry) error {
		exists = e.exists
		return nil
	})
	return exists, err
}

// Remove implements store.Location.
func (s Server) Remove(ctx context.Context, name string) error {
	return s.inspect(ctx, name, func(e entry) error {
		if !e.created {
			return nil
		}
		return e.admin.Exec(ctx, "DROP DATABASE "+render.Quote(e.name)).Close()
	})
}
