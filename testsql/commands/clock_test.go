package commands

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"tributary/internal/node"
)

// wrongClock is so many years off, until that is changed.
type wrongClock struct{ years atomic.Int64 }

func offBy(years int64) *wrongClock {
	c := new(wrongClock)
	c.years.Store(years)
	return c
}

func (c *wrongClock) now() time.Time { return time.Now().AddDate(int(c.years.Load()), 0, 0) }

func forWrongClocks(t *testing.T, test func(t *testing.T, clock *wrongClock)) {
	t.Parallel()
	for name, years := range map[string]int64{"ahead": 30, "behind": -80} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, offBy(years))
		})
	}
}

func TestAWrongClockOutranksNoLaterDefinition(t *testing.T) {
	forWrongClocks(t, func(t *testing.T, clock *wrongClock) {
		right := startSite(t, node.Config{Name: "right"})
		wrong := startSite(t, node.Config{Name: "wrong", Join: []string{right.Peer}, Now: clock.now})
		wrong.Must(`blockchain insert where policy = {"site": {"id": "a", "turn": 0}}`)
		for turn, s := range []*site{right, wrong, right, wrong} {
			s.Must(fmt.Sprintf(`blockchain update where policy = {"site": {"id": "a", "turn": %d}}`, turn+1))
			s.Must(fmt.Sprintf("drop table if exists t; create table t (id serial, c%d int); insert into t default values", turn))
			for _, reader := range []*site{right, wrong} {
				reader.wants("blockchain get site bring [turn]", fmt.Sprint(turn+1))
				reader.wants(fmt.Sprintf("select count(*), count(c%d) from t", turn), "1 | 0")
			}
		}
	})
}

func TestAWrongClockExpiresNothing(t *testing.T) {
	forWrongClocks(t, func(t *testing.T, clock *wrongClock) {
		years := clock.years.Swap(0)
		s := startSite(t, node.Config{Now: clock.now})
		s.Must("create table t (ts timestamp, n int)")
		s.Must("partition postgres t using ts by day")
		s.Must("insert into t values ('2020-01-01', 1), ('2020-01-02', 2)")
		keyed := func() putReply { return s.put("t", `{"ts": "2020-01-02", "n": 3}`, "Idempotency-Key", "once") }
		keyed()
		for _, off := range []int64{years, 0} {
			clock.years.Store(off)
			s.restart()
			s.Must("drop partition where dbms = postgres and table = t and keep = 2")
			if reply := keyed(); !reply.Repeated {
				t.Errorf("%d years off, a repeated request gives %s", off, reply.body)
			}
			s.wants("select n from t order by n", "1", "2", "3")
		}
	})
}

func TestAWrongClockUndoesNoLaterUpdate(t *testing.T) {
	forWrongClocks(t, func(t *testing.T, clock *wrongClock) {
		wrong := startSite(t, node.Config{Name: "wrong", Cluster: "north", Now: clock.now})
		right := startSite(t, node.Config{Name: "right", Cluster: "north", Join: []string{wrong.Peer}})
		wrong.Must("create table t (n int); insert into t values (0)")
		wrong.eventually(bothLevel, "t")
		// Each updates while the other is away, so the update is its own.
		for turn, pair := range [][2]*site{{wrong, right}, {right, wrong}, {wrong, right}} {
			here, away := pair[0], pair[1]
			away.stop()
			here.wants("update t set n = n + 1 returning n", fmt.Sprint(turn+1))
			away.start()
			away.eventually(bothLevel, "t")
		}
		wrong.stop()
		right.wants("select n from t", "3")
	})
}
