package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// sample binds TABLESAMPLE. Both methods take each row with the given chance, as there are no pages to choose.
func (s *scope) sample(n *pg.RangeTableSample) fromItem {
	item := s.fromItem(n.Relation, nil)
	method, _ := builtinName(n.Method, n.Location)
	switch {
	case item.main().table == nil:
		fail(n.Relation.GetRangeVar().GetLocation(), pgerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views")
	case method != "bernoulli" && method != "system":
		fail(n.Location, pgerr.UndefinedObject, "tablesample method %s does not exist", method)
	case len(n.Args) != 1:
		fail(n.Location, pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(n.Args))
	case n.Repeatable != nil:
		unsupported(n.Location, "TABLESAMPLE with REPEATABLE")
	}
	chance := builtin.Call("/", tree.Cast(s.percentage(n.Args[0]), types.Float8), tree.Const(types.Float8, types.NewFloat(100)))
	item.rel = item.rel.Filtered(tree.Test(tree.OpLt, builtin.Call("random"), chance))
	return item
}

// percentage binds a sample's size, which must be a literal so that its range can be checked here.
func (s *scope) percentage(node *pg.Node) *tree.Expr {
	if node.GetAConst() == nil {
		unsupported(nowhere, "TABLESAMPLE with a percentage that is not a literal")
	}
	e := s.argument(s.expr(node), types.Float4, "TABLESAMPLE")
	word, _ := wordOf(node)
	if percent, err := strconv.ParseFloat(strings.TrimSpace(word), 64); err != nil || !(percent >= 0 && percent <= 100) {
		fail(nowhere, pgerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
	}
	return e
}
