package commands

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tributary/internal/pgtest"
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
			p := startPlant(t)
			doors := map[string]door{}
			filled := []string{"{HOME}", os.Getenv("HOME"), "{folder}", t.TempDir(), "{pg_user}", user, "{pg_port}", strconv.Itoa(server.Port)}
			for _, s := range []*site{p.master, p.operator1, p.operator2, p.query} {
				doors[s.config.Name] = open(t, s)
				filled = append(filled, "{"+s.config.Name+"}", s.Peer, "{"+s.config.Name+"_data}", s.config.Data)
			}
			follow := func(script string) {
				for _, e := range readExamples(t, filepath.Join("testdata", "anylog", script), strings.NewReplacer(filled...)) {
					e.run(t, doors[e.node])
				}
			}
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
	if strings.HasPrefix(e.text, "PUT ") {
		send = putThrough(t, send)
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

// putThrough takes "PUT DATABASE TABLE JSON", which stands for a page's curl line, and stores its rows with INSERT.
func putThrough(t *testing.T, send door) door {
	return func(text string) (reply, sqlstate string) {
		words := strings.SplitN(text, " ", 4)
		var objects []map[string]string
		if err := json.Unmarshal([]byte(words[len(words)-1]), &objects); err != nil || len(objects) == 0 {
			t.Fatalf("%s has no rows: %v", text, err)
		}
		columns := slices.Sorted(maps.Keys(objects[0]))
		var tuples []string
		for _, object := range objects {
			var values []string
			for _, column := range columns {
				values = append(values, "'"+strings.ReplaceAll(object[column], "'", "''")+"'")
			}
			tuples = append(tuples, "("+strings.Join(values, ", ")+")")
		}
		return send(fmt.Sprintf("sql %s insert into %s (%s) values %s", words[1], words[2], strings.Join(columns, ", "), strings.Join(tuples, ", ")))
	}
}
