//go:build linux

package limits

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/ceiling"
	"tributary/internal/pgtest"
	"tributary/testsql/process"
)

// together runs work on so many connections at once. Each must succeed or run out of memory, and it counts the first kind.
func (n node) together(t *testing.T, count int, work func(*pgconn.PgConn) error) int {
	var succeeded atomic.Int64
	var clients sync.WaitGroup
	for range count {
		c := pgtest.Connect(t, n.URL("plant"))
		clients.Go(func() {
			if err := work(c); err == nil {
				succeeded.Add(1)
			} else {
				wantRefusal(t, spelled(err), "53200", "--memory-limit")
			}
			if _, err := c.Exec(t.Context(), "select").ReadAll(); err != nil {
				t.Errorf("the connection does not go on: %v", err)
			}
		})
	}
	clients.Wait()
	return int(succeeded.Load())
}

func TestMemory(t *testing.T) {
	t.Parallel()
	const limit = ceiling.LeastMemory
	// The program itself takes a quarter of so low a limit.
	n := startCapped(t, "small", limit, limit*3/2).withDatabase(t)
	crowd := 24
	if *slow {
		crowd = 500
	}

	t.Run("a message must fit", func(t *testing.T) {
		if got := n.message(t, limit/16); got != "" {
			t.Error(got)
		}
		wantRefusal(t, n.message(t, limit/16+1), "53200", "--memory-limit is 256 MiB")
	})
	t.Run("large messages take turns", func(t *testing.T) {
		value := bytes.Repeat([]byte{'x'}, 12<<20)
		if done := n.together(t, crowd, func(c *pgconn.PgConn) error {
			return c.ExecParams(t.Context(), "select octet_length($1::text)", [][]byte{value}, nil, nil, nil).Read().Err
		}); done < 24 {
			t.Errorf("only %d were answered", done)
		}
	})
	t.Run("large statements take turns", func(t *testing.T) {
		needsTime(t)
		sql := "select 0 in (1" + strings.Repeat(",1", 50_000) + ")"
		if done := n.together(t, crowd, func(c *pgconn.PgConn) error { return c.Exec(t.Context(), sql).Close() }); done < 24 {
			t.Errorf("only %d were answered", done)
		}
	})
	t.Run("a statement must fit", func(t *testing.T) {
		wantRefusal(t, refusal(n.connect(t).Simple("select 0 in (1"+strings.Repeat(",1", 200_000)+")").Err), "53200", "--memory-limit")
	})
	t.Run("a sort of more than the limit spills", func(t *testing.T) {
		needsTime(t)
		const count = 1_500_000
		wantValue(t, n.connect(t), fmt.Sprintf(`select count(*) from (
			select row_number() over (order by s) as place, s from (select lpad((%[1]d + 1 - i)::text, 200, '0') as s from generate_series(1, %[1]d) i) made
		) sorted where place = s::int`, count), count)
	})
	t.Run("groups of more than the limit spill", func(t *testing.T) {
		needsTime(t)
		wantValue(t, n.connect(t), "select count(*) from (select lpad((i / 2)::text, 200, '0') from generate_series(0, 2999999) i group by 1 having count(*) = 2) pairs", 1_500_000)
	})
	t.Run("what cannot spill is refused", func(t *testing.T) {
		needsTime(t)
		wantRefusal(t, refusal(n.connect(t).Simple("select cardinality(array_agg(lpad(i::text, 200))) from generate_series(1, 3000000) i").Err), "53200", "--memory-limit")
	})
}

// The heap is watched, and not counted as it grows, so a node may pass its limit for a moment.
func TestRunaways(t *testing.T) {
	t.Parallel()
	n := startCapped(t, "small", ceiling.LeastMemory, 4*ceiling.LeastMemory).withDatabase(t)
	c := n.connect(t)
	c.Must("create table numbers (i int); insert into numbers select generate_series(1, 2000)")
	wantRefusal(t, refusal(c.Simple("select repeat('x', 2000000 + i) from generate_series(1, 2000) i").Err), "53200", "--memory-limit")
	wantValue(t, c, "select count(*) from numbers", 2000)

	t.Run("a task", func(t *testing.T) {
		c.Must("schedule time = 1 week and name = greedy task select repeat('x', 2000000 + i) from generate_series(1, 2000) i")
		process.Await(t, "the task to fail", func() bool {
			return strings.Contains(strings.Join(c.Simple("get scheduler").Lines(true), ""), "out of memory")
		})
	})
	t.Run("rows of a table", func(t *testing.T) {
		needsTime(t)
		wantRefusal(t, refusal(c.Simple("select repeat('x', 2000000 + i) from numbers").Err), "53200", "--memory-limit")
	})
}

// The node is a fresh one, as garbage from other work would bring the refusal on early.
func TestHoardedStatements(t *testing.T) {
	needsTime(t)
	t.Parallel()
	n := startCapped(t, "small", ceiling.LeastMemory, ceiling.LeastMemory*3/2).withDatabase(t)
	c := n.connect(t)
	c.Must("create table numbers (i int); insert into numbers select generate_series(1, 2000)")
	hoarder, list := n.connect(t), strings.Repeat(",1", 100)
	var got string
	var tried int
	for ; got == "" && tried < ceiling.PreparedStatements; tried++ {
		got = refusal(hoarder.Simple(fmt.Sprintf("prepare p%d as select 0 in (1%s)", tried, list)).Err)
	}
	wantRefusal(t, got, "53200", "another prepared statement")
	if tried < 500 {
		t.Errorf("statement %d was already refused", tried)
	}
	wantValue(t, c, "select count(*) from numbers", 2000)
}
