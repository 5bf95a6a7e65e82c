package commands

import (
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/mqtttest"
	"tributary/internal/node"
	"tributary/internal/opcuatest"
	"tributary/internal/pgtest"
)

var update = flag.Bool("update", false, "write docs/commands.md from the registry")

const (
	docs          = "../../docs"
	referenceHead = `# Commands

This page is generated from the same registry as ` + "`help`" + `. [operations.md](operations.md#commands) gives the grammar.
A command is for [administrators](security.md#commands) unless it says that any user may run it.
The examples suppose a database ` + "`my_data`" + ` with a table ` + "`ping_sensor`" + `, on the nodes ` + "`operator1` and `operator2`" + `.
`
)

func TestReference(t *testing.T) {
	path, want := filepath.Join(docs, "commands.md"), referenceHead+node.Commands().Manual()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is out of date (%v): run go test ./testsql/commands -run Reference -update", err)
	}
}

func TestEveryCommandIsExplained(t *testing.T) {
	for _, c := range node.Commands().Commands() {
		if c.Usage == "" || c.About == "" || len(c.Examples) == 0 {
			t.Errorf("%q lacks its usage, its explanation or an example", c.Title())
		}
		if c.Page == "" {
			continue
		}
		file, anchor, _ := strings.Cut(c.Page, "#")
		page, err := os.ReadFile(filepath.Join(docs, file))
		heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(anchor, "-", "[ ,`-]+") + "`?$")
		if err != nil || anchor != "" && !heading.Match(page) {
			t.Errorf("%q points to %s, which the manual lacks", c.Title(), c.Page)
		}
	}
}

func TestEveryExampleOfHelpRuns(t *testing.T) {
	t.Parallel()
	server, err := url.Parse(pgtest.Shared(t).URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	p := startPlant(t)
	s := p.operator1
	s.Must("create database my_data")
	s.Must("partition my_data ping_sensor using timestamp by 1 day")
	data := s.connect("my_data")
	data.Must("create table ping_sensor (timestamp timestamp, device text, value float8); create table old_readings (n int)")
	data.Must("insert into old_readings values (1)")
	for _, cluster := range []string{"plant_a", "plant_b"} {
		data.Must("set tributary.cluster = " + cluster)
		data.Must("insert into ping_sensor select timestamp '2026-08-09' + n * interval '6 hours', 'd' || n % 2, n from generate_series(0, 15) n")
	}
	data.Close()
	inFile(t, filepath.Join(s.config.Data, "dbms", "my_data.db"), "create table pumps (id integer primary key, name text)")
	s.writeFile("setup.al", "get status\n")

	machines := opcuatest.Start(t)
	machines.Add("Plant/Speed", opcuatest.Double(1))

	// An example must not reach whatever else listens on this machine.
	here := strings.NewReplacer("127.0.0.1:32148", p.master.Peer, "port = 5432", "port = "+server.Port(), "user = anylog", "user = "+server.User.Username(),
		"opc.tcp://127.0.0.1:4840", machines.URL, "port = 1883", fmt.Sprint("port = ", mqtttest.Start(t).Port))
	for _, c := range node.Commands().Commands() {
		if c.Name == "retire node" {
			p.abandon(t, node.Config{Name: "old_gateway", Cluster: "old_plant"})
		}
		for _, example := range c.Examples {
			// A task is due as soon as it is made, and is in use until that run ends.
			s.await(example, func() bool {
				err := s.Simple(here.Replace(example)).Err
				inUse := err != nil && err.Code == string(pgerr.ObjectInUse)
				if err != nil && !inUse {
					t.Errorf("%s\nfails: %v", example, err)
				}
				return !inUse
			})
		}
	}
}
