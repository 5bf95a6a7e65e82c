package faults_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/pgtest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}

// farewell waits for the node to end a connection, and gives the SQLSTATE.
func farewell(t *testing.T, c *pgconn.PgConn) string {
	return codeOf(c.WaitForNotification(t.Context()))
}

// startCopy begins a COPY of one row, which runs until finish sends a second.
func startCopy(t *testing.T, n *process.Node) (finish func() error) {
	c, failure := pgtest.Connect(t, n.URL("plant")), make(chan error, 1)
	data, sending := io.Pipe()
	go func() {
		_, err := c.CopyFrom(t.Context(), data, "copy t (n) from stdin")
		_ = data.Close()
		failure <- err
	}()
	_, _ = io.WriteString(sending, "10\n")
	watcher := connect(t, n)
	eventually(t, watcher, "select count(*) from pg_stat_activity where query like 'copy%'", "1")
	watcher.Close()
	return func() error {
		_, _ = io.WriteString(sending, "20\n")
		_ = sending.Close()
		return <-failure
	}
}

func TestADrainFinishesWhatHasBegunAndTakesNothingNew(t *testing.T) {
	t.Parallel()
	n := process.New(t, "edge", "--drain-timeout", "1m")
	startWithTable(t, n)
	idle, finishCopy := pgtest.Connect(t, n.URL("plant")), startCopy(t, n)
	body, upload := io.Pipe()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://"+n.HTTP, body)
	// The body is not read until the node asks for it, which it does only once it has let the request in.
	request.Header, request.Close = http.Header{"Dbms": {"plant"}, "Table": {"t"}, "Expect": {"100-continue"}}, true
	web, answer := http.Client{Transport: &http.Transport{ExpectContinueTimeout: 1 << 60}}, make(chan string, 1)
	go func() {
		reply, err := web.Do(request)
		if err != nil {
			answer <- err.Error()
			return
		}
		_ = reply.Body.Close()
		answer <- reply.Status
	}()
	_, _ = io.WriteString(upload, `{"n": 100}`)
	forgotten, busy := pgtest.Connect(t, n.URL("plant")), connect(t, n)
	if _, err := forgotten.Exec(t.Context(), "begin; insert into t (n) values (-1)").ReadAll(); err != nil {
		t.Fatal(err)
	}
	busy.Must("begin; insert into t (n) values (1000)")

	n.Terminate()
	if code := farewell(t, idle); code != "57P01" {
		t.Errorf("an idle client is told %s", code)
	}
	busy.Must("insert into t (n) values (2000); commit")
	if _, err := pgconn.Connect(t.Context(), n.URL("plant")); codeOf(err) != "57P03" {
		t.Errorf("a new client is told %v", err)
	}
	if reply := publish(t, n, "", 5); n.Healthy() || reply.status != http.StatusServiceUnavailable {
		t.Errorf("the node is healthy, or takes a new request: %+v", reply)
	}
	if code := farewell(t, forgotten); code != "57P01" {
		t.Errorf("a client that is silent in a transaction is told %s", code)
	}
	if err := finishCopy(); err != nil {
		t.Errorf("the COPY ends with %v", err)
	}
	_ = upload.Close()
	if status := <-answer; status != "200 OK" {
		t.Errorf("the PUT ends with %s", status)
	}
	n.AwaitStop()
	n.Start()
	expect(t, connect(t, n), "select string_agg(n::text, ' ' order by n) from t", "1 10 20 100 1000 2000")
}

func TestADrainEndsAtItsTimeoutOrASecondSignal(t *testing.T) {
	t.Parallel()
	n := process.New(t, "edge", "--drain-timeout", "50ms")
	startWithTable(t, n)
	finishCopy := startCopy(t, n)
	n.Stop()
	if finishCopy() == nil {
		t.Error("a COPY that was cut short succeeds")
	}

	n.Flags = []string{"--drain-timeout", "1h"}
	n.Start()
	expect(t, connect(t, n), "select n from t", "1")
	idle, finishCopy := pgtest.Connect(t, n.URL("plant")), startCopy(t, n)
	defer func() { _ = finishCopy() }()
	n.Terminate()
	farewell(t, idle)
	n.Terminate()
	process.Await(t, "the second signal to end the node", func() bool { return !n.Running() })
}

// The replica that stops never returns, so whatever it has acknowledged must have reached the other.
func TestAReplicaThatStopsUnderLoadFailsNoWriteAndLeavesNoneBehind(t *testing.T) {
	t.Parallel()
	first, second, atFirst, atSecond := twoReplicas(t)
	atFirst.Must("create table keyed (n int primary key)") // its writes go to the first replica
	ctx, enough := context.WithCancel(t.Context())
	var numbers, acknowledged atomic.Int64
	var writing sync.WaitGroup
	defer writing.Wait()
	defer enough()
	for i := range 4 {
		to := []*process.Node{first, second}[i%2]
		c := pgtest.Connect(t, to.URL("plant"))
		writing.Go(func() {
			for ctx.Err() == nil {
				_, err := c.Exec(t.Context(), fmt.Sprintf("insert into keyed values (%d)", numbers.Add(1))).ReadAll()
				if err != nil {
					if to == second {
						t.Errorf("a write by the replica that stays fails: %v", err)
					}
					return
				}
				acknowledged.Add(1)
			}
		})
	}
	awaitMore := func() {
		target := acknowledged.Load() + 40
		process.Await(t, "more writes", func() bool { return acknowledged.Load() >= target || t.Failed() })
	}
	awaitMore()
	// This transaction waits on the first replica, and takes the second a while to apply.
	const large = 20000
	atSecond.Must(fmt.Sprintf("begin; insert into keyed select -generate_series(1, %d)", large))
	idle := pgtest.Connect(t, first.URL("plant"))
	first.Terminate()
	farewell(t, idle)
	atSecond.Must("insert into keyed values (0); commit")
	first.AwaitStop()
	awaitMore()
	enough()
	writing.Wait()
	expect(t, connect(t, second), "select count(*) from keyed", fmt.Sprint(acknowledged.Load()+large+1))
}

func TestADrainEmptiesTheSpoolOnlyForClustersThatAnswer(t *testing.T) {
	t.Parallel()
	publisher := process.New(t, "publisher", "--role", "publisher", "--drain-timeout", "1h")
	south := process.New(t, "second", "--cluster", "south", "--join", publisher.Peer)
	start(publisher, south)
	client.Connect(t, publisher.URL("postgres")).Must("create database plant")
	publish(t, publisher, "", 0)
	south.Stop()
	const requests = 60
	for n := range requests {
		publish(t, publisher, "", n)
	}
	publisher.Stop()
	south.Start()
	publisher.Start()
	publisher.Stop()
	expect(t, connect(t, south), "select count(*) from t", fmt.Sprint(10*(requests+1)))
}

func TestADrainUnderMessagesNeitherLosesNorDoublesOne(t *testing.T) {
	t.Parallel()
	const count = 10000
	b, n := subscribe(t)
	n.Stop()
	b.Publish("t", numbered(0, count)...)
	n.Start()
	c := client.Connect(t, n.URL("postgres"))
	process.Await(t, "messages to arrive", func() bool { return strings.TrimLeft(c.Must("get msg client").Rows[0][6], "0") != "" })
	n.Stop()
	n.Start()
	c = client.Connect(t, n.URL("postgres"))
	awaitRows(t, c, count)
	expect(t, c, "select count(*), count(distinct n)"+bothTables, fmt.Sprint(count, " | ", count))
}
