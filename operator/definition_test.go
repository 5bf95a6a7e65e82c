package operator_test

import (
	"slices"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/internal/waittest"
	"tributary/ledger"
	"tributary/operator/store/sqlite"
	"tributary/planner/plan"
)

func (s *site) stored() bool {
	exists, err := s.config.Location.Exists(s.t.Context(), db)
	must(s.t, err)
	return exists
}

func TestPartitionsArePrunedAndRowsMove(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (ts timestamp, v int)", "begin",
			"insert into t select timestamp '2026-08-10' + g * interval '12 hours', g from (values (0), (1), (2), (3), (4), (5), (6), (7)) v (g)")
		s.publish(ledger.PutPartitionRule(schema.PartitionRule{Database: db, Table: "t", Column: "ts", Count: 1, Unit: schema.Day}))
		c.run("commit", "update t set ts = ts + interval '1 day' where v = 0")

		a := c.run("select sum(v), count(*), min(_cluster), min(_node) from t where ts >= '2026-08-11' and ts < '2026-08-12'")
		if want := []string{"5|3|north|edge"}; !slices.Equal(a.lines, want) {
			t.Errorf("got %q, want %q", a.lines, want)
		}
		r, read := a.report, a.report.Reads[0]
		if r.Cluster != "north" || r.Node != "edge" || r.Rows != 1 || r.Bytes == 0 || r.EngineSQL == "" ||
			read.Pruned != 3 || !slices.Contains(read.Segments, "par_t_2026_08_11_d01_ts") || read.SQL == "" || read.Rows == 0 {
			t.Errorf("the report is %+v", r)
		}
		c.want("select count(*), sum(v) from t where ts > '2030-01-01'", "0|NULL")
	})
}

func TestFirstBatchIsAnnouncedBeforeItIsAcknowledged(t *testing.T) {
	s := newSite(t, sqlite.Folder(t.TempDir()))
	c := s.connect()
	c.run("create table t (v int)", "delete from t", "truncate t")
	c.want("select * from t")
	if hosts := s.host.ledger.View().Hosts(c.table("t").Generation); len(hosts) > 0 || s.stored() {
		t.Fatalf("with no row written, the hosts are %q or the database was made", hosts)
	}
	c.run("insert into t values (1)")
	if hosts := s.view().Hosts(c.table("t").Generation); !slices.Equal(hosts, []string{"north"}) {
		t.Fatalf("the caller has the hosts %q", hosts)
	}
}

func TestLostTableIsAnError(t *testing.T) {
	s := newSite(t, sqlite.Folder(t.TempDir()))
	s.connect().run("create table t (v int)", "insert into t values (1)")
	s.stop()
	s.config.Location = sqlite.Folder(t.TempDir())
	s.start()
	c := s.connect()
	c.fails("select count(*) from t", pgerr.DataCorrupted)
	c.fails("insert into t values (2)", pgerr.DataCorrupted)
	c.fails("select count(*) from t", pgerr.DataCorrupted)
}

func TestOlderDefinitions(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		old, current := s.connect(), s.connect()
		current.run("create table t (a int, b int, c int)")
		old.pinned = s.view()
		current.run("alter table t drop b", "alter table t add d int default 7", "alter table t rename c to e", "insert into t values (1, 1, 1)")
		old.run("insert into t values (2, 2, 2)")
		if _, err := old.try("update t set a = 9"); err == nil {
			t.Error("an update that does not know of a column succeeded")
		}
		current.want("select * from t order by a", "1|1|1", "2|2|7")

		current.run("drop table t", "create table t (a int, b int, c int)", "insert into t values (3, 3, 3)")
		old.fails("insert into t values (4, 4, 4)", pgerr.UndefinedTable)
		old.fails("select * from t", pgerr.UndefinedTable)
		current.want("select * from t", "3|3|3")
	})
}

func TestDraftTables(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		create, err := c.bind("create table t (id serial primary key, v text)")
		must(t, err)
		changes := changesOf(s.view(), create.(*plan.Define))
		c.pinned = s.view().With(changes...)
		fill := func() {
			c.run("begin", "insert into t (v) values ('a'), ('b')", "update t set v = 'c' where id = 2")
			c.want("select * from t order by id", "1|a", "2|c")
		}
		fill()
		c.fails("commit", pgerr.UndefinedTable)
		fill()
		must(t, c.Commit(t.Context(), c.table("t").Generation))
		fill()
		s.publish(changes...)
		c.run("commit")
		s.connect().want("insert into t (v) values ('d') returning id", "3")
		s.connect().want("select count(*) from t", "3")
	})
}

func TestLevelReportsFailure(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (a int, b int)", "insert into t values (1, 1), (2, 1)", "create unique index on_a on t (a)")
		must(t, s.client.Level(t.Context(), s.host.node, c.table("t").Ref()))
		c.fails("insert into t values (1, 2)", pgerr.UniqueViolation)
		c.run("create unique index on_b on t (b)")
		wantCode(t, s.client.Level(t.Context(), s.host.node, c.table("t").Ref()), pgerr.UniqueViolation)
		c.fails("insert into t values (3, 3)", pgerr.UniqueViolation)
		c.run("delete from t where a = 2", "insert into t values (3, 3)")
		c.fails("insert into t values (4, 1)", pgerr.UniqueViolation)
		c.run("drop index on_b", "insert into t values (4, 1)")
	})
}

func TestRestartKeepsRowsAndCounters(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.connect().run("create table t (id serial)", "insert into t default values", "insert into t default values")
		open := s.connect()
		open.run("begin", "insert into t values (99)")
		s.stop()
		s.start()
		if _, err := open.try("commit"); err == nil {
			t.Error("a transaction outlived its operator")
		}
		c := s.connect()
		c.run("insert into t default values")
		c.want("select id from t order by id", "1", "2", "3")
	})
}

func TestDroppedDatabaseIsRemoved(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		fill := func() {
			c := s.connect()
			c.run("create table t (id serial)", "insert into t default values")
			c.want("select id from t", "1")
		}
		change := func(changes ...ledger.Change) {
			s.publish(changes...)
			must(t, s.caller.gossip.Announce(t.Context()))
		}
		fill()
		change(ledger.DropDatabase(db))
		waittest.Until(s.t, patience, "the database is removed", func() bool { return !s.stored() })

		change(ledger.CreateDatabase(db))
		fill()
		s.stop()
		change(ledger.DropDatabase(db), ledger.CreateDatabase(db))
		s.start()
		waittest.Until(s.t, patience, "the database is removed after a restart", func() bool { return !s.stored() })
		fill()
	})
}

func TestUnheardOfDataIsKept(t *testing.T) {
	s := newSite(t, sqlite.Folder(t.TempDir()))
	s.connect().run("create table t (v int)", "insert into t values (1)")
	s.stop()

	// A node with the same folder and store, and a ledger that has never heard of the table.
	blank := newSite(t, s.config.Location)
	blank.stop()
	blank.config.DataDir = s.config.DataDir
	blank.start()
	blank.connect().run("create table other (v int)", "insert into other values (1)", "drop table other")
	blank.publish(ledger.DropDatabase(db), ledger.CreateDatabase(db))
	blank.connect().run("create table third (v int)", "insert into third values (1)")
	blank.stop()

	s.start()
	s.connect().want("select * from t", "1")
}
