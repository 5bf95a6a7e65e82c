package replicas

import (
	"context"
	"database/sql"
	"errors"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"tributary/testsql/client"
	"tributary/testsql/network"
)

func TestEveryKindOfWriteReachesEveryStore(t *testing.T) {
	c := newCluster(t)
	a, b, d := c.add("a", network.SQLite), c.add("b", network.Postgres), c.add("d", network.SQLite)
	everywhere := func(query, want string) {
		t.Helper()
		for _, r := range []*replica{a, b, d} {
			r.holds(query, want)
		}
	}
	gives(t, c.sql, "select count(*) from tributary.replication where database = 'plant' and ready and state = 'level'", "6")
	c.sql.Must(create)
	a.Must(fill(1, 10))
	b.Must(fill(11, 20))
	d.Must(fill(21, 30))
	everywhere("select count(*), sum(n) from t", "30|465")

	c.sql.Must("alter table t add column extra int")
	c.sql.Must("update t set extra = n where n > 25")
	c.sql.Must("delete from t where n <= 5")
	everywhere("select count(*), sum(extra) from t", "25|140")
	a.agrees()
	gives(t, c.sql, "select max(lag_batches), max(lag_rows), max(log_bytes), max(snapshots) from tributary.replication", "0|0|0|0")
	if details := b.Must("get tsd details where dbms = plant"); len(details.Rows) != 6 {
		t.Errorf("got %s, want three origins for each of two peers", text(details))
	}
	if got := text(a.Must("get processes")); !strings.Contains(got, "peers reached: 2 of 2") {
		t.Errorf("get processes gave %s", got)
	}

	a.Must("drop table t where dbms = plant")
	everywhere(count, "0")
	is(t, a.Must("test cluster data"), "")
	b.Must(fill(1, 3))
	everywhere(count, "3")

	// A database of the same name shares nothing with the one before.
	c.sql.Close()
	admin := c.connect("postgres")
	admin.Must("drop database plant with (force)")
	admin.Must("create database plant")
	c.sql = c.connect("plant")
	c.sql.Must(create)
	c.sql.Must(fill(1, 2))
	for _, r := range []*replica{a, b, d} {
		r.connect()
	}
	everywhere(count, "2")
}

func TestAcknowledgementByReplicas(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	c.sql.Must(create)
	a.Must("set tributary.ack_replicas = 2")
	a.Must(fill(1, 5))
	is(t, b.own(count), "5")
	a.Must("begin")
	a.Must(fill(6, 7))
	a.Must("commit")
	is(t, b.own(count), "7")

	b.stop()
	gives(t, c.sql, link("state", "a", "b"), "unreachable")
	is(t, a.Simple(fill(8, 9)), "57P03")
	a.Must("reset tributary.ack_replicas")
	a.Must(fill(10, 12))
	is(t, a.own(count), "10")
	is(t, c.sql.Must(link("lag_batches, lag_rows, lag_seconds > 0, last_error is not null", "a", "b")), "1|3|t|t")
	is(t, c.newUser("kim").Must(link("lag_batches, last_error is null", "a", "b")), "1|t")
	is(t, c.sql.Must("select count(*) from t"), "10")
	if got := text(a.Must("test cluster data")); !strings.HasPrefix(got, "plant|t|b|unreachable|10|NULL") {
		t.Errorf("test cluster data gave %s", got)
	}
}

func TestRowsThatADropHadNotSeenSurviveIt(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	c.sql.Must(create)
	a.Must(fill(1, 5))
	b.holds(count, "5")
	a.stop()
	b.Must(fill(6, 7))
	b.stop()
	a.start()
	a.Must("drop table t where dbms = plant")
	is(t, c.sql.Must(count), "0")
	b.start()
	a.holds("select n from t order by n", "6 7")
	b.holds("select n from t order by n", "6 7")
}

func TestOneReplicaGivesUpItsStore(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	c.sql.Must(create)
	a.Must(fill(1, 5))
	b.holds(count, "5")
	is(t, a.Simple("connect dbms plant where type = sqlite and memory = true"), "55000")

	a.Must("disconnect dbms plant")
	a.Must("drop dbms plant where type = sqlite")
	b.Must(fill(6, 7))
	is(t, c.sql.Must(count), "7")
	a.Must("connect dbms plant where type = sqlite")
	a.holds(count, "7")

	a.Must("connect dbms '" + t.TempDir() + "/plant' where type = sqlite")
	a.holds(count, "7")
	a.agrees()
}

func TestPeerThatTakesNothingHoldsUpOnlyWritesThatAskForIt(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	c.sql.Must(create)
	a.Must(fill(1, 5))
	b.holds(count, "5")
	b.stop()
	b.config.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
		if address == a.config.Peer {
			return nil, errors.New("the link is cut")
		}
		return new(net.Dialer).DialContext(ctx, kind, address)
	}
	b.start()
	gives(t, c.sql, link("state", "a", "b"), "level")

	patient, answered := a.Conn, make(chan client.Answer, 1)
	patient.Must("set tributary.ack_replicas = 2")
	go func() { answered <- patient.Simple(fill(6, 7)) }()
	gives(t, c.sql, link("lag_rows", "a", "b"), "2")
	a.connect()
	a.Must(fill(8, 9))
	if got := text(a.Must("get tsd summary where dbms = plant")); !strings.HasPrefix(got, "north|plant|b|streaming|t|2|4|") {
		t.Errorf("get tsd summary gave %s", got)
	}
	b.stop()
	is(t, <-answered, "08007")
	is(t, a.own(count), "9")
}

func TestRegisteredTableIsReadWhereItLies(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	b.Must("connect dbms plant where type = sqlite")
	other, err := sql.Open("sqlite", "file:"+filepath.Join(b.config.Data, "dbms", "plant.db")+"?_pragma=busy_timeout(5000)")
	must(t, err)
	_, err = other.ExecContext(t.Context(), "create table t (n integer); insert into t values (1), (2)")
	must(t, errors.Join(err, other.Close()))
	b.Must("register table t where dbms = plant")
	is(t, a.own(count), "57P03")
	is(t, a.Simple(count), "2")
}
