package columnar

import (
	"slices"

	"tributary/dialect/duckdb"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine"
	"tributary/operator/store"
)

// Serve reports whether copies of a table that is stored with that definition have what a Scan reads.
func Serve(def *schema.Table, scan *tree.Rel) bool {
	for i, attr := range scan.Attrs {
		if at := def.Position(attr.ID); at < 0 || !def.Columns[at].Type.Equal(scan.Columns[i].Type) {
			return false
		}
	}
	return true
}

// Scan is a tree for the engine that gives a Scan's columns from held copies. It adds what the tree reads to inputs.
func Scan(copies []*Copy, scan *tree.Rel, ids *tree.IDs, inputs map[int]engine.Input) *tree.Rel {
	union := &tree.Rel{Op: tree.Union, Columns: scan.Columns}
	for rest := slices.Clone(copies); len(rest) > 0; {
		layout, input := rest[0].note, engine.Input{}
		rest = slices.DeleteFunc(rest, func(c *Copy) bool {
			alike := slices.EqualFunc(c.Columns, layout.Columns, func(a, b Column) bool { return a.ID == b.ID && a.Signs == b.Signs })
			if alike {
				input.Files = append(input.Files, c.path)
			}
			return alike
		})
		files := &tree.Rel{Op: tree.Scan, Table: scan.Table, Ref: unusedRef(inputs)}
		inputs[files.Ref] = input
		items := make([]tree.Item, len(scan.Columns))
		read := func(at int, t types.Type) *tree.Expr {
			c := tree.Column{ID: ids.Next(), Type: t}
			files.Columns, files.Attrs = append(files.Columns, c), append(files.Attrs, duckdb.FileColumn(at))
			return c.Ref()
		}
		for i, c := range scan.Columns {
			value := tree.Const(c.Type, scan.Attrs[i].Missing)
			if at := layout.position(scan.Attrs[i].ID); at >= 0 {
				value = read(at, c.Type)
				if signs := layout.Columns[at].Signs; signs > 0 {
					value = withSign(value, read(signs, types.Bool))
				}
			}
			items[i] = ids.Item(c.Name, value)
		}
		union.Inputs = append(union.Inputs, files.Projected(items))
	}
	if only := union.In(); len(union.Inputs) == 1 {
		return only.Projected(tree.Rename(only.Output(), scan.Columns))
	}
	return union
}

func unusedRef(inputs map[int]engine.Input) (ref int) {
	for used := range inputs {
		ref = max(ref, used)
	}
	return ref + 1
}

// Within is q, a chain over a Scan, for only the rows of a span.
func Within(q *tree.Rel, s store.Span) *tree.Rel {
	if s == store.Everything {
		return q
	}
	id := tree.IDsAfter(q).Item("", tree.Int8(0)).Column()
	return q.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.Scan {
			return r
		}
		scan := *r
		scan.Columns, scan.Attrs = append(slices.Clip(r.Columns), id), append(slices.Clip(r.Attrs), tree.Attr{ID: tree.AttrRow})
		return scan.Filtered(tree.Test(tree.OpGe, id.Ref(), tree.Int8(s.First)), tree.Test(tree.OpLe, id.Ref(), tree.Int8(s.Last))).
			Projected(tree.Pass(r.Columns))
	})
}
