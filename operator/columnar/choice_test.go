package columnar_test

import (
	"testing"

	"tributary/operator/columnar"
	"tributary/testsql/process"
)

func TestCopiesAreMadeUnaskedAndReadWhereTheyHelp(t *testing.T) {
	s := newSite(t, columnar.Auto, "create table t (ts timestamp, seen timestamptz, device int, n bigint, v float8)",
		"partition postgres t using ts by 1 day", "create index on t (device, ts)",
		"insert into t select ts, ts + '1 hour', i % 100, i, i % 7 from generate_series(0, 59999) i, "+
			"lateral (select timestamp '2026-01-01' + i * interval '4.32 seconds') moment(ts)")
	process.Await(t, "the copies", func() bool { return s.use("select sum(v) from t").copied == 60000 })
	s.Must("insert into t values ('2026-01-03 23:59:59', null, 7, 60000, 1)")
	for _, c := range []struct {
		sql, answer string
		use         use
	}{
		{"select sum(v) from t", "179995", use{files: 3, copied: 60000, stored: 1}},
		{"select count(*) from t where ts >= '2026-01-02 06:00' and ts < '2026-01-02 18:00'", "10000", use{files: 1, copied: 20000, pruned: 2}},
		{"select count(*) from t where seen between '2026-01-01 02:00Z' and '2026-01-01 08:00Z'", "5000", use{files: 1, copied: 20000, skipped: 2, stored: 1, pruned: 1}},
		{"select n from t where n = 30000", "30000", use{files: 1, copied: 20000, skipped: 2, pruned: 1}},
		{"select n from t where seen is null", "60000", use{skipped: 3, stored: 1, pruned: 2}},
		{"select sum(n) from t where device = 7 and ts < '2026-01-01 00:20'", "321", use{files: 1, copied: 64, pruned: 2}},
		{"select count(*) from t where device in (7, 8, 7)", "1201", use{files: 3, copied: 1200, stored: 1}},
		{"select sum(n) from t where ts < '2026-01-01 00:00:10'", "3", use{stored: 3, pruned: 2}},
	} {
		if got, u := s.answer(c.sql), s.use(c.sql); got != c.answer || u != c.use {
			t.Errorf("%s\ngot %s by %+v\nwant %s by %+v", c.sql, got, u, c.answer, c.use)
		}
	}
	for _, sql := range []string{"select max(ts) from t", "select * from t limit 3", "select * from t where device = 3 order by ts desc limit 3"} {
		if u := s.use(sql); u.files > 0 || u.stored == 0 {
			t.Errorf("%s does not use the store alone:\n%s", sql, s.answer("explain analyze "+sql))
		}
	}
}

func TestOldPartitionsAreReadOnlyForKeysThatNewerOnesLack(t *testing.T) {
	s := newSite(t, columnar.Always, "create table t (ts timestamp, device text)", "partition postgres t using ts by 1 day", "create index on t (device, ts)",
		"insert into t select timestamp '2026-01-01' + i * interval '1 hour', d from generate_series(0, 119) i, unnest(array['a', 'b']) d",
		"insert into t values ('2026-01-02 01:00', 'gone'), ('2026-01-02 02:00', null)")
	for _, c := range []struct{ order, answer string }{
		{"desc", "a | 2026-01-05 23:00:00\nb | 2026-01-05 23:00:00\ngone | 2026-01-02 01:00:00\nNULL | 2026-01-02 02:00:00"},
		{"asc", "a | 2026-01-01 00:00:00\nb | 2026-01-01 00:00:00\ngone | 2026-01-02 01:00:00\nNULL | 2026-01-02 02:00:00"},
	} {
		sql := "select distinct on (device) device, ts from t order by device, ts " + c.order
		if got, u := s.answer(sql), s.use(sql); got != c.answer || u.pruned != 3 {
			t.Errorf("%s: got by %+v\n%s", c.order, u, got)
		}
	}
}

func TestSmallCopiesAreMerged(t *testing.T) {
	s := newSite(t, columnar.Always, "create table t (v int)")
	for range 32 {
		s.Must("insert into t select generate_series(1, 4)")
		s.Must("select count(*) from t")
	}
	if u := s.use("select sum(v) from t"); u.copied != 128 || u.files > 4 || len(s.files()) != u.files {
		t.Errorf("%+v from %d files", u, len(s.files()))
	}
}

func TestTurningCopiesOffRemovesThem(t *testing.T) {
	s := newSite(t, columnar.Always, table, fill, totals)
	before := len(s.files())
	s.stop()
	s.config.Copies = columnar.Off
	s.start()
	if got, u := s.answer(totals), s.use(totals); got != s.direct(totals) || u.files > 0 || before == 0 || len(s.files()) > 0 {
		t.Errorf("got %s by %+v, and %d of %d files are left", got, u, len(s.files()), before)
	}
}
