package operator_test

import (
	"fmt"
	"sync"
	"testing"

	"tributary/dialect/pgerr"
)

func TestConcurrentStatementsNeitherFailNorLoseAnUpdate(t *testing.T) {
	const clients, rounds = 6, 15
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table counter (n int)", "insert into counter values (0)",
			"create table tally (k int primary key, n int)", "create table log (id serial primary key)")
		var running sync.WaitGroup
		for range clients {
			c := s.connect()
			running.Go(func() {
				for round := range rounds {
					for _, sql := range []string{
						"update counter set n = n + 1",
						fmt.Sprintf("insert into tally values (%d, 1), (-1, 1) on conflict (k) do update set n = tally.n + 1", round),
						"insert into log default values",
					} {
						if _, err := c.try(sql); err != nil {
							t.Errorf("%s: %v", sql, err)
						}
					}
				}
			})
		}
		running.Wait()
		c.want("select n from counter", fmt.Sprint(clients*rounds))
		c.want("select count(*), sum(n) from tally", fmt.Sprintf("%d|%d", rounds+1, 2*clients*rounds))
		c.want("select count(*), max(id) from log", fmt.Sprintf("%d|%[1]d", clients*rounds))
	})
}

func TestTransactionsAreCheckedAgainAtCommit(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		a, b := s.connect(), s.connect()
		a.run("create table t (id int primary key, n int)", "insert into t values (1, 0), (2, 0)")

		a.run("begin", "update t set n = 1 where id = 1", "insert into t values (3, 0)")
		b.want("select sum(n), count(*) from t", "0|2")
		b.run("update t set n = 5 where id = 1")
		a.fails("commit", pgerr.SerializationFailure)

		a.run("begin", "delete from t where id = 2", "insert into t values (4, 1)")
		b.run("insert into t values (4, 2)")
		a.fails("commit", pgerr.UniqueViolation)

		a.run("begin", "insert into t values (5, null)")
		b.run("alter table t alter n set not null")
		a.fails("commit", pgerr.NotNullViolation)

		a.run("begin", "insert into t values (6, 0)")
		a.Close()
		b.want("select * from t order by id", "1|5", "2|0", "4|2")
	})
}

func TestFailedStatementLeavesTheWriteSet(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (id int primary key, n int check (n < 10))", "insert into t values (1, 0)", "begin", "insert into t values (2, 1), (3, 9)")
		c.fails("update t set n = n + 1", pgerr.CheckViolation)
		c.fails("insert into t values (4, 0), (5, 0), (3, 0)", pgerr.UniqueViolation)
		c.run("insert into t values (4, 4)", "commit")
		c.want("select * from t order by id", "1|0", "2|1", "3|9", "4|4")
	})
}
