package faults_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tributary/internal/pgtest"
	"tributary/testsql/client"
	"tributary/testsql/network"
)

// psql runs commands in one session, and gives all that it printed.
func psql(t *testing.T, url string, commands ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "psql", "--no-psqlrc", url)
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n"))
	cmd.Env = append(os.Environ(), "PGTZ=UTC", "PGCLIENTENCODING=UTF8")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("psql: %v\n%s", err, out)
	}
	return string(out)
}

// load writes a CSV file of readings over three days, followed by tail, and gives the command that loads it.
func load(t *testing.T, count int, tail string) string {
	random, first := rand.New(rand.NewPCG(uint64(count), 0)), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	var csv strings.Builder
	csv.WriteString("ts,device,value\n")
	for range count {
		at := first.Add(time.Duration(random.IntN(72*3600)) * time.Second)
		// Quarters add up exactly, in any order.
		fmt.Fprintf(&csv, "%s,\"pump, %d\",%v\n", at.Format(time.RFC3339), random.IntN(20), float64(random.IntN(4000))/4)
	}
	path := filepath.Join(t.TempDir(), "readings.csv")
	if err := os.WriteFile(path, []byte(csv.String()+tail), 0o600); err != nil {
		t.Fatal(err)
	}
	return `\copy readings from '` + path + `' csv header`
}

func TestPsqlLoadsTwoClustersAndGetsPostgresAnswers(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("psql"); err != nil {
		pgtest.Missing(t, "psql (Debian: postgresql-client-15)")
	}
	s := newSites(t)
	store, prefix := network.SharedStore(t)
	s.south.Flags = append(s.south.Flags, "--store", store, "--store-prefix", prefix)
	start(s.query, s.north, s.south)
	ours, reference := s.query.URL("postgres"), pgtest.NewDatabase(t)
	c := client.Connect(t, ours)
	c.Must("partition postgres readings using ts by day")

	const perDevice = "select device, count(*), sum(value), avg(value), max(ts) from readings group by 1 order by 1;"
	commands := []string{
		"create table readings (ts timestamptz not null, device text, value double precision);",
		"set tributary.cluster = north;", load(t, 30000, ""),
		"set tributary.cluster = south;", load(t, 20000, ""), load(t, 9000, "2026-03-01,pump,high\n"),
		"select date_trunc('hour', ts), count(*), avg(value), min(value) from readings group by 1 order by 1;",
		perDevice,
	}
	got, want := psql(t, ours, commands...), psql(t, reference, commands...)
	if got != want || !strings.Contains(want, "line 9002") || !strings.Contains(want, "(72 rows)") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	expect(t, c, "select _cluster, count(*) from readings group by 1", "north | 30000, south | 20000")

	plan := psql(t, ours, "explain analyze "+perDevice)
	if strings.Count(plan, "sent 20 rows") != 2 {
		t.Errorf("each cluster should send one row for each device:\n%s", plan)
	}
}
