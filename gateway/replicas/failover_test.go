package replicas_test

import (
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/ledger"
)

const ids = "select id from t order by id"

func TestAReadMovesToAnotherReplica(t *testing.T) {
	n := start(t)
	n.add(node.Config{Name: "b"})
	n.connect("b").run("insert into t values (2)")
	c := n.connect("gateway")
	const answering = "select _node, id from t order by 1"

	n.connect("a1").run("disconnect dbms postgres")
	c.expect(answering, "a2:1 b:2")
	n.connect("a1").run("connect dbms postgres where type = sqlite")
	c.await(answering, "a1:1 b:2")

	n.to("a1").set(cut)
	c.expect(answering, "a2:1 b:2")
	contains(t, c.run("explain analyze select count(*) from t"), "node a2")
	c.expect("set tributary.subset = on; "+answering, "a2:1 b:2")
	c.expect("select pg_total_relation_size('t') > 0", "t")
	contains(t, c.run("get rows count"), "t:a:1")
	c.expect(`run client (a2) sql postgres "select _node from t"`, "a2")
	c.fails(`run client (a1) sql postgres "select _node from t"`, pgerr.CannotConnectNow, `"a1"`)
	c.run("alter table t add note text; create unique index on t (id)")

	n.to("a2").set(cut)
	c.expect(answering, "b:2")
	c.fails("set tributary.subset = off; "+answering, pgerr.CannotConnectNow, `cluster "a"`, `"a1"`, `"a2"`)
}

func TestAFrozenReplicaIsGivenUpAndASlowOneIsNot(t *testing.T) {
	n := start(t)
	c := n.connect("gateway")
	c.expect("select _node from t where pg_sleep(2 * id)::text = ''", "a1")
	n.to("a1").set(frozen)
	// The connection itself would be given up only after 3.6 s.
	c.expect("set statement_timeout = '3400ms'; select _node, id from t", "a2:1")
	c.run("set statement_timeout = '1400ms'; update t set id = 2")
	n.connect("gateway").expect("set statement_timeout = '1400ms'; select _node, id from t", "a2:2")
	n.mend()
	n.connect("gateway").await("select _node, id from t", "a1:2")
}

func TestARetryReplacesAllThatAReplicaSent(t *testing.T) {
	n := start(t)
	n.connect("gateway").run("set tributary.ack_replicas = 2; insert into t select generate_series(2, 30000)")
	c := n.connect("gateway")
	c.run("set tributary.pushdown = off")
	for _, sql := range []string{"select min(_node), max(_node), count(*) from t", "select min(x._node), max(y._node), count(*) from t x join t y using (id)"} {
		n.mend()
		c.await(sql, "a1:a1:30000")
		n.to("a1").cutAfter(100_000)
		c.expect(sql, "a2:a2:30000")
	}

	n.mend()
	c.await("select min(_node) from t", "a1")
	c.run("set tributary.pushdown = on; begin; declare wide cursor for select repeat(id::text, 200) from t; fetch wide")
	n.to("a1").set(cut)
	c.fails("move all wide", pgerr.CannotConnectNow, `"a1"`, "already been sent")
}

func TestAConnectionReadsItsOwnWrites(t *testing.T) {
	n := start(t)
	n.split()
	writers := map[string]client{}
	for _, write := range []string{"truncate t", "insert into t values (2)", "begin; insert into t values (3); commit", "update t set id = 4 where id = 3"} {
		writers[write] = n.connect("gateway")
		writers[write].run(write)
	}
	copier := n.connect("gateway")
	if _, err := copier.conn.CopyFrom(t.Context(), strings.NewReader("5\n"), "copy t from stdin"); err != nil {
		t.Fatal(err)
	}
	copier.expect(ids, "2 4 5")

	n.to("a1").set(cut)
	lost := []string{"this connection's writes", `"a1"`, "DISCARD ALL"}
	t.Run("each is told", func(t *testing.T) {
		for write, c := range writers {
			t.Run(write, func(t *testing.T) {
				t.Parallel()
				client{t, c.conn}.fails(ids, pgerr.CannotConnectNow, lost...)
			})
		}
	})
	copier.fails("update t set id = 0", pgerr.CannotConnectNow, lost...)
	copier.fails("insert into t select id from t", pgerr.CannotConnectNow, lost...)
	copier.run("insert into t values (6)")
	copier.run("discard all")
	copier.expect(ids, "1 6")

	n.mend()
	writers["truncate t"].await(ids, "2 4 5 6")
}

func TestReadsGoToTheFreshestAndUpdatesToTheFirst(t *testing.T) {
	n := start(t)
	n.split()
	atA2 := n.connect("a2")
	atA2.run("insert into t values (2)")
	n.connect("gateway").await("select _node, id from t order by 2", "a2:1 a2:2")
	n.await("a1", ids, "1")
	n.connect("gateway").expect("update t set id = id + 10 returning id", "11")
	// The first replica lacks this connection's row.
	atA2.expect("delete from t where id = 2 returning id", "2")
}

func TestAWriteMovesOnlyIfNothingWasStored(t *testing.T) {
	n := start(t)
	c, inBlock := n.connect("gateway"), n.connect("gateway")
	n.connect("a1").run("disconnect dbms postgres")
	c.run("insert into t values (2)")
	c.expect("begin; update t set id = 3 where id = 2; commit; "+ids, "1 3")
	n.connect("a1").run("connect dbms postgres where type = sqlite")
	n.await("a1", ids, "1 3")
	n.connect("gateway").await("select min(_node) from t", "a1")

	inBlock.run("begin; insert into t values (9)")
	n.to("a1").set(deaf)
	outcome := make(chan error)
	go func() {
		_, err := c.try("insert into t values (4)")
		outcome <- err
	}()
	n.await("a1", ids, "1 3 4")
	n.to("a1").set(cut)
	expectError(t, <-outcome, pgerr.TransactionResolutionUnknown, `"a1"`)
	inBlock.fails(ids, pgerr.CannotConnectNow, `"a1"`)
	c.run("insert into t values (5)")
	n.await("a2", ids, "1 3 4 5")
}

func TestAckReplicas(t *testing.T) {
	n := start(t, ledger.Publisher)
	c, a2 := n.connect("gateway"), n.connect("a2")
	c.fails("set tributary.ack_replicas = 0", pgerr.InvalidParameterValue)
	c.run("set tributary.ack_replicas = 3")
	for _, write := range []string{"insert into t values (9)", "truncate t", "delete from t"} {
		c.fails(write, pgerr.InvalidParameterValue, `"a" has only 2`)
	}
	c.run("set tributary.ack_replicas = 2")
	c.fails("begin; insert into t values (9); set local tributary.ack_replicas = 3; commit", pgerr.InvalidParameterValue)
	contains(t, n.put("gateway", `{"id": 9}`, "ack_replicas", "3"), "400", "has only 2")
	contains(t, n.put("gateway", `{"id": 9}`, "ack_replicas", "all"), "400", "ack_replicas")

	held := `sql postgres "` + ids + `"`
	for _, step := range [][2]string{
		{"insert into t values (2)", "1 2"}, {"update t set id = 3 where id = 2", "1 3"}, {"delete from t where id = 1", "3"},
		{"begin; insert into t values (4); commit", "3 4"}, {"truncate t", ""},
	} {
		c.run(step[0])
		a2.expect(held, step[1])
	}
	contains(t, n.put("gateway", `{"id": 5}`, "ack_replicas", "2"), `"stored":1`)
	a2.expect(held, "5")

	n.to("a1").set(cut)
	n.to("a2").set(cut)
	contains(t, n.put("gateway", `{"id": 9}`, "ack_replicas", "2"), "503", "unreachable")
}

func TestARequestThatTwoReplicasStoredCountsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		roles   []ledger.Role
		headers []string
		reply   string
	}{
		"with a key":     {nil, []string{"Idempotency-Key", "k"}, `"stored":1`},
		"without":        {nil, nil, "unknown whether"},
		"at a publisher": {[]ledger.Role{ledger.Publisher}, nil, `"stored":1`},
	} {
		t.Run(name, func(t *testing.T) {
			n := start(t, c.roles...)
			n.split()
			n.to("a1").set(deaf)
			reply := make(chan string)
			go func() { reply <- n.put("gateway", `{"id": 2}`, c.headers...) }()
			n.await("a1", ids, "1 2")
			n.to("a1").set(cut)
			contains(t, <-reply, c.reply)
			contains(t, n.put("gateway", `{"id": 3}`), `"stored":1`)
			n.mend()
			n.await("a1", ids, "1 2 3")
			n.await("a2", ids, "1 2 3")
		})
	}
}

func TestASpoolIsDeliveredOnceThroughEitherReplica(t *testing.T) {
	n := start(t, ledger.Publisher)
	n.split()
	n.to("a2").set(cut)
	n.to("a1").set(deaf)
	reply := make(chan string)
	go func() { reply <- n.put("gateway", `{"id": 2}`) }()
	n.await("a1", ids, "1 2")
	n.to("a1").set(cut)
	contains(t, <-reply, `"spooled":1`)
	contains(t, n.put("gateway", `{"id": 3}`), `"spooled":1`)
	n.to("a2").set(whole)
	n.await("a2", ids, "1 2 3")
	n.mend()
	n.await("a1", ids, "1 2 3")
	n.await("a2", ids, "1 2 3")
}
