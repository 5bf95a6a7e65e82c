package query

import (
	"maps"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/planner/bind"
)

// fact is something that extend can tell of a row.
type fact struct {
	of bind.Whereabouts
	// ofNode, if it is set, gives it for the node that holds the row.
	ofNode func(ledger.Node) *tree.Expr
}

var facts = map[string]fact{
	"node_name":  {of: bind.OnNode},
	"cluster":    {of: bind.InCluster},
	"dbms_name":  {of: bind.InDatabase},
	"table_name": {of: bind.InTable},
	"ip":         {bind.OnNode, func(n ledger.Node) *tree.Expr { return tree.Text(n.IP) }},
	"port":       {bind.OnNode, func(n ledger.Node) *tree.Expr { return tree.Int8(int64(n.Port)) }},
	"rest_port":  {bind.OnNode, func(n ledger.Node) *tree.Expr { return tree.Int8(int64(n.RESTPort)) }},
	"company":    {bind.OnNode, func(n ledger.Node) *tree.Expr { return tree.Text(n.Company) }},
}

// extensions reads items such as `+node_name` and `@ip as address`.
func extensions(items []string, view *ledger.View) ([]bind.Extension, error) {
	all := make([]bind.Extension, len(items))
	for i, item := range items {
		words := strings.Fields(item)
		if len(words) != 1 && (len(words) != 3 || !strings.EqualFold(words[1], "as")) {
			return nil, pgerr.New(pgerr.SyntaxError, "an item of extend is +NAME or +NAME as COLUMN, not %q", item)
		}
		name := strings.ToLower(strings.TrimLeft(words[0], "+@"))
		f, known := facts[name]
		if !known {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "extend cannot add %q", words[0]).
				WithDetail("It can add +%s.", strings.Join(slices.Sorted(maps.Keys(facts)), ", +"))
		}
		if len(words) == 3 {
			name = sqlName(words[2])
		}
		all[i] = bind.Extension{Name: name, Of: f.of}
		if f.ofNode != nil {
			all[i].ByNode = map[string]*tree.Expr{}
			for _, node := range view.Nodes() {
				all[i].ByNode[node.Name] = f.ofNode(node)
			}
		}
	}
	return all, nil
}

// included reads items that are T or D.T.
func included(items []string, database string) ([]bind.TableName, error) {
	all := make([]bind.TableName, len(items))
	for i, item := range items {
		other, name, qualified := strings.Cut(item, ".")
		if all[i] = (bind.TableName{Database: database, Name: sqlName(item)}); qualified {
			all[i] = bind.TableName{Database: sqlName(other), Name: sqlName(name)}
		}
		if all[i].Database == "" || all[i].Name == "" {
			return nil, pgerr.New(pgerr.SyntaxError, "an item of include is TABLE or DBMS.TABLE, not %q", item)
		}
	}
	return all, nil
}

// sqlName reads a name as SQL does: in lower case, unless it is in double quotes.
func sqlName(written string) string {
	if len(written) > 1 && written[0] == '"' && written[len(written)-1] == '"' {
		return written[1 : len(written)-1]
	}
	return strings.ToLower(written)
}
