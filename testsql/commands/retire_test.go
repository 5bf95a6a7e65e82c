package commands

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/ledger"
)

const bothLevel = "select count(*) filter (where state = 'level' and ready and database = current_database()) = 2 from tributary.replication"

// abandon has a node join and stop.
func (p plant) abandon(t *testing.T, config node.Config) {
	config.Join = []string{p.master.Peer}
	startSite(t, config).stop()
	p.operator1.eventually(fmt.Sprintf("select alive from tributary.nodes where name = '%s'", config.Name), "f")
}

func (s *site) isRefused(reason string) {
	s.t.Helper()
	n, err := node.Start(s.t.Context(), s.config)
	if err == nil {
		err = n.Stop()
	}
	if err == nil || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), "new --name") {
		s.t.Errorf("starting %s gives %v, want %q", s.config.Name, err, reason)
	}
}

func TestRetiringACluster(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	q := startSite(t, node.Config{Name: "door", Roles: []ledger.Role{ledger.Publisher}, Join: []string{p.master.Peer}})
	q.Must("create table t (n int)")
	q.Must("set tributary.cluster = plant_a; insert into t values (1)")
	q.Must("set tributary.cluster = plant_b; insert into t values (2)")
	q.Must("reset all")
	q.Must("set data distribution where dbms = postgres and table = t and dest = plant_b")

	q.refuses("retire node nobody", pgerr.UndefinedObject, "nobody")
	q.refuses("retire cluster nowhere", pgerr.UndefinedObject, "nowhere")
	q.refuses("retire node door where force = true", pgerr.ObjectInUse, "itself")
	q.refuses("retire node query", pgerr.ObjectInUse, "is running")
	p.operator2.stop()
	q.refuses("select sum(n) from t", pgerr.CannotConnectNow, "plant_b")
	if reply := q.put("t", `{"n": 100}`); !strings.Contains(reply.body, `"spooled":1`) {
		t.Fatalf("a row for the cluster that is away gives %+v", reply)
	}
	q.refuses("retire node operator2", pgerr.ObjectInUse, "last operator", "rows of postgres.t are lost", "distribution")
	q.refuses("retire cluster plant_b", pgerr.ObjectInUse, "rows of postgres.t are lost", "force = true")

	q.Must("retire cluster plant_b where force = true")
	q.Must("retire cluster plant_b")
	q.Must("insert into t values (10)")
	p.query.wants("select _cluster, sum(n) from t group by 1", "plant_a | 11")
	p.query.wants("select name from tributary.nodes where cluster is not null and cluster <> ''", "operator1")
	q.await("the spooled row to be set aside", func() bool {
		aside, _ := filepath.Glob(filepath.Join(q.config.Data, "spool", "undelivered", "*"))
		return len(aside) == 1
	})
	p.operator2.isRefused(`cluster "plant_b" was retired`)
}

func TestARunningNodeLeavesOnceItIsRetired(t *testing.T) {
	t.Parallel()
	stays := startSite(t, node.Config{Name: "stays"})
	config := node.Config{Name: "goes", Roles: []ledger.Role{ledger.Query}, Data: t.TempDir(), Join: []string{stays.Peer}, Log: slog.New(slog.DiscardHandler)}
	ended := make(chan error, 1)
	go func() { ended <- runNode(t.Context(), config) }()
	stays.eventually("select alive from tributary.nodes where name = 'goes'", "t")
	stays.Must("retire node goes where force = true")
	if err := <-ended; err == nil || !strings.Contains(err.Error(), `node "goes" was retired`) {
		t.Errorf("it ended with %v", err)
	}
	stays.wants("select name from tributary.nodes", "stays")
}

func TestRetiringAReplica(t *testing.T) {
	t.Parallel()
	first := startSite(t, node.Config{Name: "first", Cluster: "north"})
	second := startSite(t, node.Config{Name: "second", Cluster: "north", Join: []string{first.Peer}})
	q := startSite(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}, Join: []string{first.Peer}})
	q.Must("create table t (n int); insert into t values (1)")
	q.eventually(bothLevel, "t")
	first.stop()
	second.stop()
	q.refuses("retire node first", pgerr.ObjectInUse, "No other operator is running")
	second.start()
	q.eventually("retire node first", `node "first" is retired.`)
	q.Must("insert into t values (2)")
	q.wants("select sum(n) from t", "3")
	q.eventually("select count(*) from tributary.replication", "0")
	first.isRefused(`node "first" was retired`)
}

// runNode gives the error with which a node fails to start, or later stops by itself.
func runNode(ctx context.Context, config node.Config) error {
	n, err := node.Start(ctx, config)
	if err != nil {
		return err
	}
	return n.Serve(ctx, 0)
}
