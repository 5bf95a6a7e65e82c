package operator_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/remote"
	"tributary/operator/store/sqlite"
	"tributary/planner/plan"
)

func (c *client) load(name string, next func(int) ([]rows.Row, error)) (answer, error) {
	c.begin()
	return c.ask(copyInto(c.table(name), next), nil)
}

func TestCopyIsAllOrNothing(t *testing.T) {
	badLine := errors.New("bad line")
	failingAt := func(chunks int) func(int) ([]rows.Row, error) {
		return func(n int) ([]rows.Row, error) {
			if n == chunks {
				return nil, badLine
			}
			return counting(-1)(n)
		}
	}
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (n int primary key check (n <> 5000))", "insert into t values (3000)")
		if _, err := c.load("t", failingAt(2)); err != badLine {
			t.Errorf("an input that fails gave %v", err)
		}
		for _, refused := range []struct {
			next func(int) ([]rows.Row, error)
			code pgerr.Code
			row  int64
		}{
			{counting(-1), pgerr.CheckViolation, 5000}, // which ends only if the refusal stops the sender
			{failingAt(5), pgerr.CheckViolation, 5000},
			{counting(4), pgerr.UniqueViolation, 3000},
		} {
			_, err := c.load("t", refused.next)
			if wantCode(t, err, refused.code); pgerr.From(err).Row != refused.row {
				t.Errorf("%v names row %d, not %d", err, pgerr.From(err).Row, refused.row)
			}
		}
		c.want("select count(*) from t", "1")
		if a, err := c.load("t", counting(2)); err != nil || a.affected != 2048 {
			t.Errorf("stored %d rows, %v", a.affected, err)
		}
		c.want("select count(*) from t", "2049")
	})
}

func TestCarriedInputs(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (n int)", "create table carried (n int)", "insert into t values (1), (2), (2000), (9999)")
		statement, err := c.bind("select count(*) from t where n in (select n from carried)")
		must(t, err)
		query := statement.(*plan.Select).Query.Rewrite(func(r *tree.Rel) *tree.Rel {
			if r.Op == tree.Scan && r.Table.Name == "carried" {
				return &tree.Rel{Op: tree.Input, Ref: 7, Columns: r.Columns[:1]}
			}
			return r
		})
		all, err := counting(1)(0)
		must(t, err)
		for want, carried := range map[string][]rows.Row{"0": nil, "1": all[1:5], "2": all} {
			c.begin()
			open := func() (rows.Reader, error) { return rows.Of(carried...), nil }
			a, err := c.ask(remote.Query{Tree: query, Inputs: []remote.Input{{Ref: 7, Open: open}}}, query)
			if must(t, err); a.lines[0] != want {
				t.Errorf("with %d rows carried the count is %s, not %s", len(carried), a.lines[0], want)
			}
		}
	})
}

func (c *client) open(ctx context.Context, sql string) (*remote.Result, error) {
	statement, err := c.bind(sql)
	must(c.t, err)
	return c.Query(ctx, remote.Query{Tree: statement.(*plan.Select).Query})
}

func TestStatementKeepsItsSnapshotAndSurvivesStops(t *testing.T) {
	const endless = "select n, generate_series(timestamp '2000-01-01', '9000-01-01', '1 second') from t"
	onEachStore(t, func(t *testing.T, s *site) {
		c := s.connect()
		c.run("create table t (n int)", "insert into t values (1)", "begin", "insert into t values (2)")
		c.begin()
		result, err := c.open(t.Context(), endless)
		must(t, err)
		result.Close()
		s.connect().run("insert into t values (3)")
		result, err = c.open(t.Context(), "select n from t")
		must(t, err)
		if all, err := rows.Collect(result); err != nil || len(all) != 2 {
			t.Errorf("the statement's second query gave %v, %v", all, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		result, err = c.open(ctx, endless)
		cancel()
		must(t, err)
		if err := rows.Each(result, func([]rows.Row) error { return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled query gave %v", err)
		}
		c.run("commit")
		c.want("select n from t order by n", "1", "2", "3")
	})
}

func TestTransportFailures(t *testing.T) {
	s := newSite(t, sqlite.Folder(t.TempDir()))
	loading := s.connect()
	loading.run("create table t (n int)")
	_, err := loading.load("t", func(n int) ([]rows.Row, error) {
		if n == 1 {
			s.host.server.Close()
		}
		return counting(-1)(n)
	})
	wantCode(t, err, pgerr.CannotConnectNow)
	_, err = s.connect().try("insert into t values (1)")
	wantCode(t, err, pgerr.CannotConnectNow)
	if !peer.IsUnreachable(err) || !strings.Contains(err.Error(), `cluster "north"`) || !strings.Contains(err.Error(), `node "edge"`) {
		t.Errorf("the error is %v", err)
	}
}

// cutter breaks the caller's connections in the middle of a table's first commit.
type cutter struct {
	pool   *peer.Pool
	ledger *ledger.Ledger
}

func (cutter) Pull(context.Context, string) error { return nil }

func (c cutter) Publish(_ context.Context, changes ...ledger.Change) error {
	c.pool.Close()
	return c.ledger.Publish(changes...)
}

func TestLostCommitHasAnUnknownOutcome(t *testing.T) {
	for _, script := range [][]string{{"insert into t values (1)"}, {"begin", "insert into t values (1)", "commit"}} {
		s := newSite(t, sqlite.Folder(t.TempDir()))
		s.stop()
		s.client.Pool = peer.Security{}.NewPool()
		s.config.Gossip = cutter{s.client.Pool, s.config.Ledger}
		s.start()
		c, last := s.connect(), len(script)-1
		c.run("create table t (n int)")
		must(t, s.caller.gossip.Announce(t.Context()))
		c.run(script[:last]...)
		c.fails(script[last], pgerr.TransactionResolutionUnknown)
	}
}

func TestMalformedQueriesAreErrors(t *testing.T) {
	s := newSite(t, sqlite.Folder(t.TempDir()))
	c := s.connect()
	c.run("create table t (k int primary key, v text check (v <> ''))", "insert into t values (1, 'a')", "begin", "insert into t values (2, 'b')")
	_, err := c.load("t", func(n int) ([]rows.Row, error) {
		if n > 0 {
			return nil, io.EOF
		}
		return []rows.Row{{types.NewInt(1)}}, nil
	})
	wantCode(t, err, pgerr.ProtocolViolation)

	// Renaming one field of a query's JSON leaves that part out.
	field, random, refused := regexp.MustCompile(`"\w+":`), rand.New(rand.NewPCG(1, 2)), 0
	for _, sql := range []string{
		"update t set v = upper(v) where k in (select max(k) from t group by v) returning k",
		"insert into t values (1, 'x') on conflict (k) do update set v = excluded.v where t.k > 0",
	} {
		statement, err := c.bind(sql)
		must(t, err)
		m := statement.(*plan.Modify)
		text, err := json.Marshal(remote.Query{Tree: m.Query, Write: m.Write})
		must(t, err)
		fields := field.FindAllIndex(text, -1)
		for range 100 {
			var q remote.Query
			must(t, json.Unmarshal(slices.Insert(slices.Clone(text), fields[random.IntN(len(fields))][0]+1, '_'), &q))
			before := c.Savepoint()
			c.begin()
			if result, err := c.Query(t.Context(), q); err != nil {
				refused++
			} else {
				result.Close()
			}
			must(t, c.RollbackTo(t.Context(), before))
		}
	}
	if c.want("select * from t order by k", "1|a", "2|b"); refused == 0 {
		t.Error("no damaged query was refused")
	}
}
