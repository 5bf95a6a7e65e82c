package testsql_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

// company is a connection to one server for each user, whose password is its name.
type company struct {
	t       *testing.T
	url     string
	conns   map[string]*pgconn.PgConn
	notices []string
}

func newCompany(t *testing.T, url string) *company {
	return &company{t: t, url: url, conns: map[string]*pgconn.PgConn{}}
}

func (c *company) connect(user, password string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(c.url)
	if err != nil {
		return nil, err
	}
	config.User, config.Password = user, password
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { c.notices = append(c.notices, n.Severity+" "+n.Message) }
	conn, err := pgconn.ConnectConfig(c.t.Context(), config)
	if err == nil {
		c.t.Cleanup(func() { _ = conn.Conn().Close() })
	}
	return conn, err
}

// ask gives the notices, and then the last statement's tag and sorted rows, or the error.
func (c *company) ask(user, sql string) string {
	c.t.Helper()
	if c.conns[user] == nil {
		conn, err := c.connect(user, user)
		if err != nil {
			c.t.Fatal(err)
		}
		c.conns[user] = conn
	}
	c.notices = nil
	results, err := c.conns[user].Exec(c.t.Context(), sql).ReadAll()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.TrimSpace(refusal.Code + " " + refusal.Message + "\n" + refusal.Detail)
	} else if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	last := results[len(results)-1]
	var lines []string
	for _, row := range last.Rows {
		lines = append(lines, fmt.Sprintf("%s", row))
	}
	slices.Sort(lines)
	return strings.Join(slices.Concat(c.notices, []string{last.CommandTag.String()}, lines), "\n")
}

func (c *company) expect(user, sql, start string) {
	c.t.Helper()
	if got := c.ask(user, sql); !strings.HasPrefix(got, start) {
		c.t.Errorf("%s: %s\ngot  %s\nwant %s", user, sql, got, start)
	}
}

func TestRights(t *testing.T) {
	t.Parallel()
	query, operators := nodetest.Network(t, "a")
	t.Run("as in PostgreSQL", func(t *testing.T) {
		compareRights(t, newCompany(t, nodetest.URL(query, "postgres")), newCompany(t, pgtest.NewDatabase(t)))
	})
	t.Run("across the network", func(t *testing.T) {
		newCompany(t, nodetest.URL(query, "postgres")).expect("admin", "create database plant", "CREATE DATABASE")
		ownRights(t, newCompany(t, nodetest.URL(query, "plant")), newCompany(t, nodetest.URL(operators["a"], "plant")))
	})
}

func compareRights(t *testing.T, ours, postgres *company) {
	script, err := os.ReadFile("testdata/rights/compared.txt")
	if err != nil {
		t.Fatal(err)
	}
	// Roles belong to the whole server, which other tests share.
	defer postgres.expect("postgres", `drop owned by ann, bob, "Odd one" cascade; drop user ann, bob, boss, idle, "Odd one"`, "")
	for line := range strings.Lines(string(script)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		at := strings.IndexAny(line, ":~")
		got, want := ours.ask(line[:at], line[at+1:]), postgres.ask(line[:at], line[at+1:])
		if line[at] == '~' {
			got, want = got[:5], want[:5]
		}
		if got != want {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", line, got, want)
		}
	}
}

// ownRights tries what PostgreSQL does not have, or has otherwise. Rights are changed at one node and used at another.
func ownRights(t *testing.T, here, there *company) {
	here.expect("admin", "create user cy password 'cy'; create user di password 'di'; create table old (n int)", "CREATE TABLE")
	here.expect("admin", "grant select, insert on database plant to cy; create table new (n int not null)", "CREATE TABLE")
	there.expect("cy", "insert into new values (1); select * from old union all select * from new", "SELECT 1\n[1]")
	there.expect("cy", "delete from new", "42501")
	there.expect("cy", "select datacl from pg_database where datname = 'plant'", "SELECT 1\n[{=Tc/admin,admin=CTc/admin,cy=ar/admin}]")
	here.expect("admin", "revoke select on new from cy", `WARNING role "cy" still has SELECT on all of database "plant"`)
	for _, sql := range []string{"grant delete on new to cy", "revoke select on new from di", "grant create on database plant to cy", "grant create on schema public to cy"} {
		there.expect("cy", sql, "42501")
	}

	here.expect("admin", "grant update, delete on new to di", "GRANT")
	if refusal := there.ask("di", "update new set n = null"); !strings.HasPrefix(refusal, "23502") || strings.Contains(refusal, "Failing row") {
		t.Errorf("a user without SELECT must be refused, and not shown the row: %s", refusal)
	}
	there.expect("di", "delete from new where _cluster = 'a'", "42501")
	there.expect("di", "update new set n = 1 returning _node", "42501")

	// A grant on one database gives nothing in another.
	here.expect("admin", `run client () sql postgres "create table elsewhere (n int)"`, "")
	there.expect("cy", `run client () sql plant include = (postgres.elsewhere) "select n from new"`, "42501 permission denied for table elsewhere")

	// What a dropped user had does not pass to the next of that name, nor do its views go on lending its rights.
	here.expect("admin", "grant create on database plant to cy", "GRANT")
	there.expect("cy", "create table own (n int); create view lent as select * from new; grant select on lent to di", "GRANT")
	there.expect("di", "select * from lent", "SELECT 1")
	there.expect("cy", "begin; insert into new values (2)", "INSERT")
	here.expect("admin", "drop user cy; create user cy password 'cy'", "CREATE ROLE")
	there.expect("cy", "commit", `42501 permission denied: role "cy" no longer exists`)
	there.expect("cy", "select 1", "42501")
	there.expect("di", "select * from lent", "42501 permission denied for table new")
	here.expect("cy", "select * from own", "42501")
	here.expect("admin", "select n, tableowner from lent, pg_tables where tablename = 'own'", "SELECT 1\n[1 admin]")

	logsIn := func(password string, want bool) {
		t.Helper()
		if _, err := there.connect("di", password); (err == nil) != want {
			t.Errorf("logging in with %q: %v", password, err)
		}
	}
	here.expect("di", "alter user di password 'hunter2'", "ALTER ROLE")
	logsIn("hunter2", true)
	here.expect("admin", "select query from pg_stat_activity where usename = 'di'", "SELECT 1\n[alter user di password ********]")
	verifier := strings.Trim(strings.TrimPrefix(here.ask("admin", "select passwd from pg_shadow where usename = 'cy'"), "SELECT 1"), "\n[]")
	here.expect("admin", "alter user di password '"+verifier+"'", "ALTER ROLE")
	logsIn("cy", true)
	here.expect("admin", "alter user di nologin", "ALTER ROLE")
	logsIn("cy", false)
	here.expect("admin", `run client () sql plant "alter user di superuser"`, "")
	there.expect("di", "drop user admin", "2BP01")
	if all := here.ask("admin", "blockchain get *"); strings.Contains(all, "SCRAM") || !strings.Contains(all, `"di"`) {
		t.Errorf("the policies must list users, and no verifier: %s", all)
	}

	for _, sql := range []string{
		"create user x createdb", "create user x valid until 'infinity'", "create user x in role di", "create user x connection limit 1",
		"create user x password 'md5" + strings.Repeat("0", 32) + "'", "alter user admin password 'x'", "alter user di rename to x", "alter user di set timezone = 'UTC'",
		"grant di to cy", "grant select (n) on new to di", "grant select on new to di with grant option", "grant select on pg_authid to di",
		"revoke connect on database plant from public", "alter default privileges grant select on tables to di",
	} {
		here.expect("admin", sql, "0A000")
	}
}
