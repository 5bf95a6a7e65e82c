package write

import (
	"cmp"
	"slices"
	"strings"

	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Rules are the constraints that a row meets or breaks by itself: NOT NULL and CHECK.
type Rules struct {
	def     *schema.Table
	env     *function.Env
	notNull []int
	checks  []check
}

type check struct {
	name  string
	holds eval.Func
}

// NewRules compiles a table's rules.
func NewRules(def *schema.Table, env *function.Env) (*Rules, error) {
	r := &Rules{def: def, env: env}
	for i, c := range def.Columns {
		if c.NotNull {
			r.notNull = append(r.notNull, i)
		}
	}
	for _, c := range def.Checks {
		layout := make([]tree.Column, len(def.Columns))
		for i, column := range def.Columns {
			layout[i] = tree.Column{ID: tree.ColumnID(slices.Index(c.Reads, column.ID) + 1), Type: column.Type}
		}
		holds, err := eval.Compile(c.Expr, layout, env)
		if err != nil {
			return nil, err
		}
		r.checks = append(r.checks, check{c.Name, holds})
	}
	// PostgreSQL reports the first that fails in the order of their names.
	slices.SortFunc(r.checks, func(a, b check) int { return cmp.Compare(a.name, b.name) })
	return r, nil
}

// SameRules reports whether rows that met the rules of one revision of a table are sure to meet those of another.
func SameRules(a, b *schema.Table) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(a, b schema.Column) bool { return a.ID == b.ID && a.NotNull == b.NotNull }) &&
		slices.EqualFunc(a.Checks, b.Checks, schema.Check.Same)
}

// Check gives the error for the first rule that a row breaks.
func (r *Rules) Check(row rows.Row) error {
	for _, at := range r.notNull {
		if row[at].IsNull() {
			name := r.def.Columns[at].Name
			e := r.refuse(row, pgerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, name, r.def.Name)
			e.Column = name
			return e
		}
	}
	for _, c := range r.checks {
		holds, err := c.holds(row)
		if err != nil {
			return err
		}
		if !holds.IsNull() && !holds.Bool() {
			e := r.refuse(row, pgerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, r.def.Name, c.name)
			e.Constraint = c.name
			return e
		}
	}
	return nil
}

// shownBytes is how much of each value PostgreSQL shows of a failing row.
const shownBytes = 64

func (r *Rules) refuse(row rows.Row, code pgerr.Code, format string, args ...any) *pgerr.Error {
	values := make([]string, len(r.def.Columns))
	for i, c := range r.def.Columns {
		if values[i] = "null"; !row[i].IsNull() {
			values[i] = types.Format(c.Type, row[i], r.env.Types())
		}
		if len(values[i]) > shownBytes {
			values[i] = strings.ToValidUTF8(values[i][:shownBytes], "") + "..."
		}
	}
	e := pgerr.New(code, format, args...).WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
	e.Table = r.def.Name
	return e
}
