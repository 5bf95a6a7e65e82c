package replicas

import (
	"testing"

	"tributary/testsql/network"
)

func TestKeysThatCollideEndTheSameEverywhere(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.Postgres)
	c.sql.Must("create table t (n int primary key, note text, tag text)")
	a.Must("insert into t values (0, 'shared', 'x')")
	b.holds(count, "1")
	a.stop()
	b.Must("insert into t values (1, 'b'), (2, 'b')")
	b.stop()
	a.start()
	a.Must("insert into t values (1, 'a'), (2, 'a')")
	b.start()
	a.agrees()

	const listed = "select cluster, database, table_name, key_name, key, loser->'tag', loser->>'note' <> winner->>'note' from tributary.conflicts order by key"
	gives(t, c.sql, listed, `north|plant|t|t_pkey|{"n": 1}|null|t north|plant|t|t_pkey|{"n": 2}|null|t`)
	kim := c.newUser("kim")
	is(t, kim.Must("select count(*) from tributary.conflicts"), "0")
	c.sql.Must("grant select on t to kim")
	is(t, kim.Must("select count(*) from tributary.conflicts"), "2")
	loser := text(c.sql.Must("select loser->>'note' from tributary.conflicts limit 1"))
	c.sql.Must("delete from t where n = 1")
	a.holds("select note from t where n = 1", loser)
	b.holds("select note from t where n = 1", loser)

	is(t, c.sql.Must("drop conflicts where dbms = plant and table = t"), "plant|t|north|1")
	gives(t, c.sql, "select count(*) from tributary.conflicts", "0")
	c.sql.Must("update t set tag = 'x'")
	is(t, c.sql.Simple("create unique index on t (tag)"), "23505")
	b.agrees()
}
