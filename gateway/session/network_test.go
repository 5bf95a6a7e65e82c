package session_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

type client struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func connect(t *testing.T, n *node.Node) client {
	return client{t, pgtest.Connect(t, nodetest.URL(n, "postgres"))}
}

func (c client) run(sql string) string {
	c.t.Helper()
	got, err := pgtest.LastResult(c.t.Context(), c.conn, sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return got
}

func (c client) expect(sql, want string) {
	c.t.Helper()
	if got := c.run(sql); got != want {
		c.t.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func (c client) fails(sql string, code pgerr.Code, mentions ...string) {
	c.t.Helper()
	_, err := c.conn.Exec(c.t.Context(), sql).ReadAll()
	expectError(c.t, err, code, mentions...)
}

func expectError(t *testing.T, err error, code pgerr.Code, mentions ...string) {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != string(code) {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	for _, want := range mentions {
		if text := strings.Join([]string{e.Message, e.Detail, e.Hint, e.Where}, "\n"); !strings.Contains(text, want) {
			t.Errorf("the error lacks %q:\n%s", want, text)
		}
	}
}

const placed = "select _cluster, id from t order by 1, 2"

// twoClusters has a table t with row 1 on a, which hosted it first, and row 2 on b.
func twoClusters(t *testing.T) (client, map[string]*node.Node) {
	query, operators := nodetest.Network(t, "a", "b")
	c := connect(t, query)
	c.run("create table t (id int); set local tributary.cluster = a; insert into t values (1)")
	c.run("set local tributary.cluster = b; insert into t values (2)")
	return c, operators
}

func TestWhereInsertsGo(t *testing.T) {
	c, operators := twoClusters(t)
	atB := connect(t, operators["b"])
	c.run("insert into t values (3)")
	atB.run("insert into t values (4)")
	atB.expect(placed, "a:1 a:3 b:2 b:4")

	c.run("create table keyed (id int primary key); insert into keyed values (1)")
	atB.fails("insert into keyed values (1)", pgerr.UniqueViolation)
	c.fails("set tributary.cluster = z", pgerr.InvalidParameterValue, `"z"`)

	lone, _ := nodetest.Network(t)
	connect(t, lone).fails("create table t (id int); insert into t values (1)", pgerr.CannotConnectNow, "no operator")
}

func TestABlockWritesToOneCluster(t *testing.T) {
	c, operators := twoClusters(t)
	other := connect(t, operators["a"])
	c.run("begin; savepoint none; delete from t where _cluster = 'a'; savepoint s")
	for _, second := range []string{"update t set id = 0", "truncate t", "set tributary.cluster = b; insert into t values (9)"} {
		c.fails(second, pgerr.FeatureNotSupported, `"a", "b"`, "_cluster")
		c.expect("rollback to s; "+placed, "b:2")
	}
	c.run("rollback to none; update t set id = 3 where _cluster = 'b'")
	other.expect(placed, "a:1 b:2")
	c.run("commit")
	other.expect(placed, "a:1 b:3")
}

func TestAWriteOverSeveralClustersRunsOnAllBeforeItCommits(t *testing.T) {
	c, _ := twoClusters(t)
	c.fails("update t set id = 10 / (id - 2)", pgerr.DivisionByZero)
	c.expect(placed, "a:1 b:2")
	c.run("update t set id = id + 10")
	c.expect(placed, "a:11 b:12")
	c.expect("truncate t; "+placed, "")
}

// unsynced runs a statement and leaves its implicit transaction open.
func (c client) unsynced(sql string) (commit func() error) {
	c.t.Helper()
	p := c.conn.StartPipeline(c.t.Context())
	p.SendQueryParams(sql, nil, nil, nil, nil)
	p.SendFlushRequest()
	err := p.Flush()
	if result, failure := p.GetResults(); err != nil || failure != nil || result.(*pgconn.ResultReader).Read().Err != nil {
		c.t.Fatalf("%s: %v, %v", sql, err, failure)
	}
	return func() error { return errors.Join(p.Sync(), p.Close()) }
}

func TestAFailedCommitSaysWhichClustersAppliedIt(t *testing.T) {
	c, operators := twoClusters(t)
	commit := c.unsynced("update t set id = id + 10")
	connect(t, operators["b"]).run("update t set id = 5 where id = 2")
	expectError(t, commit(), pgerr.TransactionResolutionUnknown, `applied on cluster "a", and not on cluster "b"`)
	c.expect(placed, "a:11 b:5")
}

func TestOnlyTheDefinitionsThatRowsNeedStayIfThoseFail(t *testing.T) {
	c, operators := twoClusters(t)
	other := connect(t, operators["a"])
	c.run("begin; create table u (a int); update t set id = 7 where _cluster = 'a'")
	other.run("update t set id = 3 where id = 1")
	c.fails("commit", pgerr.SerializationFailure)
	other.fails("select from u", pgerr.UndefinedTable)

	c.run("begin; alter table t add copied int; update t set copied = id where _cluster = 'a'; alter table t drop id")
	other.run("update t set id = 1 where id = 3")
	c.fails("commit", pgerr.TransactionResolutionUnknown, "they stay")
	other.expect("select count(id) - count(copied) from t", "2")
}

func TestATransactionMayDropWhatItWrote(t *testing.T) {
	c, _ := twoClusters(t)
	c.run("begin; create table u as select 1; insert into t values (3); drop table t, u; create table t (id int); insert into t values (4); commit")
	c.expect(placed, "a:4")
}

func TestALostConnectionRollsBack(t *testing.T) {
	c, operators := twoClusters(t)
	c.run("begin; create table u (a int); insert into t values (3)")
	if err := c.conn.Conn().Close(); err != nil {
		t.Fatal(err)
	}
	other := connect(t, operators["a"])
	other.expect("insert into t values (4); "+placed, "a:1 a:4 b:2")
	other.fails("select from u", pgerr.UndefinedTable)
}

func TestAnIsolationLevelIsNeverPretended(t *testing.T) {
	c, _ := twoClusters(t)
	c.fails("begin isolation level serializable", pgerr.FeatureNotSupported)
	c.fails("delete from t", pgerr.InFailedSQLTransaction)
}

func TestADeadClusterIsNamed(t *testing.T) {
	c, operators := twoClusters(t)
	writer := connect(t, operators["a"])
	writer.run("begin; delete from t where _cluster = 'b'")
	if err := operators["b"].Stop(); err != nil {
		t.Fatal(err)
	}
	for _, sql := range []string{"select count(*) from t", "select * from t limit 1", "delete from t", "create unique index on t (id)"} {
		c.fails(sql, pgerr.CannotConnectNow, `cluster "b"`)
	}
	writer.fails("commit", pgerr.CannotConnectNow, `cluster "b"`)
	c.run("alter table t add column note text")
	c.expect("insert into t values (1); select id from t where _cluster = 'a'", "1 1")
}

func TestATimeoutStopsTheOperatorAndSparesTheTransaction(t *testing.T) {
	c, _ := twoClusters(t)
	c.run("begin; insert into t select generate_series(1, 3000); savepoint s; set statement_timeout = 100")
	c.fails("select count(*) from t x, t y, t z, t w where x.id + y.id + z.id + w.id < 0 and x._cluster = 'a' and y._cluster = 'a' and z._cluster = 'a' and w._cluster = 'a'",
		pgerr.QueryCanceled, "timeout")
	c.expect("rollback to s; commit; select count(*) from t", "3002")
}

func numbers(count int) *strings.Builder {
	var text strings.Builder
	for i := range count {
		fmt.Fprintln(&text, i)
	}
	return &text
}

func (c client) copyIn(text string) error {
	_, err := c.conn.CopyFrom(context.Background(), strings.NewReader(text), "copy t from stdin")
	return err
}

func TestABadCopyRowNamesItsLineAndStoresNothing(t *testing.T) {
	c, _ := twoClusters(t)
	c.run("alter table t add check (id >= 0)")
	good := numbers(20000).String()
	expectError(t, c.copyIn(good+"x\n"+good), pgerr.InvalidTextRepresentation, "COPY t, line 20001")
	expectError(t, c.copyIn(good+"-1\n"+good), pgerr.CheckViolation, "COPY t, line 20001")
	c.expect(placed, "a:1 b:2")
	if err := c.copyIn(good); err != nil {
		t.Fatal(err)
	}
	c.expect("select count(*) from t", "20002")
}

func TestAnOpenCursorBlocksNothing(t *testing.T) {
	c, _ := twoClusters(t)
	c.run("insert into t select generate_series(1, 50000)")
	c.run("begin; declare before cursor for select id from t; delete from t where _cluster = 'a' and id > 40000")
	c.run("declare after cursor for select id from t; fetch after; delete from t where _cluster = 'a'")
	for cursor, want := range map[string]int64{"before": 50002, "after": 40001} {
		results, err := c.conn.Exec(t.Context(), "move all "+cursor).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if got := results[0].CommandTag.RowsAffected(); got != want {
			t.Errorf("%s has %d more rows, want %d", cursor, got, want)
		}
	}
	c.run("declare unread cursor for select id from t; commit")
}

func TestExplainAnalyzeReportsEachCluster(t *testing.T) {
	query, _ := nodetest.Network(t, "north", "south")
	c := connect(t, query)
	c.run("create table t (id int); insert into t values (1); set tributary.cluster = south; insert into t values (2)")
	if plain, analyzed := c.run("explain select sum(id) from t"), c.run("explain analyze select sum(id) from t"); strings.Count(analyzed, "south") <= strings.Count(plain, "south") {
		t.Errorf("no report in %s", analyzed)
	}
	c.expect("explain delete from t; select count(*) from t", "2")
	c.expect("explain analyze delete from t; select count(*) from t", "0")
}
