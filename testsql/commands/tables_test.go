package commands

import (
	"fmt"
	"sync"
	"testing"
)

func TestTablesAreListedHostedAndDropped(t *testing.T) {
	t.Parallel()
	query, a, b := bothStores(t)
	const in = " where dbms = postgres"
	query.Must("create table t (id serial, ts timestamp, name varchar(5))")
	query.Must("partition postgres t using ts by day")
	query.Must("create view v as select name from t")
	a.gives("get tables"+in, "postgres t f NULL")
	query.gives("get columns"+in+" and table = t", "id integer f; ts timestamp without time zone t; name character varying(5) t")
	query.gives("get columns"+in+" and table = v", "name", 0)
	query.gives("get rows count", "postgres t NULL 0")
	query.gives("create table ledger where dbms = blockchain", "built in", 3)
	query.gives("create table tsd_info where dbms = almgm", "built in", 3)
	query.gives("get tables where dbms = *", "almgm tsd_info; blockchain ledger; postgres t", 0, 1)
	query.refuses("get tables where dbms = other", "3D000", "other")
	query.refuses("get columns"+in+" and table = other", "42P01", "other")
	query.refuses("get rows count where table = t", "42601", "dbms")
	query.refuses("create table t"+in, "55000", "no operator")
	query.refuses("drop table t"+in, "55000", "no operator")
	a.refuses("create table other"+in, "42P01", "other")
	a.refuses("drop table t"+in, "42P01", "does not host")
	a.refuses("drop table v"+in, "42809", "not a table")

	for _, s := range []*site{a, b} {
		s.gives("create table t"+in, "created", 3)
		s.gives("create table t"+in, "already hosted", 3)
		s.Must("insert into t (ts) values ('2020-01-01'), ('2020-01-02'), (null)")
	}
	a.gives("get tables"+in, "postgres t t a, b")
	a.gives("get rows count", "postgres t a 3")
	query.gives("get rows count"+in+" and table = t", "postgres t a 3; postgres t b 3")
	query.gives("get data nodes", "t a a t; t b b t", 2, 3, 4, 6)
	query.gives("get virtual tables", "postgres t 2")

	for _, s := range []*site{a, b} {
		inserting, updating := s.connect("postgres"), s.connect("postgres")
		inserting.Must("begin; insert into t (name) values ('open')")
		updating.Must("begin; update t set name = 'x' where _cluster = '" + s.config.Name + "'")
		s.gives("drop table t"+in, "dropped", 3)
		if err := updating.Simple("commit").Err; err == nil || err.Code != "40001" {
			t.Errorf("an update of dropped rows gives %v", err)
		}
		s.gives("get tables"+in, "f", 2)
		query.gives("select count(*) from t where _cluster = '"+s.config.Name+"'", "0")
		inserting.Must("commit")
		s.Must("insert into t (name) values ('new')")
	}
	query.gives("select _cluster, count(distinct id), min(name), max(name), count(ts) from t group by 1 order by 1", "a 2 new open 0; b 2 new open 0")
	b.Must("drop table t" + in)
	b.stop()
	query.gives("select count(*) from t", "2")
	b.start()
	query.await("b to answer", func() bool {
		return cells(query.Must("test network table where name = t and dbms = postgres"), 0, 3, 4, 5) == "a t t agrees; b t f agrees; query t NULL agrees"
	})

	query.refuses("drop network table where name = t and dbms = postgres and cascade = true and master = "+a.Peer, "22023", "has no master")
	query.refuses("drop network table where name = t and dbms = postgres", "2BP01", "depend")
	query.gives("drop network table where name = t and dbms = postgres and cascade = true", "NULL policy dropped; a dropped", 2, 3)
	b.refuses("select from v", "42P01", "v")

	// SQL that starts with the same words is still SQL.
	query.Must(`create table "where" (n int)`)
	query.Must(`drop table "where"`)
	query.Must("create table u(n int);select where true")
	query.Must("drop table u;select where true")
	query.refuses("select from u", "42P01", `"u"`)
	query.refuses("drop table u where dbsm = postgres", "42601", "Usage: drop table")
	// Of two commands in one text, the usage is that of the one with the mistake.
	query.refuses("run client () sql postgres format = tabel select 1", "22023", "Usage: sql DBMS")
	query.refuses("run client () sql", "42601", "Usage: sql DBMS")
	query.refuses("run client (sbset = true) sql postgres select 1", "42601", "Usage: run client")
}

func TestAWriteThatRacesWithADropIsDroppedOrSeen(t *testing.T) {
	t.Parallel()
	query, a, b := bothStores(t)
	query.Must("create table t (n int)")
	for _, s := range []*site{a, b} {
		writer := query.connect("postgres")
		writer.Must("set tributary.cluster = " + s.config.Name)
		for round := range 10 {
			writer.Must("insert into t values (-1)")
			var racing sync.WaitGroup
			racing.Go(func() {
				if err := s.Simple("drop table t where dbms = postgres").Err; err != nil {
					t.Error(err)
				}
			})
			racing.Go(func() {
				if err := query.Simple("select count(*) from t").Err; err != nil && (s == a || err.Code != "40001") {
					t.Error(err)
				}
			})
			for n := range 1 + round%4 {
				writer.Must(fmt.Sprintf("insert into t values (%d)", n))
			}
			racing.Wait()
			// A row that was stored but not seen would come to light with the next write.
			seen := cells(query.Must("select n from t order by n"))
			writer.Must("insert into t values (null)")
			query.gives("select n from t where n is not null order by n", seen)
			query.gives(fmt.Sprintf("select count(*) = coalesce(%d - min(n), 0), count(*) filter (where n < 0) from t where n is not null", 1+round%4), "t 0")
		}
		s.Must("drop table t where dbms = postgres")
	}
}

func TestADroppedTableDoesNotComeBackWithAnOperator(t *testing.T) {
	t.Parallel()
	query, a, b := bothStores(t)
	const test = "test network table where name = t and dbms = postgres"
	query.Must("create table t (n int)")
	a.Must("insert into t values (1)")
	b.Must("insert into t values (2)")
	query.gives(test, "a t t agrees; b t t agrees; query t NULL agrees", 0, 3, 4, 5)
	b.stop()
	query.refuses("get rows count", "57P03", `"b"`)
	query.gives("drop network table where name = t and dbms = postgres", "NULL policy dropped; a dropped; b pending", 2, 3)
	query.gives(test, "a f f agrees; b NULL NULL unreachable; query f NULL agrees", 0, 3, 4, 5)

	query.stop()
	a.stop()
	b.start()
	b.Must("insert into t values (3)")
	b.Must("alter table t add column m int")
	query.start()
	a.start()
	for _, s := range []*site{query, a, b} {
		s.await("the drop to reach b", func() bool {
			return cells(s.Must(test), 0, 3, 4, 5) == "a f f agrees; b f f agrees; query f NULL agrees"
		})
		s.refuses("select from t", "42P01", `"t"`)
	}
	query.Must("create table t (n int)")
	b.Must("insert into t values (4)")
	b.gives("select n from t", "4")
}
