package security

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/testsql/client"
)

// public lists the commands that any user may run. One that is added to the registry is expected to refuse them.
var public = []string{
	"help", "get status", "get tables", "get columns", "get rows count", "get data nodes", "get virtual tables", "get partitions",
	"blockchain get", "blockchain get root policies", "run client", "sql", "create uns", "get uns",
}

var (
	readers = []user{reader, writer, admin}
	writers = []user{writer, admin}
	admins  = []user{admin}
)

// statements can each be run again and again.
var statements = []struct {
	sql     string
	allowed []user
	changes bool
}{
	{"select count(*) from readings", readers, false},
	{"select name from recipes", admins, false},
	{"select n from readings where n in (select id from recipes)", admins, false},
	{"select * from tributary.errors", admins, false},
	{"insert into readings values (2)", writers, true},
	{"update readings set n = 4 where n = 3", writers, true},
	{"delete from readings where n = 3", writers, true},
	{"delete from recipes where id = 2", admins, true},
	{"create table if not exists notes (n int)", admins, true},
}

func asCommand(sql string) string { return "run client () sql plant " + sql }

// expected is the code that a user gets for what is allowed to some.
func expected(u user, allowed []user) pgerr.Code {
	switch {
	case u == anonymous:
		return loggedOut
	case slices.Contains(allowed, u):
		return done
	}
	return denied
}

// try reports whether the user was let through.
func try(t *testing.T, what string, u user, allowed []user, got outcome) bool {
	t.Helper()
	if want := expected(u, allowed); got.code != want {
		t.Errorf("%s as %s gives %.300v, want the code %q", what, u, got, want)
	}
	return got.code == done
}

// deadEnd is a port that hangs up, for examples that name another program's.
func deadEnd(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// examples gives each command's name, and the first of its examples that is that command.
func examples(t *testing.T) (names, texts []string) {
	registry, port := node.Commands(), deadEnd(t)
	here := strings.NewReplacer(":32148", ":"+port, ":4840", ":"+port, "port = 5432", "port = "+port, "port = 1883", "port = "+port)
	for _, c := range registry.Commands() {
		at := slices.IndexFunc(c.Examples, func(text string) bool { return registry.Find(text) == c })
		if at < 0 {
			t.Fatalf("%q has no example to try", c.Title())
		}
		names, texts = append(names, c.Title()), append(texts, here.Replace(c.Examples[at]))
	}
	return names, texts
}

func TestEveryDoorAsEveryUser(t *testing.T) {
	t.Parallel()
	names, texts := examples(t)
	tasks := slices.Clone(texts)
	for _, s := range statements {
		tasks = append(tasks, asCommand(s.sql))
	}
	p := startPlant(t, tasks...)
	p.admin.Must("create database my_data")
	client.Connect(t, address(p.hub, admin, "my_data")).Must("create table ping_sensor (timestamp timestamp, device text, value float8); " +
		"insert into ping_sensor values ('2026-01-01', 'a', 1); grant select on ping_sensor to reader, writer")
	p.admin.Must("run msg client where broker = rest and topic = (name = line and dbms = plant and table = readings)")

	t.Run("statements", func(t *testing.T) { p.tryStatements(t) })
	t.Run("data", func(t *testing.T) { p.tryData(t) })
	// The administrator comes last, as the examples then drop what others read.
	for _, u := range everyone {
		t.Run("commands as "+string(u), func(t *testing.T) {
			for _, d := range []door{simple, extended, restGet, restPost, inConsole, runClient, scheduled, scripted} {
				for i, name := range names {
					p.tryCommand(t, d, u, name, texts[i])
				}
			}
			// A process for each would only try the simple protocol again.
			p.tryCommand(t, inShell, u, "get status", "get status")
			p.tryCommand(t, inShell, u, "get processes", "get processes")
		})
	}
}

func (p *plant) tryCommand(t *testing.T, d door, u user, name, text string) {
	t.Helper()
	what, got := d.name+": "+text, d.send(p, u, text)
	switch {
	case u == admin:
		// Out of their order many examples fail, but none for want of a right.
		if got.code == denied || got.code == loggedOut {
			t.Errorf("%s gives the administrator %v", what, got)
		}
	case !slices.Contains(public, name):
		if try(t, what, u, admins, got); u != anonymous && !strings.Contains(strings.ReplaceAll(got.text, `\"`, `"`), fmt.Sprintf("permission denied to run %q", name)) {
			t.Errorf("%s as %s is refused for another reason: %v", what, u, got)
		}
	case name == "create uns" && d.name == restGet.name && got.code == pgerr.ReadOnlySQLTransaction:
		// GET changes nothing.
	case name == "create uns":
		// Neither of the others has CREATE on the database.
		try(t, what, u, admins, got)
	case name == "sql" && got.code == pgerr.ObjectNotInPrerequisiteState && u != anonymous:
		// The hub has no rows of its own.
	default:
		try(t, what, u, readers, got)
	}
}

func (p *plant) tryStatements(t *testing.T) {
	inserted := 0
	for _, s := range statements {
		for _, u := range everyone {
			send := func(d door, text string) {
				if try(t, d.name+": "+text, u, s.allowed, d.send(p, u, text)) && strings.HasPrefix(s.sql, "insert") {
					inserted++
				}
			}
			send(simple, s.sql)
			send(extended, s.sql)
			send(inConsole, s.sql)
			send(runClient, "sql plant "+s.sql)
			for _, d := range []door{simple, extended, restPost, scheduled, scripted} {
				send(d, asCommand(s.sql))
			}
			if !s.changes {
				send(restGet, asCommand(s.sql))
			}
			if strings.HasPrefix(s.sql, "insert") {
				send(inShell, s.sql)
			}
		}
	}
	p.wants(admin, "select count(*) from readings where n = 2", fmt.Sprint(inserted))
}

func (p *plant) tryData(t *testing.T) {
	copyIn := func(u user, table, data string) outcome {
		return p.wire(u, func(c *client.Conn) client.Answer { return c.CopyIn("copy "+table+" from stdin", data) })
	}
	copyOut := func(u user, table string) outcome {
		return p.wire(u, func(c *client.Conn) client.Answer {
			_, answer := c.CopyOut("copy " + table + " to stdout")
			return answer
		})
	}
	for _, u := range everyone {
		try(t, "COPY TO", u, readers, copyOut(u, "readings"))
		try(t, "COPY TO of another table", u, admins, copyOut(u, "recipes"))
		try(t, "COPY FROM", u, writers, copyIn(u, "readings", "10\n"))
		try(t, "COPY FROM to another table", u, admins, copyIn(u, "recipes (id)", "10\n"))
		try(t, "PUT", u, writers, p.put(u, "plant", "readings", `{"n": 10}`))
		try(t, "PUT by another spelling", u, admins, p.put(u, "Plant", "Recipes", `{"id": 11}`))
		try(t, "PUT of a new table", u, admins, p.put(u, "plant", "made", `{"n": 10}`))
		try(t, "PUT of a new database", u, admins, p.put(u, "made", "made", `{"n": 10}`))
		try(t, "POST of data", u, writers, p.post(u, "line", `{"n": 10}`))
		try(t, "POST of what is no data", u, writers, p.post(u, "line", `{"n`))
		try(t, "/backup", u, admins, p.http(u, http.MethodGet, "/backup", ""))
		try(t, "PUT of a new column", u, admins, p.put(u, "plant", "readings", `{"n": 11, "unit": "bar"}`))
	}
	p.wants(admin, "select n, count(*) from readings where n >= 10 group by n", "10 | 6", "11 | 1")
	p.wants(admin, "select id from recipes", "1", "10", "11")
	p.wants(admin, "select user_name from tributary.rejected_rows", "admin", "writer")
}
