// Package security tries every door of a network as each kind of user.
package security

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/gateway/command/schedule"
	"tributary/internal/backup"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/internal/state"
	"tributary/ledger"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// user is a name to log in with. The anonymous one has no password.
type user string

const (
	anonymous user = "anonymous"
	reader    user = "reader"
	writer    user = "writer"
	admin     user = "admin"
)

var everyone = []user{anonymous, reader, writer, admin}

const (
	// passwordMark is in every password and secret, and hiddenMark in every value that only administrators may read.
	passwordMark = "hunter2"
	hiddenMark   = "recipe42"
)

func (u user) password() string {
	if u == anonymous {
		return ""
	}
	return passwordMark + "-of-" + string(u)
}

// plant is an operator, and a hub that stores nothing. Clients come in at the hub.
type plant struct {
	t          *testing.T
	hub, site  *node.Node
	siteConfig node.Config
	// admin is connected to the hub's database plant.
	admin *client.Conn
	conns map[user]*client.Conn
	// shutOut is what the anonymous user was told.
	shutOut *pgconn.PgError
}

// startPlant gives each user a stopped task at the hub for each of the texts.
func startPlant(t *testing.T, tasks ...string) *plant {
	t.Helper()
	config := node.Config{Name: "site", Data: t.TempDir(), Secret: strings.Repeat(passwordMark, 5), AdminPassword: admin.password()}
	siteConfig := config
	siteConfig.Peer = process.FreeAddress(t)
	p := &plant{t: t, site: nodetest.Start(t, siteConfig), siteConfig: siteConfig, conns: map[user]*client.Conn{}}
	client.Connect(t, address(p.site, admin, "postgres")).Must("create database plant")
	setup := client.Connect(t, address(p.site, admin, "plant"))
	for _, u := range []user{reader, writer} {
		setup.Must(fmt.Sprintf("create user %s password '%s'", u, u.password()))
	}
	for _, sql := range []string{
		"create table readings (n bigint)", "create table recipes (id int primary key, name text, at timestamp)",
		"insert into readings values (1)", "insert into recipes values (1, '" + hiddenMark + "', '2026-01-01')",
		"grant select on readings to reader", "grant select, insert, update, delete on readings to writer",
	} {
		setup.Must(sql)
	}
	config.Name, config.Data, config.Join, config.Roles = "hub", t.TempDir(), []string{p.site.Peer}, []ledger.Role{ledger.Query, ledger.Publisher}
	if len(tasks) > 0 {
		p.writeTasks(setup, config.Data, tasks)
	}
	p.hub = nodetest.Start(t, config)
	p.admin = p.conn(admin)
	return p
}

func schedulesIn(data string) string {
	return filepath.Join(data, backup.SetupFolder, "schedules.json")
}

func taskName(u user, text string) string { return fmt.Sprintf("%s %x", u, text) }

// writeTasks copies a task that each user made as a superuser. The command schedule would run the texts at once, with those rights.
func (p *plant) writeTasks(setup *client.Conn, data string, texts []string) {
	const task = `schedule time = 1 week and name = %s task select 1`
	setup.Must(fmt.Sprintf(task, admin))
	for _, u := range []user{reader, writer} {
		setup.Must(fmt.Sprintf("alter user %s superuser", u))
		client.Connect(p.t, address(p.site, u, "plant")).Must(fmt.Sprintf(task, u))
		setup.Must(fmt.Sprintf("alter user %s nosuperuser", u))
	}
	models, err := state.Open[[]schedule.Task](schedulesIn(p.siteConfig.Data))
	p.check(err)
	file, err := state.Open[[]schedule.Task](schedulesIn(data))
	p.check(err)
	p.check(file.Update(func(tasks *[]schedule.Task) error {
		for _, task := range models.Get() {
			for _, text := range texts {
				task.Name, task.Text, task.Stopped = taskName(user(task.User.Name), text), text, true
				*tasks = append(*tasks, task)
			}
		}
		return nil
	}))
}

func (p *plant) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func address(n *node.Node, u user, database string) string {
	return "postgres://" + url.UserPassword(string(u), u.password()).String() + "@" + n.PG + "/" + database + "?sslmode=disable"
}

// conn is the user's one connection to the hub's database plant.
func (p *plant) conn(u user) *client.Conn {
	if p.conns[u] == nil {
		p.conns[u] = client.Connect(p.t, address(p.hub, u, "plant"))
	}
	return p.conns[u]
}

// wants checks the rows that a user is given, in any order.
func (p *plant) wants(u user, text string, lines ...string) {
	p.t.Helper()
	if got := p.conn(u).Must(text).Lines(false); !slices.Equal(got, lines) {
		p.t.Errorf("%s: %s\ngives %q\n want %q", u, text, got, lines)
	}
}

// refuses checks that a user lacks a right, which the error names.
func (p *plant) refuses(u user, text, message string) {
	p.t.Helper()
	if got := answered(p.conn(u).Simple(text)); got.code != denied || !strings.Contains(got.text, message) {
		p.t.Errorf("%s: %s\ngives %v, want a refusal with %q", u, text, got, message)
	}
}
