package rewrite

import (
	"tributary/dialect/builtin"
	"tributary/dialect/tree"
)

// inlineCommonTables puts a common table that is read once in the place where it is read, so that filters reach it.
func inlineCommonTables(q *tree.Rel) *tree.Rel {
	return q.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.With {
			return r
		}
		definition, body, uses := r.Inputs[0], r.Inputs[1], 0
		body.Walk(func(use *tree.Rel) {
			if use.Op == tree.Shared && use.Ref == r.Ref {
				uses++
			}
		})
		if uses > 1 || uses == 1 && !definition.AllExprsBelow(builtin.Repeatable) {
			return r
		}
		return ReplaceShared(body, r.Ref, func(use *tree.Rel) *tree.Rel {
			return definition.Projected(tree.Rename(definition.Output(), use.Columns))
		})
	})
}

// ReplaceShared rewrites each use of a common table.
func ReplaceShared(body *tree.Rel, ref int, replace func(use *tree.Rel) *tree.Rel) *tree.Rel {
	return body.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op == tree.Shared && r.Ref == ref {
			return replace(r)
		}
		return r
	})
}
