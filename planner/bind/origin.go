package bind

import (
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

// noteRelation records that these are the columns of a table or a view, in order.
func (b *binder) noteRelation(schema, name string, columns []tree.Column) {
	for i, c := range columns {
		b.origins[c.ID] = plan.Origin{Schema: schema, Relation: name, Number: int16(i + 1)}
	}
}

// originOf is zero unless e does nothing but repeat a relation's column.
func (b *binder) originOf(e *tree.Expr) plan.Origin {
	if e.Op != tree.OpColumn {
		return plan.Origin{}
	}
	return b.origins[e.Column]
}

func (b *binder) originsOf(columns []tree.Column) []plan.Origin {
	origins := make([]plan.Origin, len(columns))
	for i, c := range columns {
		origins[i] = b.origins[c.ID]
	}
	return origins
}
