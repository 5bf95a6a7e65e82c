package infer

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// violation is the NOT NULL or CHECK that the last record's row breaks, however the table grows. The operator
// enforces them; they are tried here only so that a row which it would refuse leaves no column behind.
func (c *Converter) violation(row rows.Row) *pgerr.Error {
	t := c.table
	for i := range t.Columns {
		column := &t.Columns[i]
		if column.NotNull && row[i].IsNull() && !numbered(*column) && !slices.ContainsFunc(c.gaps, func(g gap) bool { return g.column == i }) {
			err := pgerr.New(pgerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, t.Name)
			err.Table, err.Column = t.Name, column.Name
			return err
		}
	}
	if len(c.checks) < len(t.Checks) {
		c.compileChecks()
	}
	for i, holds := range c.checks {
		if v, err := holds(row); err != nil {
			return pgerr.From(err)
		} else if !v.IsNull() && !v.Bool() {
			err := pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, t.Name, t.Checks[i].Name)
			err.Table, err.Constraint = t.Name, t.Checks[i].Name
			return err
		}
	}
	return nil
}

// compileChecks passes any check that reads what the operator has yet to fill.
func (c *Converter) compileChecks() {
	t := c.table
	for _, check := range t.Checks {
		layout := make([]tree.Column, len(t.Columns))
		for i, column := range t.Columns {
			layout[i] = tree.Column{ID: tree.ColumnID(slices.Index(check.Reads, column.ID) + 1), Type: column.Type}
		}
		holds, err := eval.Compile(check.Expr, layout, c.env)
		if err != nil || slices.ContainsFunc(check.Reads, func(id tree.AttrID) bool { return numbered(t.Columns[t.Position(id)]) }) {
			holds = func(rows.Row) (types.Value, error) { return types.Null, nil }
		}
		c.checks = append(c.checks, holds)
	}
}
