package commands

import (
	"path/filepath"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
)

func TestPartitionsAreListedAndDropped(t *testing.T) {
	t.Parallel()
	query, a, b := bothStores(t)
	const of = " where dbms = postgres and table = t"
	query.Must("create table t (ts timestamp, n int); create table plain (n int)")
	query.Must("partition postgres * using ts by day")
	query.Must("partition later u using at by 2 weeks")
	for _, s := range []*site{a, b} {
		s.Must("insert into t values (null, 0), ('2020-01-01', 1), ('2020-01-02', 2), ('2020-01-03', 3), ('2020-01-04', 4), ('2999-01-01', 9)")
	}
	a.Must("insert into t values ('2020-01-05', 5), ('2020-01-01', null)") // it takes two rows for a partition to be copied
	left := func(want string) {
		t.Helper()
		query.gives("select string_agg(n::text, '' order by n) from t group by _cluster order by _cluster", want)
	}
	query.gives("get partitions where dbms = later", "later u at 2 weeks rule", 0, 1, 2, 3, 8)
	b.gives("get partitions"+of, "NULL NULL rule; b par_t_2020_01_01_d01_ts past; b par_t_2020_01_02_d01_ts past; b par_t_2020_01_03_d01_ts past; "+
		"b par_t_2020_01_04_d01_ts active; b par_t_2999_01_01_d01_ts future", 4, 5, 8)
	query.refuses("get partitions where dbms = postgres and table = other", "42P01", "other")

	query.refuses("drop partition par_t_2020_01_04_d01_ts"+of, "55006", `cluster "b"`)
	query.refuses("drop partition par_t_2019_01_01_d01_ts"+of, "42704", "par_t_2019")
	query.refuses("drop partition t"+of, "42704", "no partition")
	query.refuses("drop partition par_t_2020_01_01_d01_ts"+of+" and keep = 2", "42601", "keep")
	query.refuses("drop partition"+of+" and kep = 2", "42601", "kep")
	query.refuses("drop partition"+of+" and keep = -1", "22023", "keep")
	query.refuses("drop partition"+of+" and keep = 0", "22023", "keep")
	query.refuses("drop partition where dbms = postgres", "42601", "table")
	query.refuses("drop partition where dbms = postgres and table = plain", "42809", "not partitioned")
	b.stop()
	query.refuses("drop partition"+of, "57P03", `"b"`)
	b.start()
	query.eventually("select count(*) from t where _cluster = 'b'", "6")
	left("0123459; 012349")

	copies := func() int {
		files, _ := filepath.Glob(filepath.Join(a.config.Data, "copies", "*", "*"))
		return len(files)
	}
	a.await("the partition's copy", func() bool { return copies() == 1 })
	a.gives("drop partition"+of+" and keep = 4", "postgres t a par_t_2020_01_01_d01_ts")
	a.await("the partition's copy to go", func() bool { return copies() == 0 })
	left("023459; 012349")
	query.gives("drop partition"+of+" and keep = 3", "a par_t_2020_01_02_d01_ts; b par_t_2020_01_01_d01_ts", 2, 3)
	b.Must("drop partition par_t_2999_01_01_d01_ts" + of)
	left("03459; 0234")

	query.Must("partition postgres t using ts by month")
	b.Must("insert into t values ('2020-01-20', 6), ('2020-02-01', 7)")
	b.gives("drop partition"+of+" and keep = 2", "")
	query.Must("drop partition" + of)
	left("059; 07")
}

func TestPartitionRules(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "a"})
	s.Must("create table t (ts timestamp, n int); create table keyed (id int primary key, ts timestamp)")
	for rest, code := range map[string]pgerr.Code{
		"": "42601", "t": "42601", "t using ts": "42601", "t by day": "42601", "t using ts by fortnight": "42601", "t using ts by 1 day more": "42601",
		"t using ts by 0 days": "22023", "t using ts by 25 hours": "22023", "t using ts by 1.5 days": "22023",
		"t using other by day": "42703", "t using n by day": "42804", "keyed using ts by day": "0A000",
	} {
		s.refuses("partition postgres "+rest, code)
	}
	s.wants("get partitions")
	s.wants("partition postgres * using ts by year", "postgres | * | ts | 1 year")
	for _, rule := range []string{"12 hours", "day", "1 week", "14 DAYS", "months"} {
		s.Must("partition postgres t using ts by " + rule)
		s.Must("insert into t values ('2020-08-11 21:05', 1)")
	}
	s.Must("insert into keyed values (1, '2020-08-11')")
	s.wants("select name from tributary.partitions order by 1", "par_t_2020_08_00_d14_ts", "par_t_2020_08_01_d07_ts",
		"par_t_2020_08_11_01_h12_ts", "par_t_2020_08_11_d01_ts", "par_t_2020_08_m01_ts")
	s.wants("get partitions where dbms = postgres and table = keyed")
}
