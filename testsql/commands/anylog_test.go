package commands

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tributary/internal/node"
	"tributary/internal/pgtest"
	"tributary/testsql/network"
)

// TestAnyLogExamples follows three pages of AnyLog's manual, command by command, on a fresh network for each door.
func TestAnyLogExamples(t *testing.T) {
	t.Parallel()
	server := pgtest.Shared(t)
	const user = "anylog_pages"
	store := outsider(t, server.URL("postgres"))
	store.do("drop role if exists "+user, "create role "+user+" login createdb password 'demo'")
	// The last page makes and drops the database my_data on the one server.
	var myData sync.Mutex

	for name, open := range map[string]func(*testing.T, *site) door{"psql": psqlDoor, "REST": restDoor} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			doors, filled := startPlant(t).doors(t, open)
			filled = append(filled, "{HOME}", os.Getenv("HOME"), "{folder}", t.TempDir(), "{pg_user}", user, "{pg_port}", strconv.Itoa(server.Port))
			follow := func(script string) { followPage(t, script, doors, filled) }
			follow("introduction.txt")
			follow("non_time_series_table.txt")
			myData.Lock()
			defer myData.Unlock()
			follow("sql_storage.txt")
		})
	}
}

func (e *example) run(t *testing.T, send door) {
	if send == nil {
		t.Fatalf("%s: there is no node %q", e.place, e.node)
	}
	awaited := func(c replyCheck) bool { return c.verb == "awaits" }
	reply, sqlstate := send(e.text)
	for deadline := time.Now().Add(30 * time.Second); !t.Failed() && slices.ContainsFunc(e.unmet(reply), awaited) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		reply, sqlstate = send(e.text)
	}
	if unmet := e.unmet(reply); sqlstate != e.sqlstate || unmet != nil {
		t.Errorf("%s: %s> %s\nends with %s, want %s; unmet: %q\n%s", e.place, e.node, e.text, sqlstate, e.sqlstate, unmet, reply)
	}
}

// withPuts sends "PUT DATABASE TABLE JSON", which stands for a page's curl line, over HTTP. The reply begins with its status.
func withPuts(s *site, send door) door {
	return func(text string) (reply, sqlstate string) {
		words := strings.SplitN(text, " ", 4)
		if words[0] != "PUT" {
			return send(text)
		}
		answer := s.put(words[2], words[3], "dbms", words[1], "Content-Type", "application/json")
		if sqlstate = cmp.Or(answer.SQLState, succeeded); len(answer.Refusals) > 0 {
			sqlstate = answer.Refusals[0].SQLState
		}
		return fmt.Sprintf("HTTP %d\n%s", answer.status, answer.body), sqlstate
	}
}

// TestAnyLogTableOnPostgres follows the page about a declared table once more, with operator1's rows in PostgreSQL.
func TestAnyLogTableOnPostgres(t *testing.T) {
	t.Parallel()
	var operator1 node.Config
	operator1.Store, operator1.StorePrefix = network.SharedStore(t)
	p := startPlantWith(t, operator1)
	doors, filled := p.doors(t, restDoor)
	followPage(t, "non_time_series_table.txt", doors, filled)
}

// doors opens one to each node, and lists the placeholders that a script has for the nodes, each with its value.
func (p plant) doors(t *testing.T, open func(*testing.T, *site) door) (doors map[string]door, filled []string) {
	doors = map[string]door{}
	for _, s := range []*site{p.master, p.operator1, p.operator2, p.query} {
		doors[s.config.Name] = withPuts(s, open(t, s))
		filled = append(filled, "{"+s.config.Name+"}", s.Peer, "{"+s.config.Name+"_data}", s.config.Data)
	}
	return doors, filled
}

func followPage(t *testing.T, script string, doors map[string]door, filled []string) {
	for _, e := range readExamples(t, filepath.Join("testdata", "anylog", script), strings.NewReplacer(filled...)) {
		e.run(t, doors[e.node])
	}
}
