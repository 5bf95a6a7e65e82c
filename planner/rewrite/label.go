package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Label gives the label of a key's value. Values and labels must each be distinct,
// and a filter beneath must keep the key among the values, so that the two stand for each other.
func Label(key *tree.Expr, values []*tree.Expr, labels []string) *tree.Expr {
	from, to := make([]types.Value, len(values)), make([]types.Value, len(values))
	for i, value := range values {
		from[i], to[i] = value.Value, types.NewStr(labels[i])
	}
	return builtin.Call("label", key, tree.Const(types.ArrayOf(key.Type.Bare()), types.NewArray(from)), tree.Const(types.ArrayOf(types.Text), types.NewArray(to)))
}

// IsLabel reports whether Label made e.
func IsLabel(e *tree.Expr) bool { return calls(e, "label") }

func calls(e *tree.Expr, name string) bool {
	return e.Op == tree.OpCall && len(e.Func) > len(name) && e.Func[:len(name)] == name && e.Func[len(name)] == '('
}

// Unlabelled makes the same groups as e, though not in the same order.
func Unlabelled(e *tree.Expr) *tree.Expr {
	if IsLabel(e) {
		return e.Args[0]
	}
	return e
}

// byKey turns a condition that reads only a label into a list of the keys that pass, which an index can find.
func (p filterPusher) byKey(condition *tree.Expr) *tree.Expr {
	var label *tree.Expr
	column := tree.Column{ID: -1, Type: types.Text}
	test := condition.Rewrite(func(e *tree.Expr) *tree.Expr {
		if !IsLabel(e) || label != nil && !label.Equal(e) {
			return e
		}
		label = e
		return column.Ref()
	})
	if label == nil || len(test.Reads()) > 1 || test.HasSubquery() || !builtin.Portable(test) {
		return condition
	}
	passes, err := eval.Compile(test, []tree.Column{column}, p.env)
	if err != nil {
		return condition
	}
	var members []*tree.Expr
	values := label.Args[1].Value.Elements()
	for i, text := range label.Args[2].Value.All() {
		verdict, err := passes(rows.Row{text})
		if err != nil {
			return condition
		}
		if verdict.Bool() {
			members = append(members, tree.Const(label.Args[1].Type.Element(), values[i]))
		}
	}
	if len(members) == 1 {
		return tree.Test(tree.OpEq, label.Args[0], members[0])
	}
	return among(label.Args[0], members)
}

// withoutWiderLists drops each list of constants that a narrower one among the other conditions implies.
func withoutWiderLists(conditions, others []*tree.Expr) []*tree.Expr {
	isList := func(e *tree.Expr) bool {
		return (e.Op == tree.OpIn || e.Op == tree.OpEq) && e.Args[0].Op == tree.OpColumn && allConstant(e.Args[1:])
	}
	return slices.DeleteFunc(slices.Clone(conditions), func(wide *tree.Expr) bool {
		return wide.Op == tree.OpIn && slices.ContainsFunc(others, func(narrow *tree.Expr) bool {
			if !isList(narrow) || !narrow.Args[0].Equal(wide.Args[0]) || !isList(wide) {
				return false
			}
			has := make(map[types.Value]bool, len(wide.Args))
			for _, member := range wide.Args[1:] {
				has[member.Value] = true
			}
			return !slices.ContainsFunc(narrow.Args[1:], func(member *tree.Expr) bool { return !has[member.Value] })
		})
	})
}
