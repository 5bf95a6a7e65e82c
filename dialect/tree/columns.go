package tree

import "maps"

// ColumnSet is a set of columns.
type ColumnSet map[ColumnID]bool

// SetOf is the set of these columns.
func SetOf(columns []Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	for _, c := range columns {
		set[c.ID] = true
	}
	return set
}

// Within reports whether every column of s is in o.
func (s ColumnSet) Within(o ColumnSet) bool {
	for id := range s {
		if !o[id] {
			return false
		}
	}
	return true
}

// Meets reports whether s and o share a column.
func (s ColumnSet) Meets(o ColumnSet) bool {
	for id := range s {
		if o[id] {
			return true
		}
	}
	return false
}

// Reads is the set of columns that e needs from outside itself.
func (e *Expr) Reads() ColumnSet {
	set := ColumnSet{}
	set.AddReads(e)
	return set
}

// AddReads adds the columns that e needs from outside itself.
func (s ColumnSet) AddReads(e *Expr) {
	if e == nil {
		return
	}
	for _, arg := range e.Args {
		s.AddReads(arg)
	}
	switch {
	case e.Op == OpColumn:
		s[e.Column] = true
	case e.Op == OpLet || e.Op == OpAnyElement:
		delete(s, e.Column)
	case e.Query != nil:
		maps.Copy(s, e.Query.Outer())
	}
}

// Outer is the set of columns that r refers to and that are defined outside it: its correlation.
func (r *Rel) Outer() ColumnSet {
	set := ColumnSet{}
	r.EachExpr(set.AddReads)
	for _, in := range r.Inputs {
		maps.Copy(set, in.Outer())
	}
	if len(set) == 0 {
		return set
	}
	for _, in := range r.Inputs {
		for _, c := range in.Output() {
			delete(set, c.ID)
		}
	}
	if r.Op == Aggregate { // GROUPING refers to the keys
		for _, key := range r.Items {
			if key.Expr.Column != key.ID {
				delete(set, key.ID)
			}
		}
	}
	return set
}

// IDsAfter hands out IDs that r does not use.
func IDsAfter(r *Rel) *IDs {
	ids := &IDs{}
	r.Walk(func(r *Rel) {
		for _, c := range r.defines() {
			ids.Last = max(ids.Last, c.ID)
		}
	})
	r.WalkExprs(func(e *Expr) bool {
		ids.Last = max(ids.Last, e.Column)
		return true
	})
	return ids
}

// Copy is r with a new ID for every column that it defines, so that both can stand in one tree.
func (ids *IDs) Copy(r *Rel) *Rel {
	renewed, outer := map[ColumnID]ColumnID{}, r.Outer()
	renew := func(id ColumnID) ColumnID {
		if id == 0 || outer[id] {
			return id
		}
		if renewed[id] == 0 {
			renewed[id] = ids.Next()
		}
		return renewed[id]
	}
	return r.Renumbered(renew)
}

// Renumbered is r with each column's ID, where it is defined and where it is read, passed through renew.
func (r *Rel) Renumbered(renew func(ColumnID) ColumnID) *Rel {
	r = r.RewriteExprs(func(e *Expr) *Expr {
		if e.Column == 0 {
			return e
		}
		c := *e
		c.Column = renew(e.Column)
		return &c
	})
	return r.Rewrite(func(r *Rel) *Rel {
		c := *r
		c.Columns, c.Items, c.Calls = nil, nil, nil
		for _, column := range r.Columns {
			column.ID = renew(column.ID)
			c.Columns = append(c.Columns, column)
		}
		for _, item := range r.Items {
			item.ID = renew(item.ID)
			c.Items = append(c.Items, item)
		}
		for _, call := range r.Calls {
			call.ID = renew(call.ID)
			c.Calls = append(c.Calls, call)
		}
		return &c
	})
}
