package database_test

import (
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
)

// program runs SQL in the store with sqlite3 or pgx.
func (f *fixture) program(sql string) error {
	if f.db.Kind() == store.Postgres {
		conn := f.session()
		defer func() { _ = conn.Close(f.Context()) }()
		return conn.Exec(f.Context(), sql).Close()
	}
	if _, err := exec.LookPath("sqlite3"); err != nil {
		pgtest.Missing(f, "sqlite3 (apt install sqlite3)")
	}
	out, err := exec.CommandContext(f.Context(), "sqlite3", "-init", "/dev/null", "-bail", "-cmd", ".timeout 10000", f.location.Place("d").Address, sql).CombinedOutput()
	if err != nil {
		return pgerr.New(pgerr.InternalError, "%s", out)
	}
	return nil
}

func (f *fixture) session() *pgconn.PgConn {
	server := f.location.(postgres.Server)
	address, err := url.Parse(server.URL)
	must(f, err)
	address.Path = server.Prefix + "d"
	return pgtest.Connect(f, address.String())
}

func (f *fixture) writes(sql string) {
	f.Helper()
	must(f, f.program(sql))
	must(f, f.db.Adopt(f.Context()))
}

func (p *twins) on(kind string) *fixture {
	if p.first.db.Kind() == kind {
		return p.first
	}
	return p.second
}

func TestOtherProgramsReplicate(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			p := newTwins(t, readings(key("t_key", "v", "ts")))
			f := p.on(kind)
			must(t, p.first.insert(p.def, nil, "1|2020-01-01|a", "2|2020-01-01|b"))
			must(t, p.second.insert(p.def, daily, "3|2020-01-02|c"))
			p.exchange()

			f.writes(`insert into t (id, ts, v) values (4, '2020-01-01T05:00:00Z', 'd'), (5, null, 'gone'); update t set v = 'e' where id in (1, 5);
				delete from t where id in (2, 5); insert into par_t_2020_01_02_d01_ts (id, ts, v) values (6, '2020-01-02', 'f');
				update par_t_2020_01_02_d01_ts set ts = '2020-01-02T01:00' where id = 3`)
			p.converge("1|2020-01-01|e", "3|2020-01-02 01:00|c", "4|2020-01-01 05:00|d", "6|2020-01-02|f")
			p.on(store.SQLite).expectSegments(p.def, "t", "par_t_2020_01_02_d01_ts")

			// The store does not know that another segment has the key.
			f.writes(`insert into t (id, ts, v) values (7, '2020-01-02', 'f')`)
			p.converge("1|2020-01-01|e", "3|2020-01-02 01:00|c", "4|2020-01-01 05:00|d", "6|2020-01-02|f", "-7|2020-01-02|f")
			f.writes(`delete from par_t_2020_01_02_d01_ts`)
			p.converge("1|2020-01-01|e", "4|2020-01-01 05:00|d", "7|2020-01-02|f")

			for _, sql := range []string{`insert into t (id, _row) values (8, 5)`, `update t set _row = _row + 100`} {
				if err := f.program(sql); err == nil || !strings.Contains(err.Error(), store.IdentityIsOurs) {
					t.Errorf("%s gave %v", sql, err)
				}
			}

			// What is written while the node is stopped waits, also through transactions that do not know of replicas yet.
			must(t, f.db.Close())
			must(t, f.program(`delete from t where id <> 4; update t set id = 9`))
			must(t, f.open("node"))
			f.db.KeepRows(true)
			must(t, f.insert(p.def, nil, "10||"))
			p.converge("9|2020-01-01 05:00|d", "10||")

			changed := f.db.Changed()
			must(t, f.program(`insert into t (id) values (11)`))
			<-changed // by the timer
			p.converge("9|2020-01-01 05:00|d", "10||", "11||")
		})
	}
}

func TestOrReplaceReplicates(t *testing.T) {
	p := newTwins(t, readings(key("t_ts", "ts")))
	f := p.on(store.SQLite)
	must(t, f.insert(p.def, nil, "1|2020-01-01|a", "2|2020-01-02|b", "3|2020-01-03|c", "4|2020-01-04|d"))
	f.writes(`insert or replace into t (id, ts) values (5, '2020-01-01T00:00Z'); update or replace t set ts = '2020-01-02T00:00' where id = 3`)
	p.converge("3|2020-01-02|c", "4|2020-01-04|d", "5|2020-01-01|")
	before := f.db.Written()
	if f.writes(`insert or ignore into t (id, ts) values (6, '2020-01-04T00:00')`); f.db.Written() != before {
		t.Error("a statement that changed nothing made a batch")
	}
}

func TestTransactionsBesideOursReplicate(t *testing.T) {
	p := newTwins(t, readings())
	f := p.on(store.Postgres)
	run := func(conn *pgconn.PgConn, sql string) { must(t, conn.Exec(t.Context(), sql).Close()) }
	early, locker := f.session(), f.session()
	run(early, `begin; insert into t (id) values (1)`)
	f.writes(`insert into t (id) values (2)`)
	must(t, f.insert(p.def, nil, "3||"))
	p.converge("2||", "3||")
	run(early, `commit`)
	must(t, f.db.Adopt(t.Context()))
	p.converge("1||", "2||", "3||")

	// A row that is locked before it has been taken up waits, and holds up no other.
	must(t, f.db.Close())
	run(early, `insert into t (id) values (4), (5)`)
	run(locker, `begin; select from t where id = 4 for update`)
	must(t, f.open("node"))
	f.db.KeepRows(true)
	must(t, f.db.Adopt(t.Context()))
	p.exchange()
	p.on(store.SQLite).expect(p.def, "1||", "2||", "3||", "5||")
	run(locker, `rollback`)
	must(t, f.db.Adopt(t.Context()))
	p.converge("1||", "2||", "3||", "4||", "5||")

	if err := f.program(`begin isolation level repeatable read; truncate t; commit`); err == nil {
		t.Error("a TRUNCATE that may not see all rows was let through")
	}
	f.writes(`truncate t; insert into t (id) values (6)`)
	p.converge("6||")
}

func TestCaptureBeginsAndEnds(t *testing.T) {
	def := table("t", column("id", types.Int4), column("n", types.Int8))
	def.Columns[1].Serial = "t_n_seq"
	onBothStores(t, func(f *fixture) {
		must(f, f.db.Define(f.Context(), def))
		must(f, f.program(`insert into t (id) values (1); insert into t (id, n, _row) values (2, 2, 2)`))
		f.db.KeepRows(true)
		must(f, f.db.Adopt(f.Context()))
		f.writes(`insert into t (id) values (3)`)
		found := f.read(def)
		for _, row := range found {
			if id := row[3].Int(); id>>40 != found[0][3].Int()>>40 || id >= store.ForeignRows {
				f.Errorf("%v was not taken up", row)
			}
		}
		if len(found) != 3 || found[0][1].Int() != -1 || found[2][1].Int() > -1<<50 {
			f.Errorf("got %v", found)
		}
		f.db.KeepRows(false)
		must(f, f.db.Adopt(f.Context()))
		must(f, f.program(`delete from t`))
		if entries := f.physical(store.CapturedBook.Name); len(entries) > 0 {
			f.Errorf("a sole operator captured %v", entries)
		}
	})
}

func TestUnreadableValuesBlockNothing(t *testing.T) {
	for kind, value := range map[string]string{store.SQLite: `cast(x'ff' as text), null`, store.Postgres: `null, '294276-01-01'`} {
		t.Run(kind, func(t *testing.T) {
			p := newTwins(t, table("t", column("id", types.Int4), column("v", types.Text), column("n", types.Timestamp)))
			f := p.on(kind)
			f.writes(`insert into t (id, v, n) values (1, 'a', '2020-01-01'), (2, ` + value + `), (3, 'c', null)`)
			p.converge("1|a|2020-01-01", "2||", "3|c|")
			if kept := f.physical(store.UnreadableBook.Name); len(kept) != 1 {
				t.Errorf("%d values were kept", len(kept))
			}
		})
	}
}

func TestABrokenTableBlocksNoOther(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		broken, sound := readings(), table("u", column("id", types.Int4))
		f.db.KeepRows(true)
		for _, def := range []*schema.Table{broken, sound} {
			must(f, f.db.Define(f.Context(), def))
		}
		must(f, f.program(`begin; insert into t (id) values (1); insert into u (id) values (1); drop table t; commit`))
		_ = refused(f, f.db.Adopt(f.Context()), pgerr.ObjectNotInPrerequisiteState)
		must(f, f.insert(sound, nil, "2"))
		if found := f.read(sound); len(found) != 2 || found[0][2].Int() >= store.ForeignRows {
			f.Errorf("got %v", found)
		}
	})
}

func TestAValueTooLargeToIndexBlocksNothing(t *testing.T) {
	p := newTwins(t, readings(key("t_v", "v")))
	f := p.on(store.SQLite)
	f.writes(`insert into t (id, v) values (1, hex(randomblob(4000))), (2, 'b')`)
	p.converge("1||", "2||b")
	kept := f.physical(store.UnreadableBook.Name, store.Column{Name: "value", Type: types.Text})
	if len(kept) != 1 || len(kept[0][0].Str()) != 8000 {
		t.Errorf("%d values were kept, or not whole", len(kept))
	}
}
