package faults_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tributary/internal/pgtest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

var kills = flag.Int("kills", 4, "how many times a node is killed under PUTs, on each store")

// goodRecords is how many records of a request are fit to store. Two more are not: the first node refuses one, and the operator the other.
const goodRecords = 50

// devices send numbered requests, and repeat each until it is answered.
type devices struct {
	t                           *testing.T
	web                         http.Client
	numbered, answered, repeats atomic.Int64
	enough                      atomic.Bool
}

func (d *devices) sendTo(ctx context.Context, n *process.Node) {
	for !d.enough.Load() && ctx.Err() == nil {
		number := d.numbered.Add(1)
		for !d.put(ctx, n, number) && ctx.Err() == nil {
			d.repeats.Add(1)
			time.Sleep(20 * time.Millisecond)
		}
		d.answered.Add(1)
	}
}

func (d *devices) put(ctx context.Context, n *process.Node, number int64) (answered bool) {
	var body strings.Builder
	for item := -1; item < goodRecords; item++ {
		fmt.Fprintf(&body, "{\"request\": %d, \"item\": %d}\n", number, item)
	}
	fmt.Fprintf(&body, `{"request": %d, "item": "none"}`, number)
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, "http://"+n.HTTP+"/", strings.NewReader(body.String()))
	if err != nil {
		d.t.Error(err)
		return true
	}
	for name, value := range map[string]string{"dbms": "plant", "table": "t", "type": "json", "Idempotency-Key": fmt.Sprint(number)} {
		request.Header.Set(name, value)
	}
	reply, err := d.web.Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode >= http.StatusInternalServerError {
		return false
	}
	var counts struct{ Stored, Rejected int }
	if json.Unmarshal(text, &counts) != nil || reply.StatusCode != http.StatusUnprocessableEntity || counts.Stored != goodRecords || counts.Rejected != 2 {
		d.t.Errorf("request %d is answered %s: %s", number, reply.Status, text)
	}
	return true
}

func TestKillsUnderPutsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	for name, store := range map[string]string{"sqlite": "sqlite", "postgres": pgtest.Shared(t).URL("postgres")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			front := process.New(t, "front", "--role", "query", "--log-level", "error")
			operator := process.New(t, "killed", "--cluster", "north", "--join", front.Peer, "--store", store, "--log-level", "error")
			start(front, operator)
			client.Connect(t, front.URL("postgres")).Must("create database plant")
			connect(t, front).Must("create table t (row_id bigserial, request bigint, item int check (item >= 0))")
			killUnderPuts(t, front, operator)
		})
	}
}

func killUnderPuts(t *testing.T, front, operator *process.Node) {
	d := &devices{t: t, web: http.Client{Transport: &http.Transport{}}}
	defer d.web.CloseIdleConnections()
	var sending sync.WaitGroup
	ctx, giveUp := context.WithCancel(t.Context())
	defer sending.Wait()
	defer giveUp()
	for _, n := range []*process.Node{front, front, front, front, operator, operator} {
		sending.Go(func() { d.sendTo(ctx, n) })
	}
	for round := range *kills {
		target := d.answered.Load() + 10 + rand.Int64N(20)
		process.Await(t, "more requests to be answered", func() bool { return d.answered.Load() >= target })
		victim := []*process.Node{operator, front}[round%2]
		victim.Kill()
		victim.Start()
	}
	d.enough.Store(true)
	defer time.AfterFunc(time.Minute, giveUp).Stop()
	if sending.Wait(); ctx.Err() != nil {
		t.Fatal("some requests were never answered")
	}

	c, requests := connect(t, front), d.numbered.Load()
	t.Logf("%d kills, %d requests, %d repeats", *kills, requests, d.repeats.Load())
	if d.repeats.Load() == 0 {
		t.Error("no kill met a request")
	}
	expectOnceBack(t, c, "select count(*), count(distinct request * 1000 + item), count(distinct row_id) from t",
		fmt.Sprintf("%d | %[1]d | %[1]d", requests*goodRecords))
	expect(t, c, "select error_code, count(*), count(distinct record) from tributary.rejected_rows group by 1",
		fmt.Sprintf("22P02 | %d | %[1]d, 23514 | %[1]d | %[1]d", requests))
}
