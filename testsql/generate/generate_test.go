package generate

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

var (
	seed    = flag.Uint64("seed", 1, "what the tables and statements are made from")
	first   = flag.Int("first", 0, "the number of the first statement")
	queries = flag.Int("queries", worldLength, "how many statements to compare")
	faults  = flag.Int("faults", 10, "stop after this many faults")
	samples = flag.Int("samples", 0, "show this many statements of each sort that is counted apart")
	tables  = flag.Bool("tables", false, "print the SQL that makes the first statement's tables, in a database named fuzz")
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

func TestAgainstPostgres(t *testing.T) {
	run := Run{Seed: *seed, First: *first, Count: *queries, MostFaults: *faults, Samples: *samples}
	if *tables {
		fmt.Println(strings.Join(run.Definition("fuzz"), ";\n") + ";")
	}
	report := run.Compare(t)
	for _, f := range report.Samples {
		t.Logf("statement %d: %s\n%s", f.Number, f.Verdict, f.Description)
	}
	for _, f := range report.Faults {
		t.Errorf("%s: make fuzz SEED=%d FIRST=%d QUERIES=1\n%s", f.Verdict, *seed, f.Number, f.Description)
	}
	apart := 0
	for _, verdict := range slices.Sorted(maps.Keys(report.Counts)) {
		t.Logf("%7d %s", report.Counts[verdict], verdict)
		if !verdict.Agrees() && !verdict.IsFault() {
			apart += report.Counts[verdict]
		}
	}
	if *queries < worldLength || t.Failed() {
		return
	}
	if apart > *queries/50 {
		t.Errorf("%d statements were counted apart, which is enough to hide a fault", apart)
	}
	if same := report.Counts[Same]; same < *queries/2 {
		t.Errorf("only %d statements gave rows to compare", same)
	}
}

func TestPlantedFaultIsFoundAndReduced(t *testing.T) {
	run := Run{Seed: 1, Count: worldLength, MostFaults: 1}
	report := run.compare(t, func(x trial) { x.ours.conn.Must("delete from t0 where id = 1") })
	if len(report.Faults) != 1 || report.Faults[0].Verdict != WrongRows {
		t.Fatalf("a lost row gave %+v", report)
	}
	fault := report.Faults[0]
	if original := run.world(0).statement(fault.Number).sql.String(); strings.Contains(fault.Description, original) {
		t.Errorf("not reduced: %s", fault.Description)
	}
}

func TestSeedAndNumberDecideAStatement(t *testing.T) {
	text := func(seed uint64, number int) string {
		run := Run{Seed: seed, First: number}
		return fmt.Sprint(run.Definition("db"), run.world(number).statement(number).sql)
	}
	if once := text(7, 1234); once != text(7, 1234) || once == text(8, 1234) || once == text(7, 1235) {
		t.Error("a statement must follow from its seed and its number, and from nothing else")
	}
}
