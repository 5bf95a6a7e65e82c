package commands

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/release"
	"tributary/internal/waittest"
	"tributary/ledger"
	"tributary/testsql/client"
)

// fetch makes a request of a node, as the user of the URL if it has one. headers are names and values in turn.
func fetch(t testing.TB, method, url, body string, headers ...string) (status int, text string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	for request.Close = true; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func (s *site) scrape() string {
	s.t.Helper()
	status, text := fetch(s.t, http.MethodGet, "http://"+s.HTTP+"/metrics", "")
	if status != http.StatusOK {
		s.t.Fatalf("/metrics gives %d %s", status, text)
	}
	return text
}

// sample is the value of a series, named without tributary_, or -1 if there is none.
func (s *site) sample(series string) float64 {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.scrape(), "\ntributary_"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return -1
}

// serves waits until the node serves each line, which is a series without tributary_ and its value.
func (s *site) serves(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		waittest.Succeeds(s.t, 30*time.Second, line, func() error {
			if text := s.scrape(); !strings.Contains(text, "\ntributary_"+line+"\n") {
				return fmt.Errorf("it is not in\n%s", text)
			}
			return nil
		})
	}
}

func ingested(door, outcome string, rows int) string {
	return fmt.Sprintf("ingest_rows_total{door=%q,outcome=%q} %d", door, outcome, rows)
}

func queries(outcome string, count int) string {
	return fmt.Sprintf("queries_total{outcome=%q} %d", outcome, count)
}

func TestMetricsFollowQueriesAndArrivingRows(t *testing.T) {
	t.Parallel()
	front := startSite(t, node.Config{Name: "front", Roles: []ledger.Role{ledger.Publisher}, SpoolLimit: 100_000})
	a := startSite(t, node.Config{Name: "a", Join: []string{front.Peer}})
	front.serves(queries("ok", 0), "connections 1", "fetched_rows_total 0", `gossip_members{state="alive"} 2`, `gossip_clusters{state="away"} 0`)

	policies, entries := front.sample("ledger_policies"), front.sample("ledger_entries")
	front.Must("create table t (n int check (n > 0))")
	front.serves(fmt.Sprint("ledger_policies ", policies+1), fmt.Sprint("ledger_entries ", entries+1))
	a.serves(fmt.Sprint("ledger_entries ", entries+1))
	front.Must("insert into t values (1), (2)")
	front.Must("begin; insert into t values (3); rollback")
	front.Must("begin; insert into t values (3); savepoint s; insert into t values (4), (5); rollback to s; commit")
	front.CopyIn("copy t from stdin", "4\n5\n6\n")
	front.refuses("insert into t values (7); insert into t values (0)", pgerr.CheckViolation)
	fetch(t, http.MethodGet, "http://"+front.HTTP, "", "Command", "sql postgres select n from t", "Destination", "network")
	front.refuses("set local statement_timeout = 1; select pg_sleep(60)", pgerr.QueryCanceled)
	front.serves(ingested("sql", "stored", 6), queries("ok", 6), queries("error", 1), queries("canceled", 1), "query_duration_seconds_count 8", "fetched_rows_total 6")
	if bytes, took := front.sample("fetched_bytes_total"), front.sample("query_duration_seconds_sum"); bytes < 6 || took < 0.001 {
		t.Errorf("the queries fetched %v bytes in %v s", bytes, took)
	}

	for range 2 {
		front.put("t", `[{"n": 7}, {"n": 8}, {"n": 0}]`, "Idempotency-Key", "once")
	}
	front.put("t", `{"n": 9}`, "Cluster", "nowhere")
	front.Must("run msg client where broker = rest and topic = (name = in and dbms = postgres and table = t)")
	fetch(t, http.MethodPost, "http://"+front.HTTP, `[{"n": 9}, {"n": 0}, {"n": -1}]`, "Command", "data", "Topic", "in")
	if err := os.WriteFile(filepath.Join(a.config.Data, "watch", "postgres.t.json"), []byte(`[{"n": 10}, {"n": 0}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	front.serves(ingested("put", "stored", 2), ingested("put", "rejected", 1), `ingest_failures_total{door="put"} 1`,
		ingested("post", "stored", 1), ingested("post", "rejected", 2), ingested("mqtt", "stored", 0))
	a.serves(ingested("file", "stored", 1), ingested("file", "rejected", 1), ingested("put", "stored", 0))

	a.stop()
	front.refuses("select from t", pgerr.CannotConnectNow)
	front.put("t", `[{"n": 11}, {"n": 12}]`)
	front.serves(queries("unavailable", 1), ingested("put", "spooled", 2), "spool_rows 2", "spool_limit_bytes 100000",
		`gossip_members{state="away"} 1`, `gossip_clusters{state="away"} 1`)
	if front.sample("spool_bytes") <= 0 {
		t.Error("the spool takes no bytes")
	}
	a.start()
	front.serves("spool_rows 0", "spool_bytes 0", `gossip_members{state="away"} 0`)
}

func TestMetricsFollowReplicasAndAreAllInTheManual(t *testing.T) {
	t.Parallel()
	a := startSite(t, node.Config{Name: "a", Cluster: "north", Roles: []ledger.Role{ledger.Operator, ledger.Publisher}})
	b := startSite(t, node.Config{Name: "b", Cluster: "north", Join: []string{a.Peer}})
	a.serves(`replication_links{state="level"} 1`, "replication_ready 1")
	b.serves("replication_ready 1")
	a.Must("create table t (n int primary key); insert into t values (1)")
	b.eventually("sql postgres select n from t", "1")
	a.serves("replication_lag_batches 0", "replication_lag_seconds 0", "replication_conflicts 0")
	batches := a.sample("replication_batches")

	b.stop()
	a.Must("insert into t values (2)")
	a.Must("insert into t values (3)")
	a.serves(`replication_links{state="unreachable"} 1`, "replication_lag_batches 2", fmt.Sprint("replication_batches ", batches+2))
	if age, kept := a.sample("replication_lag_seconds"), a.sample("replication_log_bytes"); age <= 0 || kept <= 0 {
		t.Errorf("the lag is %v s, and the log has %v bytes", age, kept)
	}
	a.stop()
	b.start()
	b.serves("replication_ready 1")
	b.Must("insert into t values (2)")
	a.start()
	a.serves("replication_conflicts 1", `replication_links{state="level"} 1`, "replication_lag_batches 0", "replication_incoming_batches 0")

	text := a.scrape()
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("against Prometheus's conventions: %v, %v", problems, err)
	}
	if !strings.Contains(text, `version="`+release.Number+`"} 1`) || a.sample("memory_resident_bytes") < 1<<20 {
		t.Errorf("the process is described as\n%s", text)
	}
	manual, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	served, listed := pairs(`(?m)^# TYPE (\S+) (\w+)$`, text), pairs("(?m)^\\| `(tributary_\\w+)[^|]*\\| (\\w+) ", string(manual))
	if !maps.Equal(served, listed) {
		t.Errorf("the node serves %v\nand docs/monitoring.md lists %v", served, listed)
	}
	for name := range pairs(`(tributary_[a-z_]+?)(_bucket|_sum|_count)?\b`, string(manual)) {
		if served[name] == "" {
			t.Errorf("docs/monitoring.md uses %s, which is not served", name)
		}
	}
}

// pairs maps the first group of each match to the second.
func pairs(pattern, text string) map[string]string {
	found := map[string]string{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = match[2]
	}
	return found
}

func TestAnyUserAndNobodyElseMayScrapeEvenAFullNode(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, node.Config{Name: "locked", AdminPassword: "chief", Limits: node.Limits{Connections: 1}})
	admin := client.Connect(t, strings.Replace(nodetest.URL(n, "postgres"), "@", ":chief@", 1))
	admin.Must("create user prometheus password 'watcher'")
	admin.Must("create database confidential")

	// An upload that never ends takes the only place.
	body, upload := io.Pipe()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://admin:chief@"+n.HTTP, body)
	request.Close, request.Header = true, http.Header{"Dbms": {"confidential"}, "Table": {"t"}}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if reply, err := http.DefaultClient.Do(request); err == nil {
			_ = reply.Body.Close()
		}
	}()
	defer func() { _ = upload.Close(); <-ended }()
	_, _ = io.WriteString(upload, "[")
	scraper := &site{t: t, Node: &node.Node{Addresses: node.Addresses{HTTP: "prometheus:watcher@" + n.HTTP}}}
	scraper.serves("http_requests_in_flight 1", "max_connections 1")
	if text := scraper.scrape(); strings.Contains(text, "confidential") || strings.Contains(text, "locked") {
		t.Errorf("a name shows in\n%s", text)
	}
	for _, login := range []string{"", "prometheus:wrong@"} {
		if status, _ := fetch(t, http.MethodGet, "http://"+login+n.HTTP+"/metrics", ""); status != http.StatusUnauthorized {
			t.Errorf("a scrape by %q gives %d", login, status)
		}
	}
}
