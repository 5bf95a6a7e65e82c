package tree

// IDs hands out the column IDs of one statement.
type IDs struct{ Last ColumnID }

// Next is an ID that has not been used.
func (ids *IDs) Next() ColumnID {
	ids.Last++
	return ids.Last
}

// Item makes a new column of an expression.
func (ids *IDs) Item(name string, e *Expr) Item { return Item{ID: ids.Next(), Name: name, Expr: e} }

// Renew gives the same columns under new IDs.
func (ids *IDs) Renew(columns []Column) []Column {
	renewed := make([]Column, len(columns))
	for i, c := range columns {
		renewed[i] = Column{ID: ids.Next(), Name: c.Name, Type: c.Type}
	}
	return renewed
}

// OneRow is the relation that a SELECT without FROM reads.
func OneRow() *Rel { return &Rel{Op: Values, Rows: [][]*Expr{{}}} }

// Empty is a relation with these columns and no rows.
func Empty(columns []Column) *Rel { return &Rel{Op: Values, Columns: columns} }

// UnionOf gives the rows of any number of arms as these columns.
func UnionOf(columns []Column, arms []*Rel) *Rel {
	switch len(arms) {
	case 0:
		return Empty(columns)
	case 1:
		return arms[0].Projected(Rename(arms[0].Output(), columns))
	}
	return &Rel{Op: Union, Columns: columns, Inputs: arms}
}

// Filtered keeps the rows of r for which all the conditions hold.
func (r *Rel) Filtered(conditions ...*Expr) *Rel {
	where := And(conditions...)
	if where.IsTrue() {
		return r
	}
	return &Rel{Op: Filter, Inputs: []*Rel{r}, Where: where}
}

// Projected computes items from each row of r.
func (r *Rel) Projected(items []Item) *Rel {
	return &Rel{Op: Project, Inputs: []*Rel{r}, Items: items}
}

// Grouped aggregates r.
func (r *Rel) Grouped(keys []Item, calls []GroupCall) *Rel {
	return &Rel{Op: Aggregate, Inputs: []*Rel{r}, Items: keys, Calls: calls}
}

// Sorted orders r.
func (r *Rel) Sorted(order []SortKey) *Rel {
	if len(order) == 0 {
		return r
	}
	return &Rel{Op: Sort, Inputs: []*Rel{r}, Order: order}
}

// Limited keeps count rows of r after offset. Either may be nil.
func (r *Rel) Limited(count, offset *Expr) *Rel {
	if count == nil && offset == nil {
		return r
	}
	return &Rel{Op: Limit, Inputs: []*Rel{r}, Count: count, Offset: offset}
}

// Joined joins r to right.
func (r *Rel) Joined(kind JoinKind, right *Rel, on *Expr) *Rel {
	return &Rel{Op: Join, Join: kind, Inputs: []*Rel{r, right}, Where: on}
}

// Over is a copy of r with other inputs.
func (r *Rel) Over(inputs ...*Rel) *Rel {
	c := *r
	c.Inputs = inputs
	return &c
}

// Pass makes the items that hand columns on unchanged.
func Pass(columns []Column) []Item {
	items := make([]Item, len(columns))
	for i, c := range columns {
		items[i] = Item{ID: c.ID, Name: c.Name, Expr: c.Ref()}
	}
	return items
}

// Rename makes the items that give each of from the ID and name of its counterpart in to.
func Rename(from, to []Column) []Item {
	items := make([]Item, len(to))
	for i, c := range to {
		items[i] = Item{ID: c.ID, Name: c.Name, Expr: from[i].Ref()}
	}
	return items
}

// Refs makes the expressions that read columns.
func Refs(columns []Column) []*Expr {
	refs := make([]*Expr, len(columns))
	for i, c := range columns {
		refs[i] = c.Ref()
	}
	return refs
}
