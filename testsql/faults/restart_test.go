package faults_test

import (
	"fmt"
	"strings"
	"testing"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestOperatorsMayStartBeforeTheNodeThatTheyJoin(t *testing.T) {
	t.Parallel()
	s := newSites(t)
	start(s.south, s.north, s.query)
	c := client.Connect(t, s.query.URL("postgres"))
	process.Await(t, "both clusters to join", func() bool {
		return c.Simple("set tributary.cluster = north; set tributary.cluster = south").Err == nil
	})
	s.fill(t)
	for _, n := range []*process.Node{s.query, s.north, s.south} {
		expect(t, connect(t, n), perCluster, "north | 1, south | 2")
	}
}

func TestNodesRestartInAnyOrder(t *testing.T) {
	t.Parallel()
	s := newSites(t)
	start(s.query, s.north, s.south)
	s.fill(t)
	q, a, b := s.query, s.north, s.south
	for round, order := range [][]*process.Node{{q, a, b}, {b, a, q}, {a, q, b}, {q, b, a}, {a, b, q}, {b, q, a}} {
		for _, n := range order {
			if round%2 == 0 {
				n.Kill()
			} else {
				n.Stop()
			}
		}
		start(order...)
		for _, n := range order {
			expectOnceBack(t, connect(t, n), perCluster, fmt.Sprintf("north | %d, south | 2", 1+round))
		}
		connect(t, q).Must("set tributary.cluster = north; insert into t values ('2026-01-01', 1)")
	}
}

func TestANodeAloneGoesOnFromItsOwnLedgerAndData(t *testing.T) {
	t.Parallel()
	s := newSites(t)
	start(s.query, s.north, s.south)
	s.fill(t)
	s.query.Kill()
	s.north.Kill()
	s.south.Kill()

	s.query.Start()
	if a := connect(t, s.query).Simple("select from t where _cluster = 'south'"); !unreachable(a, "south") {
		t.Errorf("a query node alone gives %q and %v", text(a), a.Err)
	}
	s.query.Kill()

	s.north.Start()
	c := connect(t, s.north)
	c.Must("insert into t values ('2026-03-04', 10)")
	c.Must("create table later as select 7 as n")
	expect(t, c, "select sum(n) from t where _cluster = 'north'", "11")
	if plan := text(c.Must("explain analyze select * from t where _cluster = 'north'")); !strings.Contains(plan, "par_t_2026_03_04_d01_ts") {
		t.Errorf("the partition rule is forgotten: %s", plan)
	}

	start(s.south, s.query)
	expectOnceBack(t, connect(t, s.south), perCluster, "north | 11, south | 2")
	expectOnceBack(t, connect(t, s.query), "select n from later", "7")
}

func TestACrashKeepsWhatWasAcknowledgedAndNothingElse(t *testing.T) {
	t.Parallel()
	s := newSites(t)
	start(s.query, s.north, s.south)
	acknowledged, open := s.fill(t), connect(t, s.query)
	open.Must("set tributary.cluster = south; begin; insert into t values ('2026-01-02', 1000)")
	acknowledged.Must("insert into t select '2026-01-05', 1 from generate_series(1, 500)")
	s.south.Kill()
	s.south.Start()
	if a := open.Simple("commit"); !unreachable(a, "south") {
		t.Errorf("a transaction whose operator crashed ends with %s and %v", a.Tag, a.Err)
	}
	expectOnceBack(t, acknowledged, perCluster, "north | 1, south | 502")
}
