package postgres

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/operator/store"
)

// userRelations are those of a database that PostgreSQL did not make.
const userRelations = `FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'`

// image is a transaction whose snapshot pg_dump reads. Only pg_dump knows all that other programs may have put in the database.
type image struct {
	server         Server
	name, snapshot string
	conn           *pgconn.PgConn
}

func (s Server) dial(ctx context.Context, name string) (*pgconn.PgConn, error) {
	config, database, err := s.config(name)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.Database = database
	conn, err := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
	return conn, translate(ctx, err)
}

// value gives the first cell of the last statement.
func value(ctx context.Context, conn *pgconn.PgConn, sql string) (string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", translate(ctx, err)
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

// Image holds a database's present state. It fails with 42P01 if a table is dropped just then.
func (s Server) Image(ctx context.Context, name string) (store.Image, error) {
	if err := installed("pg_dump"); err != nil {
		return nil, err
	}
	conn, err := s.dial(ctx, name)
	if err != nil {
		return nil, err
	}
	m := &image{server: s, name: name, conn: conn}
	// The locks come before the snapshot, which would see a table that is truncated or rewritten after it as empty.
	lock, err := value(ctx, conn, `SELECT 'LOCK ' || string_agg(c.oid::regclass::text, ', ') || ' IN ACCESS SHARE MODE;' `+userRelations+` AND relkind = 'r'`)
	if err == nil {
		m.snapshot, err = value(ctx, conn, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "+lock+" SELECT pg_export_snapshot()")
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *image) Save(ctx context.Context, path string) error {
	return m.server.run(ctx, m.name, "pg_dump", "--format=custom", "--compress=0", "--snapshot="+m.snapshot, "--file="+path)
}

func (m *image) Close() { _ = m.conn.Close(context.Background()) }

// CheckRestorable fails unless pg_restore is installed and the database is missing, or empty and unused.
func (s Server) CheckRestorable(ctx context.Context, name string) error {
	if err := installed("pg_restore"); err != nil {
		return err
	}
	if exists, err := s.Exists(ctx, name); !exists || err != nil {
		return err
	}
	conn, err := s.dial(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	fault, err := value(ctx, conn, `SELECT CASE WHEN EXISTS (SELECT `+userRelations+`) THEN 'not empty' WHEN EXISTS (SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend') THEN 'in use' END`)
	if fault != "" {
		return pgerr.New(pgerr.ObjectInUse, "the PostgreSQL database %s is %s", s.Place(name).Address, fault)
	}
	return err
}

// Restore fills an empty database, in one transaction, from the file that an image saved. The server's user comes to own all.
func (s Server) Restore(ctx context.Context, name, path string) error {
	made, err := s.Open(ctx, name)
	if err != nil {
		return err
	}
	return errors.Join(made.Close(), s.run(ctx, name, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--no-tablespaces", path))
}

func installed(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"a PostgreSQL store needs %s, which is not on the PATH: install PostgreSQL's client programs, no older than the server", program)
	}
	return nil
}

// run gives a client program the password in its environment, where other users cannot read it.
func (s Server) run(ctx context.Context, name, program string, args ...string) error {
	config, database, err := s.config(name)
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, program, append([]string{"--no-password", "--dbname=" + clientTarget(s.URL, database)}, args...)...)
	command.Env, command.Stderr = append(os.Environ(), "PGPASSWORD="+config.ConnConfig.Password), &complaints
	if err := command.Run(); err != nil {
		return pgerr.New(pgerr.IOError, "%s failed on %s (%v): %s", program, s.Place(name).Address, err, strings.Join(strings.Fields(complaints.String()), " "))
	}
	return nil
}

var keywordSetting = regexp.MustCompile(`(\w+)\s*=\s*('(?:[^'\\]|\\.)*'|(?:[^\s\\]|\\.)*)`)

// forClients reports whether a setting of a connection string is one that says how to reach the server, and is no secret.
var forClients = regexp.MustCompile(`^(host|port|user|service|passfile|connect_timeout|target_session_attrs|ssl(mode|cert|key|rootcert|sni))$`).MatchString

// clientTarget is a connection string, of either form, for another database and without its password.
func clientTarget(connection, database string) string {
	if u, err := url.Parse(connection); err == nil && (u.Scheme == "postgres" || u.Scheme == "postgresql") {
		kept := url.Values{}
		for key, values := range u.Query() {
			if forClients(key) {
				kept[key] = values
			}
		}
		if u.User != nil {
			u.User = url.User(u.User.Username())
		}
		u.Path, u.RawPath, u.RawQuery = "/"+database, "/"+url.PathEscape(database), strings.ReplaceAll(kept.Encode(), "+", "%20")
		return u.String()
	}
	target := "dbname='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(database) + "'"
	for _, setting := range keywordSetting.FindAllStringSubmatch(connection, -1) {
		if forClients(setting[1]) {
			target += " " + setting[0]
		}
	}
	return target
}
