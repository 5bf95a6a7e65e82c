package columnar_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"

	"tributary/operator/columnar"
)

const (
	table  = "create table t (id bigint primary key, code numeric unique, v bigint)"
	fill   = "insert into t select i, i, i from generate_series(1, 384) i"
	totals = "select count(*), coalesce(sum(id), 0), coalesce(sum(v), 0) from t"
)

func TestOtherProgramsWritesAreSeen(t *testing.T) {
	s := newSite(t, columnar.Always, "create table t (id bigint primary key, v bigint)", "insert into t select i, i from generate_series(1, 384) i")
	for _, statements := range [][]string{
		{"update t set v = v + 1000 where id = 5"},
		{"delete from t where id = 200"},
		{"insert into t (id, v) values (1000, 1), (1001, 1)"},
		{"insert or replace into t (id, v) values (300, -5)"},
		{"update or replace t set id = 17 where id = 1000"},
		{"insert or replace into t select id + 2000, v * 3, _row from t where id = 140"},
		{"insert into t (id, v) values (150, 0) on conflict (id) do update set v = 77777"},
		{"update t set _row = (select _row + 1 from t where id = 199) where id = 1001"},
		{"drop trigger _tributary_watch_update_t", "update t set v = 0 where id < 50"},
		{"create unique index by_v on t (v) where v > 380", "insert or replace into t (id, v) values (5000, 383)"},
		{"insert or replace into t (id, v) values (5001, 384)"},
		{"drop table _tributary_ranges", "drop table _tributary_schema"},
		{"vacuum", "update t set v = v + 1 where id = 100"},
		{"delete from t"},
	} {
		if u := s.use(totals); u.copied < 380 {
			t.Fatalf("before %q the copies gave %+v", statements, u)
		}
		before := s.direct(totals)
		s.direct(statements...)
		if got, want := s.answer(totals), s.direct(totals); got != want {
			t.Fatalf("after %q: got %s, want %s; it was %s", statements, got, want, before)
		}
	}
}

func TestReplacingByAKeyOnAnExpressionIsSeen(t *testing.T) {
	s := newSite(t, columnar.Always, table, fill)
	if u := s.use(totals); u.copied != 384 {
		t.Fatalf("the copies gave %+v", u)
	}
	s.direct("insert or replace into t (id, code, v) values (1000, '7.00', 0)")
	if got, want := s.answer(totals), "384 | 74913 | 73913"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAChangeCostsOnlyItsOwnCopy(t *testing.T) {
	s := newSite(t, columnar.Always, "create table t (id bigint primary key, v bigint)", "insert into t select i, i from generate_series(1, 384) i", totals)
	for _, change := range []func(){
		func() { s.Must("update t set v = 0 where id = 200") },
		func() { s.direct("insert into t (id, v) values (1000, 1)", "update t set v = 1 where id = 200") },
	} {
		before := s.files()
		change()
		s.Must("alter table t add column if not exists extra text default 'x'")
		if got := s.answer("select count(*) from t where extra = 'x' and id < 1000"); got != "384" {
			t.Errorf("%s rows have the added column's value", got)
		}
		kept := 0
		for _, path := range before {
			if _, err := os.Stat(path); err == nil {
				kept++
			}
		}
		if len(before) != 3 || kept != 2 {
			t.Errorf("%d of %d copies were kept, want 2 of 3", kept, len(before))
		}
	}
}

func TestDamageCostsOnlySpeed(t *testing.T) {
	s := newSite(t, columnar.Always, table, fill)
	want := s.direct(totals)
	flip := func(path string) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		data[100] ^= 4
		return os.WriteFile(path, data, 0o600)
	}
	for name, damage := range map[string]func(path string) error{
		"removed":     os.Remove,
		"cut short":   func(path string) error { return os.Truncate(path, 200) },
		"a bit wrong": flip,
		"swapped":     func(path string) error { return os.Rename(s.files()[1], path) },
		"no folder":   func(string) error { return os.RemoveAll(s.folder()) },
	} {
		for _, restart := range []bool{false, true} {
			if u := s.use(totals); u.copied != 384 || len(s.files()) != 3 {
				t.Fatalf("before %s the copies gave %+v from %q", name, u, s.files())
			}
			if restart {
				s.stop()
			}
			if err := damage(s.files()[0]); err != nil {
				t.Fatal(err)
			}
			if restart {
				s.start()
			}
			if got := s.answer(totals); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestFilesGoWithTheirRows(t *testing.T) {
	s := newSite(t, columnar.Always, table, "create table other (n int)", "insert into other values (1)")
	for _, sql := range []string{"delete from t", "truncate t", "drop table t"} {
		s.Must(fill)
		s.Must(totals)
		before := len(s.files())
		s.Must(sql)
		s.Must("select * from other")
		if after := s.files(); before == 0 || len(after) > 0 {
			t.Errorf("of %d files, %s left %q", before, sql, after)
		}
	}
}

// Every write keeps the sum at zero, so an answer that mixes two states shows.
func TestAnswersAreOneStateUnderConcurrentWrites(t *testing.T) {
	s := newSite(t, columnar.Always, "create table t (pair int, ts timestamp, v bigint)", "partition postgres t using ts by 1 day")
	add := func(from, to int) string {
		return fmt.Sprintf("insert into t select p, timestamp '2026-01-01' + (p + s) %% 2 * interval '1 day', p * (2 * s - 1) "+
			"from generate_series(0, 1) s, generate_series(%d, %d) p", from, to)
	}
	s.Must(add(1, 300))
	var writing sync.WaitGroup
	for writer := range 2 {
		conn, dice := s.connect(), rand.New(rand.NewPCG(1, uint64(writer)))
		writing.Go(func() {
			for step := range 40 {
				pair := 2*dice.IntN(150) + writer
				sql := []string{
					add(1000*(writer+1)+3*step, 1000*(writer+1)+3*step+2),
					fmt.Sprintf("update t set v = v * -3 where pair = %d", pair),
					fmt.Sprintf("update t set ts = timestamp '2026-01-02' - (ts - timestamp '2026-01-01') where pair = %d", pair),
					fmt.Sprintf("delete from t where pair = %d", pair),
					fmt.Sprintf("alter table t add column if not exists c%d_%d int default 1", writer, step%2),
				}[dice.IntN(5)]
				if a := conn.Simple(sql); a.Err != nil && a.Err.Code != "40001" {
					t.Errorf("%s: %v", sql, a.Err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { writing.Wait(); close(done) }()
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		default:
		}
		if got := s.answer("select sum(v), count(*) - 2 * count(distinct pair) from t"); got != "0 | 0" {
			t.Errorf("got %s, want 0 | 0", got)
		}
	}
	stored := s.direct("select count(*), sum(abs(v)) from (select v from par_t_2026_01_01_d01_ts union all select v from par_t_2026_01_02_d01_ts)")
	if got, u := s.answer("select count(*), sum(abs(v)) from t"), s.use("select sum(v) from t"); got != stored || u.copied < 500 {
		t.Errorf("got %s from %+v, and the store has %s", got, u, stored)
	}
}
