package faults_test

import (
	"testing"

	"tributary/testsql/client"
)

func TestAnUpdateThatMissesAClusterChangesNoOther(t *testing.T) {
	t.Parallel()
	s := newSites(t)
	start(s.query, s.north, s.south)
	c := s.fill(t)
	s.south.Kill()
	for _, sql := range []string{"update t set n = n + 10", "delete from t", "truncate t"} {
		if a := c.Simple(sql); !unreachable(a, "south") {
			t.Errorf("%s gives %q and %v", sql, text(a), a.Err)
		}
	}
	// A definition does not wait for the cluster, which follows it once it is back.
	c.Must("alter table t alter n type numeric")
	s.south.Start()
	expectOnceBack(t, c, perCluster, "north | 1, south | 2")
}

func TestDroppingADatabaseThatIsInUse(t *testing.T) {
	t.Parallel()
	s := newSites(t)
	start(s.query, s.north, s.south)
	user, administrator := s.fill(t), client.Connect(t, s.query.URL("postgres"))
	if a := administrator.Simple("drop database plant"); a.Err == nil || a.Err.Code != "55006" {
		t.Fatalf("dropping it gives %v", a.Err)
	}
	administrator.Must("drop database plant with (force)")
	administrator.Must("create database plant")
	if a := user.Simple("create table stray (n int)"); a.Err == nil || a.Err.Code != "3D000" {
		t.Errorf("the session that outlived its database gets %v", a.Err)
	}
	c := connect(t, s.query)
	c.Must("create table t (n int)")
	expect(t, c, "select count(*) from t", "0")
}
