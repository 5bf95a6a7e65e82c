package replicas

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"tributary/testsql/network"
)

func TestNewReplicaIsNotReadUntilItHasCaughtUp(t *testing.T) {
	const before = 20000
	c := newCluster(t)
	a := c.add("a", network.SQLite)
	c.sql.Must(create)
	a.Must(fill(1, before))
	if _, err := os.Stat(filepath.Join(a.config.Data, "replicas.json")); err == nil {
		t.Error("a sole operator keeps a record of replication")
	}

	var written atomic.Int64
	var stop atomic.Bool
	var writer sync.WaitGroup
	written.Store(before)
	writer.Go(func() {
		for n := before + 1; !stop.Load(); n++ {
			if err := a.Simple(fill(n, n)).Err; err != nil {
				t.Errorf("a write failed while a replica joined: %v", err)
				return
			}
			written.Store(int64(n))
		}
	})
	finish := func() {
		stop.Store(true)
		writer.Wait()
	}
	defer finish()
	b := c.add("b", network.Postgres)
	eventually(t, "the new replica answers", func() (string, bool) {
		answer := b.own(count)
		if n, _ := strconv.Atoi(text(answer)); text(answer) != "57P03" && (answer.Err != nil || n < before) {
			t.Fatalf("the new replica gave %s (%v), before it had %d rows", text(answer), answer.Err, before)
		}
		return text(answer), answer.Err == nil
	})
	finish()
	b.holds(count, strconv.FormatInt(written.Load(), 10))
	b.agrees()
	is(t, c.sql.Must(link("snapshots > 0", "b", "a")), "t")
}

func TestReplicaAwayBeyondTheLogsLimit(t *testing.T) {
	c := newCluster(t)
	c.logLimit = 64 << 10
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	c.sql.Must(create)
	a.Must(fill(1, 10))
	b.holds(count, "10")
	b.stop()
	a.Must("delete from t where n <= 5")
	for n := 1000; n < 21000; n += 1000 {
		a.Must(fill(n, n+999))
	}
	gives(t, c.sql, link("log_bytes <= 65536, lag_batches, lag_rows", "a", "b"), "t|21|NULL")
	b.start()
	b.holds("select count(*), min(n) from t", "20005|6")
	b.agrees()
	gives(t, c.sql, link("snapshots", "b", "a"), "1")
}

func TestDamagedReplicaIsNotReadWhileItsPeerIsAway(t *testing.T) {
	stores := func(r *replica) string { return filepath.Join(r.config.Data, "dbms") }
	for name, damage := range map[string]func(r *replica, older string) error{
		"wiped disk": func(r *replica, _ string) error { return os.RemoveAll(r.config.Data) },
		"lost store": func(r *replica, _ string) error { return os.RemoveAll(stores(r)) },
		"restored store": func(r *replica, older string) error {
			must(r.t, os.RemoveAll(stores(r)))
			return os.CopyFS(stores(r), os.DirFS(older))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			a, b, older := c.add("a", network.SQLite), c.add("b", network.SQLite), t.TempDir()
			c.sql.Must(create)
			b.Must(fill(1, 5))
			a.holds(count, "5")
			b.stop()
			must(t, os.CopyFS(older, os.DirFS(stores(b))))
			b.start()
			b.Must(fill(6, 9))
			a.holds(count, "9")
			b.holds(count, "9")
			a.stop()
			is(t, b.own(count), "9") // one that is only cut off goes on
			b.stop()

			must(t, damage(b, older))
			b.start()
			is(t, b.own(count), "57P03")
			a.start()
			b.holds(count, "9")
		})
	}
}

func TestTableThatEveryReplicaLostIsNotEmpty(t *testing.T) {
	c := newCluster(t)
	all := []*replica{c.add("a", network.SQLite), c.add("b", network.SQLite), c.add("d", network.SQLite)}
	c.sql.Must(create)
	c.sql.Must(fill(1, 5))
	for _, r := range all {
		r.stop()
		must(t, os.RemoveAll(r.config.Data))
	}
	for _, r := range all {
		r.start()
	}
	for _, r := range all {
		r.holds(count, "XX001")
	}
	all[0].Must("drop table t where dbms = plant")
	c.sql.Must(fill(1, 2))
	for _, r := range all {
		r.holds(count, "2")
	}
}
