package fuzz

import (
	"context"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/remote"
	"tributary/planner/bind"
	"tributary/planner/explain"
	"tributary/planner/parse"
	"tributary/planner/plan"
	"tributary/planner/split"
	"tributary/testsql/script"
)

// catalog has the first definition of each table and view of one SQL script.
type catalog struct {
	tables map[string]*schema.Table
	views  map[string]*schema.View
}

func (c catalog) Table(_, name string) *schema.Table { return c.tables[name] }
func (c catalog) View(_, name string) *schema.View   { return c.views[name] }
func (c catalog) Tables(string) []*schema.Table      { return slices.Collect(maps.Values(c.tables)) }
func (c catalog) Views(string) []*schema.View        { return slices.Collect(maps.Values(c.views)) }

// Hosts spreads some tables over two clusters, and keeps the others on one.
func (catalog) Hosts(t *tree.TableRef) ([]string, error) {
	return []string{"a", "b"}[len(t.Name)%2:], nil
}

func (c catalog) bind(ctx context.Context, s *parse.Statement) (*plan.Bound, error) {
	return bind.Bind(s, bind.Context{Catalog: c, Database: "d", Env: environment(ctx), OpenParams: true})
}

func (c catalog) define(ctx context.Context, sql string) {
	statements, _ := parse.Parse(sql) // A script also has statements that must fail.
	for _, s := range statements {
		if s.Node.GetCreateStmt() == nil && s.Node.GetViewStmt() == nil {
			continue
		}
		bound, err := c.bind(ctx, s)
		if err != nil {
			continue
		}
		define, ok := bound.Statement.(*plan.Define)
		if !ok {
			continue
		}
		if table := define.Create; table != nil {
			table.Generation, c.tables[table.Name] = tree.Generation(table.Name), table
		}
		for _, view := range define.PutViews {
			c.views[view.Name] = view
		}
	}
}

// load defines a script's tables, and gives its short statements.
func (c catalog) load(f *testing.F, path string) (statements []string) {
	s, err := script.Read(path)
	if err != nil {
		f.Fatal(err)
	}
	for _, r := range s.Records {
		switch {
		case r.Kind == script.Include:
			c.load(f, filepath.Join(filepath.Dir(path), r.Subject))
		case r.Kind == script.Statement:
			c.define(f.Context(), r.SQL)
			fallthrough
		case len(r.SQL) < 600:
			statements = append(statements, r.SQL)
		}
	}
	return statements
}

// plan gives nil for a statement that is neither a query nor a write.
func (c catalog) plan(ctx context.Context, bound *plan.Bound) (*plan.Plan, error) {
	where := split.Context{Network: c, Env: environment(ctx), Pushdown: true, Params: make(rows.Row, len(bound.Params)),
		Rows: func(t *tree.TableRef) int64 { return 10 << len(t.Name) % split.ManyRows }}
	switch s := bound.Statement.(type) {
	case *plan.Select:
		return split.Query(s.Query, where)
	case *plan.Modify:
		return split.Modify(s, where)
	}
	return nil, nil
}

// A statement is refused with a SQLSTATE and a position within it, or else it is bound, planned and explained,
// and what is planned for the operators reaches them unchanged. The seeds are the SQL scripts.
func FuzzBinder(f *testing.F) {
	paths, _ := filepath.Glob("../testdata/*.test") // The pattern is well formed.
	var catalogs []catalog
	var seeds []string
	var homes []uint8
	for home, path := range paths {
		c := catalog{map[string]*schema.Table{}, map[string]*schema.View{}}
		for i, sql := range c.load(f, path) {
			// The scripts run all of them anyway.
			if i%20 == 0 || flag.Lookup("test.fuzz").Value.String() != "" {
				seeds, homes = append(seeds, sql), append(homes, uint8(home))
			}
		}
		catalogs = append(catalogs, c)
	}
	words := wordsOf(seeds)
	sow(len(seeds), func(i int, edits []byte) { f.Add(homes[i], seeds[i], edits) })
	f.Fuzz(func(t *testing.T, home uint8, sql string, edits []byte) {
		c, sql := catalogs[int(home)%len(catalogs)], words.edit(sql, edits)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var all []*plan.Bound
		bounded(t, sql, func() {
			parse.Expand(sql)
			statements, err := parse.Parse(sql)
			refused(t, err)
			for _, s := range statements {
				bound, err := c.bind(ctx, s)
				if !refused(t, err) {
					all = append(all, bound)
				} else if at := pgerr.From(err).Position; at < 0 || at > len(sql)+1 {
					t.Errorf("%v is at %d", err, at)
				}
			}
		})
		// Planning computes constants, which may rightly be large.
		naming(t, sql, func() {
			for _, bound := range all {
				p, err := c.plan(ctx, bound)
				if refused(t, err) || p == nil {
					continue
				}
				explain.Lines(p, nil)
				for _, fetch := range p.Fetches {
					travels(t, &remote.Request{Query: &remote.Query{Tree: fetch.Query, Write: fetch.Write}})
				}
			}
		})
	})
}
