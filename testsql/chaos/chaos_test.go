package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"tributary/testsql/chaos/history"
	"tributary/testsql/chaos/links"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

var (
	faultCount = flag.Int("faults", len(causes), "how many faults to cause")
	seed       = flag.Uint64("seed", 1, "chooses the faults and the requests")
	logLevel   = flag.String("log-level", "error", "what the nodes log")
)

func TestMain(m *testing.M) { os.Exit(process.Main(m)) }

func TestReplicasUnderFaults(t *testing.T) {
	w := startWorkload(newNetwork(t), *seed)
	(&injector{workload: w, dice: rand.New(rand.NewPCG(*seed, 0))}).inject(*faultCount)
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.name)
	}
	w.stop()
	w.awaitLevel()
	w.summarize(t)

	found := append(w.judge(), w.CheckProgress(names, *faultCount/2)...)
	reported := map[history.Rule]int{}
	for _, v := range found {
		if reported[v.Rule]++; reported[v.Rule] <= 5 {
			t.Error(v)
		}
	}
	if len(found) > 0 {
		t.Fatalf("seed %d: %v", *seed, reported)
	}
	w.awaitVerdict("", "equal")
	w.plantFaults()
}

// judge reads every operator's own rows, and checks the history against them.
func (w *workload) judge() []history.Violation {
	w.Replicas = nil
	for _, operator := range w.all {
		if operator.cluster != "" {
			w.await(operator.Name+" to give its rows", func() error { return w.readReplica(operator) })
		}
	}
	return w.Check()
}

func (w *workload) readReplica(operator *node) error {
	rows, err := askAlone(w.t.Context(), operator, summary("true"))
	if err != nil {
		return err
	}
	byCluster, err := groups(rows)
	if err != nil {
		return err
	}
	replica := history.Replica{Node: operator.Name, Cluster: operator.cluster, Groups: byCluster[operator.cluster]}
	if slices.ContainsFunc(rows, func(row []string) bool { return row[1] != operator.Name }) {
		return fmt.Errorf("it gives the rows of %s", rows[0][1])
	}
	// The view gives one replica's rows for a cluster, which can only be this one's if it reaches no other.
	w.setLinks(operator, w.all, links.Resetting)
	rows, err = askOnce(w.t.Context(), operator.URL(database), "select loser ->> 'batch' from tributary.conflicts")
	w.setLinks(operator, w.all, links.Whole)
	if err != nil {
		return err
	}
	for _, row := range rows {
		id, err := strconv.Atoi(row[0])
		if err != nil {
			return err
		}
		replica.SetAside = append(replica.SetAside, history.Batch{Table: claims, ID: id})
	}
	w.t.Logf("%s has %d batches, and %d set aside", operator.Name, len(replica.Groups), len(replica.SetAside))
	w.Replicas = append(w.Replicas, replica)
	return nil
}

// awaitVerdict wants the product's own comparison to agree with the checker: of each table on each other replica, or only of one.
func (w *workload) awaitVerdict(table, want string) {
	w.await("test cluster data to say "+want, func() error {
		const tableColumn, verdictColumn = 1, 3
		rows, err := askOnce(w.t.Context(), w.inPostgres.URL(database), "test cluster data")
		rows = slices.DeleteFunc(rows, func(row []string) bool { return table != "" && row[tableColumn] != table })
		if err == nil && (len(rows) == 0 || slices.ContainsFunc(rows, func(row []string) bool { return row[verdictColumn] != want })) {
			err = fmt.Errorf("it gives %q", rows)
		}
		return err
	})
}

// plantFaults damages a replica's store unknown to its node, to show that the check above could have failed.
func (w *workload) plantFaults() {
	store := client.Connect(w.t, w.store.URL(w.prefix+database))
	// The triggers would tell the node, which would replicate the damage.
	store.Must("alter table accounts disable trigger user")
	for i, plant := range []struct {
		sql  string
		want history.Rule
	}{
		{"delete from accounts where _row = (select min(_row) from accounts)", history.Torn},
		{"delete from accounts where batch = (select max(batch) from accounts)", history.Lost},
		{"insert into accounts (_row, ts, batch, item, version, amount, k) " +
			"select _row + 1000000000, ts, batch, item, version, amount, k from accounts order by batch desc limit 1", history.Doubled},
	} {
		store.Must(plant.sql)
		found := w.judge()
		for _, want := range []history.Rule{plant.want, history.Diverged} {
			if !slices.ContainsFunc(found, func(v history.Violation) bool { return v.Rule == want }) {
				w.t.Errorf("after %s the checker finds %v, and not that %s", plant.sql, found, want)
			}
		}
		if i == 0 {
			w.awaitVerdict(accounts, "different")
		}
	}
}
