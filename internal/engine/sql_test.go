package engine_test

import (
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
	"tributary/internal/pgtest"
	"tributary/planner/bind"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

var (
	tablesFile  = flag.String("tables", "testdata/tables.sql", "the script that fills PostgreSQL's tables")
	queriesFile = flag.String("queries", "testdata/queries.sql", "the queries to compare, one a line")
)

// mirror is a PostgreSQL database, and a copy of its tables for the binder and the engine.
type mirror struct {
	conn   *pgconn.PgConn
	env    *function.Env
	tables []*schema.Table
	rows   [][]rows.Row
}

func (m *mirror) Tables(string) []*schema.Table    { return m.tables }
func (m *mirror) View(string, string) *schema.View { return nil }
func (m *mirror) Views(string) []*schema.View      { return nil }
func (m *mirror) Table(_, name string) *schema.Table {
	if i := m.position(name); i >= 0 {
		return m.tables[i]
	}
	return nil
}

func (m *mirror) position(name string) int {
	return slices.IndexFunc(m.tables, func(t *schema.Table) bool { return t.Name == name })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (m *mirror) bind(sql string) (*plan.Bound, error) {
	statements, err := parse.Parse(sql)
	if err != nil {
		return nil, err
	}
	return bind.Bind(statements[0], bind.Context{Catalog: m, Database: "test", Env: m.env})
}

func newMirror(t *testing.T) *mirror {
	m := &mirror{conn: pgtest.Connect(t, pgtest.NewDatabase(t)), env: functiontest.NewEnv(t, "UTC")}
	script := string(must(os.ReadFile(*tablesFile)))
	must(m.conn.Exec(t.Context(), script).ReadAll())
	for sql := range strings.SplitSeq(script, ";\n") {
		if strings.HasPrefix(sql, "create table") {
			m.tables = append(m.tables, must(m.bind(sql)).Statement.(*plan.Define).Create)
		}
	}
	for _, table := range m.tables {
		stored := must(m.ask("select * from " + table.Name))
		copied := rows.NewChunk(len(stored), len(table.Columns))
		for i, texts := range stored {
			for j, text := range texts {
				if text != functiontest.Null {
					copied[i][j] = must(types.Parse(table.Columns[j].Type, text, m.env.Types()))
				}
			}
		}
		m.rows = append(m.rows, copied)
	}
	return m
}

// ask gives PostgreSQL's answer.
func (m *mirror) ask(sql string) (texts [][]string, _ error) {
	result := m.conn.ExecParams(m.env.Context, sql, nil, nil, nil, nil).Read()
	if failure, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
		return nil, pgerr.New(pgerr.Code(failure.Code), "%s", failure.Message)
	}
	for _, row := range result.Rows {
		line := make([]string, len(row))
		for i, cell := range row {
			if line[i] = string(cell); cell == nil {
				line[i] = functiontest.Null
			}
		}
		texts = append(texts, line)
	}
	return texts, result.Err
}

// compute gives the engine's answer, with each scan as an input that can be read once.
func (m *mirror) compute(e *engine.Engine, q *tree.Rel) (texts [][]string, _ error) {
	inputs := map[int]engine.Input{}
	q = q.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.Scan {
			return r
		}
		at := m.position(r.Table.Name)
		read := rows.NewChunk(len(m.rows[at]), len(r.Attrs))
		for j, attr := range r.Attrs {
			if column := slices.IndexFunc(m.tables[at].Columns, func(c schema.Column) bool { return c.ID == attr.ID }); column >= 0 {
				for i, row := range m.rows[at] {
					read[i][j] = row[column]
				}
			}
		}
		reader := rows.Of(read...)
		inputs[len(inputs)] = engine.Input{Open: func() (rows.Reader, error) { return reader, nil }, Once: true, Rows: int64(len(read))}
		return input(len(inputs)-1, r.Columns...)
	})
	result, err := collect(e, m.env, q, inputs)
	for _, row := range result {
		line := make([]string, len(row))
		for i, c := range q.Output() {
			line[i] = functiontest.OutcomeOf(c.Type, row[i], nil, m.env.Types()).Values[0]
		}
		texts = append(texts, line)
	}
	return texts, err
}

func isSorted(q *tree.Rel) bool {
	switch q.Op {
	case tree.Project, tree.Filter, tree.Limit, tree.With:
		return isSorted(q.Inputs[len(q.Inputs)-1])
	}
	return q.Op == tree.Sort
}

// sameRow lets floats differ by the rounding that another order of adding brings.
func sameRow(columns []tree.Column, got, want []string) bool {
	for i, c := range columns {
		x, _ := strconv.ParseFloat(got[i], 64)
		y, _ := strconv.ParseFloat(want[i], 64)
		if got[i] != want[i] && (!c.Type.IsFloat() || x == y || !(math.Abs(x-y) < 1e-9*math.Abs(y))) {
			return false
		}
	}
	return true
}

func (m *mirror) compare(t *testing.T, e *engine.Engine, sql string) {
	want, wantErr := m.ask(sql)
	var got [][]string
	var q *tree.Rel
	bound, err := m.bind(sql)
	if err == nil {
		q = bound.Statement.(*plan.Select).Query
		got, err = m.compute(e, q)
	}
	if err != nil || wantErr != nil {
		if wantErr == nil || !pgerr.Is(err, pgerr.From(wantErr).Code) {
			t.Errorf("%s\ngave the error %#v, want %v", sql, err, wantErr)
		}
		return
	}
	if !isSorted(q) {
		slices.SortFunc(got, slices.Compare)
		slices.SortFunc(want, slices.Compare)
	}
	if len(got) != len(want) {
		t.Errorf("%s\ngave %d rows, want %d", sql, len(got), len(want))
		return
	}
	for i := range want {
		if !sameRow(q.Output(), got[i], want[i]) {
			t.Errorf("%s\nrow %d is %q, want %q", sql, i, got[i], want[i])
			return
		}
	}
}

func TestQueriesAgreeWithPostgres(t *testing.T) {
	m := newMirror(t)
	for _, config := range []engine.Config{{}, {NoShortPath: true}} {
		e := open(t, config)
		for sql := range strings.Lines(string(must(os.ReadFile(*queriesFile)))) {
			if !strings.HasPrefix(sql, "--") {
				m.compare(t, e, strings.TrimSpace(sql))
			}
		}
		if t.Failed() {
			return
		}
	}
}

func TestLongExpressions(t *testing.T) {
	m, e := newMirror(t), open(t, engine.Config{NoShortPath: true})
	for _, expr := range []string{
		"id" + strings.Repeat(" + g", 400),
		"f" + strings.Repeat(" / 1.5 * r", 40),
		strings.Repeat("(g = 0 or (", 30) + "b" + strings.Repeat(") and 5 / g > 0)", 30),
		strings.Repeat("nullif(", 40) + "id" + strings.Repeat(", g)", 40),
		"id in (0" + strings.Repeat(", 7, 8", 2000) + ")",
		"id = 0" + strings.Repeat(" or id + 1 = 5", 500),
	} {
		m.compare(t, e, "select "+expr+" from t order by id")
	}
}
