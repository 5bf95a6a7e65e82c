package bind

import (
	"encoding/json"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/ledger/uns"
	"tributary/planner/rewrite"
)

// leastShared is the fewest series that share a scan. Fewer do better with one each, in which the path is a constant.
const leastShared = 4

// family is series of one column that differ only in the value that they want of a key column.
type family struct {
	key     *tree.Expr
	rest    *tree.Expr
	members []*series
	values  []*tree.Expr
	taken   map[types.Value]bool
	paths   map[uns.Path]bool
}

// armsOf gives the scans that read a table's series, as readingColumns.
func (b *binder) armsOf(t *tied) (arms []*tree.Rel) {
	t.noteOverlaps()
	type kinship struct {
		time, value int
		key         tree.ColumnID
		rest        string
	}
	var families []*family
	var alone []*series
	known := map[kinship]*family{}
	for _, s := range t.series {
		key, value, rest := b.keyed(s.where)
		spelt, err := json.Marshal(rest)
		if key == nil || len(s.deeper) > 0 || err != nil {
			alone = append(alone, s)
			continue
		}
		kin := kinship{s.time, s.value, key.Column, string(spelt)}
		if known[kin] == nil {
			known[kin] = &family{key: key, rest: rest, taken: map[types.Value]bool{}, paths: map[uns.Path]bool{}}
			families = append(families, known[kin])
		}
		if !known[kin].admit(s, value) {
			alone = append(alone, s)
		}
	}
	for _, f := range families {
		if len(f.members) < leastShared {
			alone = append(alone, f.members...)
			continue
		}
		paths := make([]string, len(f.members))
		for i, s := range f.members {
			paths[i] = string(s.path)
		}
		arms = append(arms, b.arm(t.src, f.members[0], rewrite.Label(f.key, f.values, paths), tree.And(f.rest, isAmong(f.key, f.values))))
	}
	for _, s := range alone {
		if !slices.ContainsFunc(s.deeper, (*tree.Expr).IsTrue) {
			arms = append(arms, b.arm(t.src, s, tree.Text(string(s.path)), tree.And(s.where, b.noneOf(s.deeper))))
		}
	}
	return arms
}

// admit keeps a family's values and paths one to one.
func (f *family) admit(s *series, value *tree.Expr) bool {
	if f.taken[value.Value] || f.paths[s.path] {
		return false
	}
	f.taken[value.Value], f.paths[s.path] = true, true
	f.members, f.values = append(f.members, s), append(f.values, value)
	return true
}

func (t *tied) noteOverlaps() {
	type place struct {
		node  uns.Path
		value int
	}
	at := make(map[place]*series, len(t.series))
	for _, s := range t.series {
		at[place{s.node, s.value}] = s
	}
	for _, s := range t.series {
		for node := s.node.Parent(); node != uns.Root; node = node.Parent() {
			if above := at[place{node, s.value}]; above != nil {
				above.deeper = append(above.deeper, s.where)
			}
		}
	}
}

// keyed takes from a condition its last term of the form column = constant, of a type in which equal values are identical.
func (b *binder) keyed(where *tree.Expr) (key, value, rest *tree.Expr) {
	terms := tree.Conjuncts(where)
	for i, term := range slices.Backward(terms) {
		isKey := func(t types.Type) bool {
			return t.IsInteger() || t.Is(types.KindText, types.KindVarchar, types.KindUUID)
		}
		// What depends on the time or the zone must not be folded before the statement starts.
		varies := func(e *tree.Expr) bool {
			return e != term && !isKey(e.Type) || builtin.OwnVolatility(e) != function.Immutable
		}
		if term.Op != tree.OpEq || term.Any(varies) {
			continue
		}
		e := (&rewrite.Folder{Env: b.Env}).Expr(term)
		if e.Op == tree.OpEq && e.Args[0].Op == tree.OpColumn && e.Args[1].Op == tree.OpConst {
			return e.Args[0], e.Args[1], tree.And(slices.Concat(terms[:i], terms[i+1:])...)
		}
	}
	return nil, nil, where
}

func isAmong(key *tree.Expr, values []*tree.Expr) *tree.Expr {
	return tree.Test(tree.OpIn, append([]*tree.Expr{key}, values...)...)
}

// noneOf holds where each of the conditions is false or NULL. Equalities of one column become one list.
func (b *binder) noneOf(conditions []*tree.Expr) *tree.Expr {
	if len(conditions) == 0 {
		return tree.Bool(true)
	}
	var terms []*tree.Expr
	lists := map[tree.ColumnID]*tree.Expr{}
	for _, condition := range conditions {
		switch key, value, rest := b.keyed(condition); {
		case key == nil || !rest.IsTrue():
			terms = append(terms, condition)
		case lists[key.Column] == nil:
			lists[key.Column] = isAmong(key, []*tree.Expr{value})
			terms = append(terms, lists[key.Column])
		default:
			lists[key.Column].Args = append(lists[key.Column].Args, value)
		}
	}
	return tree.Not(tree.Coalesce(tree.Or(terms...), tree.Bool(false)))
}

// arm is a scan of its own that gives the columns of like as readingColumns.
func (b *binder) arm(src *source, like *series, path, where *tree.Expr) *tree.Rel {
	t := src.table
	time := src.columns[like.time].expr
	if time.Type.Is(types.KindTimestamptz) {
		time = tree.Cast(time, types.Timestamptz)
	} else {
		time = fromUTC(time)
	}
	number, text := b.reading(src.columns[like.value].expr)
	// A table may keep what is no number beside its value.
	if at := t.Named("text_value"); at >= 0 && t.Columns[like.value].Name == "value" && text.Op == tree.OpConst {
		text = b.explicit(src.columns[at].expr, types.Text, nowhere)
	}
	hidden := src.columns[len(t.Columns):]
	items := make([]tree.Item, len(readingColumns))
	for i, e := range []*tree.Expr{path, time, number, text, hidden[0].expr, hidden[1].expr} {
		items[i] = b.ids.Item(readingColumns[i].Name, e)
	}
	return b.ids.Copy(rewrite.DropUnused(src.rel.Filtered(where).Projected(items)))
}

// reading gives a stored value as a number, or else as text.
func (b *binder) reading(e *tree.Expr) (number, text *tree.Expr) {
	number, text = tree.Null(types.Float8), tree.Null(types.Text)
	asNumber := func(e *tree.Expr) *tree.Expr { return b.explicit(e, types.Float8, nowhere) }
	truth := func(e *tree.Expr) *tree.Expr { return asNumber(b.explicit(e, types.Int4, nowhere)) }
	switch {
	case e.Type.IsNumber():
		return asNumber(e), text
	case e.Type.Is(types.KindBool):
		return truth(e), text
	case e.Type.Is(types.KindJSONB):
		is := func(kind string) *tree.Expr {
			return tree.Test(tree.OpEq, builtin.Call("jsonb_typeof", e), tree.Text(kind))
		}
		whole := tree.Const(types.ArrayOf(types.Text), types.NewArray(nil))
		return tree.If(is("number"), asNumber(e), tree.If(is("boolean"), truth(b.explicit(e, types.Bool, nowhere)), number)),
			tree.If(tree.Or(is("number"), is("boolean")), text, b.operator("#>>", nowhere, e, whole))
	}
	return number, b.explicit(e, types.Text, nowhere)
}
