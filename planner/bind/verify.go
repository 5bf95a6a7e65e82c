package bind

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// NewConstraints gives the queries that hold a table's rows to the constraints that it has and old did not.
func NewConstraints(old, t *schema.Table) []plan.Verification {
	d := &draft{binder: newBinder(Context{}, nil), Table: t, define: &plan.Define{}, stored: t}
	for position, c := range t.Columns {
		at := old.Position(c.ID)
		if c.NotNull && (at < 0 || !old.Columns[at].NotNull) {
			d.verifyNotNull(position)
		}
	}
	for _, check := range t.Checks {
		if !slices.ContainsFunc(old.Checks, check.Same) {
			d.verifyCheck(check)
		}
	}
	for _, key := range t.KeysSince(old) {
		d.verifyUnique(key)
	}
	return d.define.Verify
}

func (d *draft) verifyCheck(check schema.Check) {
	failure := pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, d.Name)
	d.verify(failure, func(rows *tree.Rel, values []*tree.Expr) *tree.Rel {
		fresh := map[tree.ColumnID]tree.ColumnID{}
		broken := tree.OneRow().Filtered(tree.Not(check.Expr)).Renumbered(func(id tree.ColumnID) tree.ColumnID {
			if fresh[id] == 0 {
				fresh[id] = d.ids.Next()
			}
			return fresh[id]
		}).Where
		with := map[tree.ColumnID]*tree.Expr{}
		for i, id := range check.Reads {
			with[fresh[tree.ColumnID(i+1)]] = values[d.Position(id)]
		}
		return rows.Filtered(broken.Substitute(with))
	})
}

func (d *draft) verifyNotNull(position int) {
	failure := pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, d.Columns[position].Name, d.Name)
	d.verify(failure, func(rows *tree.Rel, values []*tree.Expr) *tree.Rel {
		return rows.Filtered(tree.IsNull(values[position]))
	})
}

func (d *draft) verifyUnique(index schema.Index) {
	failure := pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, index.Name).WithDetail("A key is duplicated.")
	d.verify(failure, func(rows *tree.Rel, values []*tree.Expr) *tree.Rel {
		keys := []tree.Item{d.item("_cluster", values[len(d.Columns)])}
		for _, position := range d.Positions(index) {
			rows, keys = rows.Filtered(tree.Not(tree.IsNull(values[position]))), append(keys, d.item("", values[position]))
		}
		count := tree.GroupCall{Column: tree.Column{ID: d.ids.Next(), Type: types.Int8}, Func: builtin.Fitting("count", nil).Signature()}
		return rows.Grouped(keys, []tree.GroupCall{count}).Filtered(tree.Test(tree.OpGt, count.Ref(), tree.Int8(1)))
	})
}

// verify has the statement fail if offenders finds any among the stored rows. Its values
// are one for each of the draft's columns, and then the row's cluster.
func (d *draft) verify(failure *pgerr.Error, offenders func(rows *tree.Rel, values []*tree.Expr) *tree.Rel) {
	if d.stored == nil {
		return
	}
	scan := d.tableSource(d.stored).rel
	var values []*tree.Expr
	for _, c := range d.Columns {
		value := tree.Const(c.Type, c.Missing)
		if position := d.stored.Position(c.ID); position >= 0 {
			value = tree.Cast(scan.Columns[position].Ref(), c.Type)
		}
		values = append(values, value)
	}
	values = append(values, scan.Columns[len(d.stored.Columns)].Ref())
	query := offenders(scan, values).Projected(nil).Limited(tree.Int8(1), nil)
	d.define.Verify = append(d.define.Verify, plan.Verification{Query: query, Failure: failure})
}
