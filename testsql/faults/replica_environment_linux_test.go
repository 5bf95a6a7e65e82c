package faults_test

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

const bothLevel = "select count(*) filter (where state = 'level' and ready and database = current_database()) = 2 from tributary.replication"

// twoReplicas gives the second the flags. Both have the table's first row.
func twoReplicas(t *testing.T, flags ...string) (first, second *process.Node, atFirst, atSecond *client.Conn) {
	first = process.New(t, "first", "--cluster", "north")
	second = process.New(t, "second", append([]string{"--cluster", "north", "--join", first.Peer}, flags...)...)
	atFirst = startWithTable(t, first, second)
	awaitEqual(t, atFirst)
	return first, second, atFirst, connect(t, second)
}

func awaitEqual(t *testing.T, c *client.Conn) {
	t.Helper()
	eventually(t, c, bothLevel, "t")
}

func TestAReplicaWithAFullDisk(t *testing.T) {
	t.Parallel()
	first, second, atFirst, atSecond := twoReplicas(t)
	limitFiles(t, second, 1)
	atFirst.Must("insert into t (n) values (2)")
	atFirst.Must("create table other (n int); insert into other values (7)")
	limitFiles(t, second, unix.RLIM_INFINITY)
	awaitEqual(t, atFirst)

	limitFiles(t, second, 1)
	atFirst.Must("insert into t (n) values (3)")
	eventually(t, atSecond, "select incoming_batches > 0 from tributary.replication where node = 'second' and database = 'plant'", "t")
	first.Kill()
	if a := atSecond.Simple("retire node first"); a.Err == nil || !strings.Contains(a.Err.Detail, `that only "first" holds are lost: 1 at least`) {
		t.Errorf("retiring the only holder of a batch gives %+v", a.Err)
	}
	limitFiles(t, second, unix.RLIM_INFINITY)
	first.Start()
	awaitEqual(t, connect(t, first))
	first.Kill()
	eventually(t, atSecond, "select n from t union all select n from other", "1, 2, 3, 7")
}

func TestAReplicaWhoseStoreRestarts(t *testing.T) {
	t.Parallel()
	server := ownServer(t)
	first, _, atFirst, atSecond := twoReplicas(t, "--store", server.URL("postgres"))
	acknowledged := writeAcrossRestart(t, atFirst, server)
	awaitEqual(t, atFirst)
	first.Kill()
	holdsOnce(t, atSecond, acknowledged)
}
