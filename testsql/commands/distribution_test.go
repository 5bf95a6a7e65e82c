package commands

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
)

// dealing is a query node in front of the clusters a and b.
type dealing struct {
	*testing.T
	*client.Conn
}

func (d dealing) put(at *node.Node, table, key, body string) putReply {
	d.Helper()
	return (&site{t: d.T, Node: at}).put(table, body, "Idempotency-Key", key)
}

func (d dealing) distribute(table, how string) {
	d.Helper()
	d.Must("set data distribution where dbms = postgres and table = " + table + " and " + how)
}

func (d dealing) gives(sql, want string) {
	d.Helper()
	if got := strings.Join(d.Must(sql).Lines(true), ", "); got != want {
		d.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func (d dealing) refuses(sql, code string) {
	d.Helper()
	if err := d.Simple(sql).Err; err == nil || err.Code != code {
		d.Errorf("%s gives %v, want %s", sql, err, code)
	}
}

func devices(count int, padding string) string {
	var body strings.Builder
	for n := range count {
		fmt.Fprintf(&body, "{\"Device\": \"d%d\", \"n\": %d, \"pad\": %q}\n", n%10, n, padding)
	}
	return body.String()
}

const (
	byDevice = "dest = a and dest = b and key = device"
	// misplaced counts rows, and those that are not where the manual says.
	misplaced = "select count(*) || ' ' || count(*) filter (where (_cluster = 'a') <> (strpos('02468ace', substr(md5(device), 8, 1)) > 0)) from "
)

func TestDistribution(t *testing.T) {
	t.Parallel()
	query, operators := nodetest.Network(t, "a", "b")
	run := func(name string, test func(dealing)) {
		t.Run(name, func(t *testing.T) { test(dealing{t, client.Connect(t, nodetest.URL(query, "postgres"))}) })
	}
	run("a key places JSON, INSERT and COPY alike", func(d dealing) {
		d.distribute("keyed", byDevice)
		if reply := d.put(query, "keyed", "", devices(30, strings.Repeat("x", 100<<10))); reply.Stored != 30 {
			d.Fatalf("got %+v", reply)
		}
		d.Must("insert into keyed (device, n) select device, n from keyed")
		if err := d.CopyIn("copy keyed (device) from stdin", "d1\nd2\nd3\nd4\n").Err; err != nil {
			d.Fatal(err)
		}
		d.gives("insert into keyed (device) values ('d1'), ('d1') returning device", "d1, d1")
		d.Must("insert into keyed (device) select 'd1' where false")
		d.refuses("insert into keyed (device) select device from keyed returning n", "0A000")
		d.Must("begin; insert into keyed (device) values ('d1'); insert into keyed (device) select device from keyed where device = 'd1' limit 1; commit")
		d.refuses("begin; insert into keyed (device) select device from keyed", "0A000")
		d.Must("rollback")
		d.gives(misplaced+"keyed", "68 0")
	})
	run("refusals keep their positions", func(d dealing) {
		d.Must("create table strict (device text, n int check (n % 4 <> 1))")
		d.distribute("strict", byDevice)
		reply := d.put(query, "strict", "", devices(10, "")+"{broken\n")
		got := fmt.Sprint(reply.status, reply.Stored, reply.Rejected)
		for _, refusal := range reply.Refusals {
			got += fmt.Sprint(" at ", refusal.Position)
		}
		if got != "422 7 4 at 2 at 6 at 10 at 11" {
			d.Errorf("got %s", got)
		}
		d.gives("select count(*) from tributary.rejected_rows", "4")
		d.refuses("insert into strict (device, n) select 'd' || n, n * n from generate_series(1, 2) n", "23514")
		d.gives(misplaced+"strict", "7 0")
	})
	run("a repeat stores nothing twice under another policy", func(d dealing) {
		for i, how := range []string{"dest = a", "dest = b", byDevice, "dest = b and dest = a and key = n", "dest = a"} {
			d.distribute("again", how)
			for key := range i + 1 {
				if reply := d.put(query, "again", fmt.Sprint(key), devices(10, "")); reply.Stored != 10 || reply.Repeated != (key < i) {
					d.Errorf("request %d under %s gives %+v", key, how, reply)
				}
			}
		}
		if reply := d.put(query, "again", "1", devices(11, "")); reply.status != http.StatusConflict {
			d.Errorf("another body gives %+v", reply)
		}
		d.gives("select count(*) from again", "50")
	})
	run("a repeat completes a request that one cluster took", func(d dealing) {
		b := client.Connect(d, nodetest.URL(operators["b"], "postgres"))
		d.distribute("half", byDevice)
		b.Must("disconnect dbms postgres")
		if reply := d.put(query, "half", "k", devices(10, "")); reply.status < http.StatusInternalServerError {
			d.Errorf("the first try gives %+v", reply)
		}
		b.Must("connect dbms postgres where type = sqlite")
		d.gives("select distinct _cluster from half", "a")
		d.distribute("half", "dest = a")
		d.put(query, "half", "k", devices(10, ""))
		d.gives(misplaced+"half", "10 0")
	})
	run("without a key whole requests are spread", func(d dealing) {
		d.distribute("*", "dest = b and dest = a")
		for n := range 12 {
			d.put(query, "spread", fmt.Sprint(n), fmt.Sprintf(`[{"n": %d}, {"n": %[1]d}]`, n))
		}
		d.gives("select count(distinct _cluster) || ' ' || count(distinct _cluster || n) from spread", "2 12")
		d.Must("begin" + strings.Repeat("; insert into spread (n) values (100)", 20) + "; commit")
		d.Must("create table unique_n (n int primary key); insert into unique_n values (1)")
		d.put(query, "unique_n", "", `[{"n": 1}, {"n": 2}]`)
		d.gives("select _cluster || n from unique_n order by n", "b1, b2")
		d.Must("drop data distribution where dbms = postgres and table = *")
	})
	run("an operator and the setting come before a policy", func(d dealing) {
		d.distribute("own", "dest = a")
		d.put(operators["b"], "own", "", `{"n": 1}`)
		client.Connect(d, nodetest.URL(operators["b"], "postgres")).Must("insert into own (n) values (2)")
		d.Must("set tributary.cluster = b; insert into own (n) values (3)")
		d.Must("drop data distribution where dbms = postgres and table = own")
		d.put(query, "own", "", `{"n": 4}`)
		d.gives("select _cluster || n from own order by n", "b1, a2, b3, b4")
	})
	run("policies that cannot apply are refused", func(d dealing) {
		d.Must("create table keys (n int unique)")
		const set = "set data distribution where dbms = postgres and table = "
		d.refuses(set+"t and dest = c", "42704")
		d.refuses(set+"t and dest = a and dest = a", "42710")
		d.refuses(set+"t", "42601")
		d.refuses(set+"keys and dest = a and key = m", "42703")
		d.refuses(set+"keys and dest = a and dest = b", "0A000")
		d.refuses("drop data distribution where dbms = postgres and table = t", "42704")
	})
}
