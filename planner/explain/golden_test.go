package explain_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/internal/ceiling"
	"tributary/ledger/uns"
	"tributary/planner/bind"
	"tributary/planner/explain"
	"tributary/planner/parse"
	"tributary/planner/plan"
	"tributary/planner/split"
)

var rewriteGolden = flag.Bool("rewrite", false, "write the plans into the golden files")

const definitions = `
create table readings (id int, ts timestamptz, device_id int, site varchar(20), temp float8, status smallint, energy numeric(12,3), note text);
create table alarms (id int, ts timestamp, device_id int, severity text);
create table devices (id int primary key, name text, model text, parent_id int);
create table models (model text primary key, maker text);
create table unused (n int);
create view peaks as select device_id, max(temp) as peak from readings group by 1`

// network has readings on three clusters, alarms on two, and the small tables on one.
type network struct {
	tables map[string]*schema.Table
	views  map[string]*schema.View
}

var (
	hosts = map[string][]string{"readings": {"a", "b", "c"}, "alarms": {"a", "b"}, "devices": {"c"}, "models": {"c"}}
	sizes = map[string]int64{"readings": 5_000_000, "alarms": 100_000, "devices": 200, "models": 10}
)

func (n network) Table(_, name string) *schema.Table { return n.tables[name] }
func (n network) View(_, name string) *schema.View   { return n.views[name] }
func (n network) Tables(string) []*schema.Table      { return slices.Collect(maps.Values(n.tables)) }
func (n network) Views(string) []*schema.View        { return slices.Collect(maps.Values(n.views)) }

func (network) Partitioning(*schema.Table) *schema.Partitioning { return nil }

// Namespace has five devices that share a table, one of them with alarms, beneath a node that has the rest of that table.
func (network) Namespace() *uns.Tree {
	temperatures := func(where string) *uns.Tie { return &uns.Tie{Table: "readings", Where: where, ValueColumn: "temp"} }
	nodes := []uns.Node{
		{Path: "acme", Tie: temperatures("")},
		{Path: "acme/line/d1/alarm", Tie: &uns.Tie{Table: "alarms", Where: "device_id = 1", ValueColumn: "id"}},
		{Path: "acme/meter", Tie: &uns.Tie{Table: "readings", Where: "site = 'oslo'"}},
	}
	for _, id := range strings.Split("12345", "") {
		nodes = append(nodes, uns.Node{Path: uns.Path("acme/line/d" + id), Tie: temperatures("device_id = " + id)})
	}
	return uns.NewTree(nodes)
}

func (network) Hosts(t *tree.TableRef) ([]string, error) { return hosts[t.Name], nil }

func (n network) bind(t *testing.T, s *parse.Statement, env *function.Env) plan.Statement {
	t.Helper()
	bound, err := bind.Bind(s, bind.Context{Catalog: n, Namespace: n, Database: "plant", Env: env})
	if err != nil {
		t.Fatalf("%s: %v", s.Text, err)
	}
	return bound.Statement
}

func parsed(t *testing.T, text string) []*parse.Statement {
	t.Helper()
	statements, err := parse.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return statements
}

func newNetwork(t *testing.T, env *function.Env) network {
	n := network{map[string]*schema.Table{}, map[string]*schema.View{}}
	for _, s := range parsed(t, definitions) {
		define := n.bind(t, s, env).(*plan.Define)
		if table := define.Create; table != nil {
			table.Generation, n.tables[table.Name] = tree.Generation(table.Name), table
		}
		for _, view := range define.PutViews {
			n.views[view.Name] = view
		}
	}
	return n
}

func (n network) explain(t *testing.T, text string, env *function.Env, pushdown bool) string {
	c := split.Context{Network: n, Env: env, Pushdown: pushdown, Rows: func(t *tree.TableRef) int64 { return sizes[t.Name] }}
	var p *plan.Plan
	var err error
	switch s := n.bind(t, parsed(t, text)[0], env).(type) {
	case *plan.Select:
		p, err = split.Query(s.Query, c)
	case *plan.Modify:
		p, err = split.Modify(s, c)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return strings.Join(explain.Lines(p, nil), "\n")
}

// A golden file has paragraphs of a statement, a line of four dashes, and its plan.
func TestPlans(t *testing.T) {
	now, err := datetime.ParseTimestamptz("2026-04-01 12:00Z", datetime.UTC, 0)
	if err != nil {
		t.Fatal(err)
	}
	env := &function.Env{Context: t.Context(), Zone: datetime.UTC, Now: now}
	n := newNetwork(t, env)
	paths, _ := filepath.Glob("testdata/*.plans")
	if len(paths) == 0 {
		t.Fatal("no golden files")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		cases := strings.Split(strings.TrimSpace(string(content)), "\n\n")
		for i, golden := range cases {
			text, _, _ := strings.Cut(golden, "\n----\n")
			cases[i] = text + "\n----\n" + n.explain(t, text, env, !strings.Contains(path, "pushdown_off"))
			if cases[i] != golden && !*rewriteGolden {
				t.Errorf("%s: got\n%s\nwant\n%s", path, cases[i], golden)
			}
		}
		if *rewriteGolden {
			if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// crowded has one node more than a statement may scan, each with a condition of its own.
type crowded struct {
	network
	condition string
}

func (c crowded) Namespace() *uns.Tree {
	nodes := make([]uns.Node, ceiling.NamespaceScans+1)
	for i := range nodes {
		nodes[i] = uns.Node{Path: uns.Path(fmt.Sprint("all/", i)), Tie: &uns.Tie{Table: "readings", Where: fmt.Sprint(c.condition, i), ValueColumn: "temp"}}
	}
	return uns.NewTree(nodes)
}

func TestOnlySeparateScansCountTowardsTheBoundOfUNS(t *testing.T) {
	env := &function.Env{Context: t.Context(), Zone: datetime.UTC}
	n := newNetwork(t, env)
	for condition, refused := range map[string]bool{"site = 'oslo' and device_id = ": false, "device_id > ": true} {
		_, err := bind.Bind(parsed(t, "select * from uns('#')")[0], bind.Context{Catalog: n, Namespace: crowded{n, condition}, Env: env})
		if (err != nil) != refused || refused && pgerr.From(err).Code != pgerr.ProgramLimitExceeded {
			t.Errorf("%s gives %v", condition, err)
		}
	}
}
