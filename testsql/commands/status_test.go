package commands

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
)

// shows checks that each of the starts begins some row of a reply.
func (s *site) shows(text string, starts ...string) {
	s.t.Helper()
	lines := s.Must(text).Lines(true)
	for _, start := range starts {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) }) {
			s.t.Errorf("%s\ngives %q\nwithout %q", text, lines, start)
		}
	}
}

func TestANodeTellsOfItselfAndItsNetwork(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	o := p.operator1
	o.shows("get status", "operator1 | "+o.Peer+" | running | operator | plant_a | 2")
	o.wants("get connections", "pg | "+o.PG+" | "+o.PG, "http | "+o.HTTP+" | "+o.HTTP, "peer | "+o.Peer+" | "+o.Peer)
	o.shows("get processes", "wire protocol | running | "+o.PG+"; sessions: 1", "rest | running", "gossip | running",
		"master | off | the master is at "+p.master.Peer, "operator | running | cluster plant_a; databases: 0; create_table = true", "columnar copies | running")
	p.master.shows("get processes", "master | running", "operator | off", "columnar copies | off")
	p.query.refuses("run operator where create_table = false", pgerr.ObjectNotInPrerequisiteState, "no operator")
	o.refuses("get status now", pgerr.SyntaxError, "now")

	p.query.shows("test network", p.master.Peer+" | master | master | +", o.Peer+" | operator | operator1 | +",
		p.operator2.Peer+" | operator | operator2 | +", p.query.Peer+" | query | query | +")
	p.master.stop()
	p.operator2.stop()
	startSite(t, node.Config{Name: "stranger", Peer: p.operator2.Peer})
	p.query.shows("test network", p.master.Peer+" | master | master | - | the node at "+p.master.Peer+" is unreachable", o.Peer+" | operator | operator1 | +",
		p.operator2.Peer+" | operator | operator2 | -")
	p.query.wants("select node from tributary.queries where node = 'operator2'")
}

func TestANodesTestsCanFail(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "n"})
	s.Must("create table t as select 1 as n")
	s.shows("test node", "wire protocol | +", "rest | +", "peer | +", "ledger | +", "folder | +", "store | + | sqlite", "database postgres | +")

	file, err := sql.Open("sqlite", filepath.Join(s.config.Data, "ledger.db"))
	if err == nil {
		defer func() { _ = file.Close() }()
		_, err = file.ExecContext(t.Context(), "delete from entries where position = 1")
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, lost := range []string{"tmp", "dbms/postgres.db"} {
		if err := os.RemoveAll(filepath.Join(s.config.Data, lost)); err != nil {
			t.Fatal(err)
		}
	}
	s.shows("test node", "peer | +", "ledger | -", "folder | -", "database postgres | -")
}

func TestCreateTableIsKeptAndAFailureToKeepItIsLogged(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "n"})
	const refusing = "operator | running | cluster n; databases: 0; create_table = false"
	s.refuses("run operator", pgerr.SyntaxError, "create_table")
	s.Must("run operator where create_table = false")
	s.restart()
	s.shows("get processes", refusing)
	s.wants("get error log")

	setup := filepath.Join(s.config.Data, "setup")
	if err := os.RemoveAll(setup); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(setup, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if s.Simple("run operator where create_table = true").Err == nil {
			t.Fatal("a choice that cannot be kept was taken")
		}
	}
	s.shows("get processes", refusing)
	s.wants("select node, count, type, text like 'a statement failed%setup%' from tributary.errors", "n | 2 | error | t")
	if logged := s.Must("get error log").Rows; len(logged) != 1 || logged[0][1] != "2" {
		t.Errorf("the error log is %q", logged)
	}
	// The test's own log takes only warnings.
	if events := s.Must("get event log").Rows; len(events) != 3 || events[0][3] != "event" || !strings.HasPrefix(events[0][4], "serving pg="+s.PG) {
		t.Errorf("the event log is %q", events)
	}
}

func TestCommandsOverRESTAreListedAmongTheQueries(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "n"})
	send := restDoor(t, s)
	send("sql postgres select generate_series(1, 3)")
	send("sql postgres select 1 / 0")
	send("sql postgres create user ann password 'hidden'")
	s.wants("select user_name, database, state, rows, error_code, query from tributary.queries where pid is null order by id",
		"admin | NULL | done | NULL | NULL | sql postgres select generate_series(1, 3)",
		"admin | NULL | failed | NULL | 22012 | sql postgres select 1 / 0",
		"admin | NULL | done | NULL | NULL | sql postgres create user ann password ********")
}

func TestAnyLogsStartUpCommandsSayWhatTakesTheirPlace(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "n"})
	send := restDoor(t, s)
	for text, instead := range map[string]string{
		"<RUN TCP SERVER where\n external_ip = !ip and external_port = 32148>": "--peer",
		"run blockchain sync where source = master":                            "--join",
		"run streamer": "as it arrives",
		"set buffer threshold where time = 60 seconds": "as it arrives",
	} {
		s.refuses(text, pgerr.SyntaxError, "is not needed here")
		if reply, _ := send(text); !strings.Contains(reply, instead) || !strings.Contains(reply, "docs/from-anylog.md") {
			t.Errorf("%s gives %s", text, reply)
		}
	}
}
