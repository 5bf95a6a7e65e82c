package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

var setOperators = map[pg.SetOperation]tree.RelOp{
	pg.SetOperation_SETOP_UNION: tree.Union, pg.SetOperation_SETOP_INTERSECT: tree.Intersect, pg.SetOperation_SETOP_EXCEPT: tree.Except,
}

func (s *scope) setOperation(n *pg.SelectStmt) *tree.Rel {
	rel := s.combine(n, s.openQuery(n.Larg, true), s.openQuery(n.Rarg, true))
	if rel.Op != tree.Union {
		rel.All = n.All
	} else if !n.All {
		return rel.Grouped(tree.Pass(rel.Columns), nil)
	}
	return rel
}

// combine makes the node of a set operation, with both arms converted to the same types.
func (b *binder) combine(n *pg.SelectStmt, left, right result) *tree.Rel {
	construct := enumWords(n.Op.String())
	lefts, rights := left.values(), right.values()
	if len(lefts) != len(rights) {
		fail(nowhere, pgerr.SyntaxError, "each %s query must have the same number of columns", construct)
	}
	rel := &tree.Rel{Op: setOperators[n.Op]}
	var arms [2][]tree.Item
	for i, c := range left.rel.Output() {
		pair := b.unify([]*tree.Expr{lefts[i], rights[i]}, construct)
		if rel.Op != tree.Union || !n.All {
			checkComparable(pair[0].Type, "equality", nowhere)
		}
		arms[0], arms[1] = append(arms[0], b.item(c.Name, pair[0])), append(arms[1], b.item(c.Name, pair[1]))
		rel.Columns = append(rel.Columns, b.item(c.Name, pair[0]).Column())
		b.noteInferred(rel.Columns[i].ID, pair[1])
	}
	rel.Inputs = []*tree.Rel{left.rel.Projected(arms[0]), right.rel.Projected(arms[1])}
	return rel
}
