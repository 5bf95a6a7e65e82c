package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

func (s *scope) onConflict(n *pg.OnConflictClause, t *schema.Table, target *pg.RangeVar) *plan.Conflict {
	if n == nil {
		return nil
	}
	conflict := &plan.Conflict{Keys: arbiters(n.Infer, t), Named: n.Infer != nil}
	if predicate := n.Infer.GetWhereClause(); predicate != nil {
		// No key is partial, so every key suits it. It only has to be valid.
		src, _ := s.rowSource(targetName(target), t)
		s.seeing([]*source{src}, nil).condition(conflictClause, "WHERE", predicate)
	}
	if n.Action != pg.OnConflictAction_ONCONFLICT_UPDATE {
		return conflict
	}
	if n.Infer == nil {
		raise(n.Location, pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name)."))
	}
	var existing, excluded *source
	existing, conflict.Existing = s.rowSource(targetName(target), t)
	excluded, conflict.Excluded = s.rowSource("excluded", t)
	level := s.seeing([]*source{existing, excluded}, nil)
	conflict.Update = level.assignments(conflictClause, n.TargetList, t, tree.Refs(conflict.Existing), nil)
	if n.WhereClause != nil {
		conflict.Where = level.condition(conflictClause, "WHERE", n.WhereClause)
	}
	return conflict
}

// arbiters names the keys that ON CONFLICT's target stands for: with none, all of them.
func arbiters(n *pg.InferClause, t *schema.Table) []string {
	var wanted []tree.AttrID
	for _, node := range n.GetIndexElems() {
		element := node.GetIndexElem()
		position := t.Named(element.Name)
		switch {
		case element.Expr != nil:
			wanted = append(wanted, "") // no key has an expression
		case position < 0:
			fail(n.Location, pgerr.UndefinedColumn, `column "%s" does not exist`, element.Name)
		case !slices.Contains(wanted, t.Columns[position].ID):
			wanted = append(wanted, t.Columns[position].ID)
		}
	}
	keys := []string{}
	for _, key := range t.Keys() {
		covers := len(wanted) == len(key.Columns) && !slices.ContainsFunc(wanted, func(id tree.AttrID) bool { return !key.Has(id) })
		if n == nil || covers || key.Constraint && key.Name == n.Conname {
			keys = append(keys, key.Name)
		}
	}
	switch {
	case n == nil || len(keys) > 0:
	case n.Conname != "":
		fail(nowhere, pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, n.Conname, t.Name)
	default:
		fail(nowhere, pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return keys
}
