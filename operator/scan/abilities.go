package scan

import (
	"tributary/dialect/datetime"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/database"
	"tributary/operator/writeset"
)

// abilities tells the planner what may be asked of the store of one query's tables.
type abilities struct {
	// db is nil if none of them is stored here.
	db     *database.Database
	tables map[tree.Generation]*Table
	zone   *datetime.Zone
	writes *writeset.Set
	// widening says that some column is stored narrower than the query reads it.
	widening bool
}

func (a *abilities) Computes(e *tree.Expr) bool { return a.db != nil && a.db.Supports(e, a.zone) }

func (a *abilities) Aggregates(c tree.GroupCall) bool {
	return a.db != nil && a.db.SupportsCall(c, a.zone)
}

func (a *abilities) Orders(t types.Type) bool {
	column := tree.Column{ID: 1, Type: t}
	scan := &tree.Rel{Op: tree.Scan, Table: &tree.TableRef{}, Columns: []tree.Column{column}, Attrs: []tree.Attr{{ID: "any"}}}
	trial := scan.Grouped(tree.Pass(scan.Columns), nil).Sorted([]tree.SortKey{{Expr: column.Ref()}})
	return a.db != nil && a.db.CanRun(trial, a.zone)
}

func (a *abilities) RowsOnly(t *tree.TableRef) bool {
	return a.widening || a.tables[t.Generation] == nil || a.writes.Table(t.Generation) != nil ||
		a.tables[t.Generation].Snapshot.Lax(t.Generation)
}
