package session_test

import (
	"fmt"
	"strconv"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/operator/columnar"
)

func (c client) number(sql string) int64 {
	c.t.Helper()
	n, err := strconv.ParseInt(c.run(sql), 10, 64)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return n
}

func TestSizesAreSummedOverClustersAndPartitions(t *testing.T) {
	c, operators := twoClusters(t)
	// The table has the name of what measures it in SQLite.
	c.run("create table dbstat (id int, at timestamp, note text, primary key (id, at)); create index by_note on dbstat (note); create view v as select 1")
	c.run("partition postgres dbstat using at by 1 day")
	c.expect("select pg_total_relation_size('dbstat'), pg_table_size('v'), pg_table_size(1), pg_database_size(1::oid)", "0:0::")
	const notes = 300 * 500
	for i, cluster := range []string{"a", "b"} {
		c.run(fmt.Sprintf(`set local tributary.cluster = %s; insert into dbstat
			select n, timestamp '2024-01-01' + n %% 3 * interval '1 day', lpad(n::text, 500, 'x') from generate_series(1, 300) n`, cluster))
		for _, relation := range []string{"dbstat", "by_note"} {
			if size, data := c.number("select pg_relation_size('"+relation+"')"), int64(i+1)*notes; size < data || size > 3*data {
				t.Errorf("%s takes %d bytes for %d of data", relation, size, data)
			}
		}
	}
	c.expect(`select pg_total_relation_size('dbstat') = pg_table_size('dbstat') + pg_indexes_size('dbstat'),
		pg_indexes_size('dbstat') > pg_table_size('by_note') + pg_table_size('dbstat_pkey'),
		pg_relation_size('dbstat_pkey') between 1 and pg_relation_size('by_note') - 1,
		pg_database_size('postgres') > pg_total_relation_size('dbstat'),
		pg_relation_size('dbstat', 'main') = pg_relation_size('dbstat'), pg_relation_size('dbstat', 'vm'), pg_indexes_size('by_note')`, "t:t:t:t:t:0:0")
	c.expect("select relname from pg_class where relkind = 'r' and pg_table_size(oid) > 0 order by pg_table_size(oid) desc", "dbstat t")
	c.fails("select pg_relation_size('t', 'spoon')", pgerr.InvalidParameterValue)
	c.fails("select pg_database_size('nothing')", pgerr.InvalidCatalogName)

	if err := operators["b"].Stop(); err != nil {
		t.Fatal(err)
	}
	c.fails("select pg_table_size(oid) from pg_class", pgerr.CannotConnectNow, `cluster "b"`)
	c.fails("select pg_database_size('postgres')", pgerr.CannotConnectNow, `cluster "b"`)
}

func TestATablesSizeCountsItsCopies(t *testing.T) {
	for mode, copied := range map[columnar.Mode]string{columnar.Always: "t", columnar.Off: "f"} {
		c := connect(t, nodetest.Start(t, node.Config{Name: "lone", Copies: mode}))
		c.run("create table t as select generate_series(1, 20) n")
		c.expect("select pg_table_size('t') > pg_relation_size('t')", copied)
	}
}
