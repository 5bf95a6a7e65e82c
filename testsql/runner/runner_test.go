package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/internal/pgtest"
	"tributary/testsql/network"
	"tributary/testsql/runner"
	"tributary/testsql/script"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// complaints notes failures in place of failing.
type complaints struct {
	testing.TB
	all []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.all = append(c.all, fmt.Sprintf(format, args...))
}

func parse(t *testing.T, path, text string) *script.Script {
	t.Helper()
	s, err := script.Parse(path, text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// check runs records, which are written on one line with ¶ between their lines, on a node.
func check(t *testing.T, records []string) []string {
	c := &complaints{TB: t}
	text := strings.ReplaceAll(strings.Join(records, "¶¶"), "¶", "\n")
	runner.Check(c, network.Topology{Stores: []network.Store{network.SQLite}}.Start(t), parse(t, "s", text))
	return c.all
}

func TestEveryWrongAnswerIsNoticed(t *testing.T) {
	wrong := []string{
		"query¶select 1 as a",
		"query¶select 1 as a¶----¶b integer¶1¶SELECT 1",
		"query¶select 1 as a¶----¶a bigint¶1¶SELECT 1",
		"query¶select 1 as a¶----¶a integer¶2¶SELECT 1",
		"query¶select 1 as a¶----¶a integer¶1¶SELECT 2",
		"query¶select 'x'::varchar(2) as a¶----¶a character varying¶x¶SELECT 1",
		"query¶select 'NULL' as a¶----¶a text¶NULL¶SELECT 1",
		"query¶select 1.0000000000001::float8 as a¶----¶a double precision¶1¶SELECT 1",
		"query approx¶select 1.0000000000001 as a¶----¶a numeric¶1¶SELECT 1",
		"query approx¶select 1.000001::float8 as a¶----¶a double precision¶1¶SELECT 1",
		"query approx¶values (1), (1)¶----¶column1 integer¶1¶2¶SELECT 2",
		"query ordered¶values (1), (2) order by 1 desc¶----¶column1 integer¶1¶2¶SELECT 2",
		"query ordered approx¶values (1), (2) order by 1 desc¶----¶column1 integer¶1¶2¶SELECT 2",
		"query¶select 1 / 0¶----¶22012",
		"error¶select 1¶----¶SELECT 1",
		"error¶select 1 / 0¶----¶22003",
		"error position¶select nothing¶----¶42703¶position 7",
		"statement¶begin¶----¶COMMIT",
		"query only=tributary¶select 1",
		"query only=tributary contains¶select 'abc'¶----¶abd",
		"query only=tributary contains¶select 'abc'¶----¶!ab",
	}
	if got := check(t, wrong); len(got) != len(wrong) {
		t.Errorf("%d of %d were noticed:\n%s", len(got), len(wrong), strings.Join(got, "\n"))
	}
}

func TestWhatMayDifferPasses(t *testing.T) {
	if got := check(t, []string{
		"query¶values (1), (2) order by 1 desc¶----¶column1 integer¶1¶2¶SELECT 2",
		"query approx¶values (0.99999999999999::float8, 2), (1, 1)¶----¶column1 double precision | column2 integer¶1 | 1¶1 | 2¶SELECT 2",
		"query only=tributary contains¶select 'abc'¶----¶bc¶!abd",
		"query only=clusters¶select nothing",
	}); len(got) > 0 {
		t.Error(strings.Join(got, "\n"))
	}
}

func TestRewriteTakesPostgresAnswersAndLeavesTheRest(t *testing.T) {
	const byHand = "\nquery only=tributary\nselect 1\n----\nas written\n"
	path := filepath.Join(t.TempDir(), "s.test")
	runner.Rewrite(t, parse(t, path, "query\nselect 'a|b' as x, '' as y\n----\nstale\n"+byHand))
	got, err := os.ReadFile(path)
	if want := "query\nselect 'a|b' as x, '' as y\n----\nx text | y text\n\"a\\x7cb\" | \"\"\nSELECT 1\n" + byHand; err != nil || string(got) != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}
